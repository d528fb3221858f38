"""The poster on automata, Hankel matrices and Algorithm 1."""

import random

import numpy as np
import sympy
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.learning import related_tasks, spectral_algorithm
from exactwfa.testing import strategies
from proofs_checks.ledger import aside, claim, corrected, printed, variant
from proofs_checks.methods import exactly, for_all

_WEIGHTS = st.sampled_from([0, 1, 0, -1, 2, "1/2"])
SCALAR, VECTOR = (
    strategies.automata(alphabet="ab", max_states=3, n_outputs=d, elements=_WEIGHTS)
    for d in (None, 2)
)
PAIRS = st.tuples(SCALAR, SCALAR)
WORDS = ew.words_up_to("ab", 2)  # enough to reach all of three states, and to tell them apart

A, B, C = (ew.count(letter, "abc") for letter in "abc")
F1, F2, F3 = "0.5" * A + "0.5" * B, "0.3" * B - "0.6" * C, C


def slices(tools, f, words=WORDS):
    return [
        [[tools.value(f.component(i), u + v) for v in words] for u in words]
        for i in range(f.n_outputs)
    ]


def side_by_side(blocks):
    return [[x for row in rows for x in row] for rows in zip(*blocks, strict=True)]


def hankel_rank(tools, f, words=WORDS):
    return tools.matrix_rank(side_by_side(slices(tools, f, words)))


def spans(tools, f):
    identity_matrix = np.eye(f.n_states, dtype=int)
    features = ew.WFA(f.initial, f.transitions, identity_matrix)
    return tools.matrix_rank([tools.value(features, word) for word in WORDS]) == f.n_states


def realized(f, seed, change=lambda matrix: matrix):
    """The printed formula, with pseudo-inverses, on a random rank factorization."""
    block, rng = ew.hankel(f, WORDS, WORDS), random.Random(seed)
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


def realization_parts(automata, cases):
    def holds(tools, case, **options):
        g = realized(*case, **options)
        return tools.same(case[0], g) and g.n_states == tools.rank(case[0])

    seeded = st.tuples(automata, st.integers(0, 999))
    yield printed("the formula gives a minimal automaton for f", for_all(seeded, holds, cases))
    yield variant(
        "so it does with the matrices transposed",
        for_all(seeded, lambda t, case: holds(t, case, change=sympy.transpose), cases),
    )


@claim("P1", "Poster, Spectral Learning of WFAs")
def fliess(cases):
    """Fliess's theorem: the least number of states for f is the rank of its Hankel matrix."""
    yield printed(
        "rank f = rank H", for_all(SCALAR, lambda t, f: t.rank(f) == hankel_rank(t, f), cases)
    )
    yield variant(
        "rank f = rank H + 1",
        for_all(SCALAR, lambda t, f: t.rank(f) == hankel_rank(t, f) + 1, cases),
    )


@claim("P2", "Poster, Spectral Learning of WFAs")
def realization(cases):
    """Any rank factorization H = P S gives the minimal WFA (P[λ, :], P⁺ Hᵃ S⁺, S[:, λ])."""
    yield from realization_parts(SCALAR, cases)


@claim("P3", "Poster, WFAs as Linear Models in a Feature Space")
def features(cases):
    """The feature map is compositional, φ(xa)ᵀ = φ(x)ᵀ Aᵃ, and f = ⟨φ, ω⟩."""

    def holds(tools, case, product=lambda row, matrix: row @ matrix):
        f, word = case
        row, matrix = np.array(f.features(word)), np.array(f.transitions["a"])
        stepped = product(row, matrix)
        return tuple(stepped) == f.features((*word, "a")) and stepped @ f.final == tools.value(
            f, (*word, "a")
        )

    inputs = st.tuples(SCALAR, strategies.words("ab"))
    yield printed("both identities", for_all(inputs, holds, cases))
    yield variant(
        "φ(xa) = Aᵃ φ(x)",
        for_all(inputs, lambda t, case: holds(t, case, lambda row, m: m @ row), cases),
    )


@claim("P4", "Poster, WFAs as Linear Models in a Feature Space")
def minimal_features(cases):
    """The features φ(x) span all n dimensions if and only if the WFA is minimal.

    The final weights play no part in φ, so a second condition is needed: the vectors Aˣω must
    span as well. Proof: H = P S, where P has the rows φ(u)ᵀ and S the columns Aᵛω. This product
    through n dimensions has rank n exactly if both factors do, and by P1 that is minimality.
    """

    def is_minimal(tools, f):
        return tools.rank(f) == f.n_states

    yield printed(
        "if it is minimal, they span",
        for_all(SCALAR, lambda t, f: spans(t, f) or not is_minimal(t, f), cases),
    )
    yield printed(
        "if they span, it is minimal",
        for_all(SCALAR, lambda t, f: is_minimal(t, f) or not spans(t, f), cases),
    )
    both = for_all(
        SCALAR, lambda t, f: is_minimal(t, f) == (spans(t, f) and spans(t, f.reverse())), cases
    )
    yield corrected("it is minimal if and only if both the φ(x) and the Aˣω span", both)


@claim("P5", "Poster, A Notion of Relatedness, and Vector-Valued WFAs")
def joint_features(cases):
    """φ₁ ⊕ φ₂ is a joint feature map, and rank [f₁, f₂] is the least dimension of one.

    A joint map of dimension n factors the two Hankel matrices, side by side, through n dimensions.
    So the check is that a minimal automaton of the pair attains the rank of that matrix.
    """

    def is_joint(tools, case):
        (f, g), word = case
        both, zeros = np.array(f.features(word) + g.features(word)), (0,) * 6
        ends = f.final + zeros[: g.n_states], zeros[: f.n_states] + g.final
        return [both @ end for end in ends] == [tools.value(f, word), tools.value(g, word)]

    def is_least(tools, pair):
        joint = ew.stack(pair)
        return tools.rank(joint) == hankel_rank(tools, joint, ew.complete_basis(joint)[0] + WORDS)

    yield printed(
        "the direct sum is joint",
        for_all(st.tuples(PAIRS, strategies.words("ab")), is_joint, cases),
    )
    yield printed("the rank is the least dimension", for_all(PAIRS, is_least, cases))
    direct = for_all(PAIRS, lambda t, pair: t.rank(ew.stack(pair)) == sum(map(t.rank, pair)), cases)
    yield variant("the direct sum of minimal maps is the least", direct)


@claim("P6", "Poster, Vector-Valued WFAs")
def joint_rank(cases):
    """max(rank f₁, rank f₂) ≤ rank [f₁, f₂] ≤ rank f₁ + rank f₂."""

    def holds(tools, pair, slack=0):
        ranks = list(map(tools.rank, pair))
        return max(ranks) <= tools.rank(ew.stack(pair)) <= max(*ranks, sum(ranks) - slack)

    yield printed("both inequalities", for_all(PAIRS, holds, cases))
    yield variant(
        "two nonzero functions always share a dimension",
        for_all(PAIRS, lambda t, pair: holds(t, pair, 1), cases),
    )


def _ranks(*groups):
    return lambda tools: [tools.rank(ew.stack(group)) for group in groups]


@claim("P7", "Poster, Example")
def three_tasks(cases):
    """For f₁ = 0.5|x|_a + 0.5|x|_b, f₂ = 0.3|x|_b − 0.6|x|_c and f₃ = |x|_c:
    rank f₂ = 4 = rank [f₂, f₃], and rank [f₁, f₃] = 6 = rank f₁ + rank f₃.

    Each of these functions has f(uv) = f(u) + f(v). So the Hankel columns of several of them span
    the functions themselves and the constant 1: the rank is one more than the number of independent
    functions. The printed numbers are the sizes before minimization, with two states a counter.
    """
    yield printed("rank f₂ = 4", exactly(_ranks([F2]), [4].__eq__))
    yield printed("rank [f₂, f₃] = 4", exactly(_ranks([F2, F3]), [4].__eq__))
    yield printed("rank [f₁, f₃] = 6", exactly(_ranks([F1, F3]), [6].__eq__))
    yield corrected(
        "they are 2, 3 and 3", exactly(_ranks([F2], [F2, F3], [F1, F3]), [2, 3, 3].__eq__)
    )
    sizes = exactly(
        lambda t: [g.n_states for g in (F2, ew.stack([B, C]), ew.stack([F1, F3]))], [4, 4, 6].__eq__
    )
    yield aside("the plain constructions have 4, 4 and 6 states", sizes)


@claim("P8", "Poster, Example")
def partly_related(cases):
    """For those functions, rank f₁ = rank f₂ < rank [f₁, f₂] < rank f₁ + rank f₂."""
    ranks = _ranks([F1], [F2], [F1, F2])
    yield printed("the whole chain", exactly(ranks, lambda r: r[0] == r[1] < r[2] < r[0] + r[1]))
    yield variant("the last step is an equality", exactly(ranks, lambda r: r[2] == r[0] + r[1]))


@claim("P9", "Poster, Spectral Learning of vv-WFAs")
def vector_fliess(cases):
    """The rank of a vector-valued f is that of H₍₁₎, which has the slices side by side."""

    def stacked_rank(tools, f):
        return tools.matrix_rank([row for block in slices(tools, f) for row in block])

    yield printed(
        "rank f = rank H₍₁₎", for_all(VECTOR, lambda t, f: t.rank(f) == hankel_rank(t, f), cases)
    )
    yield variant(
        "so it is with the slices one above another",
        for_all(VECTOR, lambda t, f: t.rank(f) == stacked_rank(t, f), max(cases, 500)),
    )


@claim("P10", "Poster, Spectral Learning of vv-WFAs")
def vector_realization(cases):
    """Any rank factorization of H₍₁₎ gives a minimal vv-WFA, by the same formula."""
    yield from realization_parts(VECTOR, cases)


@claim("P11", "Poster, Algorithm 1, in our reading")
def algorithm(cases):
    """On exact blocks that have the joint rank, and with the true ranks, Algorithm 1 returns
    a minimal WFA for each task.

    The poster prints no such theorem: this is our statement of what its algorithm presumes. On the infinite
    tensor it holds, and the poster does not say which finite blocks will do.
    Each task's own slice must be complete too. For [|x|_a, |x|_b, 1] on the prefixes λ, a, b
    and the suffix λ, the joint block is complete, and U is orthogonal, so we may take U = I. The first slice has rank 1, so its second
    singular vector is arbitrary; with that of λ, the projection drops the state b.

    Proof for complete slices: the columns of slice i then span the image under P of the space of all
    the Aᵛωᵢ. That space is invariant and holds ωᵢ, so restricting to it keeps fᵢ, on rank fᵢ states.
    """
    joint = ew.stack([ew.count("a", "ab"), ew.count("b", "ab"), ew.constant(1, "ab")]).canonical()
    kept = {a: [row[:2] for row in matrix[:2]] for a, matrix in joint.transitions.items()}
    result = ew.WFA(joint.initial[:2], kept, [row[0] for row in joint.final[:2]])

    def facts(tools):
        block = [tools.value(joint, u) for u in ("", "a", "b")]
        return {
            "joint rank": tools.rank(joint),
            "of the block": tools.matrix_rank(block),
            "|ba|_a": tools.value(result, "ba"),
        }

    yield printed(
        "a complete joint block is enough",
        exactly(facts, lambda x: x["of the block"] < x["joint rank"] or x["|ba|_a"] == 1),
    )

    def holds(tools, related):
        f, ranks = ew.stack(related.tasks), list(map(tools.rank, related.tasks))
        block = ew.hankel(f, *ew.complete_basis(f, per_output=True))
        shifted = np.reshape(
            [block.shifted(a) for a in f.alphabet], (-1, *np.shape(block.tensor()))
        )
        models = spectral_algorithm(
            block.tensor(), shifted, tools.rank(f), ranks, precision="exact"
        ).models
        return [g.n_states for g in models] == ranks and all(map(tools.same, models, related.tasks))

    yield corrected(
        "it is enough that each slice is complete too",
        for_all(strategies.related_tasks(max_own=1), holds, cases),
    )


@claim("P12", "Poster, Multitask Learning of WFAs")
def components(cases):
    """The components of a minimal vv-WFA need not be minimal."""
    joint = ew.stack([A, B]).minimize()

    def sizes(tools):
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
        "they always are", for_all(VECTOR, lambda t, f: t.rank(f.component(0)) == t.rank(f), cases)
    )


@claim("P16", "Poster, Experiments on Synthetic Data")
def synthetic_ranks(cases):
    """Tasks with a shared space of dimension d_S and d_T dimensions of their own have the rank
    d_S + d_T each, and d_S + m d_T together.

    These are the sizes of the construction, so they are upper bounds, and special weights can fall
    short. Falling short means that some minors vanish. So one instance that attains the ranks proves
    them for all weights off an algebraic set.
    """
    tasks = related_tasks(4, 10, 5)
    ranks = _ranks(*([f] for f in tasks), tasks)
    yield printed(
        "generically, for d_S = 10, d_T = 5 and m = 4", exactly(ranks, [15, 15, 15, 15, 30].__eq__)
    )
    small = related_tasks(2, 2, 1)
    yield variant("the joint rank is m (d_S + d_T)", exactly(_ranks(small), [6].__eq__))
