"""How far an automaton is from being a distribution over words."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import ZERO, to_scalar
from exactwfa.automata.wfa import WFA, exact_values
from exactwfa.errors import DivergenceError, LimitError
from exactwfa.kernels.analysis.rounded_totals import has_rounded_total
from exactwfa.kernels.words import words_up_to
from exactwfa.types import Word

_USUAL_WORDS, _USUAL_EFFORT, _USUAL_LENGTH = 10_000, 100_000_000, 12


class Findings(NamedTuple):
    total: fmpq | str  # or why there is none
    adds_up_to_one: bool  # apart from rounding
    length: int | None  # of the longest words that were tried; None if no weight is negative
    negative_word: Word | None  # a shortest one
    negative_mass: fmpq

    @property
    def verdict(self) -> str:
        if self.negative_word is not None:
            return "no: some values are negative"
        if self.total == "diverges":
            return "no: the sum diverges"
        if isinstance(self.total, str):
            return "unknown: the total is too long"
        if not self.adds_up_to_one:
            return "no: the total is not 1"
        if self.length is not None:
            return f"unknown: no word of up to {self.length} symbols is negative, but weights are"
        return "yes" if self.total == 1 else "yes, up to rounding"


def examine(f: WFA, length: int | None = None) -> Findings:
    """For rational weights and one output. By default the words tried take about a second."""
    total: fmpq | str = "too long to compute"
    try:
        with suppress(LimitError):
            total = to_scalar(f.component(0).total())
    except DivergenceError:
        total = "diverges"
    is_whole = isinstance(total, fmpq) and has_rounded_total(f.representation, Enclosure.of(total))
    if f.representation.is_nonnegative:
        return Findings(total, is_whole, None, None, ZERO)
    if length is None:
        k = len(f.alphabet)
        most = min(_USUAL_WORDS, _USUAL_EFFORT // (1 + f.n_states**2))
        length = max(n for n in range(_USUAL_LENGTH + 1) if n == 0 or k**n <= most)
    words = words_up_to(f.alphabet, length)
    negative = {word: x for word, [x] in zip(words, exact_values(f, words), strict=True) if x < 0}
    shortest = next(iter(negative), None)
    return Findings(total, is_whole, length, shortest, sum(negative.values(), ZERO))
