"""References that are made from another: a part of it, a multiple, its sum, or its rounding."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Flags, Scaled
from exactwfa.testing.typical.errors import Typical
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.policy import with_last_rounding
from exactwfa.testing.verdict.reference import EXACT, Bound, Rearranged, Reference

_ERROR_OF_ADDING = 1 / 4  # typical for n terms, in units of sqrt(n) roundings of their sum


class Indexed(Rearranged):
    def __init__(self, whole: Reference, index: Any, name: str, is_complex: bool) -> None:
        super().__init__(whole)
        self._index, self.name, self.is_complex = index, name, is_complex

    def _picked(self, array: Any) -> Any:
        return np.asarray(array)[self._index]


class Entrywise(Rearranged):
    def __init__(self, whole: Reference) -> None:
        super().__init__(whole)
        self.has_steps = whole.has_steps

    def _picked(self, array: Any) -> Any:
        return array


class Divided(Entrywise):
    """Code may divide, or multiply by a rounded reciprocal."""

    def __init__(self, whole: Reference, divisor: Doubles) -> None:
        super().__init__(whole)
        self._factor = 1 / (divisor[..., None] if whole.is_complex else divisor)
        if divisor.ndim:
            self.name = f"({whole.name} / divisors)"
        else:
            self.name = f"-{whole.name}" if divisor == -1 else f"{whole.name} / {divisor:g}"
        ends = np.multiply.outer(whole.possible, self._factor)
        self.possible = float(ends.min()), float(ends.max())

    def center(self) -> Scaled:
        return self._whole.center() * self._factor

    def typical(self, precision: Precision, method: str) -> Typical:
        typical = self._whole.typical(precision, method)
        return typical._replace(errors=self._scaled(typical.errors))

    def bound(self, form: FloatFormat) -> Bound:
        center, radius, allowed = self._whole.bound(form)
        center, radius, allowed = center * self._factor, self._scaled(radius), self._scaled(allowed)
        if (abs(self._factor) == 1).all():
            return Bound(center, radius, allowed)
        ours = 3 * UNIT_ROUNDOFF
        return Bound(
            center,
            _after_rounding(center, radius, ours, EXACT),
            _after_rounding(center, allowed, 2 * form.unit_roundoff + ours, form),
        )

    def sizes(self, form: FloatFormat) -> Scaled:
        return self._scaled(self._whole.sizes(form))

    def underflow(self, form: FloatFormat) -> Scaled:
        return self._scaled(self._whole.underflow(form))

    def _scaled(self, sizes: Scaled) -> Scaled:
        return sizes * abs(self._factor)


class Summed(Rearranged):
    """The sum over so many leading axes. Code may add the terms in any order."""

    def __init__(self, whole: Reference, axes: int, name: str) -> None:
        super().__init__(whole)
        self._axes = axes
        self.name = name
        least, greatest = whole.possible
        self.possible = 0.0 if least >= 0 else -math.inf, 0.0 if greatest <= 0 else math.inf

    def _picked(self, array: Any) -> Any:
        """The terms lie along the first axis."""
        return np.reshape(array, (-1, *np.shape(array)[self._axes :]))

    def center(self) -> Scaled:
        return super().center().sum(axis=0)

    def bound(self, form: FloatFormat) -> Bound:
        terms = super().bound(form)
        additions = len(terms.center.mantissa) - 1
        center, radius, allowed = (x.sum(axis=0) for x in terms)
        size = abs(terms.center).sum(axis=0).where(np.isfinite(center.mantissa))
        ours = 2 * (additions + 1) * UNIT_ROUNDOFF
        theirs = np.expm1(additions * (form.unit_roundoff + UNIT_ROUNDOFF))
        return Bound(
            center,
            _after_rounding(size, radius, ours, EXACT),
            _after_rounding(size, allowed, theirs + 2 * ours, form),
        )

    def typical(self, precision: Precision, method: str) -> Typical:
        """The trials show whether the errors of the terms go together."""
        terms = super().typical(precision, method)
        sizes = abs(super().center())
        sizes = sizes.where(np.isfinite(sizes.mantissa))
        errors = with_last_rounding(terms.errors, sizes, FLOAT_FORMATS[precision.output])
        exponents = errors.exponent.max(axis=0)
        errors_of_terms = errors.doubles(exponents)
        signed = np.array([(x * errors_of_terms).sum(axis=0) for x in terms.samples])
        of_trials = Typical.of(signed, exponents)
        if_independent = Scaled.of(np.sqrt((errors_of_terms**2).sum(axis=0)), exponents)
        roundings = _ERROR_OF_ADDING * math.sqrt(len(errors_of_terms))
        roundoff = FLOAT_FORMATS[precision.accumulate].unit_roundoff
        of_adding = sizes.sum(axis=0) * (roundings * roundoff)
        return of_trials._replace(errors=of_trials.errors.maximum(if_independent) + of_adding)

    def sizes(self, form: FloatFormat) -> Scaled:
        return super().sizes(form).sum(axis=0)

    def may_overflow(self, form: FloatFormat) -> Flags:
        size = abs(super().center()).sum(axis=0)
        is_large = (Scaled.of(1.0, form.max_exponent) <= size) & np.isfinite(size.mantissa)
        return np.asarray(is_large | super().may_overflow(form).any(axis=0))

    def underflow(self, form: FloatFormat) -> Scaled:
        return super().underflow(form).sum(axis=0)


class Rounded(Entrywise):
    """For code that rounds its result to a narrower format than it computes in."""

    def __init__(self, whole: Reference, narrow: FloatFormat) -> None:
        super().__init__(whole)
        self._narrow = narrow

    def typical(self, precision: Precision, method: str) -> Typical:
        typical = self._whole.typical(precision, method)
        center = self.center()
        sizes = abs(center).where(np.isfinite(center.mantissa))
        errors = with_last_rounding(typical.errors, sizes, self._narrow.flushing())
        return typical._replace(errors=errors)

    def bound(self, form: FloatFormat) -> Bound:
        bound = self._whole.bound(form)
        if form == EXACT:
            return bound
        narrow = self._narrow.flushing() if form.flushes else self._narrow
        allowed = _after_rounding(bound.center, bound.allowed, narrow.unit_roundoff, narrow)
        return bound._replace(allowed=allowed)


def _after_rounding(center: Scaled, distance: Scaled, relative: float, form: FloatFormat) -> Scaled:
    """The distance after one more operation, with this relative error and an underflow."""
    size = (abs(center) + distance).where(np.isfinite(center.mantissa))
    underflow = Scaled.of(0.5, form.least_exponent).where(~size.is_zero)
    return distance + size * relative + underflow
