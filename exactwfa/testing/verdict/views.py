"""References that are made from another: a part of it, a multiple, or its rounding."""

from __future__ import annotations

from typing import Any

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Scaled
from exactwfa.testing.verdict.reference import EXACT, Bound, Rearranged, Reference


class Indexed(Rearranged):
    def __init__(self, whole: Reference, index: Any, name: str, is_complex: bool) -> None:
        super().__init__(whole)
        self._index, self.name, self.is_complex = index, name, is_complex

    def _picked(self, array: Any) -> Any:
        return np.asarray(array)[self._index]


class _Entrywise(Rearranged):
    def _picked(self, array: Any) -> Any:
        return array


class Negated(_Entrywise):
    def __init__(self, whole: Reference) -> None:
        super().__init__(whole)
        self.name = f"-{whole.name}"

    def bound(self, form: FloatFormat) -> Bound:
        bound = self._whole.bound(form)
        return bound._replace(center=bound.center * -1.0)


class Divided(_Entrywise):
    """Code may divide, or multiply by a rounded reciprocal."""

    def __init__(self, whole: Reference, divisor: float) -> None:
        super().__init__(whole)
        self._factor, self.name = 1 / divisor, f"{whole.name} / {divisor:g}"

    def bound(self, form: FloatFormat) -> Bound:
        center, radius, allowed = self._whole.bound(form)
        center, radius, allowed = center * self._factor, self._scaled(radius), self._scaled(allowed)
        ours = 3 * UNIT_ROUNDOFF
        return Bound(
            center,
            _after_rounding(center, radius, ours, EXACT),
            _after_rounding(center, allowed, 2 * form.unit_roundoff + ours, form),
        )

    def sizes(self, form: FloatFormat) -> Scaled:
        return self._scaled(self._whole.sizes(form))

    def tree_errors(self, form: FloatFormat) -> Scaled:
        return self._scaled(self._whole.tree_errors(form))

    def tree_sizes(self, form: FloatFormat) -> Scaled:
        return self._scaled(self._whole.tree_sizes(form))

    def _scaled(self, sizes: Scaled) -> Scaled:
        return sizes * abs(self._factor)


class Rounded(_Entrywise):
    """For code that rounds its result to a narrower format than it computes in."""

    def __init__(self, whole: Reference, narrow: FloatFormat) -> None:
        super().__init__(whole)
        self._narrow = narrow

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
