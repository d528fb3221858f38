"""References that are made from another: a part of it, a multiple, or its rounding."""

from __future__ import annotations

from typing import Any

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Scaled
from exactwfa.testing.typical.errors import Typical
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.policy import with_last_rounding
from exactwfa.testing.verdict.reference import EXACT, Bound, Rearranged, Reference


class Indexed(Rearranged):
    def __init__(self, whole: Reference, index: Any, name: str, is_complex: bool) -> None:
        super().__init__(whole)
        self._index, self.name, self.is_complex = index, name, is_complex

    def _picked(self, array: Any) -> Any:
        return np.asarray(array)[self._index]


class Entrywise(Rearranged):
    def _picked(self, array: Any) -> Any:
        return array


class Divided(Entrywise):
    """Code may divide, or multiply by a rounded reciprocal."""

    def __init__(self, whole: Reference, divisor: float) -> None:
        super().__init__(whole)
        self._factor = 1 / divisor
        self.name = f"-{whole.name}" if divisor == -1 else f"{whole.name} / {divisor:g}"
        least, greatest = sorted(end * self._factor for end in whole.possible)
        self.possible = least, greatest

    def center(self) -> Scaled:
        return self._whole.center() * self._factor

    def typical(self, precision: Precision, method: str) -> Typical:
        typical = self._whole.typical(precision, method)
        return typical._replace(errors=self._scaled(typical.errors))

    def bound(self, form: FloatFormat) -> Bound:
        center, radius, allowed = self._whole.bound(form)
        center, radius, allowed = center * self._factor, self._scaled(radius), self._scaled(allowed)
        if abs(self._factor) == 1:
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
