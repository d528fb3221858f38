"""The error that one step along a path makes, for all steps and trials at once.

Each step starts from the true vector, so no step waits for another, and none leaves the range.
The results have the shape (trials, nodes, states), and are relative to the terms of each state.
Equal steps err equally, so that the roundings of a periodic word add up as they do in real code.
The error of each step is later carried to the result to first order.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Flags
from exactwfa.testing.typical.arithmetic import MOST_TRIALS
from exactwfa.testing.typical.emulation import SHORT_DOUBLE, Array, rounded
from exactwfa.testing.typical.precision import Precision

# The value is linear in the first vector, so a trial may scale it and get other roundings.
SCALES = 2 ** ((np.arange(MOST_TRIALS) + 0.3) / MOST_TRIALS)
ROUNDING = 0.43  # the root mean square of a relative rounding error, in unit roundoffs

_SINGLE = FLOAT_FORMATS["float32"]
_LEAST_SHARE = 2.0**-90  # of the largest state; float32 cannot try a smaller one
_TABLE_BITS = 16
_SIGNS = np.random.default_rng(0).choice([-1, 1], (MOST_TRIALS, 2**_TABLE_BITS)).astype("f")
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


def signs(keys: Array, stream: int) -> Array:
    """A random sign for each trial and key. Equal keys of one stream get equal signs."""
    bits = np.asarray(keys, float).view(np.uint64) + np.uint64(stream)
    for mixer in _MIXERS:
        bits = (bits ^ (bits >> 31)) * mixer
    return _SIGNS.take((bits >> 64 - _TABLE_BITS).astype(np.intp), axis=1)


def in_single(name: str) -> FloatFormat:
    """The digits of a format, as far as float32 has them, with the range of float32."""
    return _SINGLE._replace(digits=min(FLOAT_FORMATS[name].digits, _SINGLE.digits))


class LocalErrors:
    def __init__(self, products: Products, precision: Precision) -> None:
        self.products = products
        self.unit_roundoff = FLOAT_FORMATS[precision.accumulate].unit_roundoff
        self.operands = FLOAT_FORMATS[precision.operands]
        self._precision = precision
        factors = products.factors
        before = products.vectors[products.parent]
        self.terms = products.vectors
        if not factors.is_nonnegative:
            self.terms = factors.absolute.times(abs(before), products.factor)
        top = before.exponent.max(axis=1, keepdims=True)
        self.rows = before.doubles(top)
        self._weights, exponents = factors.normalized_entries
        terms = self.terms.doubles(top + exponents[products.factor, None])
        self.is_tried = terms > _LEAST_SHARE
        self._per_term = np.where(self.is_tried, 1 / terms, 0).astype(np.float32)

    def of_plain_step(self, *, rescales: bool) -> Array:
        """In float32, or a shorter format. The errors of float64 are those of float32, scaled."""
        sums = in_single(self._precision.accumulate)
        operands = in_single(self._precision.operands)
        weights = rounded(self._weights, operands)
        rows = self.rows
        if rescales:
            rows = np.nan_to_num(rows / abs(rows).sum(axis=1, keepdims=True))
        scales = SCALES[:, None, None]
        stored = rounded(rows * scales, sums)
        results = self._times(stored if operands == sums else rounded(stored, operands), weights)
        if rescales:  # the division rounds too
            true = self._times(rows[None], weights.astype(float)) * scales
            scales = scales / np.maximum(abs(self.rows).sum(axis=1, keepdims=True), _LEAST_SHARE)
        else:
            true = self._times(stored.astype(float), weights.astype(float))
        errors = (rounded(results, sums) - true).astype(np.float32)
        errors *= self._per_term
        errors *= (self.unit_roundoff / sums.unit_roundoff / scales).astype(np.float32)
        return self._completed(errors, ROUNDING * self.unit_roundoff) + self._of_stored_weights

    @cached_property
    def of_moved_weights(self) -> Array:
        """When every weight is off by about its own size."""
        return self._completed(self._of_moving(np.ones(len(self._weights), bool)), 1.0)

    @cached_property
    def _of_stored_weights(self) -> Array | float:
        factors = self.products.factors
        digits = self.operands.digits
        if factors.is_rounded:  # a weight that fills a double is most likely no double
            digits = min(digits, SHORT_DOUBLE.digits)
        is_moved = np.ldexp(factors.weights.mantissa, digits) % 1 != 0
        if not is_moved.any():
            return 0.0
        errors = self.of_moved_weights if is_moved.all() else self._of_moving(is_moved)
        return errors * (ROUNDING * self.operands.unit_roundoff)

    def _of_moving(self, is_moved: Flags) -> Array:
        """A weight may be the product of a transition and an emission, which others share."""
        factors = self.products.factors
        moves = signs(abs(factors.weights.mantissa), 1)
        moves += signs(factors.rows * factors.size + factors.columns, 2) / 2
        moves += signs(factors.numbers * factors.size + factors.columns, 3) / 2
        moves *= (self._weights * is_moved).astype(np.float32)
        rows = self.rows.astype(np.float32)[None]
        errors: Array = np.concatenate([self._times(rows, x) for x in moves]) * self._per_term
        return errors

    def _completed(self, errors: Array, size: float) -> Array:
        """A state that is far below the others gets one error of this size at every step."""
        nodes, states = (~self.is_tried & ~self.terms.is_zero).nonzero()
        errors[:, nodes, states] = signs(states, 4) * size
        return errors

    def _times(self, rows: Array, entries: Array) -> Array:
        """The rows of each trial, times the matrices with these entries."""
        return self.products.factors.plainly_times(rows, self.products.factor, entries)

    @cached_property
    def shares_of_largest(self) -> Doubles:
        """At each node, the share of each term in the largest state. Zero for sparse matrices."""
        factors = self.products.factors
        if not factors.is_dense:
            return np.zeros((len(self.rows), 1))
        largest = (self.terms.exponent + self.terms.mantissa).argmax(axis=1)
        terms = self.rows * factors.normalized[0][self.products.factor, :, largest]
        shares: Doubles = np.nan_to_num(terms / terms.sum(axis=1, keepdims=True))
        return shares
