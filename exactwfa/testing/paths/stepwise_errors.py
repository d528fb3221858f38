"""The typical errors of code that takes one matrix at a time, from either end of a word."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.paths.effects import Effects
from exactwfa.testing.paths.local_errors import ROUNDING, LocalErrors, log_sizes, signs
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import Typical, root_mean_square
from exactwfa.testing.typical.precision import Precision

PLAIN_METHODS = "steps", "rescaled"
LOG_METHODS = "rescaled", "logsumexp", "logaddexp"

_IN_ULPS = 12**-0.5  # the root mean square of a rounding error
_COMPOUNDING = 2  # relative errors that add up to z can multiply a value by exp(z) or more
_MOST_NATS = 500.0  # keeps that factor finite
_NEAR_INCREMENTS = 1 / 4  # of an ulp: increments so near to each other round alike


def errors_of_values(products: Products, precision: Precision) -> dict[str, Typical]:
    forward, backward = _both_directions(products, precision)
    return {
        "steps": forward.plain(rescales=False).larger(backward.plain(rescales=False)),
        "rescaled": forward.plain(rescales=True).larger(backward.plain(rescales=True)),
    }


def errors_of_logs(products: Products, precision: Precision) -> dict[str, Typical]:
    forward, backward = _both_directions(products, precision)
    rescaled = forward.rescaled().larger(backward.rescaled())
    if not products.factors.is_nonnegative:  # such weights have no logarithms
        return dict.fromkeys(LOG_METHODS, rescaled)
    return {
        "rescaled": rescaled,
        "logsumexp": forward.logsumexp().larger(backward.logsumexp()),
        "logaddexp": forward.logaddexp().larger(backward.logaddexp()),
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
        self._effects = Effects(products, behind, self._local.terms)
        self._unit = self._local.unit_roundoff

    def plain(self, *, rescales: bool) -> Typical:
        effects = self._effects
        trials = effects.of(self._local.of_plain_step(rescales=rescales))
        # Code that adds in another order errs even where the roundings of the trials cancel.
        errors = np.fmax(root_mean_square(trials), effects.of_independent * ROUNDING * self._unit)
        nats = np.nan_to_num(_COMPOUNDING * errors / effects.largest_terms)
        errors *= np.exp(np.minimum(nats, _MOST_NATS))
        return Typical.of(trials)._replace(errors=Scaled.of(errors, effects.exponents))

    def rescaled(self) -> Typical:
        """The vector is divided by its norm, and the logarithms of the norms are added up."""
        products = self._products
        totals = log_sizes(abs(products.vectors).sum())
        increments = totals - totals[products.parent]
        ulps = self._ulps(np.maximum(abs(totals), abs(increments)))
        keys = np.round(increments / ulps / _NEAR_INCREMENTS)
        errors = signs(keys, 5) * (ulps * _IN_ULPS)
        errors += signs(np.zeros(1), 6) * np.where(abs(increments) < ulps / 2, increments, 0)
        of_sum = np.add.reduceat(errors[:, products.node_at], products.starts, axis=1)
        independent = np.sqrt(np.add.reduceat(ulps[products.node_at] ** 2, products.starts))
        of_steps = self._relative(self._effects.of(self._local.of_plain_step(rescales=True)))
        least = self._relative(self._effects.of_independent * ROUNDING * self._unit)
        return self._of_logs(of_sum + of_steps, np.hypot(independent * _IN_ULPS, least))

    def logsumexp(self) -> Typical:
        """The logarithm of a sum is added to the largest term, and is lost if it is tiny."""
        rest = 1 - self._local.shares_of_largest.max(axis=1)
        lost = np.where(rest < self._largest_ulps / 2, rest, 0)
        return self._in_logs(np.minimum(self._additions, 1), lost)

    def logaddexp(self) -> Typical:
        """Each term is added by itself. An early rounding counts only with its share of the sum."""
        shares = self._local.shares_of_largest
        lost = shares.sum(axis=1, where=shares < self._largest_ulps[:, None] / 2)
        return self._in_logs(np.minimum(self._additions, 1 + self._additions / 3), lost)

    def _in_logs(self, roundings: Array, lost: Doubles) -> Typical:
        """A step rounds so many times after it has added the weights, and loses so many nats."""
        of_sums = self._effects.of(self._of_one_sum * np.sqrt(roundings, dtype=np.float32)[:, None])
        lost_by_state = np.broadcast_to(lost[:, None], self._logs.shape).astype(np.float32)
        of_lost = signs(np.zeros(1), 6) * self._effects.of(lost_by_state[None])
        trials = self._relative(self._of_adding_weights + of_sums + of_lost)
        # A few trials may all come out small, but the last rounding is always there.
        return self._of_logs(trials, self._state_ulps[self._products.ends, 0] * _IN_ULPS)

    @cached_property
    def _of_adding_weights(self) -> Doubles:
        """Added to a larger number, a weight is rounded to that number's ulp, each time alike."""
        stored = ROUNDING * self._local.operands.unit_roundoff * (1 + abs(self._increments))
        sizes = np.hypot(self._state_ulps * _IN_ULPS, stored).astype(np.float32)
        return self._effects.of(self._local.of_moved_weights * sizes)

    @cached_property
    def _of_one_sum(self) -> Array:
        keys = np.round(self._increments / self._state_ulps)
        keys = keys * self._products.factors.count + self._products.factor[:, None]
        return signs(keys, 7) * (self._state_ulps * _IN_ULPS).astype(np.float32)

    @cached_property
    def _logs(self) -> Doubles:
        return log_sizes(self._products.vectors)

    @cached_property
    def _tops(self) -> Doubles:
        """The logarithm of the largest state at each node."""
        tops: Doubles = np.nan_to_num(self._products.vectors.log().max(axis=1), neginf=0)
        return tops

    @cached_property
    def _increments(self) -> Doubles:
        """How far each state is from the largest one before it, or else from itself."""
        parent = self._products.parent
        from_top = self._logs - self._tops[parent, None]
        from_itself = self._logs - self._logs[parent]
        return np.where(self._local.is_tried, from_top, from_itself)

    @cached_property
    def _state_ulps(self) -> Doubles:
        return self._ulps(abs(self._logs))

    @property
    def _largest_ulps(self) -> Doubles:
        return self._ulps(abs(self._tops))

    @property
    def _additions(self) -> Array:
        return self._products.factors.terms[self._products.factor] - 1

    def _ulps(self, sizes: Doubles) -> Doubles:
        """Those of logarithms. Near 0, the rounding of their arguments is what counts."""
        return np.ldexp(self._unit, np.frexp(sizes + 2)[1])

    def _relative(self, errors: Doubles) -> Doubles:
        values = abs(self._products.values).doubles(self._effects.exponents)
        return np.where(errors == 0, 0, errors / values)

    def _of_logs(self, trials: Doubles, least: Doubles) -> Typical:
        errors = np.fmax(root_mean_square(trials), least)
        return Typical.of(trials)._replace(errors=Scaled.of(errors))
