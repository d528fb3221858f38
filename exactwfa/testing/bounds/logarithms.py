"""The rounding bound for code that returns the logarithm of a product, step by step.

Such code either holds a logarithm for each state, or rescales a plain vector and adds up the
logarithms of the scales. It exists to avoid underflow, so none is excused.
"""

from __future__ import annotations

import math

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Scaled
from exactwfa.testing.bounds.stepwise import MARGIN, WEIGHT_ROUNDINGS, Balls, StepError, enclose

EXP_LOG_ULPS = 4
FUNCTION_ROUNDINGS = 2 * EXP_LOG_ULPS
_OUR_EXPONENTS = 2.0**-45  # the relative error of our exponents, if too large to be exact
_SLOPE = 17  # half an ulp of x + y is at most half an ulp of 17 x / 16, plus 17 u y


def enclose_logs(products: Products, form: FloatFormat) -> Balls:
    """Balls around the plain values, in which `allowed` is the error of their logarithms."""
    form = form._replace(max_exponent=2**30)
    directions = products, products.mirrored
    if products.factors.is_nonnegative:
        step, center = StepError.of(products.factors, form), products.values
        radius, terms = center * (np.expm1(products.lengths * step.ours) * MARGIN), center
        bounds = [(upper_vectors(x, form)[0][x.ends, 0] / x.values).log() for x in directions]
        # Each vector is off by a factor of at most 1 - relative for each step.
        loss = -np.log1p(-min(step.relative, 1))
        for x in directions:
            bounds.append(loss * x.lengths + _summed_scales(x, form, loss * x.lengths.max()))
    else:
        (balls, forward), (_, backward) = (_with_signs(x, form) for x in directions)
        center, radius, _, terms = balls
        bounds = [forward, backward]
    allowed = np.nan_to_num(np.max(bounds, axis=0) * MARGIN, nan=np.inf, posinf=np.inf)
    return Balls(center, radius, Scaled.of(allowed), terms)


def _with_signs(products: Products, form: FloatFormat) -> tuple[Balls, Doubles]:
    balls, drift = enclose(products, form)
    norms = abs(products.vectors).sum()
    if (is_loose := products.any_node(~(drift.bounds.sum() <= norms * 0.5))).any():
        drift.improve(is_loose)
    least = abs(balls.center) - balls.radius
    of_value = _log_error((balls.allowed / least).doubles())
    of_norms = _log_error((drift.bounds.sum() / norms).doubles())
    return balls, of_value + _summed_scales(products, form, of_norms)


def _log_error(relative: Doubles) -> Doubles:
    """Of a number with this relative error."""
    return np.where((relative >= 0) & (relative < 1), -np.log1p(-relative), np.inf)


def _summed_scales(products: Products, form: FloatFormat, drift: Doubles | float) -> Doubles:
    """The rounding of a running sum of the logarithms of the scales.

    At each node the sum is the logarithm of a norm. The code's norm is within `drift` nats of the
    same norm of our vector, which is within a factor of n of its 1-norm.
    """
    totals = abs(products.vectors).sum().log()
    slack = drift + math.log(products.factors.size)
    increments = abs(totals - totals[products.parent])
    sizes = abs(totals) + slack + FUNCTION_ROUNDINGS * (increments + 2 * slack)
    sums: Doubles = np.add.reduceat(sizes[products.node_at], products.starts)
    sums *= form.unit_roundoff * np.exp(products.lengths * form.unit_roundoff)
    return sums


def upper_vectors(
    products: Products, form: FloatFormat, at_least: Doubles | None = None
) -> tuple[Scaled, Doubles]:
    """For log-sum-exp: the vectors when every term is raised by all that rounding can add to it.

    That weighs each error by its posterior probability. No lower walk is needed, since by Jensen's
    inequality the same errors can take away no more than they can add. The second result is how
    many nats were added to each state at each node, which is no less than `at_least`.
    """
    factors, u, logs = products.factors, form.unit_roundoff, products.vectors.log()
    slope = _SLOPE * (factors.most_terms + 1) * u
    if slope > 1 / 2:
        return Scaled.of(np.full(logs.shape, np.inf)), np.zeros(logs.shape)
    per_nat = (slope + (FUNCTION_ROUNDINGS + 1) * u + 4 * UNIT_ROUNDOFF) / (1 - slope)
    weights = factors.weights * Scaled.exp(abs(factors.weights.log()) * per_nat)
    raised_factors, terms = factors.with_weights(weights), factors.terms[products.factor, None]
    constant = slope * np.log(terms) + (4 * EXP_LOG_ULPS * terms + WEIGHT_ROUNDINGS) * u
    constant += (2 * terms + 40) * UNIT_ROUNDOFF  # for our own two walks
    added = np.where(logs == -np.inf, 0, _OUR_EXPONENTS * abs(logs) * (abs(logs) > 2**50))
    added = added if at_least is None else np.maximum(added, at_least)
    roundings = terms - 1 + factors.parts

    def step(before: Scaled, level: slice) -> Scaled:
        sums = raised_factors.times(before, products.factor[level])
        sizes = abs(logs[level]) + abs(sums.log() - logs[level])
        half_ulps = np.ldexp(u / 2, np.frexp(sizes * (_SLOPE / (_SLOPE - 1) * MARGIN))[1])
        nats = (roundings[level] * half_ulps + constant[level]) / (1 - slope)
        added[level] = np.maximum(added[level], nats)
        return sums * Scaled.exp(added[level])

    return products.walk(1, step), added
