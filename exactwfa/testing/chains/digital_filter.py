"""Digital filters, given by the coefficients of their difference equations."""

from __future__ import annotations

from functools import cached_property
from operator import itemgetter

import numpy as np

from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import Indices, Scaled
from exactwfa.testing.chains.affine import (
    AFTER_STEP,
    BEFORE_STEP,
    Affine,
    driven_trellis,
)
from exactwfa.testing.chains.arrays import (
    to_array,
    to_floats,
    to_real_cotangent,
)
from exactwfa.testing.chains.family import Gradient
from exactwfa.testing.chains.filter_trials import FilterTrials
from exactwfa.testing.chains.plain import Polynomial, Sign, States, Total
from exactwfa.testing.chains.trellis import Block, summed_outer
from exactwfa.testing.verdict.estimated import Estimated
from exactwfa.testing.verdict.expected import Expected

_OUTPUT = 0  # the state that holds y[t]


class DigitalFilter(Affine):
    """In direct form I: the state after step t is y[t], y[t-1], ..., then ..., x[t], x[t+1].

    Both that form and the transposed form II round each term of the difference equation.
    """

    def __init__(self, b: object, a: object, x: object, cotangent: object) -> None:
        self._b = to_floats(np.atleast_1d(to_array(b, "b")), "b", None)
        self._a = to_floats(np.atleast_1d(to_array(a, "a")), "a", None)
        if not self._a[0]:
            raise InputError("a[0] cannot be zero")
        self._x = to_floats(x, "x", None)
        weights = to_real_cotangent(cotangent, self._x.shape)
        self._trials = FilterTrials(self._b, self._a, self._x, weights)
        size = len(self._a) + len(self._b)
        self._outputs, self._inputs = slice(len(self._a)), slice(len(self._a), size)
        step = self._step(np.arange(size))
        self._trellis = driven_trellis(
            step, size, self._x[:, None], np.array([_OUTPUT]), weights[:, None]
        )

    def _step(self, states: Indices) -> Block:
        outputs, inputs = states[self._outputs], states[self._inputs]
        taps = np.concatenate([outputs[:-1], inputs])
        coefficients = np.concatenate([-self._a[1:], self._b[::-1]]) / self._a[0]
        delayed_from = np.concatenate([outputs[:-1], inputs[1:]])
        delayed_to = np.concatenate([outputs[1:], inputs[:-1]])
        return Block(
            rows=np.concatenate([taps, delayed_from]),
            columns=np.concatenate([np.full_like(taps, _OUTPUT), delayed_to]),
            weights=Scaled.of(np.concatenate([coefficients, np.ones(len(delayed_to))])),
            is_copy=np.arange(len(taps) + len(delayed_to)) >= len(taps),
        )

    @cached_property
    def output(self) -> Expected:
        output = States("output", self._trellis, itemgetter((0, AFTER_STEP, _OUTPUT)))
        return Expected(Estimated(output, self._trials.of_output()))

    @cached_property
    def gradient(self) -> Gradient:
        length = len(self._x)
        parts = {
            "b": Total("gradient.b", self._trellis, self._of_b, length),
            "a": Total("gradient.a", self._trellis, self._of_a, length),
            "x": Polynomial("gradient.x", self._trellis, self._of_x, 1),
        }
        evaluators = self._trials.of_gradient()
        return Gradient({name: Expected(Estimated(x, evaluators)) for name, x in parts.items()})

    def _correlated(self, backward: Scaled, signals: Scaled) -> Scaled:
        return summed_outer(backward[0, AFTER_STEP, _OUTPUT, None], signals)[0]

    def _of_b(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        oldest_first = self._correlated(backward, forward[0, BEFORE_STEP, self._inputs])
        return oldest_first[::-1] * sign(Scaled.of(1 / self._a[:1]))

    def _of_a(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        sums = self._correlated(backward, forward[0, AFTER_STEP, self._outputs])
        return sums * sign(Scaled.of(-1 / self._a[:1]))

    def _of_x(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        newest_input = self._inputs.stop - 1
        return backward[0, BEFORE_STEP, newest_input]
