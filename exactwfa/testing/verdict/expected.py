"""An array of true values, with a proven allowed error for each."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from types import EllipsisType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from exactwfa.arithmetic.float_formats import FloatFormat, float_format
from exactwfa.errors import InputError, UndecidedError
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Scaled, quietly

Numbers: TypeAlias = NDArray[np.float64 | np.complex128]

EXACT = FloatFormat("exact", 900, 2**30)  # in this format only our own rounding is left
_TINY_ERROR = 2.0**-24


class Goal(NamedTuple):
    """Correct code is within `allowed` of `center`. A result is right if also within `limit`.

    The limit is negative where nothing can be checked. A complex array has a last axis of 2.
    """

    center: Scaled
    allowed: Scaled
    limit: Scaled

    def mapped(self, function: Callable[[Doubles], Doubles]) -> Goal:
        """Rearrange the entries."""
        return Goal(*(x.rearranged(function) for x in self))

    def rounded(self, relative: float, form: FloatFormat) -> Goal:
        """After one more operation, with this relative error and the format's underflow."""
        size = (abs(self.center) + self.allowed).where(np.isfinite(self.center.mantissa))
        more = size * relative + Scaled.of(0.5, form.least_exponent).where(~size.is_zero)
        limit = (self.limit + more).where(self.limit.mantissa >= 0, self.limit)
        return Goal(self.center, self.allowed + more, limit)


class Expected:
    """True values that a `Chain` gives, as the reference of `assert_close`.

    It can be indexed like an array, negated, and divided by a number. `numpy.asarray` and
    `float` give floating-point values from the middle of the enclosure.

    Examples
    --------
    >>> from exactwfa.testing import Chain
    >>> states = Chain.scan([0.5, 0.5], [1, 1]).states
    >>> float(-states[-1]), states.shape
    (-1.5, (2,))
    """

    def __init__(
        self,
        name: str,
        goal: Callable[[FloatFormat], Goal],
        may_overflow: Callable[[FloatFormat], Doubles] | None = None,
        is_complex: bool = False,
    ) -> None:
        self.name, self.is_complex, self._may_overflow = name, is_complex, may_overflow
        self._goal = cache(goal)

    def goal(self, form: FloatFormat) -> Goal:
        """What `assert_close` judges against. It is internal."""
        with quietly():
            return self._goal(form if form is EXACT else form.flushing())

    def may_overflow(self, form: FloatFormat) -> Doubles:
        """Nonzero where `assert_close` excuses a result that is not finite. It is internal."""
        with quietly():
            is_huge = Scaled.of(1.0, form.max_exponent) <= abs(center := self.goal(EXACT).center)
            is_huge &= np.isfinite(center.mantissa)
            return is_huge + (self._may_overflow(form) if self._may_overflow else np.zeros(()))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> Chain.scan(0.5, [1, 1, 1]).output.shape
        (3,)
        """
        return np.shape(self.goal(EXACT).center.mantissa)[: -1 if self.is_complex else None]

    def bounds(self) -> tuple[Numbers, Numbers]:
        """Proven lower and upper bounds, as float64 arrays. Complex ones bound each part.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> lower, upper = Chain.crf([[0, 0]], [[0, 0], [0, 0]]).log_value.bounds()
        >>> bool(lower < math.log(2) < upper < lower + 1e-13)
        True
        """
        center, radius, _ = self.goal(EXACT)
        with quietly():
            lower = np.nextafter((center - radius).doubles(), -np.inf)
            upper = np.nextafter((center + radius).doubles(), np.inf)
            is_exact = radius.is_zero & ((center - Scaled.of(center.doubles())).is_zero)
            is_exact |= center.mantissa == -np.inf
            lower, upper = (np.where(is_exact, center.doubles(), x) for x in (lower, upper))
        is_unknown = np.isnan(center.mantissa)
        lower, upper = np.where(is_unknown, -np.inf, lower), np.where(is_unknown, np.inf, upper)
        return self._joined(lower), self._joined(upper)

    def _joined(self, parts: Doubles) -> Numbers:
        return np.ascontiguousarray(parts).view(complex)[..., 0] if self.is_complex else parts

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numbers:
        with quietly():
            values = self._joined(self.goal(EXACT).center.doubles())
        if np.isnan(values).any():
            raise UndecidedError(
                f"{self.name} cannot be found in floating point, because every path meets a huge "
                "score; use masks nearer to 0, such as -1e4"
            )
        return np.asarray(values, dtype)

    def __float__(self) -> float:
        return float(np.asarray(self))

    def __getitem__(self, index: int | slice | EllipsisType | tuple[object, ...]) -> Expected:
        places: Any = index if isinstance(index, tuple) else (index,)
        shown = ", ".join(str(x) if isinstance(x, int) else ":" for x in places)
        places += (slice(None),) if self.is_complex else ()  # both parts
        return self._part(f"{self.name}[{shown}]", places, self.is_complex)

    __iter__ = None  # indexing is lazy, and would never end a loop

    @property
    def real(self) -> Expected:
        """The real part.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> np.asarray(Chain.scan(1j, [1, 1, 1]).output.real).tolist()
        [1.0, 1.0, 0.0]
        """
        return self._part(self.name, (..., 0), False) if self.is_complex else self

    def _part(self, name: str, places: Any, is_complex: bool) -> Expected:
        return Expected(
            name,
            lambda form: self.goal(form).mapped(lambda array: array[places]),
            lambda form: self.may_overflow(form)[places],
            is_complex,
        )

    def _changed(self, name: str, change: Callable[[Goal, FloatFormat], Goal]) -> Expected:
        return Expected(name, lambda x: change(self.goal(x), x), self.may_overflow, self.is_complex)

    def __neg__(self) -> Expected:
        return self._changed(f"-{self.name}", lambda x, _: x._replace(center=x.center * -1.0))

    def __truediv__(self, divisor: float) -> Expected:
        if not (size := abs(float(divisor))) < math.inf or not size:
            raise InputError("the divisor must be finite, and not zero")

        def change(goal: Goal, form: FloatFormat) -> Goal:
            divided = Goal(goal.center * (1 / float(divisor)), *(x * (1 / size) for x in goal[1:]))
            return divided.rounded(2 * form.unit_roundoff + 3 * UNIT_ROUNDOFF, form)

        return self._changed(f"{self.name} / {divisor}", change)

    def rounded_to(self, dtype: DTypeLike) -> Expected:
        """The reference for code that rounds its result to a narrower format than it computes in.

        Parameters
        ----------
        dtype : str or type
            The format of the result.

        Returns
        -------
        Expected

        Examples
        --------
        >>> from exactwfa.testing import Chain, assert_close
        >>> states = Chain.scan(0.1, [1, 1]).states.rounded_to("float16")
        >>> assert_close(np.float16([1, 1.1]), states, dtype="float32").passed
        True
        """
        narrow = float_format(dtype).flushing()

        def change(goal: Goal, form: FloatFormat) -> Goal:
            return goal if form is EXACT else goal.rounded(narrow.unit_roundoff, narrow)

        return self._changed(self.name, change)

    def __repr__(self) -> str:
        try:
            return f"<Expected {self.name}: about {np.array2string(np.asarray(self), threshold=6)}>"
        except UndecidedError:
            return f"<Expected {self.name}: unknown>"


def sharpened(reference: Expected, equal: Callable[[], Expected]) -> Expected:
    """With the true values of an equal reference, if our own error in the first is not tiny."""

    def goal(form: FloatFormat) -> Goal:
        own, found = reference.goal(EXACT), reference.goal(form)
        if (own.allowed <= (abs(own.center) + Scaled.of(1.0)) * _TINY_ERROR).all():
            return found
        sharp = equal().goal(EXACT)
        if form is EXACT:
            return sharp
        center = sharp.center.where(~np.isnan(sharp.center.mantissa), found.center)
        return Goal(center, found.allowed + abs(center - found.center), found.limit)

    return Expected(reference.name, goal)
