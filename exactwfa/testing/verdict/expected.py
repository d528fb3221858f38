"""A reference as users hold it."""

from __future__ import annotations

import math
from types import EllipsisType
from typing import TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from exactwfa.arithmetic.float_formats import float_format
from exactwfa.errors import InputError, UndecidedError
from exactwfa.testing.bounds.scaled import Doubles, Scaled, quietly
from exactwfa.testing.verdict.actual import as_array
from exactwfa.testing.verdict.reference import EXACT, NOT_PROVEN, Reference
from exactwfa.testing.verdict.views import Divided, Indexed, Rounded, Summed
from exactwfa.types import ValueLike

Numbers: TypeAlias = NDArray[np.float64 | np.complex128]


class Expected:
    """True values that a `Chain` gives, as the reference of `assert_close`.

    It can be indexed like an array, negated, summed, and divided by a number or an array.
    `numpy.asarray` and `float` give floating-point values from the middle of the enclosure.

    Examples
    --------
    >>> from exactwfa.testing import Chain
    >>> states = Chain.scan([0.5, 0.5], [1, 1]).states
    >>> float(-states[-1]), states.shape
    (-1.5, (2,))
    """

    def __init__(self, reference: Reference) -> None:
        self.reference = reference  # internal: what the judge asks

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> Chain.scan(0.5, [1, 1, 1]).output.shape
        (3,)
        """
        with quietly():
            return self._joined(self.reference.center().mantissa).shape

    def bounds(self) -> tuple[Numbers, Numbers]:
        """Proven lower and upper bounds, as float64 arrays. Complex ones bound each part.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> lower, upper = Chain.crf([[0, 0]], [[0, 0], [0, 0]]).log_value.bounds()
        >>> bool(lower < math.log(2) < upper < lower + 1e-13)
        True
        """
        if not self.reference.is_proven:
            raise InputError(NOT_PROVEN)
        with quietly():
            center, radius, _ = self.reference.bound(EXACT)
            lower = np.nextafter((center - radius).doubles(), -np.inf)
            upper = np.nextafter((center + radius).doubles(), np.inf)
            is_exact = radius.is_zero & ((center - Scaled.of(center.doubles())).is_zero)
            is_exact |= center.mantissa == -np.inf
            lower, upper = (np.where(is_exact, center.doubles(), x) for x in (lower, upper))
        is_unknown = np.isnan(center.mantissa)
        lower, upper = np.where(is_unknown, -np.inf, lower), np.where(is_unknown, np.inf, upper)
        return self._joined(lower), self._joined(upper)

    def _joined(self, parts: Doubles) -> Numbers:
        if not self.reference.is_complex:
            return np.asarray(parts)
        return np.ascontiguousarray(parts).view(complex)[..., 0]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numbers:
        with quietly():
            values = self._joined(self.reference.center().doubles())
        if np.isnan(values).any():
            raise UndecidedError(
                f"{self.reference.name} cannot be found in floating point, because every path "
                "meets a huge score; use masks nearer to 0, such as -1e4"
            )
        return np.asarray(values, dtype)

    def __float__(self) -> float:
        return float(np.asarray(self))

    def __getitem__(self, index: int | slice | EllipsisType | tuple[object, ...]) -> Expected:
        whole = self.reference
        places = index if isinstance(index, tuple) else (index,)
        shown = ", ".join(str(x) if isinstance(x, int) else ":" for x in places)
        both_parts = (slice(None),) if whole.is_complex else ()
        return Expected(
            Indexed(whole, places + both_parts, f"{whole.name}[{shown}]", whole.is_complex)
        )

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
        whole = self.reference
        return Expected(Indexed(whole, (..., 0), whole.name, False)) if whole.is_complex else self

    def __neg__(self) -> Expected:
        return Expected(Divided(self.reference, np.array(-1.0)))

    def __truediv__(self, divisor: ValueLike) -> Expected:
        array = as_array(divisor, "the divisor")
        if array.dtype.kind == "c" or not ((abs(array) > 0) & (abs(array) < math.inf)).all():
            raise InputError("the divisor must be real and finite, and not zero")
        if array.size == 1:
            return Expected(Divided(self.reference, array.reshape(())))
        shape = self.shape
        try:
            array = np.broadcast_to(array, shape)
        except ValueError:
            cause = f"the divisor has the shape {array.shape}, and does not fit {shape}"
            raise InputError(cause) from None
        return Expected(Divided(self.reference, array))

    def sum(self) -> Expected:
        """The sum of all entries, such as the loss of a batch.

        Returns
        -------
        Expected

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> float(Chain.scan(0.5, [1, 1]).states.sum())
        2.5
        """
        return Expected(Summed(self.reference, len(self.shape), f"sum({self.reference.name})"))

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
        return Expected(Rounded(self.reference, float_format(dtype)))

    def __repr__(self) -> str:
        try:
            values = f"about {np.array2string(np.asarray(self), threshold=6)}"
        except UndecidedError:
            values = "unknown"
        return f"<Expected {self.reference.name}: {values}>"


References: TypeAlias = "Expected | tuple[References, ...]"


def is_expected(given: object) -> bool:
    """Whether this is one reference of a chain, or a tuple of them."""
    if isinstance(given, tuple | list):
        return bool(given) and all(map(is_expected, given))
    return isinstance(given, Expected)
