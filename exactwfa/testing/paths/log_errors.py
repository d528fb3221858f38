"""The error that one step makes in logarithms, in nats. The shapes are those of `local_errors`.

A real step takes an exponential for each weight. Here each rounding is half an ulp of the true
logarithm or so, with a random sign that is the same wherever the real rounding would be.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from exactwfa.testing.bounds.scaled import Doubles, finite_logs
from exactwfa.testing.paths.local_errors import ROUNDING, LocalErrors, signs
from exactwfa.testing.typical.emulation import Array

_IN_ULPS = 12**-0.5  # the root mean square of a rounding error
_NEAR_INCREMENTS = 1 / 4  # of an ulp: increments so near to each other round alike
_BIAS = signs(np.zeros(1), 6)  # a sign for each trial, which all steps share


class LogErrors:
    def __init__(self, local: LocalErrors) -> None:
        self._local = local
        self._products = local.products

    def of_scales(self) -> tuple[Doubles, Doubles]:
        """Of adding the logarithm of a norm to a running sum: (trials, nodes), and their sizes."""
        totals = finite_logs(abs(self._products.vectors).sum())
        increments = totals - totals[self._products.parent]
        ulps = self._ulps(np.maximum(abs(totals), abs(increments)))
        keys = np.round(increments / ulps / _NEAR_INCREMENTS)
        lost = np.where(abs(increments) < ulps / 2, increments, 0)
        return signs(keys, 5) * (ulps * _IN_ULPS) + _BIAS * lost, ulps * _IN_ULPS

    def of_step(self, method: str) -> Array:
        """A term is lost if it is below half an ulp of what it is added to."""
        shares = self._local.shares_of_largest
        half_ulps = self._ulps(abs(self._tops)) / 2
        additions = self._products.factors.terms[self._products.factor] - 1
        if method == "logsumexp":  # the logarithm of one sum is added to the largest term
            rest = 1 - shares.max(axis=1)
            lost = np.where(rest < half_ulps, rest, 0)
            roundings = np.minimum(additions, 1)
        else:  # each term is added by itself, and an early rounding counts only with its share
            lost = shares.sum(axis=1, where=shares < half_ulps[:, None])
            roundings = np.minimum(additions, 1 + additions / 3)
        errors: Array = self._of_one_sum * np.sqrt(roundings, dtype=np.float32)[:, None]
        errors += self._of_adding_weights
        errors += (_BIAS * lost).astype(np.float32)[:, :, None]
        return errors

    @cached_property
    def one_rounding(self) -> Doubles:
        """Its size, for each node and state."""
        return self._ulps(abs(self._logs)) * _IN_ULPS

    @cached_property
    def stored_logs(self) -> Doubles:
        """The size of the error that a weight has from being held as a logarithm."""
        return ROUNDING * self._local.operands.unit_roundoff * (1 + abs(self._increments))

    @cached_property
    def _of_adding_weights(self) -> Array:
        """Added to a larger number, a weight is rounded to that number's ulp, each time alike."""
        sizes = np.hypot(self.one_rounding, self.stored_logs).astype(np.float32)
        errors: Array = self._local.of_moved_weights * sizes
        return errors

    @cached_property
    def _of_one_sum(self) -> Array:
        keys = np.round(self._increments / self.one_rounding * _IN_ULPS)
        keys = keys * self._products.factors.count + self._products.factor[:, None]
        return signs(keys, 7) * self.one_rounding.astype(np.float32)

    @cached_property
    def _logs(self) -> Doubles:
        return finite_logs(self._products.vectors)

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

    def _ulps(self, sizes: Doubles) -> Doubles:
        """Those of logarithms. Near 0, the rounding of their arguments is what counts."""
        return np.ldexp(self._local.unit_roundoff, np.frexp(sizes + 2)[1])
