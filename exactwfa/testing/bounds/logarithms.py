"""The rounding bound for code that returns the logarithm of a product, step by step.

Such code either holds a logarithm for each state, or rescales a plain vector and adds up the
logarithms of the scales. It exists to avoid underflow, so none is excused.
"""

from __future__ import annotations

import math

import numpy as np

from exactwfa.linalg.float_formats import FloatFormat
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Floats, Scaled
from exactwfa.testing.bounds.stepwise import MARGIN, WEIGHT_ROUNDINGS, Balls, Step, enclose

EXP_LOG_ULPS = 4
_FUNCTION_ROUNDINGS = 2 * EXP_LOG_ULPS
_SLOPE = 17  # half an ulp of x + y is at most half an ulp of 17 x / 16, plus 17 u y


def enclose_logs(products: Products, form: FloatFormat) -> Balls:
    """Balls around the plain values, in which `allowed` is the error of their logarithms."""
    form = form._replace(max_exponent=2**30)
    directions = products, products.mirrored
    if products.factors.is_nonnegative:
        step, center = Step.of(products.factors, form), products.values
        radius, terms = center * (np.expm1(products.lengths * step.ours) * MARGIN), center
        bounds = [_in_logarithms(x, form) for x in directions]
        # Each vector is off by a factor of at most 1 - relative for each step.
        loss = -np.log1p(-min(step.relative, 1))
        bounds += [
            loss * x.lengths + _summed_scales(x, form, loss * x.lengths.max()) for x in directions
        ]
    else:
        found = [_with_signs(x, form) for x in directions]
        (center, radius, _, terms), bounds = found[0][0], [bound for _, bound in found]
    allowed = np.nan_to_num(np.max(bounds, axis=0) * MARGIN, nan=np.inf, posinf=np.inf)
    return Balls(center, radius, Scaled.of(allowed), terms)


def _with_signs(products: Products, form: FloatFormat) -> tuple[Balls, Floats]:
    balls, drift = enclose(products, form)
    norms = abs(products.vectors).sum()
    if (is_loose := products.any_node(~(drift.bounds.sum() <= norms * 0.5))).any():
        drift.improve(is_loose)
    least = abs(balls.center) - balls.radius
    of_value = _log_error((balls.allowed / least).doubles())
    of_norms = _log_error((drift.bounds.sum() / norms).doubles())
    return balls, of_value + _summed_scales(products, form, of_norms)


def _log_error(relative: Floats) -> Floats:
    """Of a number with this relative error."""
    return np.where((relative >= 0) & (relative < 1), -np.log1p(-relative), np.inf)


def _summed_scales(products: Products, form: FloatFormat, drift: Floats | float) -> Floats:
    """The rounding of a running sum of the logarithms of the scales.

    At each node the sum is the logarithm of a norm. The code's norm is within `drift` nats of the
    same norm of our vector, which is within a factor of n of its 1-norm.
    """
    totals = abs(products.vectors).sum().log()
    slack = drift + math.log(products.factors.size)
    increments = abs(totals - totals[products.parent])
    sizes = abs(totals) + slack + _FUNCTION_ROUNDINGS * (increments + 2 * slack)
    sums: Floats = np.add.reduceat(sizes[products.node_at], products.starts)
    sums *= form.unit_roundoff * np.exp(products.lengths * form.unit_roundoff)
    return sums


def _in_logarithms(products: Products, form: FloatFormat) -> Floats:
    """For log-sum-exp: raise every term by all that rounding can add to it, and walk again.

    That weighs each error by its posterior probability. No lower walk is needed, since by Jensen's
    inequality the same errors can take away no more than they can add.
    """
    factors, u, logs = products.factors, form.unit_roundoff, products.vectors.log()
    terms = factors.most_terms
    slope = _SLOPE * (terms + 1) * u
    if slope > 1 / 2:
        return np.full(len(products.lengths), np.inf)
    per_nat = (slope + (_FUNCTION_ROUNDINGS + 1) * u) / (1 - slope)
    raised = factors.with_weights(
        factors.weights * Scaled.exp(abs(factors.weights.log()) * per_nat)
    )
    constant = slope * math.log(terms) + (4 * EXP_LOG_ULPS * terms + WEIGHT_ROUNDINGS) * u
    constant += (2 * terms + 30) * UNIT_ROUNDOFF  # for our own two walks

    def step(before: Scaled, level: slice) -> Scaled:
        sums = raised.times(before, products.factor[level])
        sizes = abs(logs[level]) + abs(sums.log() - logs[level])
        half_ulps = np.ldexp(u / 2, np.frexp(sizes * (_SLOPE / (_SLOPE - 1) * MARGIN))[1])
        return sums * Scaled.exp(((terms + 1) * half_ulps + constant) / (1 - slope))

    return (products.walk(1, step)[products.ends, 0] / products.values).log()
