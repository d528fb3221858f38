"""An array of true values with a proven allowed error, and the verdict on results for it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sized
from functools import cache
from types import EllipsisType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.arithmetic.weights import rounded_text
from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import Doubles, Scaled, quietly
from exactwfa.testing.chains.arrays import to_array
from exactwfa.testing.comparison import Comparison, position, rounded_up, verdict_names
from exactwfa.testing.targets import Tolerance

Numbers: TypeAlias = NDArray[np.float64 | np.complex128]

EXACT = FloatFormat("exact", 900, 2**30)  # in this format only our own rounding is left


class Goal(NamedTuple):
    """Correct code is within `allowed` of `center`. A result is right if also within `limit`.

    The limit is negative where nothing can be checked. A complex array has a last axis of 2.
    """

    center: Scaled
    allowed: Scaled
    limit: Scaled

    def mapped(self, function: Callable[[Doubles], Doubles]) -> Goal:
        """Rearrange the entries."""
        return Goal(*(Scaled(function(x.mantissa), function(x.exponent)) for x in self))


class Expected:
    """True values that a `Chain` gives, as the reference of `assert_close`.

    It can be indexed like an array and negated. `numpy.asarray` and `float` give floating-point
    values from the middle of the enclosure.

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
        may_overflow: Callable[[FloatFormat], bool] = lambda _: False,
        is_complex: bool = False,
    ) -> None:
        self.name, self.is_complex, self._may_overflow = name, is_complex, may_overflow
        self._goal = cache(goal)

    def goal(self, form: FloatFormat) -> Goal:
        """What `assert_close` judges against. It is internal."""
        with quietly():
            return self._goal(form)

    def may_overflow(self, form: FloatFormat) -> bool:
        """Whether `assert_close` excuses a result that is not finite. It is internal."""
        with quietly():
            return self._may_overflow(form)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array."""
        return np.asarray(self).shape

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
        return self._joined(lower), self._joined(upper)

    def _joined(self, parts: Doubles) -> Numbers:
        return np.ascontiguousarray(parts).view(complex)[..., 0] if self.is_complex else parts

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numbers:
        with quietly():
            return np.asarray(self._joined(self.goal(EXACT).center.doubles()), dtype)

    def __float__(self) -> float:
        return float(np.asarray(self))

    def __getitem__(self, index: int | slice | EllipsisType | tuple[object, ...]) -> Expected:
        places: Any = index if isinstance(index, tuple) else (index,)
        places += (slice(None),) * self.is_complex

        def goal(form: FloatFormat) -> Goal:
            return self.goal(form).mapped(lambda array: array[places])

        return Expected(self.name, goal, self._may_overflow, self.is_complex)

    __iter__ = None  # indexing is lazy, and would never end a loop

    def __neg__(self) -> Expected:
        def goal(form: FloatFormat) -> Goal:
            return self.goal(form)._replace(center=self.goal(form).center * -1.0)

        return Expected(f"-{self.name}", goal, self._may_overflow, self.is_complex)

    def __repr__(self) -> str:
        return f"<Expected {self.name}: about {np.array2string(np.asarray(self), threshold=6)}>"


def is_expected(reference: object) -> bool:
    """Whether this is one reference of a chain, or a tuple of them."""
    if isinstance(reference, tuple):
        return bool(reference) and all(map(is_expected, reference))
    return isinstance(reference, Expected)


def allowed_errors(reference: Expected, form: FloatFormat) -> Doubles:
    with quietly():
        allowed = rounded_up(reference.goal(form).allowed)
    return np.asarray(allowed.max(axis=-1)) if reference.is_complex else allowed


def compare_expected(
    actual: Any, reference: object, tolerance: Tolerance, excused: bool
) -> Comparison:
    """Several references, such as the parts of a gradient, take as many arrays."""
    __tracebackhide__ = True
    if tolerance.is_log:
        raise InputError("a chain has references for logarithms: use log_value or log_states")
    with quietly():
        return _conclude(list(_parts(actual, reference, tolerance)), tolerance, excused)


def _parts(actual: Any, reference: Any, tolerance: Tolerance) -> Iterator[_Part]:
    __tracebackhide__ = True
    if isinstance(reference, Expected):
        yield _Part(actual, reference, tolerance)
        return
    if not isinstance(actual, Sized) or len(actual) != len(reference):
        names = ", ".join(getattr(reference, "_fields", ["one for each position"]))
        raise InputError(
            f"the reference has {len(reference)} parts, so give as many arrays: {names}"
        )
    results: Any = actual
    for result, part in zip(results, reference, strict=True):
        yield from _parts(result, part, tolerance)


class _Part:
    """The verdicts for one array, flat. A complex value takes two places."""

    def __init__(self, actual: object, reference: Expected, tolerance: Tolerance) -> None:
        __tracebackhide__ = True
        goal = reference.goal(EXACT if tolerance.explicit else tolerance.dtype)
        self.name, self.width = reference.name, 1 + reference.is_complex
        self.shape = np.shape(goal.center.mantissa)[: -1 if reference.is_complex else None]
        array = to_array(actual, "the result")
        if array.squeeze().shape != tuple(size for size in self.shape if size != 1):
            raise AssertionError(f"{self.name} has the shape {self.shape}, not {array.shape}.")
        if array.dtype.kind == "c" and not reference.is_complex:
            raise AssertionError(f"{self.name} is real, but the result is complex.")
        self.actual = (
            array.astype(complex).ravel().view(float) if self.width == 2 else array.ravel()
        )
        self.center, self.allowed, limit = goal.mapped(np.ravel)
        if tolerance.explicit:  # and our own error may leave a value undecided
            rtol, atol = (Scaled.of_rationals([x]) for x in tolerance.explicit)
            given = atol + rtol * abs(self.center).where(np.isfinite(self.center.mantissa))
            self.allowed, limit = given + self.allowed, given - self.allowed
        are_equal = np.isinf(self.actual) & (self.actual == self.center.mantissa)
        self.error = abs(Scaled.of(self.actual) - self.center).where(~are_equal)
        self.is_wrong = ~(self.error <= self.allowed) & np.isfinite(self.allowed.mantissa)
        if not np.isfinite(self.error.mantissa).all():
            self.is_wrong &= np.isfinite(self.actual) | (
                not reference.may_overflow(tolerance.dtype)
            )
        self.is_right = (self.error <= self.allowed) & (self.error <= limit)
        self.passes_zero = (abs(self.center) <= self.allowed.minimum(limit)) & ~self.center.is_zero

    def place(self, index: int) -> str:
        indices = ", ".join(map(str, position(index // self.width, self.shape)))
        part = (".real", ".imag")[index % 2] * (self.width == 2)
        return f"{self.name}{f'[{indices}]' * bool(indices)}{part}"

    def described(self, title: str, index: int) -> list[str]:
        def text(numbers: Scaled, digits: int) -> str:
            x = numbers[index]
            is_plain = not np.isfinite(x.mantissa) or abs(x.exponent) > 10**6
            return str(x.doubles()) if is_plain else rounded_text(x.rational(), digits)

        return [
            f"  {title}: {self.place(index)}",
            f"    actual    {self.actual[index]}",
            f"    expected  {text(self.center, 15)}",
            f"    error     {text(self.error, 3)}",
            f"    allowed   {text(self.allowed, 3)}",
        ]


def _conclude(parts: list[_Part], tolerance: Tolerance, excused: bool) -> Comparison:
    shape = parts[0].shape if len(parts) == 1 else (sum(math.prod(x.shape) for x in parts),)

    def by_value(flat: Callable[[_Part], NDArray[Any]]) -> NDArray[Any]:
        """The larger figure of the two parts of a complex value."""
        return np.concatenate([flat(x).reshape(-1, x.width).max(axis=1) for x in parts])

    is_wrong, is_right = by_value(lambda x: x.is_wrong), ~by_value(lambda x: ~x.is_right)
    n_wrong, n_unchecked = int(is_wrong.sum()), int((~is_wrong & ~is_right).sum())
    lines, worst = [f"{is_right.sum()} of {is_right.size} values agree within {tolerance}."], None
    if n_wrong:
        worst = position(int(by_value(_excess).argmax()), shape)
        first, last = next(x for x in parts if x.is_wrong.any()), max(parts, key=_worst_excess)
        places = {(first, int(first.is_wrong.argmax())): "first"}
        places[last, int(_excess(last).argmax())] = "worst"
        lines = [f"{n_wrong} of {is_wrong.size} values are wrong by more than {tolerance}."]
        lines += [line for (x, i), title in places.items() for line in x.described(title, i)]
    elif not is_right.any() or (n_unchecked and not excused):
        excuse = " To accept that, pass allow_unchecked=True." * bool(is_right.any())
        lines.insert(0, f"Inconclusive: some values could not be checked.{excuse}")
    elif any(x.passes_zero.any() for x in parts) and all(
        (x.passes_zero | x.center.is_zero)[x.is_right].all() for x in parts
    ):
        lines.insert(0, "Inconclusive: code that gives zero everywhere would pass too.")
    passed = len(lines) == 1
    if n_unchecked:
        part = next(x for x in parts if (~x.is_right & ~x.is_wrong).any())
        lines.append(
            f"{n_unchecked} values were not checked, since rounding could hide a fault. Use a "
            "shorter sequence, a wider dtype, or logarithms if the values underflow."
        )
        lines += part.described("first", int((~part.is_right & ~part.is_wrong).argmax()))
    errors, report = by_value(lambda x: x.error.doubles()), "\n".join(lines)
    return Comparison(
        passed,
        [],
        verdict_names(is_right, is_wrong).reshape(shape),
        by_value(lambda x: rounded_up(x.allowed)).reshape(shape),
        n_wrong,
        n_unchecked,
        None,
        None,
        worst,
        lambda: errors,
        lambda: report,
    )


def _excess(part: _Part) -> Doubles:
    """The logarithm of the error over the allowed error, for wrong values."""
    excess = np.nan_to_num(part.error.log() - part.allowed.log(), nan=np.inf)
    return np.where(part.is_wrong, excess, -np.inf)


def _worst_excess(part: _Part) -> float:
    return float(_excess(part).max(initial=-np.inf))
