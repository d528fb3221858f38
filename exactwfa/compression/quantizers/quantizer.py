"""Quantizers of probabilities. Zeros are not sent, and the receiver renormalizes.

The bin of every probability is decided exactly. Here is why the guarantees hold. Let r be the
representatives of the probabilities p, Z their sum, n = 2^bits the number of bins, and C the
cutoff. All quantities are in nats.

Spread. With Y = ln(r / p), the KL is ln E[e^Y] - E[Y]. If Y stays in an interval of length h,
convexity puts the worst case on the two ends of the interval. The maximum there is t - 1 - ln t for
t = h / (e^h - 1), which is at most h^2 / 8. For logarithmic bins, h is C / n plus a little for the
rounding of the representatives. Those are rationals within a relative 2^-(bits + 128) of the ideal
ones. For uniform bins from number i up, h = ln(1 + 1 / i). For a user's own quantizer, h is the
range of Y over the words of p.

Cutoff. Suppose that k words are below the cutoff, and each is sent as s. Compared with sending them
exactly, this adds at most ln(1 + k s e^h) to ln Z, and at most k e^-C max(0, -C - ln s) to the sum
of p ln(p / r).

Chi-square. Since ln x <= x - 1, the KL is at most the sum of (p - r)^2 / r, and |p - r| is at most
half a bin.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Sequence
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

_GUARD_BITS = 16  # beyond those that cancel in the spread bound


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

    To write your own, subclass it and implement `representative`. It then works wherever ours do,
    except that its results cannot be packed.

    A reader would not know your quantizer, so its results have no `model_cost` either; save
    `result.automaton` as JSON. As the reference of `check_quantizer`, it allows for no rounding
    into a neighbouring bin. `describe` takes no quantizer, and always uses `LogQuantizer`.

    Examples
    --------
    >>> from exactwfa.compression import UniformQuantizer
    >>> dict(UniformQuantizer(2)({"a": 1, "b": 9}))
    {'a': Fraction(1, 8), 'b': Fraction(7, 8)}
    >>> class Tenths(Quantizer):
    ...     def representative(self, probability):
    ...         return Fraction(math.ceil(10 * probability), 10)
    >>> Tenths().error([1, 9])
    Enclosure(0)
    """

    def __call__(self, p: Weights) -> Distribution:
        sent = quantized(self, to_table(p))
        if not any(sent.levels):
            raise InputError(f"{self} rounds every probability to 0")
        return from_table(sent.normalized())

    @abstractmethod
    def representative(self, probability: Fraction) -> Fraction:
        """What one probability is sent as, before the receiver renormalizes.

        This is the one method that a subclass implements.

        Parameters
        ----------
        probability : Fraction
            A subclass is asked only about probabilities above 0 and up to 1. Our own quantizers
            take any weight from 0 to 1.

        Returns
        -------
        Fraction
            A number from 0 up, which depends on the probability alone. An int will do.

        Examples
        --------
        >>> from exactwfa.compression import UniformQuantizer
        >>> UniformQuantizer(2).representative("0.3")
        Fraction(3, 8)
        """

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

        The bins of your own subclass are not known, so its bound rests on the least and the
        largest ratio of a probability of p to its representative.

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

        The slides' expected error of uniform quantization fails when the support grows with the
        number of bins, and their worst case for logarithmic bins fails for wide bins. So the first
        is never marked as a guarantee, and the second only where ours implies it.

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

    def _bins(self, weights: Sequence[fmpq], total: fmpq) -> list[int]:
        """The number of the bin of each positive probability `weight / total`.

        By default a bin is known only by its representative, so that is what is numbered.
        """
        return [_number_of(self._checked_representative(x / total)) for x in weights]

    def _bins_of_rows(self, rows: Sequence[Collection[fmpq]], totals: Sequence[fmpq]) -> list[int]:
        """`_bins` for each row with its own total, in one list."""
        pairs = zip(rows, totals, strict=True)
        return self._bins([x / total for row, total in pairs for x in row], ONE)

    def _level(self, number: int) -> fmpq:
        """The representative of a bin. That of bin 1 is never 0."""
        return _numbered(number)

    def _checked_representative(self, probability: fmpq) -> fmpq:
        given = to_fraction(probability)
        sent: object = self.representative(given)
        if not isinstance(sent, Fraction | int) or sent < 0:
            call = f"{type(self).__name__}.representative({brief(given)})"
            raise InputError(f"{call} must give a Fraction or an int from 0 up, not {brief(sent)}")
        return fmpq(int(sent.numerator), int(sent.denominator))

    def _proven(self, p: Table[Hashable]) -> list[Bound]:
        """The spread bound, which holds whatever the representatives are."""
        sent = list(map(self._level, self._bins(p.levels, p.total)))
        if not all(sent):
            return [Bound("spread", INFINITY)]
        ratios = [x / y for x, y in zip(p.levels, sent, strict=True)]
        excess = max(ratios) / min(ratios) - 1
        if not excess:  # renormalizing gives p back
            return [Bound("spread", Enclosure.of(0))]
        return [Bound("spread", spread_bound(lambda: arb(excess).log1p(), excess))]

    def _from_slides(self, p: Table[Hashable]) -> list[Bound]:
        return []


def _number_of(level: fmpq) -> int:
    """Cantor's numbering of the fractions, diagonal by diagonal: 0/1, 1/1, 0/2, 2/1, 1/2, ..."""
    place = int(level.q) - 1
    diagonal = int(level.p) + place
    return diagonal * (diagonal + 1) // 2 + place


def _numbered(number: int) -> fmpq:
    """The inverse of `_number_of`."""
    diagonal = (math.isqrt(8 * number + 1) - 1) // 2
    place = number - diagonal * (diagonal + 1) // 2
    return fmpq(diagonal - place, place + 1)


class BuiltInQuantizer(Quantizer):
    """Ours number their bins, which lets them sort a whole table at once and be packed."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # The bins and the bounds would ignore the new method, and be wrong in silence.
        if cls.representative is not BuiltInQuantizer.representative:
            cause = "the representatives of a quantizer of exactwfa cannot be overridden"
            raise InputError(f"{cause}: let {cls.__name__} subclass Quantizer itself")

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
        if not x:
            return Fraction(0)
        [number] = self._bins([x], ONE)
        return to_fraction(self._level(number))

    @abstractmethod
    def _bins(self, weights: Sequence[fmpq], total: fmpq) -> list[int]: ...

    @abstractmethod
    def _level(self, number: int) -> fmpq: ...


def bin_numbers(quantizer: Quantizer, weights: Sequence[fmpq], total: fmpq) -> list[int]:
    return checked_quantizer(quantizer)._bins(weights, total)


def bins_of_rows(
    quantizer: Quantizer, rows: Sequence[Collection[fmpq]], totals: Sequence[fmpq]
) -> list[int]:
    return checked_quantizer(quantizer)._bins_of_rows(rows, totals)


def level_of(quantizer: Quantizer, number: int) -> fmpq:
    return quantizer._level(number)


def quantized(quantizer: Quantizer, p: Table[Key]) -> Table[Key]:
    """The representative of each word, not yet renormalized."""
    # Levels of p that fall into one bin share a level of the result.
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
        with working_precision(working_bits() + cancelled + _GUARD_BITS):
            ratio = width() / width().expm1()
            return (ratio - 1 - ratio.log()) / arb.const_log2()

    return Enclosure(compute)


def check_bits(bits: int) -> None:
    require_at_most(MAX_QUANTIZER_BITS, to_count(bits, "the number of bits", 1), "bits")
