"""Plain evaluators of a linear system. Signals are rows, with the axes (trials, time, entries)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactwfa.testing.chains.affine_trials import (
    accumulated_outer,
    backwards,
    delayed,
    moved_state,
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
    """The arrays are all real, or all complex. The states run from x[0] to x[L]."""

    A: Array
    B: Array
    C: Array
    D: Array
    inputs: Array
    initial: Array
    cotangent: Array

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
        first = moved_state(arithmetic, self.initial)[:, None]
        drive = np.concatenate([first, arithmetic.matmul(u, B)], axis=1)
        x = _SOLVERS[method](arithmetic, A, drive)
        return {"states": x, "output": arithmetic.matmul(x[:, :-1], C) + arithmetic.matmul(u, D)}

    def _gradient(self, method: str, arithmetic: Arithmetic) -> dict[str, Array]:
        """The adjoints are the states of the conjugate transposed system, which runs backwards."""
        A, B, C, D = map(np.conj, self._matrices(method, arithmetic))
        u = arithmetic.signals(self.inputs)
        x = self._signals(method, arithmetic)["states"][:, :-1]
        cotangent = arithmetic.signals(self.cotangent)
        drive = arithmetic.matmul(backwards(cotangent), C)
        latest_first = _SOLVERS[method](arithmetic, A, drive)
        adjoints = backwards(delayed(latest_first))
        targets = np.concatenate([adjoints, cotangent], axis=2)
        sources = np.conj(np.concatenate([x, u], axis=2))
        blocks = accumulated_outer(arithmetic.operand(targets), arithmetic.operand(sources))
        n = len(self.A)
        return {
            "gradient.A": blocks[:, :n, :n],
            "gradient.B": blocks[:, :n, n:],
            "gradient.C": blocks[:, n:, :n],
            "gradient.D": blocks[:, n:, n:],
            "gradient.inputs": arithmetic.matmul(adjoints, B) + arithmetic.matmul(cotangent, D),
            "gradient.initial": latest_first[:, -1],
        }


def _evaluators(
    results: Callable[[str, Arithmetic], dict[str, Array]], *signals: str
) -> Evaluators:
    """Powers of a matrix can lose far more digits than its steps do, so the tree is rare."""
    by_method = {method: partial(results, method) for method in _SOLVERS}
    return Evaluators(by_method, "steps", ("tree",), dict.fromkeys(signals, along_time))
