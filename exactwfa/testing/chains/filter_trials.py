"""Plain evaluators of a cascade of digital filters. Signals have the axes (trials, time, channels).

The method "steps" stands for two forms, so a result holds the trials of one after the other's.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from exactwfa.testing.bounds.scaled import Doubles
from exactwfa.testing.chains.affine_trials import (
    accumulated,
    backwards,
    is_power_of_two,
    moved_state,
    shaken_weights,
)
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import along_time
from exactwfa.testing.verdict.estimated import Evaluators


class _Stage(NamedTuple):
    """One filter. Its coefficients have the axes (trials, lags, 1), and are divided by a[0]."""

    b: Array
    a: Array
    leading: Array  # a[0] as it was given
    delays: Array  # at the start

    def at_rest(self) -> _Stage:
        return self._replace(delays=np.zeros_like(self.delays))


# It returns the output, followed in time by the final delays.
_Form: TypeAlias = Callable[[_Stage, Array], Array]


def _zeros(signal: Array, length: int) -> Array:
    return np.zeros_like(signal, shape=(len(signal), length, signal.shape[2]))


def _convolved(stage: _Stage, x: Array) -> Array:
    length = x.shape[1]
    sums = np.concatenate([stage.delays, _zeros(x, length)], axis=1)
    for lag in range(stage.b.shape[1]):
        sums[:, lag : lag + length] += stage.b[:, lag, None] * x
    return sums


def _fed_back(stage: _Stage, inputs: Array, length: int) -> Array:
    """So many steps of the filter 1 / a. The inputs go on for as long as the delays reach."""
    feedback = stage.a[:, 1:]
    order = feedback.shape[1]
    sums = inputs.copy()
    for t in range(length if order else 0):
        sums[:, t + 1 : t + 1 + order] -= feedback * sums[:, t, None]
    return sums


def _direct_form_1(stage: _Stage, x: Array) -> Array:
    return _fed_back(stage, _convolved(stage, x), x.shape[1])


def _transposed_form_2(stage: _Stage, x: Array) -> Array:
    """After step t, the entries of `sums` beyond t are the delays, and the others the output."""
    length = x.shape[1]
    taps = stage.b.shape[1]
    feedback = stage.a[:, 1:]
    order = feedback.shape[1]
    sums = np.concatenate([stage.delays, _zeros(x, length)], axis=1)
    for t in range(length):
        sums[:, t : t + taps] += stage.b * x[:, t, None]
        sums[:, t + 1 : t + 1 + order] -= feedback * sums[:, t, None]
    return sums


def _in_series(form: _Form, stages: list[_Stage], x: Array) -> tuple[list[Array], Array]:
    """The input and the output of each stage, and the final delays of all."""
    length = x.shape[1]
    signals = [x]
    delays = []
    for stage in stages:
        sums = form(stage, signals[-1])
        signals.append(sums[:, :length])
        delays.append(sums[:, length:])
    return signals, np.stack(delays, axis=1)


def _lagged(signal: Array, count: int) -> Array:
    """Entry (trial, t, channel, k) is the signal at time t - k."""
    padded = np.concatenate([_zeros(signal, count - 1), signal], axis=1)
    return sliding_window_view(padded, count, axis=1, subok=True)[..., ::-1]


@dataclass(frozen=True)
class FilterTrials:
    """`b`, `a` and `zi` have a row for each stage. Channels are the further axes of `x`."""

    b: Doubles
    a: Doubles
    x: Doubles
    zi: Doubles
    cotangent: Doubles

    def of_output(self) -> Evaluators:
        return Evaluators({"steps": self._output}, "steps", pooling={"output": along_time})

    def of_gradient(self) -> Evaluators:
        return Evaluators({"steps": self._gradient}, "steps", pooling={"gradient.x": along_time})

    def _stages(self, arithmetic: Arithmetic) -> list[_Stage]:
        """The roundings of b / a[0] and a / a[0] move the poles, so they matter most.

        In b = (g, -2g, g) the roundings of the products would cancel on a constant signal. They do
        not with fused multiplication and addition, so b is always shaken.
        """
        delays = moved_state(arithmetic, self.zi.reshape(*self.zi.shape[:2], self.x[0].size))
        stages = []
        for k, (numerator, denominator) in enumerate(zip(self.b, self.a, strict=True)):
            b = shaken_weights(arithmetic, numerator[:, None])
            if is_power_of_two(denominator[0]):
                a = arithmetic.weights(denominator[:, None])
            else:
                a = shaken_weights(arithmetic, denominator[:, None])
            leading = a[:, :1]
            stages.append(_Stage(b / leading, a / leading, leading, delays[:, k]))
        return stages

    def _output(self, arithmetic: Arithmetic) -> dict[str, Array]:
        stages = self._stages(arithmetic)
        x = _channels(arithmetic, self.x)
        runs = [_in_series(form, stages, x) for form in (_direct_form_1, _transposed_form_2)]
        return {
            "output": _joined([signals[-1] for signals, _ in runs], self.x.shape),
            "final_state": _joined([delays for _, delays in runs], self.zi.shape),
        }

    def _gradient(self, arithmetic: Arithmetic) -> dict[str, Array]:
        """Autograd gives the same adjoints for both forms. By hand, one filters backwards."""
        stages = self._stages(arithmetic)
        length = len(self.x)
        order = self.zi.shape[1]
        signals, _ = _in_series(_transposed_form_2, stages, _channels(arithmetic, self.x))
        by_autograd = backwards(_channels(arithmetic, self.cotangent))
        by_hand = by_autograd
        of_coefficients, of_delays = [], []
        for k in reversed(range(len(stages))):
            stage = stages[k].at_rest()
            padded = np.concatenate([by_autograd, stage.delays], axis=1)
            reversed_adjoints = _fed_back(stage, padded, length)[:, :length]
            by_autograd = _convolved(stage, reversed_adjoints)[:, :length]
            by_hand = _transposed_form_2(stage, by_hand)[:, :length]
            adjoints = backwards(reversed_adjoints)
            of_coefficients.append(self._of_coefficients(stages[k], adjoints, *signals[k : k + 2]))
            of_delays.append(np.concatenate([adjoints, stage.delays], axis=1)[:, :order])
        return {
            "gradient.coefficients": np.stack(of_coefficients[::-1], axis=1),
            "gradient.x": backwards(_joined([by_autograd, by_hand], self.x.shape)),
            "gradient.zi": _joined([np.stack(of_delays[::-1], axis=1)], self.zi.shape),
        }

    def _of_coefficients(self, stage: _Stage, adjoints: Array, x: Array, y: Array) -> Array:
        """Those of b, and then those of a. With delays, that of a[0] follows from the others."""
        taps = stage.b.shape[1]
        history = np.concatenate([_lagged(x, taps), _lagged(-y, stage.a.shape[1])], axis=3)
        sums = accumulated(((adjoints / stage.leading)[..., None] * history).sum(axis=2))
        if self.zi.any():
            coefficients = np.concatenate([stage.b, stage.a], axis=1)[..., 0]
            sums[:, taps] = 0
            sums[:, taps] = -(sums * np.concatenate([coefficients, coefficients])).sum(axis=1)
        return sums


def _channels(arithmetic: Arithmetic, signal: Doubles) -> Array:
    return arithmetic.signals(signal.reshape(len(signal), -1))


def _joined(results: list[Array], shape: tuple[int, ...]) -> Array:
    """The trials of several forms, each in the shape that the user knows."""
    trials = np.concatenate(results)
    return trials.reshape(len(trials), *shape)
