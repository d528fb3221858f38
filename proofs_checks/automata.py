"""The poster on automata, Hankel matrices and Algorithm 1."""

import random
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import product

import numpy as np
import sympy

import exactwfa as ew
from exactwfa.learning import related_tasks, spectral_algorithm
from exactwfa.testing import strategies
from proofs_checks import steps
from proofs_checks.ledger import (
    Outcome,
    Parts,
    aside,
    claim,
    conditioned,
    corrected,
    ours,
    printed,
    variant,
)
from proofs_checks.methods import by_coq, exactly, for_all, for_each, on_paper
from proofs_checks.naive import Matrix, Word
from proofs_checks.naive_reals import Real
from proofs_checks.steps import Expression
from proofs_checks.tools import Tools

ONE, PAIRS = ["automata"], ["automata", "automata"]
WORDS = ew.words_up_to("ab", 2)  # enough to reach all of three states, and to tell them apart
FLIESS = "block_bound realization fliess"

A, B, C = (ew.count(letter, "abc") for letter in "abc")
F1, F2, F3 = "0.5" * A + "0.5" * B, "0.3" * B - "0.6" * C, C


def slices(tools: Tools, f: ew.WFA, words: Sequence[Word] = WORDS) -> list[Matrix]:
    return [
        [[tools.value(f.component(i), (*u, *v)) for v in words] for u in words]
        for i in range(f.n_outputs)
    ]


def side_by_side(blocks: Sequence[Matrix]) -> Matrix:
    return [[x for row in rows for x in row] for rows in zip(*blocks, strict=True)]


def hankel_rank(tools: Tools, f: ew.WFA, words: Sequence[Word] = WORDS) -> int:
    return tools.matrix_rank(side_by_side(slices(tools, f, words)))


def spans(tools: Tools, f: ew.WFA) -> bool:
    if not f.n_states:
        return True
    identity_matrix = np.eye(f.n_states, dtype=int)
    features = ew.WFA(f.initial, f.transitions, identity_matrix)
    return tools.matrix_rank([tools.value(features, word) for word in WORDS]) == f.n_states


def realized(
    f: ew.WFA, change: Callable[[Expression], Expression] = lambda matrix: matrix
) -> ew.WFA:
    """The printed formula, with pseudo-inverses, on a random rank factorization."""
    block, rng = ew.hankel(f, WORDS, WORDS), random.Random(repr(f))
    if not (n := block.rank()):
        return ew.WFA.zero("ab", f.n_outputs if f.is_vector_valued else None)
    lower, upper = (
        sympy.Matrix(n, n, lambda i, j: rng.randint(-2, 2) if i > j else int(i == j)) for _ in "lu"
    )
    left, right = map(sympy.Matrix, block.factorize())
    left, right = left * lower * upper.T, (lower * upper.T).inv() * right
    left_inverse, right_inverse = (left.T * left).inv() * left.T, right.T * (right * right.T).inv()
    transitions = {
        a: change(left_inverse * sympy.Matrix(block.shifted(a)) * right_inverse) for a in "ab"
    }
    final = right[:, :: len(WORDS)]
    return ew.WFA(list(left[0, :]), transitions, final if f.is_vector_valued else list(final))


def realization_parts(cases: int, n_outputs: int | None = None) -> Parts:
    def holds(tools: Tools, f: ew.WFA, g: ew.WFA) -> bool:
        return tools.same(f, g) and g.n_states == tools.rank(f)

    test = for_all(ONE, lambda t, f: holds(t, f, realized(f)), cases, n_outputs)
    yield printed("the formula gives a minimal automaton for f", by_coq("spectral_formula", test))
    yield variant(
        "so it does with the matrices transposed",
        for_all(ONE, lambda t, f: holds(t, f, realized(f, sympy.transpose)), cases, n_outputs),
    )


@claim(
    "P1",
    "Poster, Spectral Learning of WFAs",
    "The least number of states for f is the rank of its Hankel matrix f(uv) (Fliess)",
)
def fliess(cases: int) -> Parts:
    """Fliess's theorem: the least number of states for f is the rank of its Hankel matrix."""
    yield printed(
        "rank f = rank H",
        by_coq(FLIESS, for_all(ONE, lambda t, f: t.rank(f) == hankel_rank(t, f), cases)),
    )
    yield variant(
        "rank f = rank H + 1",
        for_all(ONE, lambda t, f: t.rank(f) == hankel_rank(t, f) + 1, cases),
    )


@claim(
    "P2",
    "Poster, Spectral Learning of WFAs",
    "Any rank factorization of a complete block of that matrix gives a minimal automaton",
)
def realization(cases: int) -> Parts:
    """Any rank factorization H = P S gives the minimal WFA (P[λ, :], P⁺ Hᵃ S⁺, S[:, λ]).

    The poster factors the infinite matrix. We take its pseudo-inverses on any finite complete block that has λ among
    both its prefixes and its suffixes. Coq proves the formula with these very ends, for any left inverse of P
    and any right inverse of S. For a complete block without λ, `spectral_formula_any_block` gives other ends.
    """
    yield from realization_parts(cases)


@claim(
    "P3",
    "Poster, WFAs as Linear Models in a Feature Space",
    "The state vector after a word is updated letter by letter, and gives f",
)
def features(cases: int) -> Parts:
    """The feature map is compositional, φ(xa)ᵀ = φ(x)ᵀ Aᵃ, and f = ⟨φ, ω⟩.

    Coq proves the first identity. The second is how Fliess.v defines the value of an automaton.
    """

    def holds(tools: Tools, f: ew.WFA, word: Word, is_transposed: bool = False) -> object:
        if not f.n_states:
            return tools.value(f, word) == 0
        row, matrix = (np.array(x, object) for x in (f.features(word), f.transitions["a"]))
        stepped = matrix @ row if is_transposed else row @ matrix
        return tuple(stepped) == f.features((*word, "a")) and stepped @ f.final == tools.value(
            f, (*word, "a")
        )

    inputs = ["automata", "words"]
    yield printed("both identities", by_coq("features_compose", for_all(inputs, holds, cases)))
    yield variant(
        "φ(xa) = Aᵃ φ(x)",
        for_all(inputs, lambda t, f, word: holds(t, f, word, is_transposed=True), cases),
    )


@claim(
    "P4",
    "Poster, WFAs as Linear Models in a Feature Space",
    "An automaton is minimal exactly if its state vectors span all dimensions. Condition: it is observable",
)
def minimal_features(cases: int) -> Parts:
    """The features φ(x) span all n dimensions if and only if the WFA is minimal.

    Condition: the automaton is observable, that is, the vectors Aˣω span all n dimensions. This is the standard
    companion of the poster's condition. It is needed because the final weights play no part in φ. The counterexample
    swaps its two states at each letter, so its features span the plane, but it computes the constant 1.

    Proof: H = P S, where P has the rows φ(u)ᵀ and S the columns Aᵛω. This product
    through n dimensions has rank n exactly if both factors do, and by P1 that is minimality.
    """

    def is_minimal(tools: Tools, f: ew.WFA) -> bool:
        return tools.rank(f) == f.n_states

    yield printed(
        "if it is minimal, they span",
        by_coq("minimality", for_all(ONE, lambda t, f: spans(t, f) or not is_minimal(t, f), cases)),
    )
    swap = [[0, 1], [1, 0]]
    parity = ew.WFA([1, 0], {"a": swap, "b": swap}, [1, 1])
    yield printed(
        "if they span, it is minimal",
        for_each([parity], lambda t, f: is_minimal(t, f) or not spans(t, f)),
    )
    both = for_all(
        ONE, lambda t, f: is_minimal(t, f) == (spans(t, f) and spans(t, f.reverse())), cases
    )
    yield conditioned(
        "if the Aˣω span, then it is minimal if and only if the φ(x) span",
        by_coq("minimality", both),
    )


@claim(
    "P5",
    "Poster, A Notion of Relatedness, and Vector-Valued WFAs",
    "Two automata side by side compute both functions; the joint rank is the least size",
)
def joint_features(cases: int) -> Parts:
    """φ₁ ⊕ φ₂ is a joint feature map, and rank [f₁, f₂] is the least dimension of one.

    We take a joint feature map to be compositional, as the poster's feature maps are. With its two final vectors it is
    then an automaton for [f₁, f₂], so the second part is the definition of the rank. Coq proves that this
    number is also the rank of the two Hankel matrices side by side.
    """

    def is_joint(tools: Tools, f: ew.WFA, g: ew.WFA, word: Word) -> bool:
        both, zeros = np.array(f.features(word) + g.features(word)), (0,) * 6
        ends = f.final + zeros[: g.n_states], zeros[: f.n_states] + g.final
        return [both @ end for end in ends] == [tools.value(f, word), tools.value(g, word)]

    def is_least(tools: Tools, *pair: ew.WFA) -> bool:
        joint = ew.stack(pair)
        return tools.rank(joint) == hankel_rank(tools, joint, ew.complete_basis(joint)[0] + WORDS)

    yield printed(
        "the direct sum is joint",
        by_coq("joint_features", for_all([*PAIRS, "words"], is_joint, cases)),
    )
    yield printed(
        "the rank is the least dimension", by_coq("fliess", for_all(PAIRS, is_least, cases))
    )
    direct = for_all(
        PAIRS, lambda t, *pair: t.rank(ew.stack(pair)) == sum(map(t.rank, pair)), cases
    )
    yield variant("the direct sum of minimal maps is the least", direct)


@claim(
    "P6",
    "Poster, Vector-Valued WFAs",
    "The joint rank of two functions lies between the larger rank and the sum",
)
def joint_rank(cases: int) -> Parts:
    """For functions of finite rank, max(rank f₁, rank f₂) ≤ rank [f₁, f₂] ≤ rank f₁ + rank f₂."""

    def holds(tools: Tools, *pair: ew.WFA, slack: int = 0) -> bool:
        ranks = list(map(tools.rank, pair))
        return max(ranks) <= tools.rank(ew.stack(pair)) <= max(*ranks, sum(ranks) - slack)

    yield printed("both inequalities", by_coq("joint_rank", for_all(PAIRS, holds, cases)))
    yield variant(
        "two nonzero functions always share a dimension",
        for_all(PAIRS, lambda t, *pair: holds(t, *pair, slack=1), cases),
    )


def _ranks(*groups: Sequence[ew.WFA]) -> Callable[[Tools], list[int]]:
    return lambda tools: [tools.rank(ew.stack(group)) for group in groups]


def _has_rank(tasks: Sequence[ew.WFA], rank: int) -> Outcome:
    joint = ew.stack(tasks)
    return exactly(
        lambda tools: {"rank": tools.rank(joint), "a minimal automaton": joint.canonical()},
        lambda found: found["rank"] == rank,
    )


@claim("P7", "Poster, Example", "Three examples that count letters have the ranks 4, 4 and 6")
def three_tasks(cases: int) -> Parts:
    """For f₁ = 0.5|x|_a + 0.5|x|_b, f₂ = 0.3|x|_b − 0.6|x|_c and f₃ = |x|_c:
    rank f₂ = 4 = rank [f₂, f₃], and rank [f₁, f₃] = 6 = rank f₁ + rank f₃.

    Each of these functions has f(uv) = f(u) + f(v). So the Hankel columns of several of them span
    the functions themselves and the constant 1: the rank is one more than the number of independent
    functions. The printed numbers match the sizes before minimization, with two states for each counted letter.

    The poster defines the rank as the least number of states. The transcription is legible here, and its numbers agree with one
    another, so we see no other reading. The point of the example stands (P8).
    """
    for name, tasks, rank in (
        ("f₂", [F2], 4),
        ("[f₂, f₃]", [F2, F3], 4),
        ("[f₁, f₃]", [F1, F3], 6),
    ):
        yield printed(f"rank {name} = {rank}", _has_rank(tasks, rank))
    yield corrected(
        "they are 2, 3 and 3", exactly(_ranks([F2], [F2, F3], [F1, F3]), [2, 3, 3].__eq__)
    )
    sizes = exactly(
        lambda t: [g.n_states for g in (F2, ew.stack([B, C]), ew.stack([F1, F3]))], [4, 4, 6].__eq__
    )
    yield aside("the plain constructions have 4, 4 and 6 states", sizes)


@claim(
    "P8",
    "Poster, Example",
    "The first two of those functions share some of their dimensions, but not all",
)
def partly_related(cases: int) -> Parts:
    """For those functions, rank f₁ = rank f₂ < rank [f₁, f₂] < rank f₁ + rank f₂."""
    ranks = _ranks([F1], [F2], [F1, F2])
    yield printed("the whole chain", exactly(ranks, lambda r: r[0] == r[1] < r[2] < r[0] + r[1]))
    yield variant("the last step is an equality", exactly(ranks, lambda r: r[2] == r[0] + r[1]))


@claim(
    "P9",
    "Poster, Spectral Learning of vv-WFAs",
    "Fliess's theorem holds for a function with several outputs",
)
def vector_fliess(cases: int) -> Parts:
    """The rank of a vector-valued f is that of H₍₁₎, which has the slices side by side."""

    def stacked_rank(tools: Tools, f: ew.WFA) -> int:
        return tools.matrix_rank([row for block in slices(tools, f) for row in block])

    yield printed(
        "rank f = rank H₍₁₎",
        by_coq(
            FLIESS, for_all(ONE, lambda t, f: t.rank(f) == hankel_rank(t, f), cases, n_outputs=2)
        ),
    )
    yield variant(
        "so it is with the slices one above another",
        for_all(ONE, lambda t, f: t.rank(f) == stacked_rank(t, f), cases, n_outputs=2),
    )


@claim(
    "P10",
    "Poster, Spectral Learning of vv-WFAs",
    "So does the construction of a minimal automaton from a factorization",
)
def vector_realization(cases: int) -> Parts:
    """Any rank factorization of H₍₁₎ gives a minimal vv-WFA, by the formula of P2 with the final weights S[:, :, λ].

    As in P2, Coq proves it with these very ends, for every finite complete block that has λ on both sides.
    """
    yield from realization_parts(cases, n_outputs=2)


@claim(
    "P11",
    "Ours, about the poster's Algorithm 1",
    "Our own statement: multitask spectral learning is exact on an exact, complete block. Condition: each task's slice is complete too",
)
def algorithm(cases: int) -> Parts:
    """On an exact, complete block that has λ on both sides, and with the true ranks, Algorithm 1 returns
    a minimal WFA for each task.

    Condition: each task's own slice of the block is complete too. The poster prints no such theorem, so the counterexample
    finds no fault with it. It only shows which finite blocks will do.
    The joint block of the counterexample is complete and U is orthogonal, so we may take U = I. The first slice has rank 1, so its second
    singular vector is arbitrary. If the SVD picks that of λ, the projection drops the state b, and the first model is wrong on ba.

    Proof for complete slices: by P10, steps 1 and 2 give a minimal automaton whose features are the rows
    of U. Let W be the span of all the Aᵛωᵢ, of dimension rank fᵢ. The columns of slice i span U W, so the
    rows of T = Uᵢᵀ U are an orthonormal basis of W. Each A maps W into itself, and ωᵢ is in W. In a basis that
    starts with those rows, A is block triangular. By induction on x, the new automaton has T Aˣωᵢ in
    place of Aˣωᵢ, and so it computes fᵢ.
    """
    joint = ew.stack([ew.count("a", "ab"), ew.count("b", "ab"), ew.constant(1, "ab")]).canonical()
    kept = {a: [row[:2] for row in matrix[:2]] for a, matrix in joint.transitions.items()}
    result = ew.WFA(joint.initial[:2], kept, joint.component(0).final[:2])

    def facts(tools: Tools) -> dict[str, Real]:
        block = [tools.value(joint, u) for u in ("", "a", "b")]
        return {
            "tasks": "|x|_a, |x|_b, 1",
            "prefixes": "λ, a, b",
            "suffixes": "λ",
            "joint rank": tools.rank(joint),
            "rank of the block": tools.matrix_rank(block),
            "learned |ba|_a": tools.value(result, "ba"),
        }

    yield ours(
        "a complete joint block is enough",
        exactly(
            facts, lambda x: x["rank of the block"] < x["joint rank"] or x["learned |ba|_a"] == 1
        ),
    )

    def holds(tools: Tools, related: strategies.Related) -> bool:
        f, ranks = ew.stack(related.tasks), list(map(tools.rank, related.tasks))
        block = ew.hankel(f, *ew.complete_basis(f, per_output=True))
        shifted = np.reshape(
            [block.shifted(a) for a in f.alphabet], (-1, *np.array(block.tensor()).shape)
        )
        models = spectral_algorithm(
            block.tensor(), shifted, tools.rank(f), ranks, precision="exact"
        ).models
        return [g.n_states for g in models] == ranks and all(map(tools.same, models, related.tasks))

    yield conditioned(
        "it is enough that each slice is complete too",
        on_paper(steps.restriction(), for_all([strategies.related_tasks(max_own=1)], holds, cases)),
    )


@claim(
    "P12",
    "Poster, Multitask Learning of WFAs",
    "One output of a minimal automaton may need fewer states",
)
def components(cases: int) -> Parts:
    """The components of a minimal vv-WFA need not be minimal.

    The transcription has a plain ⇒ here. We read it as struck through, as the poster's next line requires.
    """
    joint = ew.stack([A, B]).minimize()

    def sizes(tools: Tools) -> dict[str, int]:
        return {
            "states": joint.n_states,
            "rank": tools.rank(joint),
            "of output 0": tools.rank(joint.component(0)),
        }

    yield printed(
        "[|x|_a, |x|_b] is an example",
        exactly(sizes, lambda x: x["states"] == x["rank"] > x["of output 0"]),
    )
    yield variant(
        "they always are",
        for_all(ONE, lambda t, f: t.rank(f.component(0)) == t.rank(f), cases, n_outputs=2),
    )


def _loops(shared: int, own: int, m: int) -> list[ew.WFA]:
    """The tasks of the proof of P16: each state loops on a with a probability of its own."""
    size = shared + m * own
    stays = [Fraction(j + 1, size + 1) for j in range(size)]
    states = [ew.WFA([1], {"a": [[stay]]}, [1 - stay]) for stay in stays]
    kept = [states[:shared] + states[shared + i * own :][:own] for i in range(m)]
    return [sum(group, ew.WFA.zero("a")) / (shared + own) for group in kept]


@claim(
    "P16",
    "Poster, Experiments on Synthetic Data, in our reading",
    "The synthetic tasks have the ranks that their shared and private states suggest, for almost all weights (the construction is our reading)",
)
def synthetic_ranks(cases: int) -> Parts:
    """Let each of m tasks be the sum of two automata: one with d_S states that all tasks share, except
    perhaps for its final weights, and one with d_T states of its own. For almost all real weights,
    each task has the rank d_S + d_T, and together they have d_S + m d_T.
    This holds for every alphabet with at least one letter, every m ≥ 1, and all d_S, d_T ≥ 0.

    The poster gives the ranks but not the construction, so the construction is our reading.

    Proof: the ranks are at most these sizes. Let N = d_S + m d_T, and take a letter a. Give the N states different
    numbers t₁, t₂, … between 0 and 1. Let state j loop on a with the weight tⱼ, stop with 1 − tⱼ, and have no
    other arc, and let all initial weights be positive. The features of λ, a, aa, … form a Vandermonde matrix with scaled
    columns, so they span. The vectors Aᵏωᵢ span the states of task i for the same reason, and so over all tasks they span all N states.
    By P4 these automata are minimal, and by P1 and P9 each has a nonzero Hankel minor of its full size. Those minors are
    polynomials in the weights, and are not zero, so they vanish only on a set of measure zero.

    In this example the shared automaton has the same final weights in all tasks, and each automaton is probabilistic if its initial
    weights add up to 1. The probabilistic automata of one size form a convex set, so the ranks also hold for almost all mixtures
    of a shared and a private one. We claim nothing for draws that force some arcs to be zero.
    """

    def holds(tools: Tools, size: Mapping[str, int]) -> bool:
        shared, own, m = size["d_S"], size["d_T"], size["m"]
        tasks = _loops(shared, own, m)
        ranks = _ranks(*([f] for f in tasks), tasks)(tools)
        return ranks == [shared + own] * m + [shared + m * own]

    sizes = [
        {"d_S": shared, "d_T": own, "m": m}
        for shared, own, m in product(range(4), range(4), range(1, 4))
        if shared + own
    ]
    yield ours(
        "for all sizes, and almost all weights",
        on_paper(steps.vandermonde(), for_each(sizes, holds)),
    )
    tasks = related_tasks(4, 10, 5)
    ranks = _ranks(*([f] for f in tasks), tasks)
    yield aside(
        "a draw of `related_tasks` has these ranks, for d_S = 10, d_T = 5 and m = 4",
        exactly(ranks, [15, 15, 15, 15, 30].__eq__),
    )
    small = related_tasks(2, 2, 1)
    yield variant("the joint rank is m (d_S + d_T)", exactly(_ranks(small), [6].__eq__))
