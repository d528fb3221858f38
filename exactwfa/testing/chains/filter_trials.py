"""Plain evaluators of a digital filter. Signals have the axes (trials, time).

The method "steps" stands for two forms, so a result holds the trials of one after the other's.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from exactwfa.testing.bounds.scaled import Doubles
from exactwfa.testing.chains.affine_trials import (
    accumulated_outer,
    backwards,
    is_power_of_two,
    shaken_weights,
)
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import along_time
from exactwfa.testing.verdict.estimated import Evaluators


def _zeros(signal: Array, length: int) -> Array:
    return np.zeros_like(signal, shape=(len(signal), length))


def _convolved(b: Array, x: Array) -> Array:
    length = x.shape[1]
    y = np.zeros_like(x)
    for lag in range(min(b.shape[1], length)):
        y[:, lag:] += b[:, lag, None] * x[:, : length - lag]
    return y


def _fed_back(a: Array, x: Array) -> Array:
    """The filter 1 / a, where a[0] is 1."""
    order = a.shape[1] - 1
    if not order:
        return x
    feedback = a[:, 1:]
    sums = np.concatenate([x, _zeros(x, order)], axis=1)
    for t in range(x.shape[1]):
        sums[:, t + 1 : t + 1 + order] -= feedback * sums[:, t, None]
    return sums[:, :-order]


def _direct_form_1(b: Array, a: Array, x: Array) -> Array:
    return _fed_back(a, _convolved(b, x))


def _transposed_form_2(b: Array, a: Array, x: Array) -> Array:
    """After step t, the entries of `sums` beyond t are the delays, and the others the output."""
    length = x.shape[1]
    taps = b.shape[1]
    order = a.shape[1] - 1
    feedback = a[:, 1:]
    sums = _zeros(x, length + max(taps, order))
    for t in range(length):
        sums[:, t : t + taps] += b * x[:, t, None]
        sums[:, t + 1 : t + 1 + order] -= feedback * sums[:, t, None]
    return sums[:, :length]


def _lagged(signal: Array, count: int) -> Array:
    """Entry (trial, t, k) is the signal at time t - k."""
    padded = np.concatenate([_zeros(signal, count - 1), signal], axis=1)
    return sliding_window_view(padded, count, axis=1, subok=True)[..., ::-1]


@dataclass(frozen=True)
class FilterTrials:
    b: Doubles
    a: Doubles
    x: Doubles
    cotangent: Doubles

    def of_output(self) -> Evaluators:
        return Evaluators({"steps": self._output}, "steps", pooling={"output": along_time})

    def of_gradient(self) -> Evaluators:
        return Evaluators({"steps": self._gradient}, "steps", pooling={"gradient.x": along_time})

    def _normalized(self, arithmetic: Arithmetic) -> tuple[Array, Array, Array]:
        """b / a[0], a / a[0] and a[0]. These roundings move the poles, so they matter most.

        In b = (g, -2g, g) the roundings of the products would cancel on a constant signal. They do
        not with fused multiplication and addition, so b is always shaken.
        """
        b = shaken_weights(arithmetic, self.b)
        divides_exactly = is_power_of_two(self.a[0])
        a = arithmetic.weights(self.a) if divides_exactly else shaken_weights(arithmetic, self.a)
        leading = a[:, :1]
        return b / leading, a / leading, leading

    def _output(self, arithmetic: Arithmetic) -> dict[str, Array]:
        b, a, _ = self._normalized(arithmetic)
        x = arithmetic.signals(self.x)
        return {"output": np.concatenate([_direct_form_1(b, a, x), _transposed_form_2(b, a, x)])}

    def _gradient(self, arithmetic: Arithmetic) -> dict[str, Array]:
        """Autograd gives the same adjoints for both forms. By hand, one filters backwards."""
        b, a, leading = self._normalized(arithmetic)
        x = arithmetic.signals(self.x)
        reversed_cotangent = backwards(arithmetic.signals(self.cotangent))
        reversed_adjoints = _fed_back(a, reversed_cotangent)
        by_autograd = _convolved(b, reversed_adjoints)
        by_hand = _transposed_form_2(b, a, reversed_cotangent)

        taps = len(self.b)
        y = _transposed_form_2(b, a, x)
        history = np.concatenate([_lagged(x, taps), _lagged(-y, len(self.a))], axis=2)
        adjoints = backwards(reversed_adjoints) / leading
        sums = accumulated_outer(adjoints[..., None], history)[:, 0]
        return {
            "gradient.b": sums[:, :taps],
            "gradient.a": sums[:, taps:],
            "gradient.x": backwards(np.concatenate([by_autograd, by_hand])),
        }
