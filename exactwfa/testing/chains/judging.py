"""The verdict on results for the references of a chain."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.arithmetic.lists import is_listlike
from exactwfa.arithmetic.weights import rounded_text
from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import LEAST_LOG, Doubles, Flags, Scaled, quietly
from exactwfa.testing.chains.arrays import to_array
from exactwfa.testing.verdict.expected import EXACT, Expected
from exactwfa.testing.verdict.report import (
    Comparison,
    figures,
    log_excess,
    position,
    rounded_up,
    verdict_names,
)
from exactwfa.testing.words.targets import Tolerance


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
        cause = f"the reference has {len(reference)} parts"
        raise InputError(f"{cause}, so give as many arrays: {names}")
    for result, part in zip(results, reference, strict=True):
        yield from _parts(result, part, tolerance)


class _Part:
    """The verdicts for one array, flat. A complex value takes two places."""

    def __init__(self, actual: object, reference: Expected, tolerance: Tolerance) -> None:
        __tracebackhide__ = True
        goal = reference.goal(EXACT if tolerance.explicit else tolerance.dtype)
        self.name, self.width = reference.name, 1 + reference.is_complex
        self.shape = np.shape(goal.center.mantissa)[: -1 if reference.is_complex else None]
        actual = np.asarray(actual) if isinstance(actual, Expected) else actual
        array = to_array(actual, "the result")
        if array.squeeze().shape != tuple(size for size in self.shape if size != 1):
            raise AssertionError(f"{self.name} has the shape {self.shape}, not {array.shape}.")
        if array.dtype.kind == "c" and not reference.is_complex:
            raise AssertionError(f"{self.name} is real, but the result is complex.")
        self.actual = array.astype(complex if reference.is_complex else float).ravel().view(float)
        self.center, self.allowed, limit = goal.mapped(np.ravel)
        if tolerance.explicit:  # and our own error may leave a value undecided
            rtol, atol = (Scaled.of_rationals([x]) for x in tolerance.explicit)
            given = atol + rtol * abs(self.center).where(np.isfinite(self.center.mantissa))
            self.allowed, limit = given + self.allowed, given - self.allowed
        is_infinite = abs(self.actual) >= -LEAST_LOG
        are_equal = is_infinite & (self.center.mantissa == np.copysign(np.inf, self.actual))
        self.error = abs(Scaled.of(self.actual) - self.center).where(~are_equal)
        self.is_wrong = ~(self.error <= self.allowed) & np.isfinite(self.allowed.mantissa)
        if (is_overflow := self.is_wrong & ~np.isfinite(self.actual)).any():
            self.is_wrong &= ~is_overflow | (np.ravel(reference.may_overflow(tolerance.dtype)) == 0)
        self.is_right = (self.error <= self.allowed) & (self.error <= limit)
        self.is_limited = self.is_right & ~(self.allowed <= limit) & (not tolerance.explicit)
        self.is_unchecked = ~self.is_right & ~self.is_wrong
        is_small = (abs(self.center) <= self.allowed.minimum(limit))[self.is_right]
        self.passes_zero = is_small.all() and not self.center.is_zero[self.is_right].all()
        self.excess = np.where(self.is_wrong, log_excess(self.error, self.allowed), -np.inf)
        self.given_dtype = str(getattr(actual, "dtype", "")).removeprefix("torch.")

    def described(self, title: str, index: int) -> list[str]:
        def text(numbers: Scaled, digits: int) -> str:
            x = numbers[index]
            is_plain = not np.isfinite(x.mantissa) or abs(x.exponent) > 10**6
            return str(x.doubles()) if is_plain else rounded_text(x.rational(), digits)

        indices = list(position(index // self.width, self.shape))
        part = "" if self.width == 1 else ".imag" if index % 2 else ".real"
        heading = f"{title}: {self.name}{indices or ''}{part}"
        values = {"actual": self.actual[index], "expected": text(self.center, 15)}
        return figures(heading, **values, error=text(self.error, 3), allowed=text(self.allowed, 3))


def _conclude(parts: list[_Part], tolerance: Tolerance, excused: bool) -> Comparison:
    shape = parts[0].shape if len(parts) == 1 else (sum(math.prod(x.shape) for x in parts),)

    def by_value(flat: Callable[[_Part], NDArray[Any]]) -> NDArray[Any]:
        """The larger figure of the two parts of a complex value."""
        larger = [flat(x).reshape(-1, x.width).max(axis=1) for x in parts]
        return np.concatenate(larger).reshape(shape)

    is_wrong, is_right = by_value(lambda x: x.is_wrong), ~by_value(lambda x: ~x.is_right)
    worst, doubt = None, None
    if is_wrong.any():
        worst = position(int(by_value(lambda x: x.excess).argmax()), shape)
        lines = [f"{is_wrong.sum()} of {is_wrong.size} values are wrong by more than {tolerance}."]
        lines += _faults(parts, tolerance)
    else:
        doubt = _doubt(parts, is_right, excused)
        lines = [f"Inconclusive: {doubt}"] if doubt else []
        lines.append(f"{is_right.sum()} of {is_right.size} values agree within {tolerance}.")
    if n_limited := by_value(lambda x: x.is_limited).sum():
        lines.append(
            f"For {n_limited} of them that bound is wide, so they were held to half a nat or, for "
            "probabilities, to a sixteenth. A shorter sequence or float64 shows smaller faults."
        )
    if n_unchecked := (~is_wrong & ~is_right).sum():
        part = next(x for x in parts if x.is_unchecked.any())
        lines.append(
            f"{n_unchecked} values were not checked, since rounding could hide a fault. Use a "
            "shorter sequence, a wider dtype, or log_value if a likelihood underflows."
        )
        lines += part.described("first", int(part.is_unchecked.argmax()))
    errors, report = by_value(lambda x: x.error.doubles()), "\n".join(lines)
    names, allowed = verdict_names(is_right, is_wrong), by_value(lambda x: rounded_up(x.allowed))
    passed = not (is_wrong.any() or doubt)
    return Comparison(passed, [], names, allowed, worst, lambda: errors, lambda: report)


def _faults(parts: list[_Part], tolerance: Tolerance) -> list[str]:
    """The first wrong value, and the worst."""
    faulty = [x for x in parts if x.is_wrong.any()]
    first, worst = faulty[0], max(faulty, key=lambda x: x.excess.max())
    titles = {(first, int(first.is_wrong.argmax())): "first"}
    titles[worst, int(worst.excess.argmax())] = "worst"
    lines = [line for (part, i), title in titles.items() for line in part.described(title, i)]
    if not tolerance.explicit and first.given_dtype in set(FLOAT_FORMATS) - {tolerance.dtype.name}:
        lines.append(f"The result is in {first.given_dtype}. Is dtype= the format of your code?")
    return lines


def _doubt(parts: list[_Part], is_right: Flags, excused: bool) -> str | None:
    """Why values that are not wrong are still no pass."""
    if not is_right.any():
        return "no value could be checked."
    if not (excused or is_right.all()):
        return "some values could not be checked. To accept that, pass allow_unchecked=True."
    if blind := [x.name for x in parts if x.passes_zero]:
        advice = "Use an input for which it is larger, or a wider dtype."
        return f"zero everywhere in {blind[0]} would pass too. {advice}"
    return None
