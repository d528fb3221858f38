"""Plain evaluators of a linear system. Signals are rows, with the axes (trials, time, entries)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactwfa.testing.bounds.scaled import Doubles
from exactwfa.testing.chains.affine_trials import (
    accumulated_outer,
    backwards,
    delayed,
    shaken_weights,
)
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import along_time
from exactwfa.testing.verdict.estimated import Evaluators


def _by_steps(arithmetic: Arithmetic, move: Array, inputs: Array) -> Array:
    """h[t] = h[t-1] @ move + inputs[t]."""
    states = inputs.copy()
    for t in range(1, inputs.shape[1]):
        states[:, t, None] += arithmetic.matmul(states[:, t - 1, None], move)
    return states


def _by_tree(arithmetic: Arithmetic, move: Array, inputs: Array) -> Array:
    """Each round doubles the number of inputs that a state has taken in."""
    states = inputs.copy()
    shift = 1
    while shift < inputs.shape[1]:
        states[:, shift:] += arithmetic.matmul(states[:, :-shift], move)
        move = arithmetic.matmul(move, move)
        shift *= 2
    return states


_SOLVERS = {"steps": _by_steps, "tree": _by_tree}


def _transposed(matrices: Array) -> Array:
    return matrices.swapaxes(1, 2)


@dataclass(frozen=True)
class SystemTrials:
    A: Doubles
    B: Doubles
    C: Doubles
    D: Doubles
    inputs: Doubles
    cotangent: Doubles

    def of_signals(self) -> Evaluators:
        return _evaluators(self._signals, "states", "output")

    def of_gradient(self) -> Evaluators:
        return _evaluators(self._gradient, "gradient.inputs")

    def _matrices(self, method: str, arithmetic: Arithmetic) -> list[Array]:
        A = shaken_weights(arithmetic, self.A) if method == "tree" else arithmetic.weights(self.A)
        return [A, *map(arithmetic.weights, (self.B, self.C, self.D))]

    def _signals(self, method: str, arithmetic: Arithmetic) -> dict[str, Array]:
        A, B, C, D = map(_transposed, self._matrices(method, arithmetic))
        u = arithmetic.signals(self.inputs)
        x = delayed(_SOLVERS[method](arithmetic, A, arithmetic.matmul(u, B)))
        return {"states": x, "output": arithmetic.matmul(x, C) + arithmetic.matmul(u, D)}

    def _gradient(self, method: str, arithmetic: Arithmetic) -> dict[str, Array]:
        """The adjoints are the states of the transposed system, which runs backwards."""
        A, B, C, D = self._matrices(method, arithmetic)
        u = arithmetic.signals(self.inputs)
        x = self._signals(method, arithmetic)["states"]
        cotangent = arithmetic.signals(self.cotangent)
        drive = arithmetic.matmul(backwards(cotangent), C)
        adjoints = backwards(delayed(_SOLVERS[method](arithmetic, A, drive)))
        targets = np.concatenate([adjoints, cotangent], axis=2)
        sources = np.concatenate([x, u], axis=2)
        blocks = accumulated_outer(arithmetic.operand(targets), arithmetic.operand(sources))
        n = len(self.A)
        return {
            "gradient.A": blocks[:, :n, :n],
            "gradient.B": blocks[:, :n, n:],
            "gradient.C": blocks[:, n:, :n],
            "gradient.D": blocks[:, n:, n:],
            "gradient.inputs": arithmetic.matmul(adjoints, B) + arithmetic.matmul(cotangent, D),
        }


def _evaluators(
    results: Callable[[str, Arithmetic], dict[str, Array]], *signals: str
) -> Evaluators:
    """Powers of a matrix can lose far more digits than its steps do, so the tree is rare."""
    by_method = {method: partial(results, method) for method in _SOLVERS}
    return Evaluators(by_method, "steps", ("tree",), dict.fromkeys(signals, along_time))
