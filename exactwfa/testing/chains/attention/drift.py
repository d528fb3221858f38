"""How far step-by-step code can be from our values. See "Linear attention" in docs/rounding.md."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.scaled import LEAST_LOG, UNIT_ROUNDOFF, Doubles
from exactwfa.testing.bounds.stepwise import gamma
from exactwfa.testing.chains.attention.inputs import Heads, Results, Tokens
from exactwfa.testing.chains.attention.steps import Operations, Steps
from exactwfa.testing.chains.attention.sweeps import row_sums, transposed

_ROUNDINGS = 24  # that a term meets outside of inner products: 8 in exp, the rest in its factors
_LEAST_FLOOR = 2.0**-900  # a rounding error of this size is still far from our own underflow
_LEAST_NORM = 2.0**-500  # covers the squares that underflow


class Enclosed(NamedTuple):
    """With the delta rule, `drift` is one row, which bounds the 2-norm of each column."""

    center: Doubles
    drift: Doubles


class Drift:
    """A method whose results are distances: from our values to those of any correct code."""

    length = 1

    def __init__(self, heads: Heads, form: FloatFormat) -> None:
        keys, values = heads.initial.shape[1:]
        self._has_beta = heads.tokens.beta is not None
        self._roundoff = form.unit_roundoff
        self._roundings = _ROUNDINGS + keys * self._has_beta
        self._of_step = self._relative(self._roundings)
        self._of_output = self._relative(_ROUNDINGS + keys)
        self._of_gradient = self._relative(2 * (_ROUNDINGS + keys) + values)
        self._ours = gamma(4 * (_ROUNDINGS + keys), UNIT_ROUNDOFF)
        self._floor = max(2.0 ** (form.least_exponent + form.digits), _LEAST_FLOOR)
        self._plain = Steps(Operations())
        self._sizes = Steps(Operations(self._matmul, self._times, np.add, self._exp))
        self.peak = 0.0  # no input, product or state of the code is much larger

    def _relative(self, roundings: int) -> float:
        """Their roundings, ours, and those that we make in the sizes."""
        return gamma(roundings, self._roundoff) + gamma(4 * roundings, UNIT_ROUNDOFF)

    def _padded(self, sizes: Doubles) -> Doubles:
        """An underflow loses less than a rounding of the floor does."""
        self.peak = np.maximum(self.peak, sizes.max())
        return sizes + self._floor

    def _matmul(self, left: Doubles, right: Doubles) -> Doubles:
        return self._padded(left @ right)

    def _times(self, left: Doubles, right: Doubles) -> Doubles:
        return self._padded(left * right)

    def _exp(self, logs: Doubles) -> Doubles:
        """Rounding a logarithm g counts as |g| roundings of its exponential."""
        logs = np.maximum(logs, LEAST_LOG)
        more = abs(logs) * ((1 + self._of_gradient) / self._roundings)
        return self._padded(np.exp(logs + abs(logs) * self._roundoff) * (1 + more))

    def _sizes_of(self, step: Tokens) -> Tokens:
        sizes = step._replace(log_decay=step.q).mapped(lambda x: self._padded(abs(x)))
        return sizes._replace(log_decay=step.log_decay)

    def _largest(self, state: Enclosed) -> Doubles:
        return self._padded(abs(state.center) + state.drift)

    def _carried(self, drift: Doubles, step: Tokens, sizes: Doubles) -> Doubles:
        """The old drift through the exact step, plus the rounding of terms of these sizes."""
        decay = transposed(np.exp(step.log_decay)) + _LEAST_FLOOR
        if step.beta is None:
            return (decay * drift + self._of_step * sizes) * (1 + self._ours)
        erased = step.beta * row_sums(step.k * step.k)
        slack = self._ours * abs(erased) + abs(step.beta) * _LEAST_FLOOR
        stretch = np.maximum(1, abs(1 - erased) + slack) * decay.max(axis=-2, keepdims=True)
        carried: Doubles = stretch * drift + self._of_step * _column_norms(sizes)
        return carried * (1 + self._ours)

    def start(self, initial: Doubles) -> Enclosed:
        return Enclosed(initial, np.zeros_like(initial[..., :1, :]))

    def finish(self, state: Enclosed) -> Doubles:
        return np.broadcast_to(state.drift, state.center.shape)

    def forward(self, state: Enclosed, piece: Tokens) -> tuple[Enclosed, Doubles]:
        sizes = self._sizes_of(piece)
        center, _ = self._plain.forward(state.center, piece)
        terms, _ = self._sizes.forward(self._largest(state), sizes)
        after = Enclosed(center, self._carried(state.drift, piece, terms))
        if self._has_beta:
            inherited = _column_norms(transposed(sizes.q)) * after.drift
        else:
            inherited = sizes.q @ after.drift
        return after, inherited + self._of_output * self._matmul(sizes.q, self._largest(after))

    def backward(
        self, before: Enclosed, adjoint: Enclosed, piece: Tokens
    ) -> tuple[Enclosed, Results]:
        sizes = self._sizes_of(piece)
        center, _ = self._plain.backward(before.center, adjoint.center, piece)
        terms, upper = self._sizes.backward(self._largest(before), self._largest(adjoint), sizes)
        _, lower = self._sizes.backward(abs(before.center), abs(adjoint.center), sizes)
        upper = {name: self._padded(part) for name, part in upper.items()}
        distances = {x: upper[x] * (1 + self._of_gradient) - lower[x] for x in upper}
        return Enclosed(center, self._carried(adjoint.drift, piece, terms)), distances


def _column_norms(sizes: Doubles) -> Doubles:
    norms: Doubles = np.sqrt((sizes * sizes).sum(axis=-2, keepdims=True)) + _LEAST_NORM
    return norms
