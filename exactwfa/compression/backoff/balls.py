"""Arrays of doubles with proven radii, for sums over millions of n-grams.

Arithmetic is IEEE 754, rounded to nearest. NumPy's `exp` and `log` are assumed to be within 4 ulps.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactwfa.ngrams.trie import Nodes

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Index: TypeAlias = Nodes | Mask | slice

_ROUNDING = 2.0**-53  # the relative error of one operation
_FUNCTION_ERROR = 8 * _ROUNDING  # 4 ulps
_OUTWARDS = 1 + 2.0**-40  # covers the few roundings in the formula for a radius
_UNDERFLOW = 2.0**-900  # covers any underflow, and keeps radii clear of the slow subnormal numbers
_LARGEST_EXPONENT = 750  # below exp(-750), only the underflow matters


@dataclass(frozen=True, eq=False)
class Balls:
    """Each true value is within `radius` of `middle`. What overflows is infinite or NaN."""

    middle: Floats
    radius: Floats

    @staticmethod
    def exact(values: Floats) -> Balls:
        return Balls(values, np.zeros(len(values)))

    @staticmethod
    def of_decimals(values: Floats) -> Balls:
        """Any numbers that round to these doubles."""
        return _rounded(values, np.zeros(len(values)))

    @property
    def magnitude(self) -> Floats:
        """An upper bound on each absolute value."""
        return (np.abs(self.middle) + self.radius) * _OUTWARDS

    def __getitem__(self, index: Index) -> Balls:
        return Balls(self.middle[index], self.radius[index])

    def __setitem__(self, index: Index, other: Balls | float) -> None:
        self.middle[index] = other.middle if isinstance(other, Balls) else other
        self.radius[index] = other.radius if isinstance(other, Balls) else 0

    def copy(self) -> Balls:
        return Balls(self.middle.copy(), self.radius.copy())

    def __add__(self, other: Balls) -> Balls:
        return _rounded(self.middle + other.middle, self.radius + other.radius)

    def __sub__(self, other: Balls) -> Balls:
        return _rounded(self.middle - other.middle, self.radius + other.radius)

    def __mul__(self, other: Balls) -> Balls:
        radius = np.abs(other.middle)
        radius += other.radius
        radius *= self.radius
        radius += np.abs(self.middle) * other.radius
        return _rounded(self.middle * other.middle, radius)

    def inverse(self) -> Balls:
        """Each ball must be positive."""
        return _rounded(1 / self.middle, self.radius / (self.middle - self.radius) / self.middle)

    def log(self) -> Balls:
        """Each ball must be positive."""
        radius = self.radius / (self.middle - self.radius)
        return _rounded(np.log(self.middle), radius, _FUNCTION_ERROR)

    def power_of_ten(self) -> Balls:
        """A middle of minus infinity gives 0."""
        exponent = self * LN_10.repeated(len(self.middle))
        is_negligible = np.isneginf(exponent.middle)
        is_negligible |= exponent.middle + exponent.radius < -_LARGEST_EXPONENT
        exponent[is_negligible] = -_LARGEST_EXPONENT
        middle = np.exp(exponent.middle)
        # For r up to 1, exp(r) - 1 is at most r + r^2.
        growth = exponent.radius * (1 + exponent.radius)
        growth[exponent.radius > 1] = np.inf
        return _rounded(middle, middle * growth, _FUNCTION_ERROR)

    def repeated(self, count: int) -> Balls:
        return Balls(np.broadcast_to(self.middle, count), np.broadcast_to(self.radius, count))

    def total(self) -> Balls:
        """One ball for the sum of all."""
        return group_sums(self, np.zeros(len(self.middle), np.int64), 1)


def _rounded(middle: Floats, radius: Floats, error: float = _ROUNDING) -> Balls:
    """Add the error of `middle` itself to `radius`, which is overwritten."""
    own = np.abs(middle)
    own *= error
    radius += own
    radius *= _OUTWARDS
    radius += _UNDERFLOW
    return Balls(middle, radius)


LN_10 = Balls.of_decimals(np.array([2.302585092994045684]))

Values = TypeVar("Values", Floats, Balls)


def group_sums(terms: Values, groups: Nodes, count: int) -> Values:
    """Entry g is the sum of the terms whose group is g."""
    if not isinstance(terms, Balls):
        return np.bincount(groups, terms, count).astype(np.float64, copy=False)
    # Adding and subtracting a power of two above twice a group's absolute sum rounds its terms to a
    # grid on which every partial sum is a double. What is left of each term is exact and tiny.
    _, exponents = np.frexp(group_sums(np.abs(terms.middle), groups, count) + _UNDERFLOW)
    shift = np.ldexp(4.0, exponents)[groups]
    coarse = terms.middle + shift
    coarse -= shift
    fine = terms.middle - coarse
    middle = group_sums(coarse, groups, count) + group_sums(fine, groups, count)
    # A plain sum of n terms is off by at most this share of their absolute sum.
    drift = 2 * len(groups) * _ROUNDING
    radius = group_sums(terms.radius + drift * np.abs(fine), groups, count)
    return _rounded(middle, radius * math.nextafter(1 + drift, math.inf))
