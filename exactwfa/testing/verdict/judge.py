"""Call each value right, wrong or unchecked: by balls where they decide, and else precisely."""

from __future__ import annotations

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.weights import binary_value
from exactwfa.testing.bounds.scaled import LEAST_LOG, UNIT_ROUNDOFF, Flags, Indices, Scaled, quietly
from exactwfa.testing.verdict import policy
from exactwfa.testing.verdict.actual import Actual, Number
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.reference import Precise, Reference

_TIE_BITS = 120  # of a value: an error this near to its limit needs the exact value
_TREE_BATCHES = 1, 30  # most faults show in the first few values, which spares trying the others


class Verdicts:
    """Flat arrays, with an entry for each value. One that is neither right nor wrong is unchecked.

    A value is wrong if its error is beyond `allowed`, and right if it is also within `limit`.
    """

    @quietly()
    def __init__(self, reference: Reference, actual: Actual, tolerance: Tolerance) -> None:
        self.reference, self.actual, self.tolerance = reference, actual, tolerance
        self._form = tolerance.form
        bound = reference.bound(self._form)
        self.shape = np.shape(bound.center.mantissa)
        self.center, self.radius, allowed = bound.mapped(np.ravel)
        self.kind = reference.kind(self._form)
        self.error = self._errors()
        self.is_tree = np.zeros(len(actual.is_float), bool)
        if tolerance.explicit:
            self._by_tolerance(*tolerance.explicit)
        else:
            self._by_bound(allowed.copy())

    def _errors(self) -> Scaled:
        """A number as huge as the least of its format may stand for an infinite logarithm."""
        actual = self.actual.center
        is_huge = Scaled.of(-LEAST_LOG if self.reference.has_masks else np.inf) <= abs(actual)
        are_equal = is_huge & (self.center.mantissa == np.copysign(np.inf, actual.mantissa))
        return abs(actual - self.center).where(~are_equal)

    def _by_tolerance(self, rtol: fmpq, atol: fmpq) -> None:
        relative, absolute = (Scaled.of_rationals([x]) for x in (rtol, atol))
        self.allowed = self.limit = absolute + relative * self._finite(abs(self.center))
        is_near, is_far = self._sides(self.radius + self.radius * relative)
        # No float is near, in relative terms, to a value below its range.
        least = Scaled.of(1.0, self.tolerance.dtype.least_normal_exponent)
        underflows = self.is_out_of_range & (
            abs(self.actual.center).maximum(abs(self.center)) <= least
        )
        is_excused = (underflows & self.actual.is_float) | self._overflowed()
        self.is_right = is_near
        self.is_wrong = is_far & ~is_excused
        self.is_checkable = is_near | ~is_excused

    def _by_bound(self, allowed: Scaled) -> None:
        self.allowed = allowed
        # The bound holds around the centre too. Only precise values can make it sharper.
        has_precise_values = self.reference.has_precise_values
        is_near, _ = self._sides(self.radius if has_precise_values else Scaled.of(0.0))
        is_excused = ~np.isfinite(allowed.mantissa) | self._overflowed()
        self.is_wrong = ~is_near & ~is_excused
        self._allow_flushing()
        sizes = self._finite(self.reference.sizes(self._form).rearranged(np.ravel))
        self.limit = policy.limits(self.kind, self.allowed, sizes, self._form)
        self._allow_a_tree()
        self.is_checkable = (self.limit.mantissa >= 0) & ~is_excused
        is_within = (self.allowed <= self.limit) | (self.error <= self.limit)
        self.is_right = self.is_checkable & ~self.is_wrong & is_within

    def _sides(self, radius: Scaled) -> tuple[Flags, Flags]:
        """Where the error is surely within `allowed`, and where it is surely beyond it."""
        slack = self._finite(radius) + self.actual.radius
        if self.reference.has_precise_values or self.tolerance.explicit:
            slack += self.error * (8 * UNIT_ROUNDOFF)
        is_finite = np.isfinite(self.error.mantissa)
        is_near = is_finite & (self.error + slack <= self.allowed)
        is_far = ~(is_finite & (self.error - slack <= self.allowed)) & ~np.isnan(
            self.center.mantissa
        )
        undecided = (~is_near & ~is_far).nonzero()[0]
        for exactly in (False, True) if self.reference.has_precise_values else ():
            ties = []
            for i, (value, true) in zip(
                undecided.tolist(), self.precise(undecided, exactly), strict=True
            ):
                room = self.allowed_error(i, true) - abs(binary_value(value) - true)
                is_near[i], is_far[i] = room >= 0, room < 0
                if abs(room) * 2**_TIE_BITS < abs(true):
                    ties.append(i)
            undecided = np.array(ties, np.intp)
        return is_near, is_far

    def _finite(self, numbers: Scaled) -> Scaled:
        """Zero where the true value is infinite."""
        return numbers.where(~np.isinf(self.center.mantissa))

    def _overflowed(self) -> Flags:
        """The results that are not finite, where correct code could give such a one."""
        flags: Flags = ~np.isfinite(self.error.mantissa)
        if flags.any():
            flags[flags] = self.reference.take(flags.nonzero()[0]).may_overflow(
                self.tolerance.dtype
            )
        return flags

    def _beyond(self) -> Indices:
        """The floats that are wrong so far. A logarithm has no further excuse."""
        is_finite = np.isfinite(self.error.mantissa) & (self.kind != "logarithm")
        return (self.is_wrong & self.actual.is_float & is_finite).nonzero()[0]

    def _allow_flushing(self) -> None:
        """Code that replaces subnormal numbers by zero has a bound of its own."""
        beyond = self._beyond()
        if self.tolerance.may_flush and len(beyond):
            allowed = self.reference.take(beyond).bound(self._form.flushing()).allowed
            is_explained = self.error[beyond] <= allowed
            self.allowed[beyond[is_explained]] = allowed[is_explained]
            self.is_wrong[beyond[is_explained]] = False

    def _allow_a_tree(self) -> None:
        """If a product tree explains every float that is beyond the stepwise bound."""
        beyond = self._beyond()
        if not len(beyond) or len(beyond) < (self.is_wrong & self.actual.is_float).sum():
            return
        parts = []
        for part in filter(len, np.split(beyond, _TREE_BATCHES)):
            parts.append(self.reference.take(part).tree_errors(self._form))
            if not (self.error[part] <= parts[-1]).all():
                return
        first_order, sizes = (
            Scaled.joined(parts),
            self.reference.take(beyond).tree_sizes(self._form),
        )
        allowed = policy.tree_allowance(first_order, sizes)
        if (self.error[beyond] <= allowed).all():
            self.allowed[beyond] = allowed
            self.limit[beyond] = policy.tree_limit(first_order, sizes, self._form)
            self.is_tree[beyond], self.is_wrong[beyond] = True, False

    @property
    def is_unchecked(self) -> Flags:
        return ~self.is_right & ~self.is_wrong

    @property
    def is_zero(self) -> Flags:
        """Whether the value itself is zero, also where its logarithm is judged."""
        return np.isinf(self.center.mantissa) if self.kind == "logarithm" else self.center.is_zero

    @property
    def is_out_of_range(self) -> Flags:
        """Whether the true value is too large or too small for the format."""
        form, sizes = self.tolerance.dtype, abs(self.center)
        is_tiny = ~sizes.is_zero & (sizes <= Scaled.of(1.0, form.least_normal_exponent))
        is_huge = Scaled.of(1.0, form.max_exponent) <= sizes
        return (is_tiny | is_huge) & (self.kind != "logarithm")

    def precise(self, indices: Indices, exactly: bool = False) -> list[tuple[Number, Precise]]:
        """Pairs (actual, true). Without precise values, the centres stand for the true ones."""
        if self.reference.has_precise_values:
            true = self.reference.take(indices).precise(exactly)
        else:
            true = [self.center[i].rational() for i in indices]
        return list(zip(self.actual.precise(indices, exactly), true, strict=True))

    def allowed_error(self, index: int, true: fmpq) -> fmpq:
        if self.tolerance.explicit is None:
            return self.allowed[index].rational()
        rtol, atol = self.tolerance.explicit
        return atol + rtol * abs(true)

    @quietly()
    def would_pass_zero(self) -> Flags:
        """Where the result 0 would be right, or the balls cannot tell."""
        radius = self.radius if self.reference.has_precise_values else Scaled.of(0.0)
        return abs(self.center) <= self.limit + radius

    def is_blind(self, indices: Indices) -> bool:
        """Whether zero everywhere would pass on these entries, though not all of them are zero."""
        checked = indices[self.is_right[indices]]
        if not self.would_pass_zero()[checked].all():
            return False
        pairs = zip(checked, self.precise(checked), strict=True)
        nonzero = [(i, true) for i, (_, true) in pairs if true]
        return bool(nonzero) and all(abs(x) <= self.allowed_error(i, x) for i, x in nonzero)
