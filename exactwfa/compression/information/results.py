"""What a divergence may be besides a sharp number: a wide interval, or infinite."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure, Real, ball_of
from exactwfa.arithmetic.weights import to_scalar
from exactwfa.errors import UndecidedError
from exactwfa.kernels.words import word_text
from exactwfa.types import Word

_LEAST_DIGITS = 6  # of a printed end
_MOST_DIGITS = 17  # as many as a float has
_WIDTH_DIGITS = 2


class Interval(Enclosure):
    """An enclosure that only more work can narrow. It prints both of its ends and its width.

    Attributes
    ----------
    lower, upper, width : Fraction
        The last two are `math.inf` if no upper bound was found.

    Examples
    --------
    >>> print(Interval(Fraction(1, 3), Fraction(1, 2)))
    between 0.333333 and 0.5 (width 0.17)
    """

    def __init__(self, lower: Fraction, upper: Fraction) -> None:
        low, high = Enclosure.of(lower), Enclosure.of(upper)
        super().__init__(lambda: ball_of(low).union(ball_of(high)))
        self._ends = (lower, upper)
        self.width = upper - lower

    @property
    def lower(self) -> Fraction:
        return self._ends[0]

    @property
    def upper(self) -> Fraction:
        return self._ends[1]

    def __str__(self) -> str:
        """The ends are rounded outwards, to enough digits that they differ."""
        if self.upper == math.inf:
            low = _rounded(self.lower, _LEAST_DIGITS, ROUND_FLOOR)
            return f"at least {low} (no upper bound was found)"
        size = max(abs(self.lower), abs(self.upper))
        digits = _LEAST_DIGITS
        while digits < _MOST_DIGITS and self.width * 10 ** (digits - _WIDTH_DIGITS) < size:
            digits += 1
        low, high = _rounded(self.lower, digits, ROUND_FLOOR), _rounded(self.upper, digits)
        return f"between {low} and {high} (width {_rounded(self.width, _WIDTH_DIGITS)})"

    def __repr__(self) -> str:
        return f"Interval({self})"

    def __reduce__(self) -> tuple[object, ...]:
        return Interval, self._ends


class NarrowInterval(Interval):
    """An interval that was proven in double precision. It is used like a number.

    `float()` gives its middle. A format with more digits than are certain gives both ends.

    Examples
    --------
    >>> x = NarrowInterval(Fraction("0.33333331"), Fraction("0.33333334"))
    >>> f"{x:.4f}"
    '0.3333'
    >>> f"{x:.9f}"
    'between 0.33333331 and 0.33333334 (width 3e-8)'
    """

    def _approximation(self, bits: int, negligible_bits: int = 0) -> fmpq:
        return to_scalar((self.lower + self.upper) / 2)

    def __format__(self, specification: str) -> str:
        low, high = (format(Enclosure.of(end), specification) for end in self._ends)
        return low if specification and low == high else str(self)

    def __round__(self, digits: int | None = None) -> float:
        low, high = (Enclosure.of(end).__round__(digits) for end in self._ends)
        if low != high:
            raise UndecidedError(f"{self} is too wide for this rounding: use lower and upper")
        return low

    def _combine(self, operation: Callable[[Any, Any], Any], other: Real) -> Enclosure:
        result = super()._combine(operation, other)
        return result if result.is_infinite else NarrowInterval(result.lower, result.upper)

    def __reduce__(self) -> tuple[object, ...]:
        return NarrowInterval, self._ends


def _rounded(x: Fraction, digits: int, rounding: str = ROUND_CEILING) -> str:
    return f"{Context(digits, rounding).divide(x.numerator, x.denominator):g}"


class InfiniteDivergence(Enclosure):
    """An infinite KL or cross-entropy, with the reason for it.

    Attributes
    ----------
    word
        A word to which p gives a positive probability, and q gives 0.

    Examples
    --------
    >>> from exactwfa.compression import kl
    >>> kl({"a": 1, "b": 1}, {"a": 1}).word
    'b'
    """

    def __init__(self, word: Word | object) -> None:
        super().__init__(arb.pos_inf)
        self._infinity = math.inf
        self.word = word

    def __repr__(self) -> str:
        shown = word_text(self.word) if isinstance(self.word, tuple) else self.word
        return f"InfiniteDivergence(q gives 0 to {shown})"

    def __reduce__(self) -> tuple[object, ...]:
        return InfiniteDivergence, (self.word,)


INFINITY = Enclosure.of(math.inf)
