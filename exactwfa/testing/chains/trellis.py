"""The forward and backward vectors of a chain, and the references that are made from them.

A marginal or a gradient is a polynomial in those vectors. If its coefficients are nonnegative and
the code's vectors are at most `upper` in size, it errs by at most its value at `upper` minus its
value at the true sizes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.errors import InputError
from exactwfa.limits import MAX_CHAIN_STATES, require_at_most
from exactwfa.testing.bounds.factors import Factors
from exactwfa.testing.bounds.logarithms import (
    FUNCTION_ROUNDINGS,
    enclose_logs,
    upper_vectors,
)
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import (
    UNIT_ROUNDOFF,
    Doubles,
    Flags,
    Indices,
    Scaled,
    error_of_log,
)
from exactwfa.testing.bounds.stepwise import MARGIN, Drift, StepError, enclose, gamma, may_overflow
from exactwfa.testing.bounds.trees import tree_drift, tree_errors
from exactwfa.testing.verdict.expected import EXACT, Expected, Goal
from exactwfa.testing.verdict.judge import with_trees
from exactwfa.testing.words.targets import WIDEST, WIDEST_IN_NATS, widest_in_logs

# A formula takes the forward and backward vectors after each position, as arrays (paths, positions,
# states), and a function to apply to each coefficient that may be negative.
Sign: TypeAlias = Callable[[Scaled], Scaled]
Formula: TypeAlias = Callable[[Scaled, Scaled, Sign], Scaled]

_ABSOLUTE_ROUNDINGS = 20  # of a probability that is found as a difference, as in a softmax gradient
_NEAR_PROBABILITY = 1 / 16  # of its size, where the proven bound is wider
_MOST_OWN_ERROR = 1 / 16  # in a probability that we still give
_LEAST_WINDOW = 4
_UNCHECKABLE = Scaled.of(-1.0)  # a limit that no error is within


class Block(NamedTuple):
    """Matrices with one pattern: matrix k has `weights[k, e]` at (`rows[e]`, `columns[e]`)."""

    rows: Indices
    columns: Indices
    weights: Scaled
    is_copy: Flags | bool = False

    @staticmethod
    def of(matrix: Scaled) -> Block:
        rows, columns = (~matrix.is_zero).nonzero()
        return Block(rows, columns, matrix[None, rows, columns])


def to_factors(blocks: Sequence[Block], size: int, parts: int) -> Factors:
    """The matrices of the blocks, numbered in order."""
    count, pieces, weights = 0, [], []
    for block in blocks:
        numbers, entries = (~block.weights.is_zero).nonzero()
        copies = np.broadcast_to(block.is_copy, block.rows.shape)[entries]
        pieces.append((numbers + count, block.rows[entries], block.columns[entries], copies))
        weights.append(block.weights[numbers, entries])
        count += len(block.weights.mantissa)
    numbers, rows, columns, copies = map(np.concatenate, zip(*pieces, strict=True))
    joined = Scaled.joined(weights)
    return Factors(count, size, numbers, rows, columns, joined, is_copy=copies, parts=parts)


class Trellis:
    """Paths of one length, whose numbers of matrices are the rows of `steps`.

    `is_log` says that code computes in logarithms, so that underflow along the way is no excuse.
    `has_inputs` says that the states are signals, so that one which dies away counts as checked.
    `is_diagonal` says that no two paths between two states can cancel, which spares the Gramians.
    """

    def __init__(
        self,
        factors: Factors,
        steps: Indices,
        *,
        is_log: bool = False,
        has_inputs: bool = False,
        is_diagonal: bool = False,
    ) -> None:
        require_at_most(MAX_CHAIN_STATES, steps.size * factors.size, "states along a chain")
        self._products = Products(factors, steps.ravel(), np.full(len(steps), steps.shape[1]))
        self._shape, self._is_log = steps.shape, is_log
        self._has_inputs, self._is_diagonal = has_inputs, is_diagonal
        self._drift, self._upper = cache(self._find_drift), cache(self._find_upper)

    def _forward(self, of_node: Scaled) -> Scaled:
        return of_node[self._products.node_at.reshape(self._shape)]

    def _backward(self, of_node: Scaled) -> Scaled:
        return of_node[self._products.suffix_after.reshape(self._shape)]

    @cached_property
    def _vectors(self) -> tuple[Scaled, Scaled]:
        products = self._products
        return self._forward(products.vectors), self._backward(products.mirrored.vectors)

    def _may_overflow(self, form: FloatFormat) -> Doubles:
        """1 on the paths that may overflow, for each position and state."""
        flags = may_overflow(self._products, form).astype(float)
        return np.broadcast_to(flags[:, None, None], (*self._shape, self._products.factors.size))

    # Plain weights

    def _find_drift(self, form: FloatFormat, is_backward: bool) -> tuple[Scaled, Scaled]:
        """How far the code's vectors can be from ours, and the size of the signal around each."""
        products = self._products.mirrored if is_backward else self._products
        arranged = self._backward if is_backward else self._forward
        step = StepError.of(products.factors, form)
        drift, sizes = Drift(products, step), arranged(abs(products.vectors))
        if not products.factors.is_nonnegative:
            if not self._is_diagonal:
                drift.improve(np.ones(self._shape[0], bool))
            terms = arranged(drift.first_order) * (1 / step.relative)  # the size of an exact zero
            sizes = _envelope(sizes).maximum(terms.where(sizes.is_zero))
        if self._has_inputs:
            peaks = Scaled.exp(sizes.log().max(axis=1, keepdims=True))
            sizes = sizes.maximum(peaks * form.unit_roundoff**2)
        return arranged(drift.bounds), sizes

    def value(self) -> Expected:
        def plain_errors(form: FloatFormat) -> Scaled:
            return enclose(self._products, form)[0].allowed[0]

        if self._is_log:
            return _exponential("value", self.log_value, plain_errors)

        def goal(form: FloatFormat) -> Goal:
            center, radius, allowed, _ = enclose(self._products, form)[0]
            trees = tree_errors(self._products, form)
            allowed = with_trees(allowed, trees, abs(center), form) + radius
            return _plain_goal(center, allowed, abs(center)).mapped(lambda array: array[0])

        return Expected("value", goal, lambda form: self._may_overflow(form)[0, 0, 0])

    def states(
        self,
        select: Callable[[Doubles], Doubles],
        name: str = "states",
        *,
        is_complex: bool = False,
        allows_trees: bool = False,
    ) -> Expected:
        """`select` picks them from an array (paths, positions, states)."""

        def plain_errors(form: FloatFormat) -> Scaled:
            return self._drift(form, False)[0].rearranged(select) * MARGIN

        if self._is_log:
            return _exponential(name, self.log_states(select), plain_errors)

        def goal(form: FloatFormat) -> Goal:
            allowed, size = self._drift(form, False)
            if allows_trees and form is not EXACT:
                trees = self._forward(tree_drift(self._products, form))
                allowed = with_trees(allowed, trees, size, form)
            found = Goal(self._forward(self._products.vectors), allowed * MARGIN, size)
            return _plain_goal(*found.mapped(select), is_complex)

        return Expected(name, goal, lambda form: select(self._may_overflow(form)), is_complex)

    def polynomial(
        self, name: str, formula: Formula, terms: int, is_complex: bool = False
    ) -> Expected:
        """A sum of at most so many products of a forward and a backward entry."""

        def goal(form: FloatFormat) -> Goal:
            forward, backward = self._vectors
            drifts, sizes = zip(self._drift(form, False), self._drift(form, True), strict=True)
            upper = formula(abs(forward) + drifts[0], abs(backward) + drifts[1], abs)
            rounding = gamma(terms + 3, form.unit_roundoff) + gamma(4 * terms + 12, UNIT_ROUNDOFF)
            underflow = Scaled.of(float(terms), form.least_exponent).where(~upper.is_zero)
            allowed = upper * (1 + rounding) - formula(abs(forward), abs(backward), abs) + underflow
            center, size = formula(forward, backward, lambda x: x), formula(sizes[0], sizes[1], abs)
            return _plain_goal(center, allowed * MARGIN, size, is_complex)

        def overflows(form: FloatFormat) -> Doubles:
            flags = Scaled.of(self._may_overflow(form))
            return formula(flags, flags, abs).mantissa

        return Expected(name, goal, overflows, is_complex)

    # Logarithms

    def _find_upper(self, form: FloatFormat) -> tuple[Scaled, Doubles]:
        if not self._products.factors.is_nonnegative:
            raise InputError("this needs a chain without negative weights")
        return upper_vectors(self._products, form)

    @cached_property
    def log_value(self) -> Expected:
        def goal(form: FloatFormat) -> Goal:
            center, radius, allowed, _ = enclose_logs(self._products, form)
            if (center.mantissa < 0).any():
                raise InputError("the value of the chain is negative, and has no logarithm")
            errors = allowed.doubles() + 2 * (radius / center).doubles()
            is_exact = center.is_zero & radius.is_zero
            return _log_goal(center, np.where(is_exact, 0, errors), form).mapped(lambda x: x[0])

        return Expected("log_value", goal)

    def log_states(self, select: Callable[[Doubles], Doubles]) -> Expected:
        def goal(form: FloatFormat) -> Goal:
            vectors = self._products.vectors
            errors = np.where(vectors.is_zero, 0, (self._upper(form)[0] / vectors).log())
            nodes = self._products.node_at.reshape(self._shape)
            return _log_goal(vectors[nodes], errors[nodes], form).mapped(select)

        return Expected("log_states", goal)

    def posterior(self, name: str, formula: Formula, terms: int) -> Expected:
        """A `polynomial` with nonnegative coefficients over the value, for a single path."""

        def goal(form: FloatFormat) -> Goal:
            products, u = self._products, form.unit_roundoff + UNIT_ROUNDOFF
            if (value := products.values[0]).is_zero:
                raise InputError(f"the value of the chain is zero, so it has no {name}")
            # Automatic differentiation takes the forward pass's errors into the backward vectors.
            forward, added = self._upper(form)
            at_least = np.zeros_like(products.mirrored.vectors.mantissa)
            at_least[products.suffix_after] = added[products.node_at]
            backward = upper_vectors(products.mirrored, form, at_least)[0]
            of_value = (backward[products.mirrored.ends[0], 0] / value).log() + added[-1, 0]
            forward, backward = (x * Scaled.exp(4 * u * _log_sizes(x)) for x in (forward, backward))
            last_steps = u * (terms + 4) * (abs(value.log()) + 4 * FUNCTION_ROUNDINGS)
            factor = Scaled.exp(of_value + added[-1, 0] + last_steps) / value
            upper = formula(self._forward(forward), self._backward(backward), abs) * factor
            center = formula(*self._vectors, abs) / value
            floor = Scaled.of(_ABSOLUTE_ROUNDINGS * form.unit_roundoff)
            allowed, size = (upper - center) * MARGIN + floor, center + floor * (2 / WIDEST)
            is_narrow = allowed <= size * WIDEST
            if form is EXACT:  # we ourselves may have lost every digit, beside a huge score
                is_known = allowed <= (center + Scaled.of(1.0)) * _MOST_OWN_ERROR
                center = center.where(is_known, Scaled.of(np.nan))
                allowed = allowed.where(is_known, Scaled.of(np.inf))
            if is_narrow.all() or not self._has_sharp_logarithm(form):
                return Goal(center, allowed, allowed.where(is_narrow, _UNCHECKABLE))
            # The bounds of two long passes add up, though most of their errors cancel.
            return Goal(center, allowed, allowed.where(is_narrow, size * _NEAR_PROBABILITY))

        return Expected(name, goal)

    def _has_sharp_logarithm(self, form: FloatFormat) -> bool:
        """Whether `log_value` can be checked, and our own error in it is negligible."""
        is_checkable = self.log_value.goal(form).limit.mantissa >= 0
        return bool(is_checkable and self.log_value.goal(EXACT).allowed <= Scaled.of(2.0**-14))


def _log_sizes(numbers: Scaled) -> Doubles:
    return np.where(numbers.is_zero, 0, abs(numbers.log()))


def _plain_goal(center: Scaled, allowed: Scaled, size: Scaled, is_complex: bool = False) -> Goal:
    if is_complex:  # a complex product errs in proportion to the modulus, in either part
        allowed, size = (x.sum()[..., None] * np.ones(2) for x in (allowed, size))
    return Goal(center, allowed, allowed.where(allowed <= size * WIDEST, _UNCHECKABLE))


def _log_goal(values: Scaled, errors: Doubles, form: FloatFormat) -> Goal:
    sizes = _log_sizes(values)
    ours = np.where(values.is_zero, 0, error_of_log(sizes))
    allowed = Scaled.of(np.nan_to_num((errors + ours) * MARGIN, nan=np.inf, posinf=np.inf))
    near = Scaled.of(np.maximum(WIDEST_IN_NATS, 32 * form.unit_roundoff * sizes))  # for huge masks
    limit = near.where(allowed <= widest_in_logs(Scaled.of(sizes)), _UNCHECKABLE)
    return Goal(Scaled.of(values.log()), allowed, limit)


def _exponential(
    name: str, logs: Expected, plain_errors: Callable[[FloatFormat], Scaled]
) -> Expected:
    """The code may exponentiate logarithms, or use plain weights and underflow at every step."""

    def goal(form: FloatFormat) -> Goal:
        center, allowed, _ = logs.goal(form)
        values = Scaled.exp(center.doubles())
        rounding = FUNCTION_ROUNDINGS * form.unit_roundoff + error_of_log(_log_sizes(values))
        underflow = Scaled.of(1.0, form.least_normal_exponent).where(~values.is_zero)
        allowed = values * np.expm1(allowed.doubles() + rounding) + underflow
        if form is not EXACT:
            allowed = allowed.maximum(plain_errors(form) + values * rounding)
        return _plain_goal(values, allowed, values)

    return Expected(name, goal)


def _envelope(sizes: Scaled) -> Scaled:
    """A zero crossing has the size of the signal on both sides of it, along the second axis."""
    from scipy.ndimage import maximum_filter1d

    logs = sizes.log()
    half = max(_LEAST_WINDOW, logs.shape[1] // 8) // 2
    before, after = (
        maximum_filter1d(logs, 2 * half + 1, axis=1, mode="constant", cval=-np.inf, origin=side)
        for side in (half, -half)
    )
    before[:, :half], after[:, -half:] = np.inf, np.inf  # at an end, one side has to do
    on_both_sides = np.minimum(np.minimum(before, after), logs.max(axis=1)[:, None])
    return sizes.maximum(Scaled.exp(on_both_sides))
