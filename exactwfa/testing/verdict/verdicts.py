"""What the three kinds of check share: the errors, and what follows from a limit on them."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.weights import binary_value
from exactwfa.testing.bounds.scaled import (
    LEAST_LOG,
    UNIT_ROUNDOFF,
    Flags,
    Indices,
    Scaled,
    quietly,
)
from exactwfa.testing.verdict import policy
from exactwfa.testing.verdict.actual import Actual, Number
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.reference import Precise, Reference

_TIE_BITS = 120  # of a value: an error this near to its limit needs the exact value


class Verdicts(ABC):
    """Flat arrays, with an entry for each value.

    A value fails if its error is beyond its `limit`. It is right if it does not fail, and the
    limit is narrow enough to check it. Otherwise it is unchecked.
    """

    limit: Scaled
    is_failed: Flags
    is_checkable: Flags

    def __init__(self, reference: Reference, actual: Actual, tolerance: Tolerance) -> None:
        self.reference = reference
        self.actual = actual
        self.tolerance = tolerance
        center = self._center()
        self.shape = np.shape(center.mantissa)
        self.center = center.rearranged(np.ravel)
        self.error = self._errors()
        self.magnitude = self._finite(abs(self.center))
        self.typical = Scaled.of(np.full(len(actual.is_float), np.nan))
        # Unchecked because of the result, where plain code would typically have been checked.
        self.is_inaccurate: Flags = np.zeros(len(actual.is_float), bool)
        self._decide()

    def _center(self) -> Scaled:
        return self.reference.center()

    @abstractmethod
    def _decide(self) -> None:
        """Set `limit`, `is_failed` and `is_checkable`."""

    @property
    def is_right(self) -> Flags:
        return self.is_checkable & ~self.is_failed

    @property
    def is_wrong(self) -> Flags:
        """The failed values that no correct code can give. The others are suspect."""
        return self.is_failed

    @property
    def is_failed_alone(self) -> Flags:
        """The values that would fail even if all others were exact."""
        return self.is_failed

    @property
    def is_unchecked(self) -> Flags:
        return ~self.is_checkable & ~self.is_failed

    @property
    def is_zero(self) -> Flags:
        """Whether the value itself is zero, also where its logarithm is judged."""
        is_logarithm = self.reference.is_logarithm
        return np.isinf(self.center.mantissa) if is_logarithm else self.center.is_zero

    @property
    def is_out_of_range(self) -> Flags:
        """Whether the true value is too large or too small for the format."""
        form = self.tolerance.dtype
        sizes = abs(self.center)
        # Nothing can be checked within so many underflows of zero.
        least = Scaled.of(2.0 * policy.MOST_FOR_A_VALUE, form.least_normal_exponent)
        is_tiny = ~sizes.is_zero & (sizes <= least)
        is_huge = Scaled.of(1.0, form.max_exponent) <= sizes
        return (is_tiny | is_huge) & (not self.reference.is_logarithm)

    def precise(self, indices: Indices, exactly: bool = False) -> list[tuple[Number, Precise]]:
        """Pairs (actual, true). Without precise values, the centres stand for the true ones."""
        if self.reference.has_precise_values:
            true = self.reference.take(indices).precise(exactly)
        else:
            true = [self.center[i].rational() for i in indices]
        return list(zip(self.actual.precise(indices, exactly), true, strict=True))

    def precise_errors(self, indices: Indices) -> Scaled:
        return Scaled.of_rationals([abs(binary_value(x) - y) for x, y in self.precise(indices)])

    def exact_limit(self, index: int, true: fmpq) -> fmpq:
        return self.limit[index].rational()

    @quietly()
    def would_pass_zero(self) -> Flags:
        """Where the result 0 would be within the limit."""
        return abs(self.center) <= self.limit

    def is_blind(self, indices: Indices) -> bool:
        """Whether zero everywhere would pass on these entries, though not all of them are zero."""
        checked = indices[self.is_right[indices]]
        if not self.would_pass_zero()[checked].all():
            return False
        pairs = zip(checked, self.precise(checked), strict=True)
        nonzero = [(i, true) for i, (_, true) in pairs if true]
        return bool(nonzero) and all(abs(x) <= self.exact_limit(i, x) for i, x in nonzero)

    def _errors(self) -> Scaled:
        """A number as huge as the least of its format may stand for an infinite logarithm."""
        actual = self.actual.center
        is_huge = Scaled.of(-LEAST_LOG if self.reference.has_masks else np.inf) <= abs(actual)
        are_equal = is_huge & (self.center.mantissa == np.copysign(np.inf, actual.mantissa))
        return abs(actual - self.center).where(~are_equal)

    def _finite(self, numbers: Scaled) -> Scaled:
        """Zero where the true value is infinite."""
        return numbers.where(~np.isinf(self.center.mantissa))

    def _cannot_be_judged(self) -> Flags:
        """The true value is unknown, or the result is not finite and correct code may overflow."""
        flags: Flags = ~np.isfinite(self.error.mantissa)
        if flags.any():
            not_finite = self.reference.take(flags.nonzero()[0])
            flags[flags] = not_finite.may_overflow(self.tolerance.dtype)
        return flags | np.isnan(self.center.mantissa)

    def _shows_gross_faults(self) -> Flags:
        """A zero crossing has the size of the values around it, if those can be checked."""
        faults = policy.gross_faults(self.magnitude, self.reference.is_logarithm)
        flags = policy.is_checkable(self.limit, faults)
        if flags.all() or self.reference.is_logarithm:
            return flags
        if self.center.is_zero.all():  # no value has digits to lose, or a size to compare with
            sizes = self.reference.sizes(self.tolerance.dtype).rearranged(np.ravel)
            return policy.is_checkable(self.limit, sizes)
        if not flags.any():
            return flags
        largest = Scaled.exp(self.magnitude[flags].log().max(keepdims=True))
        doubtful = (~flags & policy.is_checkable(self.limit, largest)).nonzero()[0]
        if len(doubtful):
            around = self.reference.take(doubtful).sizes(self.tolerance.dtype)
            flags[doubtful] = policy.is_checkable(self.limit[doubtful], around)
        return flags

    def _is_beyond_limit(self, radius: Scaled) -> Flags:
        """The centres are within `radius` of the truth. Precise values decide where they cannot."""
        slack = self._finite(radius) + self.actual.radius + self.error * (8 * UNIT_ROUNDOFF)
        is_finite = np.isfinite(self.error.mantissa)
        is_beyond = ~(is_finite & (self.error - slack <= self.limit))
        self._is_undecided = ~is_beyond & ~(self.error + slack <= self.limit)
        if not self.reference.has_precise_values:
            return is_beyond
        undecided = self._is_undecided.nonzero()[0]
        self._is_undecided[:] = False
        for exactly in False, True:
            ties = []
            pairs = self.precise(undecided, exactly)
            for i, (value, true) in zip(undecided.tolist(), pairs, strict=True):
                room = self.exact_limit(i, true) - abs(binary_value(value) - true)
                is_beyond[i] = room < 0
                if abs(room) * 2**_TIE_BITS < abs(true):
                    ties.append(i)
            undecided = np.array(ties, np.intp)
        return is_beyond
