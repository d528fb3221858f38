"""Call each value right, wrong or unchecked: by balls where they decide, and else precisely."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.arithmetic.weights import binary_value
from exactwfa.testing.actual import Actual, Number, is_finite
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Flags, Indices, Scaled
from exactwfa.testing.bounds.stepwise import may_overflow
from exactwfa.testing.bounds.trees import tree_errors
from exactwfa.testing.reference import PRECISE_BITS, Place, Reference, pick
from exactwfa.testing.targets import WIDEST_IN_NATS, Targets, Tolerance, precise_targets, targets

ACCURATE = 1 / 1000  # of the size of a value: the most that a product tree is allowed


@dataclass
class Verdicts:
    """One entry for each place. A value that is neither right nor wrong is unchecked."""

    reference: Reference
    places: Sequence[Place]
    actual: Actual
    tolerance: Tolerance
    targets: Targets
    error: Scaled  # between the centres of the balls
    is_right: Flags
    is_wrong: Flags
    is_checkable: Flags  # whether a value near enough to the true one would be right
    is_tree: Flags  # whether it needed the allowance of a product tree

    def would_pass_zero(self) -> Flags:
        """Where the value zero would be near enough, or the balls cannot tell."""
        goal = self.targets
        if self.tolerance.is_log:
            return goal.is_zero
        return abs(goal.center) <= goal.allowed + goal.radius

    def precise_values(self, indices: Sequence[int]) -> list[tuple[Number, fmpq | None]]:
        """Pairs (actual, expected)."""
        expected = precise_targets(self.reference, pick(self.places, indices), self.tolerance)
        return list(zip(self.actual.precise(indices, False), expected, strict=True))


def judge(
    reference: Reference, places: Sequence[Place], actual: Actual, tolerance: Tolerance
) -> Verdicts:
    """Call it inside `quietly()`."""
    goal = targets(reference, places, tolerance)
    are_equal = (actual.center.mantissa == -np.inf) & (goal.center.mantissa == -np.inf)
    error = abs(actual.center - goal.center).where(~are_equal)
    is_finite_error = np.isfinite(error.mantissa)
    slack = goal.radius + actual.radius + error * (8 * UNIT_ROUNDOFF)
    if tolerance.explicit:
        slack += goal.radius * Scaled.of_rationals(tolerance.explicit[:1])
    is_near = are_equal | (is_finite_error & (error + slack <= goal.allowed))
    is_undecided = is_finite_error & ~is_near & (error - slack <= goal.allowed)
    undecided = is_undecided.nonzero()[0]
    is_near[undecided] = _are_near(reference, places, actual, tolerance, goal, undecided)

    is_excused = (
        goal.allowed.mantissa == np.inf if not tolerance.explicit else np.zeros_like(is_near)
    )
    if not tolerance.is_log:
        overflowed = (~is_finite_error).nonzero()[0]
        is_excused[overflowed] = can_overflow(reference, pick(places, overflowed), tolerance)
    if tolerance.explicit:  # no float is near, in relative terms, to a value below its range
        least = Scaled.of(1.0, tolerance.dtype.least_normal_exponent)
        is_tiny = (abs(actual.center) <= least) & (abs(goal.center) <= least)
        is_excused |= actual.is_float & goal.is_out_of_range & is_tiny & ~is_near
    is_wrong, is_tree = ~is_near & ~is_excused, np.zeros_like(is_near)
    if is_wrong.any() and not (tolerance.explicit or tolerance.is_log):
        if _fit_a_tree(reference, places, tolerance, goal, error, is_wrong & actual.is_float):
            is_tree = is_wrong & actual.is_float
        is_near, is_wrong = is_near | is_tree, is_wrong & ~is_tree
    is_checkable = goal.is_checkable & ~is_excused
    is_right = is_near & is_checkable
    if tolerance.is_log and not tolerance.explicit:
        is_right &= error <= Scaled.of(WIDEST_IN_NATS)
    found = error, is_right, is_wrong, is_checkable, is_tree
    return Verdicts(reference, places, actual, tolerance, goal, *found)


def can_overflow(reference: Reference, places: Sequence[Place], tolerance: Tolerance) -> Flags:
    found = [may_overflow(products, tolerance.dtype) for products in reference.products(places)]
    return np.concatenate([np.zeros(0, bool), *found])


def tree_allowance(
    reference: Reference, places: Sequence[Place], form: FloatFormat, stepwise: Scaled, size: Scaled
) -> Scaled:
    """The error allowed to a product tree: its own bound, as far as that is accurate."""
    errors = reference.compute(places, lambda products: tree_errors(products, form))
    return errors.minimum(size * ACCURATE).maximum(stepwise)


def _fit_a_tree(
    reference: Reference,
    places: Sequence[Place],
    tolerance: Tolerance,
    goal: Targets,
    error: Scaled,
    is_beyond: Flags,
) -> bool:
    """Whether a product tree explains every error beyond the stepwise bound. If so, allow it."""
    if not (error <= goal.size * ACCURATE)[is_beyond].all():
        return False
    beyond = is_beyond.nonzero()[0]
    beyond = beyond[np.argsort([len(word) for word, _ in pick(places, beyond)], kind="stable")]
    allowances = []
    for indices in np.split(beyond, [1, 30]):  # most faults show on the first, short words
        stepwise, size = goal.allowed[indices], goal.size[indices]
        chosen = pick(places, indices)
        allowances.append(tree_allowance(reference, chosen, tolerance.dtype, stepwise, size))
        if not (error[indices] + goal.radius[indices] <= allowances[-1]).all():
            return False
    goal.allowed[beyond] = Scaled.joined(allowances)
    return True


def _are_near(
    reference: Reference,
    places: Sequence[Place],
    actual: Actual,
    tolerance: Tolerance,
    goal: Targets,
    indices: Indices,
    exactly: bool = False,
) -> Flags:
    """From precise values, and from exact ones where the error is all but equal to the limit."""
    expected = precise_targets(reference, pick(places, indices), tolerance, exactly)
    given = actual.precise(indices.tolist(), exactly)
    is_near, is_tie = np.zeros((2, len(indices)), bool)
    for k, (i, value, target) in enumerate(zip(indices, given, expected, strict=True)):
        if target is None or not is_finite(value):
            is_near[k] = target is None and value == -math.inf
            continue
        room = allowed_error(tolerance, goal.allowed[i], target) - abs(binary_value(value) - target)
        is_near[k], is_tie[k] = room >= 0, abs(room) * 2 ** (PRECISE_BITS - 8) < abs(target)
    if is_tie.any() and not exactly:
        is_near[is_tie] = _are_near(
            reference, places, actual, tolerance, goal, indices[is_tie], True
        )
    return is_near


def allowed_error(tolerance: Tolerance, bound: Scaled, expected: fmpq) -> fmpq:
    if tolerance.explicit is None:
        return bound.rational()
    rtol, atol = tolerance.explicit
    return atol + rtol * abs(expected)
