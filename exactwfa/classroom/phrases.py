"""The parts that worked solutions share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic

from exactwfa.arithmetic.weights import ZERO, Scalar
from exactwfa.automata.compare import counterexample
from exactwfa.automata.wfa import WFA, exact_values
from exactwfa.classroom.spans import Trial
from exactwfa.display import mathematics
from exactwfa.display.blocks import Block, Formulas, Heading, Line, Prose, prose
from exactwfa.display.document import Document, Result
from exactwfa.display.mathematics import Math, formula, vector, weight
from exactwfa.display.notation import Notation
from exactwfa.errors import brief
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.field import Field
from exactwfa.linalg.matrix import Vector
from exactwfa.types import Symbol, Word

_MOST_LETTERS_CHECKED = 8  # nobody would redo a longer product by hand
_MOST_LETTERS_SOUGHT = 4  # each one doubles the states of the search


@dataclass(frozen=True)
class Working(Generic[Result]):
    question: Sequence[Block]
    steps: Sequence[Block]
    answer: Sequence[Block]
    check: Sequence[Block]
    result: Result

    def document(self) -> Document[Result]:
        solved = [Heading("Question."), *self.question, *self.steps]
        checked = [Heading("Answer."), *self.answer, Heading("Check."), *self.check]
        return Document([*solved, *checked], self.result)


def confirm(agrees: bool) -> None:
    if not agrees:
        raise AssertionError("the textbook's steps and the fast path disagree: this is a bug")


def counted(n: int, noun: str) -> str:
    return f"{n} {noun}" if n == 1 else f"{n} {noun}s"


def arithmetic(field: Field) -> list[Block]:
    """What a reader must be told before the first number."""
    return [f"All arithmetic is modulo {brief(field.modulus)}."] if field.modulus else []


def automaton(opening: str, f: Representation, names: Notation) -> list[Block]:
    """The opening is a template for `prose`, such as "The automaton for $f$"."""
    if not f.n_states:
        empty = f"{opening} has no states, so every value is 0. Its weights $@$ are all empty."
        parts = [names.initial, names.transition(formula("x")), names.final(f)]
        return [prose(empty, mathematics.joined(parts))]
    states = "state" if f.n_states == 1 else "states"
    columns = ", with a column for each output" if f.is_vector_valued else ""
    sentence = prose(
        f"{opening} has the {states} $@$, the initial weights $@$, a matrix $@$ for each letter "
        f"$x$, and the final weights $@${columns}:",
        names.states(f.n_states),
        names.initial,
        names.transition(formula("x")),
        names.final(f),
    )
    return [sentence, Formulas(names.matrices(f))]


def value_rule(name: str, f: Representation, names: Notation) -> Prose:
    """How an automaton that has been shown computes its function."""
    matrix = names.transition(formula("w"))
    return prose(
        "For a word $w$, let $@$ be the product of the matrices of its letters, in order. Then "
        f"${name}(w) = @$. The row $@$ is the state vector after $w$.",
        matrix,
        formula("@ @ @", names.initial, matrix, names.final(f)),
        formula("@ @", names.initial, matrix),
    )


def definition(*, several_outputs: bool) -> Prose:
    """What an automaton is, for a reader who has not been shown one."""
    final = r"\Omega" if several_outputs else r"\omega"
    weights = f"a column ${final}$ of final weights"
    if several_outputs:
        weights = f"a matrix ${final}$ of final weights, with a column for each output"
    return prose(
        r"An automaton has a row $\alpha^\top$ of initial weights, a matrix $A^x$ for each letter "
        f"$x$, and {weights}. For a word $w$, let $A^w$ be the product of the matrices of its "
        r"letters, in order. The row $\alpha^\top A^w$ is the state vector after $w$, and the "
        rf"automaton computes $f(w) = \alpha^\top A^w {final}$."
    )


def column_labels(f: Representation) -> str:
    """A template for a sentence that explains a label such as a[1], if there is one."""
    if not f.is_vector_valued:
        return ""
    return " The label $v[i]$ stands for the word $v$ and the output $i$, counted from 0."


def factor(x: Scalar) -> Math:
    """A weight in a product, in brackets unless it is a plain number without a sign."""
    return weight(x) if re.fullmatch(r"[\d/]+", str(x)) else formula("(@)", weight(x))


def product(factors: Iterable[Scalar]) -> Math:
    return dotted(list(map(factor, factors)))


def dotted(parts: Sequence[Math]) -> Math:
    return formula(r" \cdot ".join("@" * len(parts)), *parts)


def row(entries: Vector, n: int) -> Math:
    return vector(weight(entries.get(j, ZERO)) for j in range(n))


def outputs(entries: Vector, f: Representation) -> Math:
    return row(entries, f.n_outputs) if f.is_vector_valued else weight(entries.get(0, ZERO))


def evaluation(name: str, f: Representation, names: Notation, word: Word) -> Formulas:
    """The state vector after each symbol of the word, and then the value."""
    state = f.initial
    reached = names.initial
    steps = []
    for end, a in enumerate(word, 1):
        state = state @ f.matrix(a)
        prefix = mathematics.word(word[:end], f.alphabet)
        reached = formula("@ @", names.initial, names.transition(prefix))
        steps.append(formula("@ = @", reached, row(state.row(0), f.n_states)))
    value = outputs((state @ f.final).row(0), f)
    whole = mathematics.word(word, f.alphabet)
    last = formula(f"{name}(@) = @ @ = @", whole, reached, names.final(f), value)
    return Formulas([*steps, last])


def telling_word(f: WFA) -> Word:
    """A short word to check by hand: if possible with a value other than 0, and every letter."""
    letters = f.alphabet[:_MOST_LETTERS_CHECKED]
    ends: list[Word] = [(), *((a,) for a in letters[:2])]
    ends += [(a, b) for a in letters[:2] for b in letters[:2]]
    orders = (letters, letters[::-1])
    words = sorted(((*u, *order, *v) for order in orders for v in ends for u in ends), key=len)
    for word in words:
        if any(exact_values(f, [word])[0]):
            return word
    if not f.rank():
        return words[0]
    return _nonzero_word(f.minimize())


def _nonzero_word(f: WFA) -> Word:
    """Each letter in turn is required, unless that would leave only words with the value 0."""
    zero = 0 * f
    required: list[Symbol] = []
    found = counterexample(f, zero)
    for a in f.alphabet:
        restricted = f.hadamard(_containing([*required, a], f))
        with_letter = counterexample(restricted, zero)
        if with_letter:
            found = with_letter
            required.append(a)
        if len(required) == _MOST_LETTERS_SOUGHT:
            break
    return found.word if found else ()


def _containing(letters: Sequence[Symbol], f: WFA) -> WFA:
    """It gives 1 to the words that have all these letters. The bits of a state are those seen."""
    bits = {a: 1 << i for i, a in enumerate(letters)}
    states = range(2 ** len(letters))
    arcs = [(seen, a, seen | bits.get(a, 0), 1) for seen in states for a in f.alphabet]
    return WFA.from_arcs({0: 1}, arcs, {states[-1]: 1}, modulus=f.modulus)


def trial_rows(
    tried: Sequence[Trial], words: Sequence[Math], name: str, n: int, states: Notation | None
) -> list[list[Line]]:
    """For each word: its vector, and that it is new or how it depends on the new ones above it.

    `name` is a template for the vector of a word. The new vectors may become states.
    """
    basis = [formula(name, w) for w, trial in zip(words, tried, strict=True) if trial.is_new]

    def verdict(trial: Trial) -> Line:
        if not trial.is_new:
            return prose("$= @$", combination(trial.coordinates, basis))
        return prose("new: state $@$", states.state(min(trial.coordinates))) if states else "new"

    rows: list[list[Line]] = [[formula("w"), formula(name, formula("w")), ""]]
    return rows + [[w, row(t.vector, n), verdict(t)] for w, t in zip(words, tried, strict=True)]


def combination(coordinates: Vector, names: Sequence[Math]) -> Math:
    template = ""
    parts = []
    for i, x in sorted(coordinates.items()):
        is_sum = " " in str(x)
        is_negative = str(x).startswith("-") and not is_sum
        size = -x if is_negative else x
        multiple = ""
        if size != 1:
            multiple = "(@) " if is_sum else "@ "
        plus, minus = (" + ", " - ") if template else ("", "-")
        sign = minus if is_negative else plus
        template += f"{sign}{multiple}@"
        parts += [weight(size), names[i]] if multiple else [names[i]]
    return formula(template or "0", *parts)
