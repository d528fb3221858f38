"""Finite tables of exact probabilities, on which entropies and quantizers work."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeAlias, TypeVar

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.halving import by_halves
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ONE, ZERO
from exactwfa.errors import InputError
from exactwfa.linalg.balls import ball_sum

_GUARD_BITS = 64  # a divergence is a small difference of two mean surprises
_TERMS_IN_A_ROW = 32  # longer sums go by halves, which keeps their denominators short

Key = TypeVar("Key", bound=Hashable)
Index: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Table(Generic[Key]):
    """Word i has the probability `levels[index[i]] / total`.

    A million counts have only thousands of different values, so most work is done once a level.
    """

    words: list[Key]
    index: Index
    levels: list[fmpq]
    total: fmpq

    @cached_property
    def counts(self) -> list[int]:
        """How many words each level has."""
        return list(np.bincount(self.index, minlength=len(self.levels)).tolist())

    @cached_property
    def masses(self) -> list[fmpq]:
        """What the words of each level weigh together."""
        return list(map(operator.mul, self.levels, self.counts))

    def probabilities(self) -> Iterator[fmpq]:
        """Each is computed only when it is reached."""
        return (self.levels[i] / self.total for i in self.index)

    def items(self) -> Iterator[tuple[Key, fmpq]]:
        return zip(self.words, self.probabilities(), strict=True)

    def where(self, is_kept: NDArray[np.bool_]) -> Table[Key]:
        """Some of the words, with the probabilities that they have now."""
        words = [self.words[i] for i in is_kept.nonzero()[0].tolist()]
        return Table(words, self.index[is_kept], self.levels, self.total)

    def is_positive(self) -> NDArray[np.bool_]:
        return np.array(list(map(bool, self.levels)), bool)[self.index]

    def normalized(self) -> Table[Key]:
        """The words of positive weight, with probabilities that add up to 1."""
        if not all(self.levels):
            kept = self.where(self.is_positive())
            used, index = np.unique(kept.index, return_inverse=True)
            return Table(kept.words, index, [self.levels[i] for i in used], ZERO).normalized()
        if not self.words:
            raise InputError("a distribution needs a word of positive weight")
        return Table(self.words, self.index, self.levels, exact_sum(self.masses))

    @cached_property
    def entropy_in_nats(self) -> Enclosure:
        return self.mean_surprise(self.masses)

    def mean_surprise(self, masses: Sequence[fmpq]) -> Enclosure:
        """The mean of -ln(probability), where level j is drawn in proportion to `masses[j]`."""

        def compute() -> arb:
            with working_precision(working_bits() + _GUARD_BITS):
                pairs = zip(masses, self.levels, strict=True)
                logs = ball_sum(arb(x).log() * mass for mass, x in pairs if mass)
                return arb(self.total).log() - logs / exact_sum(masses)

        return Enclosure(compute)


def listed(words: list[Key], levels: list[fmpq], total: fmpq = ONE) -> Table[Key]:
    """With a level for each word."""
    return Table(words, np.arange(len(words)), levels, total)


def summed(pairs: Iterable[tuple[Key, fmpq]]) -> Table[Key]:
    """The distribution with these weights. Those of a repeated word add up."""
    sums = add_up(pairs)
    return listed(list(sums), list(sums.values())).normalized()


def add_up(pairs: Iterable[tuple[Key, fmpq]]) -> dict[Key, fmpq]:
    sums: dict[Key, fmpq] = defaultdict(fmpq)
    for key, x in pairs:
        sums[key] += x
    return dict(sums)


def exact_sum(terms: Sequence[fmpq]) -> fmpq:
    return by_halves(operator.add, terms, _TERMS_IN_A_ROW) if terms else ZERO
