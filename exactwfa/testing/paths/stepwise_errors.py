"""The typical errors of code that takes one matrix at a time, from either end of a word."""

from __future__ import annotations

import numpy as np

from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.paths.effects import Effects
from exactwfa.testing.paths.local_errors import ROUNDING, LocalErrors
from exactwfa.testing.paths.log_errors import LogErrors
from exactwfa.testing.typical.errors import Typical, root_mean_square
from exactwfa.testing.typical.precision import Precision

PLAIN_METHODS = "steps", "rescaled"
LOG_METHODS = "rescaled", "logsumexp", "logaddexp"

_COMPOUNDING = 2  # relative errors that add up to z can multiply a value by exp(z) or more
_LEAST_SIGNAL = 1 / 4096  # of the terms: a smaller value is taken for a zero crossing
_MOST_NATS = 500.0  # keeps that factor finite


def errors_of_values(products: Products, precision: Precision) -> dict[str, Typical]:
    forward, backward = _both_directions(products, precision)
    return {
        "steps": forward.plain(rescales=False).larger(backward.plain(rescales=False)),
        "rescaled": forward.plain(rescales=True),  # its roundings repeat as much from either end
    }


def errors_of_logs(products: Products, precision: Precision) -> dict[str, Typical]:
    forward, backward = _both_directions(products, precision)
    of_steps = forward.of_rescaled_steps()  # about as large from either end
    rescaled = forward.rescaled(of_steps).larger(backward.rescaled(of_steps))
    if not products.factors.is_nonnegative:  # such weights have no logarithms
        return dict.fromkeys(LOG_METHODS, rescaled)
    return {
        "rescaled": rescaled,
        "logsumexp": forward.in_logs("logsumexp").larger(backward.in_logs("logsumexp")),
        "logaddexp": forward.in_logs("logaddexp").larger(backward.in_logs("logaddexp")),
    }


def _both_directions(products: Products, precision: Precision) -> tuple[_Direction, _Direction]:
    mirrored = products.mirrored
    forward = _Direction(products, mirrored.vectors[products.suffix_after], precision)
    before = products.parent[products.node_at[products.mirror]]
    return forward, _Direction(mirrored, products.vectors[before], precision)


class _Direction:
    def __init__(self, products: Products, behind: Scaled, precision: Precision) -> None:
        self._products = products
        self._local = LocalErrors(products, precision)
        self._logs = LogErrors(self._local)
        self._effects = Effects(products, behind, self._local.terms)
        self._unit = self._local.unit_roundoff

    def plain(self, *, rescales: bool) -> Typical:
        effects = self._effects
        trials = effects.of(self._local.of_plain_step(rescales=rescales))
        # Code that adds in another order errs even where the roundings of the trials cancel.
        errors = np.fmax(root_mean_square(trials), effects.of_independent * ROUNDING * self._unit)
        values = abs(self._products.values).doubles(effects.exponents)
        # Rounded weights move the poles of a filter, whose signal may be far below its terms.
        is_exact = self._products.factors.are_numbers_of(self._local.operands)
        signal = np.maximum(values, effects.largest_terms * (1 if is_exact else _LEAST_SIGNAL))
        nats = np.nan_to_num(_COMPOUNDING * errors / signal)
        errors *= np.exp(np.minimum(nats, _MOST_NATS))
        return Typical.of(trials)._replace(errors=Scaled.of(errors, effects.exponents))

    def of_rescaled_steps(self) -> Doubles:
        return self._relative(self._effects.of(self._local.of_plain_step(rescales=True)))

    def rescaled(self, of_steps: Doubles) -> Typical:
        """The vector is divided by its norm, and the logarithms of the norms are added up."""
        products = self._products
        errors, sizes = self._logs.of_scales()
        of_sum = np.add.reduceat(errors[:, products.node_at], products.starts, axis=1)
        independent = np.sqrt(np.add.reduceat(sizes[products.node_at] ** 2, products.starts))
        least = self._relative(self._effects.of_independent * ROUNDING * self._unit)
        return self._of_logs(of_sum + of_steps, np.hypot(independent, least))

    def in_logs(self, method: str) -> Typical:
        trials = self._relative(self._effects.of(self._logs.of_step(method)))
        # A few trials may all come out small, but the last rounding is always there.
        return self._of_logs(trials, self._logs.one_rounding[self._products.ends, 0])

    def _relative(self, errors: Doubles) -> Doubles:
        values = abs(self._products.values).doubles(self._effects.exponents)
        return np.where(errors == 0, 0, errors / values)

    def _of_logs(self, trials: Doubles, least: Doubles) -> Typical:
        errors = np.fmax(root_mean_square(trials), least)
        return Typical.of(trials)._replace(errors=Scaled.of(errors))
