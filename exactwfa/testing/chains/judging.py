"""The verdict on results for the references of a chain."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.arithmetic.weights import rounded_text
from exactwfa.errors import InputError
from exactwfa.kernels.construct import is_listlike
from exactwfa.testing.bounds.scaled import LEAST_LOG, Doubles, Scaled, quietly
from exactwfa.testing.chains.arrays import to_array
from exactwfa.testing.chains.expected import EXACT, Expected
from exactwfa.testing.comparison import Comparison, position, rounded_up, verdict_names
from exactwfa.testing.targets import Tolerance


def is_expected(reference: object) -> bool:
    """Whether this is one reference of a chain, or a tuple of them."""
    if isinstance(reference, tuple | list):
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
    results = list(actual) if is_listlike(actual) else []
    if len(results) != len(reference):
        names = ", ".join(getattr(reference, "_fields", ["one for each position"]))
        raise InputError(
            f"the reference has {len(reference)} parts, so give as many arrays: {names}"
        )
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
        are_equal = (self.center.mantissa == np.copysign(np.inf, self.actual)) & (
            abs(self.actual) >= -LEAST_LOG
        )
        self.error = abs(Scaled.of(self.actual) - self.center).where(~are_equal)
        self.is_wrong = ~(self.error <= self.allowed) & np.isfinite(self.allowed.mantissa)
        if (is_infinite := self.is_wrong & ~np.isfinite(self.actual)).any():
            self.is_wrong &= ~is_infinite | (np.ravel(reference.may_overflow(tolerance.dtype)) == 0)
        self.is_right = (self.error <= self.allowed) & (self.error <= limit)
        self.is_limited = self.is_right & ~(self.allowed <= limit) & (not tolerance.explicit)
        is_small = abs(self.center) <= self.allowed.minimum(limit)
        self.passes_zero = (
            is_small[self.is_right].all() and not self.center.is_zero[self.is_right].all()
        )
        self.given_dtype = str(getattr(actual, "dtype", "")).removeprefix("torch.")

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
    elif blind := [x.name for x in parts if x.passes_zero]:
        advice = "Use an input for which it is larger, or a wider dtype."
        lines.insert(
            0,
            f"Inconclusive: zero everywhere in {blind[0]} would pass too. {advice}",
        )
    passed = len(lines) == 1
    if (
        n_wrong
        and not tolerance.explicit
        and first.given_dtype in set(FLOAT_FORMATS) - {tolerance.dtype.name}
    ):
        lines.append(f"The result is in {first.given_dtype}. Is dtype= the format of your code?")
    if n_limited := by_value(lambda x: x.is_limited).sum():
        lines.append(
            f"For {n_limited} of them that bound is wide, so they were held to half a nat or, for "
            "probabilities, to a sixteenth. A shorter sequence or float64 shows smaller faults."
        )
    if n_unchecked:
        part = next(x for x in parts if (~x.is_right & ~x.is_wrong).any())
        lines.append(
            f"{n_unchecked} values were not checked, since rounding could hide a fault. Use a "
            "shorter sequence, a wider dtype, or log_value if a likelihood underflows."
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
