"""Linear systems in state space."""

from __future__ import annotations

from functools import cached_property, partial
from operator import itemgetter

import numpy as np

from exactwfa.testing.bounds.scaled import Scaled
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
from exactwfa.testing.chains.plain import Polynomial, Sign, States, Total
from exactwfa.testing.chains.system_trials import SystemTrials
from exactwfa.testing.chains.trellis import Block, summed_outer
from exactwfa.testing.verdict.estimated import Estimated
from exactwfa.testing.verdict.expected import Expected


class StateSpace(Affine):
    """The state after step t is x[t+1], y[t] and u[t+1]."""

    def __init__(
        self, A: object, B: object, C: object, D: object, inputs: object, cotangent: object
    ) -> None:
        b = to_floats(B, "B", None, None)
        n, m = b.shape
        c = to_floats(C, "C", None, n)
        p = len(c)
        a, d = to_floats(A, "A", n, n), to_floats(D, "D", p, m)
        signal = to_array(inputs, "inputs")
        signal = to_floats(signal[:, None] if signal.ndim == 1 else signal, "inputs", None, m)
        weights = to_real_cotangent(cotangent, (len(signal), p))
        self._trials = SystemTrials(a, b, c, d, signal, weights)
        self._of_signals = self._trials.of_signals()
        self._length = len(signal)
        self._x, self._y, self._u = slice(n), slice(n, n + p), slice(n + p, n + p + m)
        step = Block.of(Scaled.of(np.block([[a, b], [c, d]]).T))
        step = step._replace(
            rows=np.where(step.rows < n, step.rows, step.rows + p)
        )  # y feeds nothing
        self._trellis = driven_trellis(step, n + p + m, signal, np.arange(n, n + p), weights)

    @cached_property
    def states(self) -> Expected:
        select = itemgetter((0, BEFORE_STEP, self._x))
        return Expected(Estimated(States("states", self._trellis, select), self._of_signals))

    @cached_property
    def output(self) -> Expected:
        select = itemgetter((0, AFTER_STEP, self._y))
        return Expected(Estimated(States("output", self._trellis, select), self._of_signals))

    @cached_property
    def gradient(self) -> Gradient:
        x, y, u = self._x, self._y, self._u
        parts: dict[str, Polynomial] = {}
        for name, target, source in ("A", x, x), ("B", x, u), ("C", y, x), ("D", y, u):
            formula = partial(_of_matrix, target, source)
            parts[name] = Total(f"gradient.{name}", self._trellis, formula, self._length)
        parts["inputs"] = Polynomial("gradient.inputs", self._trellis, self._of_inputs, 1)
        evaluators = self._trials.of_gradient()
        return Gradient({name: Expected(Estimated(x, evaluators)) for name, x in parts.items()})

    def _of_inputs(self, forward: Scaled, backward: Scaled, sign: Sign) -> Scaled:
        return backward[0, BEFORE_STEP, self._u]


def _of_matrix(
    target: slice, source: slice, forward: Scaled, backward: Scaled, sign: Sign
) -> Scaled:
    return summed_outer(backward[0, AFTER_STEP, target], forward[0, BEFORE_STEP, source])
