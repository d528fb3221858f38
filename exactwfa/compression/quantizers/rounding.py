"""Quantizers that send the middle of a bin of the probability itself."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from flint import arb, fmpq
from numpy.typing import DTypeLike

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import float_format, floor_log2, nearest_integer
from exactwfa.arithmetic.weights import ZERO
from exactwfa.compression.information.results import INFINITY
from exactwfa.compression.information.table import Table
from exactwfa.compression.information.units import LN_2
from exactwfa.compression.quantizers.quantizer import (
    Bound,
    BuiltInQuantizer,
    check_bits,
    quantized,
    spread_bound,
)
from exactwfa.linalg.balls import ball_sum


class _Rounding(BuiltInQuantizer):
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
            # p / level is within 1 ± slack, so its logarithm spans ln((1 + slack) / (1 - slack)).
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
        # The subnormals are spaced as the first binade is, so they count as part of it.
        binade = max(0, (number >> (form.digits - 1)) - 1)
        mantissa = number - (binade << (form.digits - 1))
        return mantissa * fmpq(2) ** (binade + form.least_exponent)

    def _width(self, level: fmpq) -> fmpq:
        return float_format(self.dtype).ulp(level)
