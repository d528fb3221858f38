"""Quantizers of probabilities. Zeros are not sent, and the receiver renormalizes.

docs/compression.md proves the guarantees.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ONE, to_fraction, to_scalar
from exactwfa.compression.information.distribution import (
    Distribution,
    Weights,
    from_table,
    to_table,
)
from exactwfa.compression.information.results import INFINITY
from exactwfa.compression.information.table import Key, Table
from exactwfa.compression.information.table_divergences import table_kl
from exactwfa.errors import InputError, brief, to_count
from exactwfa.limits import MAX_QUANTIZER_BITS, require_at_most
from exactwfa.types import WeightLike


@dataclass(frozen=True)
class Bound:
    """A bound on the KL in bits for one draw from the table, from `Quantizer.bounds`.

    Attributes
    ----------
    name : str
    value : Enclosure
    condition : str
        What its source assumes.
    condition_holds : bool
    is_guarantee : bool
        Whether the bound is proved for this distribution. Rely on no other.

    Examples
    --------
    >>> from exactwfa.compression import UniformQuantizer
    >>> bound = UniformQuantizer(4).bounds([1, 2])[0]
    >>> bound.name, bound.is_guarantee
    ('spread', True)
    """

    name: str
    value: Enclosure
    condition: str = "none"
    condition_holds: bool = True
    is_guarantee: bool = True


class Quantizer(ABC):
    """What all quantizers can do.

    Call one on counts or probabilities to get the `Distribution` that the receiver rebuilds. The
    call raises `InputError` if every probability is rounded to 0.

    Examples
    --------
    >>> from exactwfa.compression import UniformQuantizer
    >>> dict(UniformQuantizer(2)({"a": 1, "b": 9}))
    {'a': Fraction(1, 8), 'b': Fraction(7, 8)}
    """

    def __call__(self, p: Weights) -> Distribution:
        sent = quantized(self, to_table(p))
        if not any(sent.levels):
            raise InputError(f"{self} rounds every probability to 0")
        return from_table(sent.normalized())

    def representative(self, probability: WeightLike) -> Fraction:
        """What one probability is sent as, before the receiver renormalizes.

        Parameters
        ----------
        probability : weight
            A number from 0 to 1.

        Returns
        -------
        Fraction

        Examples
        --------
        >>> from exactwfa.compression import UniformQuantizer
        >>> UniformQuantizer(2).representative("0.3")
        Fraction(3, 8)
        """
        x = to_scalar(probability)
        if type(x) is not fmpq or not 0 <= x <= 1:
            raise InputError(f"{brief(probability)} is not a probability")
        return to_fraction(self._level(*self._bins([x], ONE)) if x else x)

    def error(self, p: Weights) -> Enclosure:
        """The true error in bits, for one draw from p: `kl(p, self(p))`.

        Parameters
        ----------
        p : mapping or array_like
            Counts or probabilities.

        Returns
        -------
        Enclosure

        Examples
        --------
        >>> from exactwfa.compression import UniformQuantizer
        >>> round(UniformQuantizer(2).error([1, 9]), 4)
        0.0044
        """
        return quantization_error(self, to_table(p))

    def guarantee(self, p: Weights) -> Enclosure:
        """The sharpest bound on the error that we can prove from the bins of p alone.

        Parameters
        ----------
        p : mapping or array_like
            Counts or probabilities.

        Returns
        -------
        Enclosure

        Examples
        --------
        >>> from exactwfa.compression import UniformQuantizer
        >>> round(UniformQuantizer(2).guarantee([1, 9]), 4)
        0.2061
        """
        return min((bound.value for bound in self._proven(to_table(p))), key=lambda x: x.upper)

    def bounds(self, p: Weights) -> list[Bound]:
        """Our bounds on the error, and then those of the slides with their conditions checked.

        Parameters
        ----------
        p : mapping or array_like
            Counts or probabilities.

        Returns
        -------
        list of Bound

        Examples
        --------
        >>> from exactwfa.compression import FixedPointQuantizer
        >>> [bound.name for bound in FixedPointQuantizer(4).bounds([1, 9])]
        ['spread', 'chi-square']
        """
        table = to_table(p)
        return self._proven(table) + self._from_slides(table)

    @abstractmethod
    def _bins(self, weights: Sequence[fmpq], total: fmpq) -> list[int]:
        """The number of the bin of each positive probability `weight / total`."""

    @abstractmethod
    def _level(self, number: int) -> fmpq:
        """The representative of a bin."""

    @abstractmethod
    def _proven(self, p: Table[Hashable]) -> list[Bound]: ...

    def _from_slides(self, p: Table[Hashable]) -> list[Bound]:
        return []


def bin_numbers(quantizer: Quantizer, weights: Sequence[fmpq], total: fmpq) -> list[int]:
    return checked_quantizer(quantizer)._bins(weights, total)


def level_of(quantizer: Quantizer, number: int) -> fmpq:
    return quantizer._level(number)


def quantized(quantizer: Quantizer, p: Table[Key]) -> Table[Key]:
    """The representative of each word, not yet renormalized."""
    place: dict[int, int] = {}
    numbers = bin_numbers(quantizer, p.levels, p.total)
    places = np.array([place.setdefault(number, len(place)) for number in numbers], int)
    return Table(p.words, places[p.index], list(map(quantizer._level, place)), ONE)


def quantization_error(quantizer: Quantizer, p: Table[Key]) -> Enclosure:
    sent = quantized(quantizer, p)
    return table_kl(p, sent.normalized()) if all(sent.levels) else INFINITY


def checked_quantizer(quantizer: object) -> Quantizer:
    if not isinstance(quantizer, Quantizer):
        raise InputError(f"expected a quantizer such as LogQuantizer(8), got {brief(quantizer)}")
    return quantizer


def spread_bound(width: Callable[[], arb], rough_width: fmpq) -> Enclosure:
    """The largest KL, in bits, when the values of ln(p / representative) span `width()`."""

    def compute() -> arb:
        cancelled = 2 * max(0, -floor_log2(rough_width))  # the result is near width^2 / 8
        with working_precision(working_bits() + cancelled + 16):
            ratio = width() / width().expm1()
            return (ratio - 1 - ratio.log()) / arb.const_log2()

    return Enclosure(compute)


def check_bits(bits: int) -> None:
    require_at_most(MAX_QUANTIZER_BITS, to_count(bits, "the number of bits", 1), "bits")
