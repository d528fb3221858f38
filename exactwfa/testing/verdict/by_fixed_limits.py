"""Judging by the user's own tolerance, or by the proven bound."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from flint import fmpq

from exactwfa.testing.bounds.scaled import (
    Flags,
    Scaled,
    quietly,
)
from exactwfa.testing.verdict.reference import EXACT
from exactwfa.testing.verdict.verdicts import Verdicts


class ByTolerance(Verdicts):
    """The limit is `atol + rtol * abs(true)`."""

    def _center(self) -> Scaled:
        return self.reference.bound(EXACT).center

    def _decide(self) -> None:
        assert self.tolerance.explicit
        self._rtol, self._atol = self.tolerance.explicit
        relative = Scaled.of_rationals([self._rtol])
        self.limit = Scaled.of_rationals([self._atol]) + relative * self.magnitude
        self._radius = self.reference.bound(EXACT).radius.rearranged(np.ravel)
        is_beyond = self._is_beyond_limit(self._radius + self._radius * relative)
        # No float is near, in relative terms, to a value below its range.
        least = Scaled.of(1.0, self.tolerance.dtype.least_normal_exponent)
        are_tiny = abs(self.actual.center).maximum(abs(self.center)) <= least
        underflows = self.is_out_of_range & are_tiny & self.actual.is_float
        is_excused = is_beyond & (underflows | self._cannot_be_judged())
        self.is_failed = is_beyond & ~is_excused
        self.is_checkable = ~is_excused & ~self._is_undecided

    def exact_limit(self, index: int, true: fmpq) -> fmpq:
        return self._atol + self._rtol * abs(true)

    @quietly()
    def would_pass_zero(self) -> Flags:
        """Also where the balls cannot tell."""
        return abs(self.center) <= self.limit + self._radius


class ByProvenBound(Verdicts):
    """The limit is the largest error that code can make which works step by step."""

    def _center(self) -> Scaled:
        return self.reference.bound(self.tolerance.form).center

    def _decide(self) -> None:
        bound = self.reference.bound(self.tolerance.form).mapped(np.ravel)
        self.limit = bound.allowed.copy()
        # The bound holds around the centre too. Only precise values can make it sharper.
        radius = bound.radius if self.reference.has_precise_values else Scaled.of(0.0)
        self._is_excused = ~np.isfinite(self.limit.mantissa) | self._cannot_be_judged()
        self.is_failed = self._is_beyond_limit(radius) & ~self._is_excused
        self._allow_flushing()

    @cached_property
    @quietly()
    def is_checkable(self) -> Flags:  # type: ignore[override]
        return self._shows_gross_faults() & ~self._is_excused

    def _allow_flushing(self) -> None:
        """Code that replaces subnormal numbers by zero has a bound of its own."""
        is_finite = np.isfinite(self.error.mantissa)
        beyond = (self.is_failed & self.actual.is_float & is_finite).nonzero()[0]
        if not self.tolerance.may_flush or self.reference.is_logarithm or not len(beyond):
            return
        allowed = self.reference.take(beyond).bound(self.tolerance.form.flushing()).allowed
        is_explained = self.error[beyond] <= allowed
        self.limit[beyond[is_explained]] = allowed[is_explained]
        self.is_failed[beyond[is_explained]] = False
