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
from numpy.typing import DTypeLike

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import float_format, floor_log2, nearest_integer
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ONE, ZERO, to_fraction, to_scalar
from exactwfa.compression.information.distribution import (
    Distribution,
    Weights,
    from_table,
    to_table,
)
from exactwfa.compression.information.results import INFINITY
from exactwfa.compression.information.table import Key, Table
from exactwfa.compression.information.table_divergences import table_kl
from exactwfa.compression.information.units import LN_2
from exactwfa.errors import InputError, brief, to_count
from exactwfa.limits import MAX_QUANTIZER_BITS, require_at_most
from exactwfa.linalg.balls import ball_sum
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


class _Rounding(Quantizer):
    """Quantizers that send the middle of a bin.

    The guarantees rest on that: a probability must be within half of `_width` of its level.
    """

    @abstractmethod
    def _width(self, level: fmpq) -> fmpq: ...

    def _proven(self, p: Table[Hashable]) -> list[Bound]:
        sent = quantized(self, p)
        if not all(sent.levels):
            return [Bound("spread", INFINITY)]
        slacks = [self._width(x) / (2 * x) for x in sent.levels]  # the largest relative errors
        terms = [mass * slack**2 for mass, slack in zip(sent.masses, slacks, strict=True)]
        spread = INFINITY
        slack = max(slacks)
        if slack < 1:
            spread = spread_bound(lambda: arb(2 * slack / (1 - slack)).log1p(), slack)
        chi_square = Enclosure(lambda: ball_sum(map(arb, terms))) / LN_2
        return [Bound("spread", spread), Bound("chi-square", chi_square)]


@dataclass(frozen=True)
class EvenBins(_Rounding):
    """Every bin is 2^-bits wide, and has its level in the middle."""

    bits: int

    def __post_init__(self) -> None:
        check_bits(self.bits)

    def _width(self, level: fmpq = ZERO) -> fmpq:
        return fmpq(1, 2 ** int(self.bits))


class UniformQuantizer(EvenBins):
    """Send a probability as the midpoint of its bin [i / n, (i + 1) / n). The last bin holds 1 too.

    Parameters
    ----------
    bits : int
        There are n = 2^bits bins.

    Examples
    --------
    >>> UniformQuantizer(3).representative("1/3")
    Fraction(5, 16)
    """

    def _bins(self, weights: Sequence[fmpq], total: fmpq) -> list[int]:
        last = 2 ** int(self.bits) - 1
        width = total * self._width()
        return [min(int((x / width).floor()), last) for x in weights]

    def _level(self, number: int) -> fmpq:
        return fmpq(2 * number + 1, 2) * self._width()

    def _from_slides(self, p: Table[Hashable]) -> list[Bound]:
        n = 2 ** int(self.bits)
        condition = "the first four bins are empty"
        holds = n > 4 and min(p.levels) * n >= 4 * p.total
        return [
            Bound("slides, worst case", 1 / (8 * LN_2), condition, holds, holds),
            Bound("slides, expected", 1 / (8 * n * LN_2), condition, holds, False),
        ]


class FixedPointQuantizer(EvenBins):
    """Send a probability as the nearest multiple of 2^-bits, with ties to even.

    A word whose probability is rounded to 0 is lost, and the error is then infinite.

    Parameters
    ----------
    bits : int

    Examples
    --------
    >>> FixedPointQuantizer(3).representative("1/3")
    Fraction(3, 8)
    """

    def _bins(self, weights: Sequence[fmpq], total: fmpq) -> list[int]:
        width = total * self._width()
        return [nearest_integer(x / width) for x in weights]

    def _level(self, number: int) -> fmpq:
        return number * self._width()


@dataclass(frozen=True)
class FloatQuantizer(_Rounding):
    """Send a probability as the nearest floating-point number.

    A word whose probability is rounded to 0 is lost, and the error is then infinite.

    Parameters
    ----------
    dtype : str or type
        "float64", "float32", "float16" or "bfloat16", or the type in NumPy, PyTorch or JAX.

    Examples
    --------
    >>> FloatQuantizer("bfloat16").representative("1/3")
    Fraction(171, 512)
    """

    dtype: DTypeLike

    def __post_init__(self) -> None:
        float_format(self.dtype)

    def _bins(self, weights: Sequence[fmpq], total: fmpq) -> list[int]:
        """The floats are numbered from 0 up, as their bit patterns are."""
        form = float_format(self.dtype)
        numbers = []
        for x in (weight / total for weight in weights):
            ulp = form.ulp(x)
            binade = floor_log2(ulp) - form.least_exponent
            numbers.append((binade << (form.digits - 1)) + nearest_integer(x / ulp))
        return numbers

    def _level(self, number: int) -> fmpq:
        form = float_format(self.dtype)
        binade = max(0, (number >> (form.digits - 1)) - 1)
        mantissa = number - (binade << (form.digits - 1))
        return mantissa * fmpq(2) ** (binade + form.least_exponent)

    def _width(self, level: fmpq) -> fmpq:
        return float_format(self.dtype).ulp(level)
