"""Arrays of doubles in which each entry has an exponent of its own, so that none leaves the range.

One state of a long product may be 1e-1000 times another and still decide the result.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

Doubles: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

UNIT_ROUNDOFF = 2.0**-53
LEAST_LOG = -1e250  # this and any lower logarithm stand for zero
BAND_BITS = 400  # the product of two entries of bands is far from underflow
ZERO_EXPONENT = -(2.0**1000)  # below every other, and safe to add to itself


@contextmanager
def quietly() -> Iterator[None]:
    """Infinities and NaNs are expected while bounds are computed, and are judged afterwards."""
    with np.errstate(all="ignore"):
        yield


class Scaled:
    """mantissa * 2**exponent. Each operation rounds once, as a double would."""

    __slots__ = ("exponent", "mantissa")
    __array_ufunc__ = None  # so that an array times a Scaled comes to __rmul__

    def __init__(self, mantissa: Doubles, exponent: Doubles) -> None:
        self.mantissa, self.exponent = mantissa, exponent

    @staticmethod
    def of(values: Doubles | float, exponent: Doubles | float = 0.0) -> Scaled:
        mantissa, shift = np.frexp(values)
        return Scaled(mantissa, np.where(mantissa, shift + exponent, ZERO_EXPONENT))

    @staticmethod
    def zeros(*shape: int) -> Scaled:
        return Scaled(np.zeros(shape), np.full(shape, ZERO_EXPONENT))

    @staticmethod
    def of_rationals(values: Sequence[fmpq]) -> Scaled:
        """Correctly rounded."""
        return Scaled.of_ratios([(int(x.p), int(x.q)) for x in values])

    @staticmethod
    def of_ratios(ratios: Sequence[tuple[int, int]]) -> Scaled:
        with suppress(OverflowError):
            if (abs(doubles := np.array([p / q for p, q in ratios])) > 2.0**-1000).all():
                return Scaled.of(doubles)
        pairs = np.array(list(starmap(_split, ratios)), float)
        return Scaled.of(pairs[:, 0], pairs[:, 1])

    @staticmethod
    def joined(parts: Sequence[Scaled]) -> Scaled:
        """One after another, as a flat array."""
        mantissas = np.concatenate([[], *(x.mantissa for x in parts)])
        return Scaled(mantissas, np.concatenate([[], *(x.exponent for x in parts)]))

    @staticmethod
    def exp(logs: Doubles) -> Scaled:
        """Its logarithm is within `error_of_log` of `logs`."""
        bits = np.maximum(logs, LEAST_LOG) / math.log(2)
        whole = np.floor(bits)
        return Scaled.of(np.exp2(bits - whole) * (logs > LEAST_LOG), whole)

    def log(self) -> Doubles:
        """Of the absolute value; within `error_of_log`."""
        logs: Doubles = np.log(abs(self.mantissa)) + self.exponent * math.log(2)
        return logs

    def doubles(self, exponent: Doubles | float = 0.0) -> Doubles:
        """The nearest doubles to self / 2**exponent."""
        shift = np.asarray(self.exponent - exponent)
        np.minimum(np.maximum(shift, -1100, out=shift), 1100, out=shift)
        doubles: Doubles = np.ldexp(self.mantissa, shift.astype(np.int32))
        return doubles

    def rational(self) -> fmpq:
        """The exact value of a single finite entry."""
        mantissa = fmpq(*float(self.mantissa).as_integer_ratio())
        return mantissa * fmpq(2) ** int(self.exponent) if mantissa else mantissa

    def bands(self, most: int) -> list[tuple[Doubles, Doubles]]:
        """Pairs (doubles, one exponent for each row) that add up to self, or none if over `most`.

        The nonzero doubles are within BAND_BITS of 1, so BLAS can multiply them with no underflow.
        """
        bands: list[tuple[Doubles, Doubles]] = []
        rest = self
        for remaining in reversed(range(most)):
            top = rest.exponent.max(axis=-1, keepdims=True)
            is_left = (rest.exponent < top - BAND_BITS) & (rest.mantissa != 0)
            if not is_left.any():
                return [*bands, (rest.doubles(top), top)]
            if remaining:
                bands.append((rest.where(~is_left).doubles(top), top))
                rest = rest.where(is_left)
        return []

    @property
    def is_zero(self) -> Flags:
        flags: Flags = self.mantissa == 0
        return flags

    def where(self, is_kept: Flags, other: Scaled | None = None) -> Scaled:
        """The other entries are those of `other`, or zero."""
        mantissa, exponent = (other.mantissa, other.exponent) if other else (0.0, ZERO_EXPONENT)
        return Scaled(
            np.where(is_kept, self.mantissa, mantissa), np.where(is_kept, self.exponent, exponent)
        )

    def maximum(self, other: Scaled) -> Scaled:
        return self.where(other <= self, other)

    def minimum(self, other: Scaled) -> Scaled:
        return self.where(self <= other, other)

    def sum(self, axis: int = -1) -> Scaled:
        top = self.exponent.max(axis=axis, keepdims=True, initial=ZERO_EXPONENT)
        return Scaled.of(self.doubles(top).sum(axis=axis), top.squeeze(axis))

    def run_sums(self, starts: Indices) -> Scaled:
        """The sum of each run of consecutive rows. No run is empty."""
        top = np.maximum.reduceat(self.exponent, starts)
        ends = np.concatenate([starts[1:], [len(self.exponent)]])
        spread = top.repeat(ends - starts, axis=0)
        return Scaled.of(np.add.reduceat(self.doubles(spread), starts), top)

    def rearranged(self, function: Callable[[Doubles], Doubles]) -> Scaled:
        return Scaled(function(self.mantissa), function(self.exponent))

    def reshape(self, *shape: int) -> Scaled:
        return self.rearranged(lambda array: array.reshape(shape))

    def copy(self) -> Scaled:
        return self.rearranged(np.copy)

    def __getitem__(self, index: Any) -> Scaled:
        return Scaled(self.mantissa[index], self.exponent[index])

    def __setitem__(self, index: Any, value: Scaled) -> None:
        self.mantissa[index], self.exponent[index] = value.mantissa, value.exponent

    def __abs__(self) -> Scaled:
        return Scaled(abs(self.mantissa), self.exponent)

    def __add__(self, other: Scaled) -> Scaled:
        top = np.maximum(self.exponent, other.exponent)
        return Scaled.of(self.doubles(top) + other.doubles(top), top)

    def __sub__(self, other: Scaled) -> Scaled:
        return self + Scaled(-other.mantissa, other.exponent)

    def __mul__(self, other: Scaled | Doubles | float) -> Scaled:
        if isinstance(other, Scaled):
            return Scaled.of(self.mantissa * other.mantissa, self.exponent + other.exponent)
        return Scaled.of(self.mantissa * other, self.exponent)

    __rmul__ = __mul__

    def __truediv__(self, other: Scaled) -> Scaled:
        return Scaled.of(self.mantissa / other.mantissa, self.exponent - other.exponent)

    def __le__(self, other: Scaled) -> Flags:
        top = np.maximum(self.exponent, other.exponent)
        return self.doubles(top) <= other.doubles(top)


def finite_logs(numbers: Scaled) -> Doubles:
    """The logarithms, with 0 for that of zero."""
    return np.where(numbers.is_zero, 0, numbers.log())


def error_of_log(logs: Doubles) -> Doubles:
    """The most by which `Scaled.log` errs, and the logarithm of `Scaled.exp`."""
    return 4 * UNIT_ROUNDOFF * (abs(logs) + 2)


def _split(p: int, q: int) -> tuple[float, int]:
    """p / q as a double near 1 and an exponent."""
    shift = p.bit_length() - q.bit_length()
    return (p / (q << shift) if shift > 0 else (p << -shift) / q), shift
