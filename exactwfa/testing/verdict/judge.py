"""Call each value right, wrong or unchecked: by balls where they decide, and else precisely."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.arithmetic.weights import binary_value
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Flags, Scaled, quietly
from exactwfa.testing.words.model import PRECISE_BITS, Place, Reference, pick
from exactwfa.testing.words.results import Actual, Number
from exactwfa.testing.words.targets import (
    WIDEST_IN_NATS,
    Target,
    Tolerance,
    nearby_sizes,
    precise_targets,
    targets,
)

_MOST_TREE_ERROR = 1 / 1000  # of the size of a value: beyond it, being a product tree is no excuse


class Verdicts:
    """One entry for each place. A value that is neither right nor wrong is unchecked.

    `is_checkable` says whether a value near enough to the true one would have been right.
    """

    def __init__(
        self, reference: Reference, places: Sequence[Place], actual: Actual, tolerance: Tolerance
    ) -> None:
        self.reference, self.places = reference, places
        self.actual, self.tolerance = actual, tolerance
        with quietly():
            self.targets = goal = targets(reference, places, tolerance)
            are_equal = (actual.center.mantissa == -np.inf) & (goal.center.mantissa == -np.inf)
            self.error = abs(actual.center - goal.center).where(~are_equal)
            is_near = are_equal | self._is_near()
            self.is_excused = self._is_excused() & ~(is_near & bool(tolerance.explicit))
            self.is_wrong = ~is_near & ~self.is_excused
            self.is_excused |= self._explained_by_flushing()
            self.is_wrong &= ~self.is_excused
            self.is_tree = self._explained_by_a_tree()
            self.is_wrong &= ~self.is_tree
            self.is_checkable = goal.is_checkable & ~self.is_excused
            self.is_right = self.is_checkable & (is_near | self.is_tree & self._is_accurate())
            if tolerance.is_log and not tolerance.explicit:
                self.is_right &= self.error <= Scaled.of(WIDEST_IN_NATS)

    def _is_near(self) -> Flags:
        goal, error, explicit = self.targets, self.error, self.tolerance.explicit
        slack = goal.radius + self.actual.radius + error * (8 * UNIT_ROUNDOFF)
        if explicit:
            slack += goal.radius * Scaled.of_rationals(explicit[:1])
        is_finite = np.isfinite(error.mantissa)
        is_near = is_finite & (error + slack <= goal.allowed)
        undecided = (is_finite & ~is_near & (error - slack <= goal.allowed)).nonzero()[0].tolist()
        for exactly in (False, True):  # only an error all but equal to the limit needs exact values
            ties = []
            for i, (value, target) in zip(undecided, self.precise(undecided, exactly), strict=True):
                room = self.allowed_error(i, target) - abs(binary_value(value) - target)
                is_near[i] = room >= 0
                if abs(room) * 2 ** (PRECISE_BITS - 8) < abs(target):
                    ties.append(i)
            undecided = ties
        return is_near

    def _is_excused(self) -> Flags:
        """Where correct code may give anything: by overflow, underflow or an infinite bound."""
        goal, tolerance = self.targets, self.tolerance
        is_excused: Flags = (goal.allowed.mantissa == np.inf) & (not tolerance.explicit)
        if not tolerance.is_log:
            infinite = (~np.isfinite(self.error.mantissa)).nonzero()[0]
            places = pick(self.places, infinite)
            is_excused[infinite] = self.reference.may_overflow(places, tolerance.dtype)
        if tolerance.explicit:  # no float is near, in relative terms, to a value below its range
            least = Scaled.of(1.0, tolerance.dtype.least_normal_exponent)
            is_tiny = (abs(self.actual.center) <= least) & (abs(goal.center) <= least)
            is_excused |= self.actual.is_float & goal.is_out_of_range & is_tiny
        return is_excused

    def _explained_by_flushing(self) -> Flags:
        """Tiny errors that code makes if it replaces subnormal numbers by zero."""
        form, is_flushed = self.tolerance.dtype, np.zeros(len(self.places), bool)
        if self.tolerance.may_flush and not (self.tolerance.explicit or self.tolerance.is_log):
            is_tiny = self.error <= Scaled.of(1 / form.unit_roundoff, form.least_normal_exponent)
            suspects = (self.is_wrong & self.actual.is_float & is_tiny).nonzero()[0]
            balls = self.reference.balls(pick(self.places, suspects), form.flushing())
            is_flushed[suspects] = self.error[suspects] <= balls.allowed
        return is_flushed

    def _explained_by_a_tree(self) -> Flags:
        """The floats beyond the stepwise bound, if a product tree explains every one of them."""
        goal = self.targets
        is_beyond: Flags = self.is_wrong & self.actual.is_float
        nothing: Flags = np.zeros_like(is_beyond)
        if self.tolerance.explicit or self.tolerance.is_log or not is_beyond.any():
            return nothing
        beyond = sorted(is_beyond.nonzero()[0].tolist(), key=lambda i: len(self.places[i][0]))
        allowances = []
        for part in (beyond[:1], beyond[1:30], beyond[30:]):  # most faults show on a short word
            places = pick(self.places, part)
            allowances.append(self.reference.tree_errors(places, self.tolerance.dtype))
            if not (self.error[part] + goal.radius[part] <= allowances[-1]).all():
                return nothing
        nearby = nearby_sizes(self.reference, pick(self.places, beyond))
        goal.size[beyond] = sizes = nearby.minimum(goal.terms[beyond]).maximum(goal.size[beyond])
        if not (self.error[beyond] <= sizes * _MOST_TREE_ERROR).all():
            return nothing
        goal.allowed[beyond] = Scaled.joined(allowances).minimum(sizes * _MOST_TREE_ERROR)
        return is_beyond

    def _is_accurate(self) -> Flags:
        return self.error <= accurate_error(self.targets.size, self.tolerance.dtype)

    def precise(self, indices: Sequence[int], exactly: bool = False) -> list[tuple[Number, Target]]:
        """Pairs (actual, expected)."""
        places = pick(self.places, indices)
        expected = precise_targets(self.reference, places, self.tolerance, exactly)
        return list(zip(self.actual.precise(indices, exactly), expected, strict=True))

    def allowed_error(self, index: int, expected: fmpq) -> fmpq:
        if self.tolerance.explicit is None:
            return self.targets.allowed[index].rational()
        rtol, atol = self.tolerance.explicit
        return atol + rtol * abs(expected)

    def would_pass_zero(self) -> Flags:
        """Where the value zero would be near enough, or the balls cannot tell."""
        goal = self.targets
        with quietly():
            is_small = abs(goal.center) <= goal.allowed + goal.radius
        return goal.is_zero if self.tolerance.is_log else is_small


def accurate_error(size: Scaled, form: FloatFormat) -> Scaled:
    """The most that a product tree is allowed: it must keep half of the digits."""
    return size * math.sqrt(form.unit_roundoff)


def with_trees(stepwise: Scaled, trees: Scaled, size: Scaled, form: FloatFormat) -> Scaled:
    """The allowed error, where code may go step by step or multiply in a tree."""
    return trees.minimum(accurate_error(size, form)).maximum(stepwise)
