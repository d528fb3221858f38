"""The parts that worked solutions share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic

from exactwfa.arithmetic.weights import ZERO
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
from exactwfa.types import Word


@dataclass(frozen=True)
class Working(Generic[Result]):
    question: Sequence[Block]
    steps: Sequence[Block]
    check: Sequence[Block]
    answer: Sequence[Block]
    result: Result

    def document(self) -> Document[Result]:
        blocks = [Heading("Question."), *self.question, *self.steps, Heading("Check."), *self.check]
        return Document([*blocks, Heading("Answer."), *self.answer], self.result)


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
        return [prose(f"{opening} has no states, so every value is 0.")]
    states = "state" if f.n_states == 1 else "states"
    sentence = prose(f"{opening} has the {states} $@$ and these weights:", names.states(f.n_states))
    return [sentence, Formulas(names.matrices(f))]


def row(entries: Vector, n: int) -> Math:
    return vector(weight(entries.get(j, ZERO)) for j in range(n))


def outputs(entries: Vector, f: Representation) -> Math:
    return row(entries, f.n_outputs) if f.is_vector_valued else weight(entries.get(0, ZERO))


def evaluation(name: str, f: Representation, names: Notation, word: Word) -> Formulas:
    """The state vector after each symbol of the word, and then the value."""
    state = f.initial
    product = names.initial
    steps = []
    for end, a in enumerate(word, 1):
        state = state @ f.matrix(a)
        prefix = mathematics.word(word[:end], f.alphabet)
        product = formula("@ @", names.initial, names.transition(prefix))
        steps.append(formula("@ = @", product, row(state.row(0), f.n_states)))
    value = outputs((state @ f.final).row(0), f)
    whole = mathematics.word(word, f.alphabet)
    last = formula(f"{name}(@) = @ @ = @", whole, product, names.final(f), value)
    return Formulas([*steps, last])


def telling_word(f: WFA) -> Word:
    """A short word to check by hand: if possible with two symbols and a value other than 0."""
    symbols = f.alphabet[:4]
    pairs = [(a, b) for a in symbols for b in symbols]
    words: list[Word] = [*sorted(pairs, key=lambda pair: pair[0] == pair[1]), ()]
    nonzero = (word for word, x in zip(words, exact_values(f, words), strict=True) if any(x))
    return next(nonzero, words[0])


def verdicts(
    tried: Sequence[Trial], names: Sequence[Math], new: Callable[[int], Line]
) -> list[Line]:
    """For each vector: that it is new, or how it depends on the new ones before it."""
    basis = [name for name, trial in zip(names, tried, strict=True) if trial.is_new]
    return [
        new(min(trial.coordinates)) if trial.is_new else _combination(trial.coordinates, basis)
        for trial in tried
    ]


def _combination(coordinates: Vector, names: Sequence[Math]) -> Prose:
    template = ""
    parts = []
    for i, x in sorted(coordinates.items()):
        is_sum = " " in str(x)
        is_negative = str(x).startswith("-") and not is_sum
        size = -x if is_negative else x
        factor = ""
        if size != 1:
            factor = "(@) " if is_sum else "@ "
        plus, minus = (" + ", " - ") if template else ("", "-")
        sign = minus if is_negative else plus
        template += f"{sign}{factor}@"
        parts += [weight(size), names[i]] if factor else [names[i]]
    return prose(f"$= {template or 0}$", *parts)
