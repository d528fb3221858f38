"""Minimization, rank and equivalence step by step, checked against the fast path."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from exactwfa.automata.compare import Counterexample, counterexample, stack
from exactwfa.automata.wfa import WFA
from exactwfa.classroom.phrases import (
    Working,
    arithmetic,
    automaton,
    column_labels,
    confirm,
    counted,
    evaluation,
    outputs,
    telling_word,
    trial_rows,
    value_rule,
)
from exactwfa.classroom.spans import Trial, on_basis, trials
from exactwfa.display.blocks import Block, Formulas, Heading, Table, prose
from exactwfa.display.mathematics import Math, formula, joined, weight, word
from exactwfa.display.notation import FIRST, SECOND, THIRD, Notation, labelled
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import Matrix, vector_times
from exactwfa.linalg.solving.solve import determinant

_SEARCH = (
    r"Start from the empty word $\varepsilon$. A word is new if its vector is not a combination "
    "of those above it in the table. Extend each new word by each letter, until no word is left."
)


class _Reduction(NamedTuple):
    steps: list[Block]
    minimal: WFA
    witness: list[Block]  # the evidence that no automaton is smaller


def _reduction(f: WFA) -> _Reduction:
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
    start = r"Start from $\varepsilon$"
    labels = ""
    if f.is_vector_valued:
        labels = " Each output has its own column: $w[i]$ stands for column $i$, counted from 0."
        start += " for each output"
    steps: list[Block] = [
        Heading("Step 1: keep what the prefixes reach."),
        value_rule("f", given, FIRST),
        prose(f"Call this state vector $y(w)$. {_SEARCH}"),
        Table(trial_rows(forward, prefixes, "y(@)", f.n_states, SECOND), is_prose=True),
        *_if_no_state_is_removed(given, reachable),
        prose(
            "Each new word $w$ becomes a state of a reduced automaton. Its row in the matrix of a "
            "letter $x$ holds the coefficients of $y(wx)$ in the new vectors, and its final weight "
            r"is $y(w) @$. The initial weights are the coefficients of $y(\varepsilon)$.",
            FIRST.final(given),
        ),
        *automaton("The reduced automaton", reachable, SECOND),
    ]
    if reachable.n_states:
        rows = trial_rows(backward, suffixes, "z(@)", reachable.n_states, THIRD)
        steps += [
            Heading("Step 2: keep what the suffixes tell apart."),
            prose(
                "Search in the same way from the other end of the reduced automaton. Let $B^w$ be "
                "the product of its matrices along $w$, and let $z(w) = B^w @$. The table writes "
                f"each column as a row.{labels} {start}, and extend a new word on its left.",
                SECOND.final(given),
            ),
            Table(rows, is_prose=True),
            *_if_no_state_is_removed(reachable, minimal),
        ]
    basis = [v for v, trial in zip(suffixes, backward, strict=True) if trial.is_new]
    return _Reduction(steps, result, _rank_witness(minimal, basis))


def _if_no_state_is_removed(before: Representation, after: Representation) -> list[Block]:
    if after.n_states < before.n_states:
        return []
    return ["There are as many new words as states, so this step removes no state."]


def rank_finding(f: WFA) -> Working[WFA]:
    steps, result, witness = _reduction(f)
    asked = prose("Find the rank of $f$, which is the least number of states that it needs.")
    question = [*automaton("An automaton for $f$", f.representation, FIRST), asked]
    steps.append("The new words of this step are the states of a minimal automaton.")
    return Working(question, steps, [f"The rank is {result.n_states}."], witness, result)


def joint_rank_finding(tasks: Sequence[WFA]) -> Working[WFA]:
    """Each task must be minimal. The search from the left then leaves nothing to remove."""
    joint = stack(tasks)
    _, result, witness = _reduction(joint)
    tried = list(trials(joint.representation))
    rank = sum(trial.is_new for trial in tried)
    confirm(rank == result.n_states)

    names = joined(formula(f"f_{i}") for i in range(len(tasks)))
    question: list[Block] = [
        prose(
            r"Each task $f_i$ has an automaton with the initial weights $\alpha_i^\top$, a matrix "
            r"$A_i^x$ for each letter $x$, and the final weights $\omega_i$:"
        )
    ]
    for i, task in enumerate(tasks):
        notation = Notation("q", rf"\alpha_{i}", f"A_{i}", (rf"\omega_{i}", rf"\Omega_{i}"))
        question.append(Formulas(notation.matrices(task.representation)))
    question.append(
        prose(
            "Find the joint rank of the tasks, which is the least number of states of one "
            "automaton for the function $f = (@)$, with an output for each task.",
            names,
        )
    )
    words = [word(trial.word) for trial in tried]
    steps: list[Block] = [
        Heading("Run the automata side by side."),
        prose(
            "For a word $w$, let $A_i^w$ be the product of the matrices of task $i$ along $w$, so "
            r"that $f_i(w) = \alpha_i^\top A_i^w \omega_i$. Let $y(w)$ list the entries of the "
            rf"state vectors $\alpha_i^\top A_i^w$, one task after the other. {_SEARCH}"
        ),
        Table(trial_rows(tried, words, "y(@)", joint.n_states, None), is_prose=True),
        prose(
            "Every $y(w)$ is a combination of the new vectors, and each output is linear in "
            "$y(w)$. So one state for each new word is enough. The check shows that no fewer do."
        ),
    ]
    sizes = " + ".join(str(task.n_states) for task in tasks)
    answer = (
        f"The joint rank is {rank}. Separately, the tasks need {sizes} = {joint.n_states} states."
    )
    return Working(question, steps, [answer], witness, result)


def minimization(f: WFA) -> Working[WFA]:
    steps, result, witness = _reduction(f)
    given = f.representation
    minimal = result.representation
    sample = telling_word(f)
    asked = prose("Find an automaton for $f$ with the fewest states.")
    question = [*arithmetic(given.field), *automaton("An automaton for $f$", given, FIRST), asked]
    if minimal.n_states:
        last_step = prose(
            "Each new word $w$ becomes a state of the answer. Its column in the matrix of a letter "
            "$x$ holds the coefficients of $z(xw)$ in the new vectors, and its initial weight is "
            r"$\beta^\top z(w)$. The final weights are the coefficients of $z(\varepsilon)$."
        )
        steps.append(last_step)
    shown = word(sample, f.alphabet)
    check: list[Block] = [
        prose("The given automaton has this value on the word $@$:", shown),
        evaluation("f", given, FIRST, sample),
    ]
    if minimal.n_states:
        check += ["The answer has the same value:", evaluation("f", minimal, THIRD, sample)]
    answer = automaton("A minimal automaton", minimal, THIRD)
    return Working(question, steps, answer, [*check, *witness], result)


def _rank_witness(minimal: Representation, suffixes: Sequence[Math]) -> list[Block]:
    """A nonsingular Hankel minor. State j of the automaton must stand for suffix j."""
    n = minimal.n_states
    if not n:
        return []
    basis = [trial for trial in trials(minimal) if trial.is_new]
    minor = Matrix.from_vectors([trial.vector for trial in basis], n, minimal.field)
    prefixes = [word(trial.word, minimal.alphabet) for trial in basis]
    sentence = prose(
        "Let the matrix $H$ hold the values $f(uv)$ for the prefixes $u$ that label its rows and "
        f"the suffixes $v$ that label its columns.{column_labels(minimal)} The determinant of $H$ "
        f"is not 0, so every automaton for $f$ has at least {counted(n, 'state')}."
    )
    size = formula(r"\mathrm{det}(H) = @", weight(determinant(minor)))
    return [sentence, Formulas([labelled(formula("H"), minor, prefixes, suffixes), size])]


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
    rows = trial_rows(tried, words, "y(@)", difference.n_states, None)
    column = [formula("f(w) - g(w)"), *(outputs(gap, difference) for gap in gaps)]
    steps: list[Block] = [
        Heading("Run both automata side by side."),
        prose(
            "For a word $w$, let $A^w$ and $B^w$ be the products of the matrices of its letters, "
            r"in order. Then $f(w) = \alpha^\top A^w @$ and $g(w) = \beta^\top B^w @$. Let $y(w)$ "
            r"list the entries of $\alpha^\top A^w$ and then those of $\beta^\top B^w$. The "
            f"difference $f(w) - g(w)$ is linear in $y(w)$. {_SEARCH} Stop early if a difference "
            "is not 0.",
            FIRST.final(f.representation),
            SECOND.final(g.representation),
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
    return Working(question, steps, [answer], check, found)
