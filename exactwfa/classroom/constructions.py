"""Minimization, equivalence and realization step by step, checked against the fast path."""

from __future__ import annotations

from collections.abc import Sequence

from exactwfa.automata.compare import Counterexample, counterexample
from exactwfa.automata.wfa import WFA
from exactwfa.classroom.phrases import (
    Working,
    arithmetic,
    automaton,
    confirm,
    counted,
    evaluation,
    outputs,
    row,
    telling_word,
    verdicts,
)
from exactwfa.classroom.spans import Trial, on_basis, trials
from exactwfa.display import views
from exactwfa.display.blocks import Block, Formulas, Heading, Line, Table, prose
from exactwfa.display.mathematics import Math, formula, joined, symbol, weight, word
from exactwfa.display.notation import FIRST, SECOND, THIRD, Notation, equation
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_EXPLAINED, require_at_most
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.matrix import Matrix, vector_times
from exactwfa.linalg.solving.solve import determinant
from exactwfa.realization.fliess import realize
from exactwfa.realization.hankel import HankelBlock


def _trial_rows(
    tried: Sequence[Trial], words: Sequence[Math], name: str, n: int, states: Notation | None
) -> list[list[Line]]:
    """`name` is a template for the vector of a word. The new vectors may become states."""

    def new(i: int) -> Line:
        return prose("new: state $@$", states.state(i)) if states else "new"

    said = verdicts(tried, [formula(name, w) for w in words], new)
    rows: list[list[Line]] = [[formula("w"), formula(name, formula("w")), ""]]
    return rows + [[w, row(t.vector, n), x] for w, t, x in zip(words, tried, said, strict=True)]


def _reduction(f: WFA) -> tuple[list[Block], WFA, list[Block]]:
    """The two steps, the minimal automaton, and the evidence that it is minimal."""
    given = f.representation
    forward = list(trials(given))
    reachable = on_basis(given, forward)
    backward = list(trials(reachable.transposed()))
    minimal = on_basis(reachable.transposed(), backward).transposed()
    result = WFA.from_representation(minimal)
    confirm(result == f and result.n_states == f.rank())

    prefixes = [word(t.word, f.alphabet) for t in forward]
    suffixes = [word(t.word[::-1], f.alphabet) for t in backward]
    if f.is_vector_valued:
        suffixes = [formula(f"@[{t.root}]", v) for t, v in zip(backward, suffixes, strict=True)]
    steps: list[Block] = [
        Heading("Step 1: keep what the prefixes reach."),
        prose(
            r"Let $u(w) = \alpha^\top A^w$ be the state vector after the word $w$. Start from the "
            r"empty word $\varepsilon$, and extend a word only if its vector is new, that is, not "
            "a combination of those above it."
        ),
        Table(_trial_rows(forward, prefixes, "u(@)", f.n_states, SECOND), is_prose=True),
        prose(
            "Each new word $w$ becomes a state. Its row in $B^x$ holds the coefficients of "
            "$u(wx)$, and its final weight is $u(w) @$.",
            FIRST.final(given),
        ),
        *automaton("The reduced automaton", reachable, SECOND),
        Heading("Step 2: keep what the suffixes tell apart."),
        prose(
            "Do the same from the other end of the reduced automaton, with the columns "
            "$v(w) = B^w @$. A word is now extended on its left.",
            SECOND.final(given),
        ),
        Table(_trial_rows(backward, suffixes, "v(@)", reachable.n_states, THIRD), is_prose=True),
    ]
    basis = [v for v, trial in zip(suffixes, backward, strict=True) if trial.is_new]
    return steps, result, _rank_witness(minimal, basis)


def rank_finding(f: WFA) -> Working[WFA]:
    steps, result, witness = _reduction(f)
    asked = prose("Find the rank of $f$, which is the least number of states that it needs.")
    question = [*automaton("An automaton for $f$", f.representation, FIRST), asked]
    steps.append("The new words of this step are the states of a minimal automaton.")
    return Working(question, steps, witness, [f"The rank is {result.n_states}."], result)


def minimization(f: WFA) -> Working[WFA]:
    steps, result, witness = _reduction(f)
    given = f.representation
    minimal = result.representation
    sample = telling_word(f)
    asked = prose("Find an automaton for $f$ with the fewest states.")
    question = [*arithmetic(given.field), *automaton("An automaton for $f$", given, FIRST), asked]
    last_step = prose(
        "Each new word $w$ becomes a state. Its column in $C^x$ holds the coefficients of "
        r"$v(xw)$, and its initial weight is $\beta^\top v(w)$."
    )
    check: list[Block] = [
        prose("The given automaton and the answer agree on $@$:", word(sample, f.alphabet)),
        evaluation("f", given, FIRST, sample),
        evaluation("f", minimal, THIRD, sample),
        *witness,
    ]
    answer = automaton("A minimal automaton", minimal, THIRD)
    return Working(question, [*steps, last_step], check, answer, result)


def _rank_witness(minimal: Representation, suffixes: Sequence[Math]) -> list[Block]:
    """A nonsingular Hankel minor. State j of the automaton must stand for suffix j."""
    n = minimal.n_states
    if not n:
        return []
    basis = [trial for trial in trials(minimal) if trial.is_new]
    minor = Matrix.from_vectors([trial.vector for trial in basis], n, minimal.field)
    prefixes = joined(word(trial.word, minimal.alphabet) for trial in basis)
    sentence = prose(
        "The values $f(xy)$, with a row for each $x$ in $@$ and a column for each $y$ in $@$, form "
        f"an invertible matrix. So every automaton for $f$ has at least {counted(n, 'state')}.",
        prefixes,
        joined(suffixes),
    )
    size = formula(r"\mathrm{det}(H) = @", weight(determinant(minor)))
    return [sentence, Formulas([equation(formula("H"), minor), size])]


def equivalence(f: WFA, g: WFA) -> Working[Counterexample | None]:
    found = counterexample(f, g)
    difference = (f - g).representation
    tried: list[Trial] = []
    gaps = []
    for trial in trials(difference):
        tried.append(trial)
        gaps.append(vector_times(trial.vector, difference.final.rows))
        if gaps[-1]:
            break
    confirm((tried[-1].word if gaps[-1] else None) == (found.word if found else None))

    words = [word(trial.word, difference.alphabet) for trial in tried]
    rows = _trial_rows(tried, words, "u(@)", difference.n_states, None)
    column = [formula("f(w) - g(w)"), *(outputs(gap, difference) for gap in gaps)]
    steps: list[Block] = [
        Heading("Run both automata side by side."),
        prose(
            r"Let $u(w)$ list the entries of $\alpha^\top A^w$ and then those of $\beta^\top B^w$. "
            r"The difference $f(w) - g(w)$ is linear in $u(w)$. Start from the empty word "
            r"$\varepsilon$, and extend a word only if its vector is new, that is, not a "
            "combination of those above it."
        ),
        Table([[*r[:2], gap, r[2]] for r, gap in zip(rows, column, strict=True)], is_prose=True),
    ]
    sample = found.word if found else telling_word(f)
    shown = word(sample, difference.alphabet)
    check: list[Block] = [
        prose("Evaluate both automata on the word $@$:", shown),
        evaluation("f", f.representation, FIRST, sample),
        evaluation("g", g.representation, SECOND, sample),
    ]
    if found:
        answer = prose(
            "They are not equivalent. A shortest word on which they differ is $@$.", shown
        )
    else:
        answer = prose(
            "They are equivalent. The vector of every word is a combination of the new ones, and "
            "the difference is 0 on each of those."
        )
    question = [
        *arithmetic(difference.field),
        *automaton("An automaton for $f$", f.representation, FIRST),
        *automaton("An automaton for $g$", g.representation, SECOND),
        "Are they equivalent? If they are not, give a word on which they differ.",
    ]
    return Working(question, steps, check, [answer], found)


def realization(block: HankelBlock) -> Working[WFA]:
    size = max(*block.shape, len(block.alphabet))
    require_at_most(MAX_EXPLAINED, size, "rows, columns or symbols to explain")
    fast = realize(block)
    flat = block.exact.flat
    prefixes = views.row_names(block)
    field = flat.field
    tried = list(trials(Representation(flat, {}, Matrix.zeros(flat.shape[1], 1, field))))
    basis = [trial.vector for trial in tried if trial.is_new]
    rank = len(basis)
    left = Matrix.from_vectors([trial.coordinates for trial in tried], rank, field)
    right = Matrix.from_vectors(basis, flat.shape[1], field)
    result = realize(block, (weight_rows(left), weight_rows(right)))
    confirm(result == fast and rank == block.rank())

    shifts = [equation(formula("H^{@}", symbol(a)), block.exact.shifted(a)) for a in block.alphabet]
    question: list[Block] = [
        *arithmetic(field),
        prose(
            "The matrix $H$ holds the values $f(uv)$, with a row for each $u$ in $@$ and a column "
            r"for each $v$ in $@$, where $\varepsilon$ is the empty word. In the same way, $H^x$ "
            "holds the values $f(uxv)$.",
            joined(prefixes),
            joined(views.column_names(block)),
        ),
        Formulas([equation(formula("H"), flat), *shifts]),
        prose(
            "Find an automaton for $f$ with the fewest states, given that $f$ has the rank of $H$."
        ),
    ]
    steps: list[Block] = [
        Heading("Step 1: find the rank."),
        prose(
            "Let $h(w)$ be the row of the word $w$ in $H$. It is new if it is not a combination "
            "of those above it."
        ),
        Table(_trial_rows(tried, prefixes, "h(@)", flat.shape[1], FIRST), is_prose=True),
        f"The rank is {rank}.",
        Heading("Step 2: factorize."),
        prose(
            "Put the new rows into $S$, and the coefficients of each row into $P$. Then $H = PS$."
        ),
        Formulas([equation(formula("P"), left), equation(formula("S"), right)]),
        Heading("Step 3: read off the weights."),
        prose(
            r"The initial weights are the row $\varepsilon$ of $P$, and the final weights are the "
            r"column $\varepsilon$ of $S$. The matrix $A^x$ solves $P A^x S = H^x$: for each new "
            "word, write its row of $H^x$ as a combination of the rows of $S$."
        ),
    ]
    middle = block.alphabet[-1:]
    entries = (block.exact.shifted(middle[0]) if middle else flat).entries()
    i, j, _ = max(entries, default=(0, 0, 0))  # the last entry that is not 0
    u = block.prefixes[i]
    v = block.suffixes[j % len(block.suffixes)]
    check: list[Block] = [
        prose(
            "The answer must give the entry of $@$ in the row $@$ and the column $@$:",
            formula("H^{@}", symbol(middle[0])) if middle else formula("H"),
            word(u, block.alphabet),
            word(v, block.alphabet),
        ),
        evaluation("f", result.representation, FIRST, (*u, *middle, *v)),
    ]
    answer = automaton("A minimal automaton", result.representation, FIRST)
    return Working(question, steps, check, answer, result)
