"""Real numbers that are known to lie in an interval, which can be narrowed at will."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias, cast

from flint import arb, fmpq

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import (
    binary_value,
    real_value,
    rounded_text,
    to_float,
    to_fraction,
)
from exactwfa.errors import InputError, UndecidedError, to_count
from exactwfa.types import WeightLike

Real: TypeAlias = "Enclosure | WeightLike"

MAX_PRECISION = 1 << 12
FIRST_BITS = 96
_SHOWN_BITS, _MOST_BITS_TO_SHOW = 56, 1536


class Enclosure:
    """A real number, or plus infinity, with proven bounds `lower` and `upper`.

    It prints its certain digits and converts with `float()`. A comparison raises the precision
    until the answer is certain, and raises `UndecidedError` if it still is not at 4,096 bits.
    The library makes enclosures, and `Enclosure.of` makes one from an exact number.

    Examples
    --------
    >>> root = Enclosure.of(2).sqrt()
    >>> root.lower**2 < 2 < root.upper**2
    True
    >>> f"{root + 1:.5f}"
    '2.41421'
    """

    __slots__ = ("_balls", "_compute", "_exact", "_first_bits", "_infinity", "_operands")

    def __init__(self, compute: Callable[[], arb], exact: fmpq | None = None) -> None:
        """`compute` gives an `arb` ball at the working precision; `exact` is the value if known."""
        self._compute = compute
        self._exact = exact
        # One ball for each precision, so that no answer depends on what was asked before.
        self._balls: dict[int, arb] = {}
        self._first_bits = FIRST_BITS
        self._infinity: float | None = None
        self._operands: tuple[Enclosure, ...] = ()

    @staticmethod
    def of(value: Real) -> Enclosure:
        """Enclose a number that is known exactly.

        Parameters
        ----------
        value : weight or Enclosure
            A rational number, a float at its binary value, or `math.inf`.

        Returns
        -------
        Enclosure

        Raises
        ------
        InputError
            If the value is not a real number.

        Examples
        --------
        >>> Enclosure.of("1/3")
        Enclosure(1/3)
        """
        if isinstance(value, Enclosure):
            return value
        if isinstance(value, float) and math.isinf(value):
            infinite = Enclosure(lambda: arb(value))
            infinite._infinity = value
            return infinite
        exact = real_value(value)
        return Enclosure(lambda: arb(exact), exact)

    def _current(self) -> arb:
        """The ball, at the working precision."""
        return self._at(working_bits())

    def _at(self, bits: int) -> arb:
        waiting = [self]  # without recursion: a sum of many terms is a long chain
        with working_precision(bits):
            while waiting:
                if bits in waiting[-1]._balls:
                    waiting.pop()
                    continue
                missing = [x for x in waiting[-1]._operands if bits not in x._balls]
                if missing:
                    waiting += missing
                else:
                    waiting[-1]._balls[bits] = waiting[-1]._compute()
        return self._balls[bits]

    def _bits_for(self, is_enough: Callable[[arb], bool], most_bits: int) -> int:
        bits = self._first_bits
        while bits < most_bits and not is_enough(self._at(bits)):
            bits = min(most_bits, 4 * bits)
        return bits

    def _narrowed(self, is_enough: Callable[[arb], bool], most_bits: int = MAX_PRECISION) -> arb:
        return self._at(self._bits_for(is_enough, most_bits))

    def _shown(self) -> arb:
        """The ball behind `lower`, `upper` and the printed digits."""
        ball = self._narrowed(lambda x: x.rel_accuracy_bits() >= _SHOWN_BITS, _MOST_BITS_TO_SHOW)
        return ball if ball.is_finite() else self._narrowed(arb.is_finite)

    def refined(self, bits: int) -> Enclosure:
        """The same number, with narrower bounds.

        Parameters
        ----------
        bits : int
            `lower` and `upper` of the result are within a relative 2^-bits of each other.

        Returns
        -------
        Enclosure

        Raises
        ------
        UndecidedError
            If the bounds cannot be brought that close. This happens to an enclosure that was
            unpickled, and to a number that cannot be told from 0, such as `x - x`.

        Examples
        --------
        >>> root = Enclosure.of(2).sqrt().refined(1000)
        >>> root.upper - root.lower < Fraction(2, 2**1000)
        True
        """
        bits = to_count(bits, "the number of bits")
        if self._exact is not None or self.is_infinite:
            return self

        def is_sharp(ball: arb) -> bool:
            return bool(ball.rel_accuracy_bits() > bits + 1)

        copy = Enclosure(self._compute)
        copy._operands, copy._first_bits = self._operands, max(self._first_bits, bits + 32)
        copy._first_bits = copy._bits_for(is_sharp, max(copy._first_bits, MAX_PRECISION + 2 * bits))
        if not is_sharp(copy._at(copy._first_bits)):
            raise UndecidedError(f"{copy} cannot be narrowed to {bits} bits: use lower and upper")
        return copy

    @property
    def is_infinite(self) -> bool:
        """Whether the number is infinite.

        Examples
        --------
        >>> Enclosure.of(math.inf).is_infinite
        True
        """
        return self._infinity is not None

    def _end(self, side: int) -> Fraction | float:
        if self._exact is not None:
            return to_fraction(self._exact)
        return self._infinity or _end_of(self._shown(), side)

    @property
    def lower(self) -> Fraction:
        """A proven lower bound: a Fraction, or an infinite float if the number is infinite.

        Examples
        --------
        >>> Enclosure.of(2).sqrt().lower ** 2 < 2
        True
        """
        return cast(Fraction, self._end(-1))

    @property
    def upper(self) -> Fraction:
        """A proven upper bound: a Fraction, or an infinite float if the number is infinite.

        Examples
        --------
        >>> Enclosure.of(2).sqrt().upper ** 2 > 2
        True
        """
        return cast(Fraction, self._end(1))

    def _approximation(self, bits: int, negligible_bits: int = 1100) -> fmpq:
        """Within a relative 2^-bits, or 0 for a number that is smaller than 2^-negligible_bits."""
        if self._exact is not None:
            return self._exact
        low, high = (arb((sign, -negligible_bits)) for sign in (-1, 1))

        def is_sharp(ball: arb) -> bool:
            return bool(ball.rel_accuracy_bits() >= bits or low < ball < high)

        ball = self._narrowed(is_sharp, MAX_PRECISION + 2 * bits)
        if not is_sharp(ball):
            raise UndecidedError(f"{self} is known to fewer than {bits} bits: use lower and upper")
        return dyadic(ball.mid()) if ball.rel_accuracy_bits() >= bits else fmpq(0)

    def __float__(self) -> float:
        return self._infinity or to_float(self._approximation(_SHOWN_BITS))

    def __str__(self) -> str:
        if self.is_infinite:
            return str(float(self))
        if self._exact is not None and self._exact.height_bits() < 40:
            return str(self._exact)
        ball = self._shown()
        with working_precision(FIRST_BITS):
            return str(ball.str(15, radius=ball.rel_accuracy_bits() < _SHOWN_BITS))

    def __repr__(self) -> str:
        return f"Enclosure({self})"

    def _repr_html_(self) -> str:
        return f"{self} <small>(a proven enclosure)</small>"

    def __format__(self, specification: str) -> str:
        if not specification:
            return str(self)
        if self.is_infinite:
            return format(float(self), specification)
        if specification[-1] in "fF%":
            negligible_bits = 1100 + 4 * len(format(0.0, specification))
            return _formatted(lambda n: self._approximation(n, negligible_bits), specification)
        if self._exact is None and not _has_sign(self._narrowed(_has_sign)):
            return str(self)  # it has no leading digit to show
        if specification[-1] in "eEgGn" and "." not in specification:  # a Decimal has no default
            specification = f"{specification[:-1]}.6{specification[-1]}"
        return _formatted(lambda bits: self._approximation(bits, 1 << 60), specification)

    def __round__(self, digits: int | None = None) -> float:
        if self.is_infinite:
            raise InputError("an infinite value cannot be rounded")
        whole_bits = int(self._approximation(8).floor()).bit_length()
        near = to_fraction(self._approximation(whole_bits + 56))
        return round(near) if digits is None else to_float(binary_value(round(near, digits)))

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle keeps the bounds, and not the means to narrow them."""
        return between, (self.lower, self.upper)

    def _decide(self, relation: Callable[[Any, Any], bool], other: Real) -> bool:
        other = Enclosure.of(other)
        if self._exact is not None and other._exact is not None:
            return relation(self._exact, other._exact)
        if self is other:
            return relation(0, 0)
        if self.is_infinite or other.is_infinite:
            return relation(*(float(x) if x.is_infinite else 0 for x in (self, other)))
        gap = (self - other)._narrowed(_has_sign)
        if _has_sign(gap):
            return relation(gap, 0)
        ours = self._closest_ends()
        theirs = other._closest_ends()
        if ours[1] <= theirs[0] and relation(-1, 0) == relation(0, 0):
            return relation(0, 0)
        if ours[0] >= theirs[1] and relation(1, 0) == relation(0, 0):
            return relation(0, 0)
        raise UndecidedError(f"{self} and {other} cannot be told apart at {MAX_PRECISION:,} bits")

    def _closest_ends(self) -> tuple[Fraction | float, Fraction | float]:
        if self._exact is not None:
            return self.lower, self.upper
        ball = self._at(MAX_PRECISION)
        return max(self.lower, _end_of(ball, -1)), min(self.upper, _end_of(ball, 1))

    def __lt__(self, other: Real) -> bool:
        return self._decide(operator.lt, other)

    def __le__(self, other: Real) -> bool:
        return self._decide(operator.le, other)

    def __gt__(self, other: Real) -> bool:
        return self._decide(operator.gt, other)

    def __ge__(self, other: Real) -> bool:
        return self._decide(operator.ge, other)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Enclosure | int | float | Fraction):
            return NotImplemented
        return self._decide(operator.eq, other)

    __hash__ = None  # type: ignore[assignment]

    def __bool__(self) -> bool:
        return self != 0

    def _combine(self, operation: Callable[[Any, Any], Any], other: Real) -> Enclosure:
        other = Enclosure.of(other)
        if operation is operator.truediv and other == 0:
            raise InputError("division by zero")
        if self._exact is not None and other._exact is not None:
            return Enclosure.of(operation(self._exact, other._exact))
        if self.is_infinite or other.is_infinite:
            signs = (float(x) if x.is_infinite else (x > 0) - (x < 0) for x in (self, other))
            result = operation(*signs)
            if math.isnan(result):
                raise InputError("this operation on an infinite value has no result")
            return Enclosure.of(result)
        result = Enclosure(lambda: operation(self._current(), other._current()))
        result._operands = self, other
        return result

    def __add__(self, other: Real) -> Enclosure:
        return self._combine(operator.add, other)

    def __sub__(self, other: Real) -> Enclosure:
        return self._combine(operator.sub, other)

    def __mul__(self, other: Real) -> Enclosure:
        return self._combine(operator.mul, other)

    def __truediv__(self, other: Real) -> Enclosure:
        return self._combine(operator.truediv, other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Real) -> Enclosure:
        return Enclosure.of(other) - self

    def __rtruediv__(self, other: Real) -> Enclosure:
        return Enclosure.of(other) / self

    def __neg__(self) -> Enclosure:
        return self * -1

    def __abs__(self) -> Enclosure:
        if self._exact is not None or self.is_infinite:
            return Enclosure.of(math.inf if self._exact is None else abs(self._exact))
        return Enclosure(lambda: abs(self._current()))

    def log(self) -> Enclosure:
        """The natural logarithm.

        Returns
        -------
        Enclosure

        Raises
        ------
        InputError
            If the number is not positive.

        Examples
        --------
        >>> round(Enclosure.of(2).log(), 4)
        0.6931
        """
        if not self > 0:
            raise InputError(f"{self} has no logarithm")
        if self.is_infinite or self._exact == 1:
            return self if self.is_infinite else Enclosure.of(0)
        return Enclosure(lambda: self._current().log())

    def sqrt(self) -> Enclosure:
        """The square root, which is exact if it is rational.

        Returns
        -------
        Enclosure

        Raises
        ------
        InputError
            If the number is negative.

        Examples
        --------
        >>> Enclosure.of("9/4").sqrt()
        Enclosure(3/2)
        """
        if self._narrowed(lambda ball: ball >= 0 or ball < 0) < 0:
            raise InputError(f"{self} has no square root")
        if self.is_infinite:
            return self
        exact = self._exact
        if exact is not None and exact.p.is_square() and exact.q.is_square():
            return Enclosure.of(exact.sqrt())
        return Enclosure(lambda: self._current().nonnegative_part().sqrt())


def ball_of(number: Enclosure) -> arb:
    """Its ball at the working precision, for code that computes another enclosure from it."""
    return number._current()


def _has_sign(ball: arb) -> bool:
    return bool(ball.is_zero() or not ball.contains(0))


def _end_of(ball: arb, side: int) -> Fraction | float:
    if not ball.is_finite():
        return side * math.inf
    return to_fraction(dyadic(ball.mid()) + side * dyadic(ball.rad()))


def _formatted(approximation: Callable[[int], fmpq], specification: str) -> str:
    """As a float where a double holds all the digits to be shown, and otherwise as a Decimal."""
    rough = approximation(_SHOWN_BITS)
    fits_double = not rough or fmpq(1, 10**300) < abs(rough) < 10**300
    text = format(to_float(rough) if fits_double else Decimal(rounded_text(rough)), specification)
    digits = len(re.sub(r"\D", "", text.lower().partition("e")[0]).lstrip("0"))
    if digits <= 15:
        return text
    return format(Decimal(rounded_text(approximation(4 * digits + 32), digits + 9)), specification)


def between(lower: Real, upper: Real) -> Enclosure:
    """Some number between two rationals; it cannot be narrowed."""
    if lower == upper:
        return Enclosure.of(lower)
    low = Enclosure.of(lower)
    high = Enclosure.of(upper)
    return Enclosure(lambda: low._current().union(high._current()))
