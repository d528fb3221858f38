"""The typical errors of the general chain. The errors of its steps are those of a word.

They are carried along the chain to first order, with an exponent for each state. So it does not
matter whether the factors are signed, sparse, rectangular or far outside the range of doubles.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.chains.trellis import Trellis
from exactwfa.testing.paths.local_errors import ROUNDING, LocalErrors
from exactwfa.testing.paths.log_errors import LogErrors
from exactwfa.testing.paths.stepwise_errors import LOG_METHODS, PLAIN_METHODS, errors_of_logs
from exactwfa.testing.typical.arithmetic import MOST_TRIALS
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import SAMPLES, Typical
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.policy import MOST_FOR_A_VALUE
from exactwfa.testing.verdict.reference import Reference, remembered
from exactwfa.testing.verdict.views import Entrywise

# It takes the forward and the backward vectors.
OfVectors: TypeAlias = Callable[[Scaled, Scaled], Scaled]
Estimate: TypeAlias = Callable[[Precision, str], Scaled]

_OF_LOGARITHMS = "logsumexp", "logaddexp"
_MAGNIFIED = 2.0**28  # errors of float64, so that a difference of doubles can show them
_VISIBLE_NATS = 2.0**-14  # smaller errors of logarithms are magnified to this, for the same reason
_MOST_NATS = 300  # the product of two such factors is a double


class Carried(Entrywise):
    """The errors along one chain go together, so the array counts as a single value."""

    def __init__(self, proven: Reference, estimate: Estimate, *, in_logs: bool) -> None:
        super().__init__(proven)
        self._estimate = estimate
        self.methods = LOG_METHODS if in_logs else PLAIN_METHODS
        self.rare_methods = ("steps",) if in_logs else ()

    @remembered
    def typical(self, precision: Precision, method: str) -> Typical:
        errors = self._estimate(precision, method)
        if precision.accumulate == "float64":  # the centres err as much again
            errors = errors * math.sqrt(2)
        return Typical(errors, (np.ones(np.shape(errors.mantissa)),) * SAMPLES)


class ChainErrors:
    """Each public method is an `Estimate`, once its first argument is given."""

    def __init__(self, trellis: Trellis, *, has_log_weights: bool) -> None:
        self._trellis = trellis
        self._has_log_weights = has_log_weights

    def of_states(self, index: Any, precision: Precision, method: str) -> Scaled:
        return self._drift(precision, method, False)[index]

    def of_logs(self, index: Any, precision: Precision, method: str) -> Scaled:
        return Scaled.of(self._nats(precision, method, False)[index])

    def of_log_value(self, index: Any, precision: Precision, method: str) -> Scaled:
        if method not in LOG_METHODS:
            return self.of_logs(index, precision, method)
        return self._as_word(precision)[method].errors[0]

    @remembered
    def _as_word(self, precision: Precision) -> dict[str, Typical]:
        return errors_of_logs(self._trellis.products, precision)

    def of_polynomial(self, formula: OfVectors, precision: Precision, method: str) -> Scaled:
        forward, backward = map(abs, self._trellis.vectors)
        factor = _MAGNIFIED if precision.operands == precision.accumulate == "float64" else 1.0
        larger = formula(
            forward + self._drift(precision, method, False) * factor,
            backward + self._drift(precision, method, True) * factor,
        )
        return (larger - formula(forward, backward)) * (1 / factor)

    def of_posterior(self, formula: OfVectors, precision: Precision, method: str) -> Scaled:
        forward, backward = self._trellis.vectors
        backward = backward / self._trellis.products.values[:, None, None]
        before = self._nats_of_posterior(precision, method, False)
        after = self._nats_of_posterior(precision, method, True)
        if method not in PLAIN_METHODS:  # the logarithm of the value is subtracted
            after = np.hypot(after, before[0, -1, 0])
        nats = float(after[~backward.is_zero].min())
        factor = max(MOST_FOR_A_VALUE, _VISIBLE_NATS / nats)
        larger = formula(forward * _exp(before * factor), backward * _exp(after * factor))
        return (larger - formula(forward, backward)) * (1 / factor)

    def _nats_of_posterior(self, precision: Precision, method: str, is_backward: bool) -> Doubles:
        if method not in PLAIN_METHODS:
            return self._nats(precision, method, is_backward)
        # Each position is normalized, so an error that all its states share drops out.
        products = self._products(is_backward)
        trials = self._trials(precision, method, is_backward)
        shared = trials.sum() / products.vectors.sum()
        errors = _root_mean_square(trials - products.vectors * shared[:, :, None])
        least = self._local(precision, is_backward).unit_roundoff
        return self._arranged(np.hypot(_relative(errors, products), least), is_backward)

    def _nats(self, precision: Precision, method: str, is_backward: bool) -> Doubles:
        return self._arranged(self._nats_by_node(precision, method, is_backward), is_backward)

    @remembered
    def _nats_by_node(self, precision: Precision, method: str, is_backward: bool) -> Doubles:
        products = self._products(is_backward)
        logs = LogErrors(self._local(precision, is_backward))
        nats = _relative(_root_mean_square(self._trials(precision, method, is_backward)), products)
        if method == "rescaled":
            trials, sizes = logs.of_scales()
            squares = np.maximum((trials.cumsum(axis=1) ** 2).mean(axis=0), (sizes**2).cumsum())
            nats = np.hypot(nats, np.sqrt(squares)[:, None])
        larger: Doubles = np.maximum(nats, logs.one_rounding)
        return larger

    def _drift(self, precision: Precision, method: str, is_backward: bool) -> Scaled:
        local = self._local(precision, is_backward)
        errors = _root_mean_square(self._trials(precision, method, is_backward))
        errors = errors.maximum(local.terms * (ROUNDING * local.unit_roundoff))
        return (self._trellis.backward if is_backward else self._trellis.forward)(errors)

    def _trials(self, precision: Precision, method: str, is_backward: bool) -> Scaled:
        """The errors of the vectors: (trials, nodes, states). Methods share their walk."""
        methods = PLAIN_METHODS if method in PLAIN_METHODS else _OF_LOGARITHMS
        first = methods.index(method) * MOST_TRIALS
        return self._carried(precision, methods, is_backward)[first : first + MOST_TRIALS]

    @remembered
    def _carried(self, precision: Precision, methods: tuple[str, ...], is_backward: bool) -> Scaled:
        """Along a single chain, the parent of a node is the one before it."""
        products = self._products(is_backward)
        local = self._local(precision, is_backward)
        of_steps = np.concatenate([self._of_steps(local, x) for x in methods], dtype=float)
        errors = local.terms * of_steps
        for node in range(2, len(products.parent)):
            which = np.full(len(of_steps), products.factor[node])
            errors[:, node] += products.factors.times(errors[:, node - 1], which)
        return errors

    def _of_steps(self, local: LocalErrors, method: str) -> Array:
        if method not in PLAIN_METHODS:
            return LogErrors(local).of_step(method)
        errors = local.of_plain_step(rescales=method == "rescaled")
        if self._has_log_weights:
            errors = errors + local.of_moved_weights * LogErrors(local).stored_logs
        return errors

    @remembered
    def _local(self, precision: Precision, is_backward: bool) -> LocalErrors:
        return LocalErrors(self._products(is_backward), precision)

    def _products(self, is_backward: bool) -> Products:
        return self._trellis.products.mirrored if is_backward else self._trellis.products

    def _arranged(self, of_node: Doubles, is_backward: bool) -> Doubles:
        products = self._trellis.products
        return of_node[products.suffix_after if is_backward else products.node_at][None]


def exponentiated(logs: Reference, of_logs: Estimate, precision: Precision, method: str) -> Scaled:
    """So many times this error is the effect of as many times the error of the logarithm."""
    nats = np.minimum(of_logs(precision, method).doubles() * MOST_FOR_A_VALUE, _MOST_NATS)
    return Scaled.exp(logs.center().doubles()) * (np.expm1(nats) / MOST_FOR_A_VALUE)


def _exp(nats: Doubles) -> Doubles:
    return np.exp(np.minimum(nats, _MOST_NATS))


def _root_mean_square(trials: Scaled) -> Scaled:
    top = trials.exponent.max(axis=0)
    return Scaled.of(np.sqrt((trials.doubles(top) ** 2).mean(axis=0)), top)


def _relative(errors: Scaled, products: Products) -> Doubles:
    return np.where(products.vectors.is_zero, 0, (errors / products.vectors).doubles())
