"""The rounding bound for code that multiplies a vector by one matrix at a time.

In either direction, such code computes the exact product of slightly changed matrices, but for
underflow. So does our own pass in doubles, which gives the centre of each ball.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.factors import Factors
from exactwfa.testing.bounds.gramians import carried_errors
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Flags, Indices, Scaled

MARGIN = 1 + 2.0**-20  # for the rounding of the bounds themselves
WEIGHT_ROUNDINGS = 3  # a weight may be the product of two rounded numbers, as in an HMM
_RESCALING_ROUNDINGS = 2
_NEAR_ENOUGH = 1.25  # times the first-order figure; a wider bound is improved by Gramians


class Balls(NamedTuple):
    """Each true value is within `radius` of `center`, and correct code within `allowed` of it."""

    center: Scaled
    radius: Scaled
    allowed: Scaled
    terms: Scaled  # the mean over the positions of |forward| |matrix| |backward|


class StepError(NamedTuple):
    """One product x A errs by at most `relative` |x| `sizes`, plus `absolute` for underflow."""

    relative: float  # of the code under test and of our own pass together
    ours: float
    absolute: Scaled
    sizes: Factors

    @staticmethod
    def of(factors: Factors, form: FloatFormat | None) -> StepError:
        """With no format, the code under test is exact."""
        ours = gamma(factors.most_terms + 2, UNIT_ROUNDOFF)
        roundings, sizes = factors.most_terms + _RESCALING_ROUNDINGS, factors.absolute
        if np.any(factors.is_copy):
            sizes = sizes.with_weights(sizes.weights.where(~np.asarray(factors.is_copy)))
        if form is None:
            return StepError(ours, ours, Scaled.of(0.0), sizes)
        if not factors.are_numbers_of(form):
            roundings += WEIGHT_ROUNDINGS
            least_normal = Scaled.of(0.5 / form.unit_roundoff, form.least_exponent)
            is_subnormal = (sizes.weights <= least_normal) & ~sizes.weights.is_zero
            if is_subnormal.any():  # these round as the least normal number does
                sizes = sizes.with_weights(sizes.weights.where(~is_subnormal, least_normal))
        theirs = gamma(roundings, form.unit_roundoff)
        absolute = Scaled.of(roundings * (1 + theirs) / 2, form.least_exponent)
        return StepError(theirs + ours, ours, absolute, sizes)

    def with_underflow(self, errors: Scaled) -> Scaled:
        """A state that no path reaches is exactly zero, and cannot underflow."""
        is_reached = ~errors.is_zero
        if errors.exponent.min(where=is_reached, initial=np.inf) > self.absolute.exponent + 60:
            return errors  # the margin covers it
        return errors + self.absolute.where(is_reached)


def gamma(roundings: int, unit_roundoff: float) -> float:
    """The relative error of so many roundings."""
    return math.expm1(min(roundings * unit_roundoff, 600)) * MARGIN


class Drift:
    """`bounds` says how far the forward vectors of correct code can be from ours, at each node."""

    def __init__(self, products: Products, step: StepError) -> None:
        self._products, self._step, self._sizes = products, step, abs(products.vectors)
        self.first_order = self.entering(None, slice(None))
        absolute = products.factors.absolute
        carrying = absolute.with_weights(absolute.weights + step.sizes.weights * step.relative)

        def by_absolute_values(before: Scaled, level: slice) -> Scaled:
            carried = carrying.times(before, products.factor[level])
            own = self.first_order[level]
            is_new = own.is_zero & ~carried.is_zero  # it may underflow though our value is zero
            return carried + (own.where(~is_new, step.absolute) if is_new.any() else own)

        self.bounds = products.walk(0, by_absolute_values)

    def entering(self, before: Scaled | None, nodes: Indices | slice) -> Scaled:
        """The error made at each node, given the drift at its parent; None is to first order."""
        sizes = self._sizes[self._products.parent[nodes]]
        sizes = sizes if before is None else sizes + before
        terms = self._step.sizes.times(sizes, self._products.factor[nodes])
        return self._step.with_underflow(terms * self._step.relative)

    def improve_by_norms(self) -> None:
        """No entry of the drift exceeds its 2-norm. That is tight for orthogonal matrices."""
        products, step = self._products, self._step
        growth = products.factors.norms + step.sizes.norms * step.relative
        underflow = step.absolute * products.factors.size
        logs = ((self.first_order * self.first_order).sum() + underflow * underflow).log() / 2
        logs, gains = np.append(-np.inf, logs[1:] + math.log(2)), growth.log()[products.factor]
        for level in products.levels:
            logs[level] = np.logaddexp(logs[products.parent[level]] + gains[level], logs[level])
        self.bounds = self.bounds.minimum(Scaled.exp(logs[:, None]))

    def improve(self, chosen: Flags) -> None:
        """Along some paths, use the true partial products. It costs n^3 for each node."""
        if self._products.factors.is_dense:
            self.bounds = carried_errors(self._products, chosen, self.bounds, self.entering)

    def effects(self, chosen: Flags) -> Scaled:
        """How far the values of correct code can be from that of our backward pass."""
        nodes = self._products.nodes_of(chosen).nonzero()[0]
        entering = Scaled.zeros(*self.bounds.mantissa.shape)
        entering[nodes] = self.entering(self.bounds[self._products.parent[nodes]], nodes)
        return self._products.effects(entering, chosen)

    def backward_underflow(self) -> Scaled:
        """From right to left, an underflow reaches the value through the forward vector."""
        norms = self._sizes.sum() + self.bounds.sum()
        return self._products.path_sums(norms[self._products.parent]) * self._step.absolute


def enclose(products: Products, form: FloatFormat | None) -> tuple[Balls, Drift]:
    """The value of each path, and the error that evaluating it in this format can have."""
    step = StepError.of(products.factors, form)
    drift = Drift(products, step)
    distance = drift.bounds[products.ends, 0]
    has_paths = ~distance.is_zero
    if products.factors.is_nonnegative:
        center = terms = products.values
    else:
        center, everything = products.mirrored.values, np.ones(len(products.lengths), bool)
        first_order = products.effects(drift.first_order, everything)
        terms = first_order.where(~first_order.is_zero, distance)
        terms *= 1 / (step.relative * products.lengths)
        if products.factors.is_dense:
            drift.improve_by_norms()
        distance = drift.effects(everything)
        if (is_loose := ~(distance <= first_order * _NEAR_ENOUGH)).any():
            drift.improve(is_loose)
            distance[is_loose] = drift.effects(is_loose)
    radius = distance * (step.ours / step.relative * MARGIN)
    allowed = (distance + drift.backward_underflow()) * MARGIN + radius
    return Balls(center, radius, allowed.where(has_paths), terms), drift


def may_overflow(products: Products, form: FloatFormat) -> Flags:
    """For each path, whether the product of some run of its matrices may be out of range.

    A sum of terms counts too, and so does a rounding error.
    """
    step, one = StepError.of(products.factors, form), Scaled.of(np.ones(products.factors.size))
    largest = Scaled.of(1.0, form.max_exponent)

    def terms(runs: Scaled, nodes: Indices | slice) -> Scaled:
        sizes = products.factors.absolute.times(runs.maximum(one), products.factor[nodes])
        return sizes * (1 + step.relative)

    def is_reached(sizes: Scaled) -> Flags:
        return products.any_node(np.asarray(~(sizes <= largest).all(axis=1)))

    runs = products.walk(0, terms)
    if is_reached(runs).any() and products.factors.needs_partial_products:

        def entering(before: Scaled, nodes: Indices) -> Scaled:
            is_first = products.parent[nodes, None] == 0  # runs that begin with the initial vector
            return one + terms(before, nodes) * np.where(is_first, 1, step.relative)

        runs = carried_errors(products, is_reached(runs), runs, entering)
        runs = terms(runs[products.parent], slice(None))
    return is_reached(runs)
