"""The recurrence and its derivative, one step at a time. Vectors are rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from exactwfa.testing.chains.attention.inputs import Results, Tokens
from exactwfa.testing.chains.attention.sweeps import OnArrays, for_each_decay, row_sums, transposed
from exactwfa.testing.typical.emulation import Array

Operation = Callable[[Array, Array], Array]


class Operations(NamedTuple):
    """The same formulas give our values, the trials, and the sizes of their terms."""

    matmul: Operation = np.matmul
    times: Operation = np.multiply
    minus: Operation = np.subtract
    exp: Callable[[Array], Array] = np.exp


class _Update(NamedTuple):
    decayed: Array
    residual: Array  # v, less what the delta rule finds under the key
    written: Array
    state: Array


class Steps(OnArrays):
    length = 1

    def __init__(self, operations: Operations) -> None:
        self._operations = operations

    def _update(self, state: Array, step: Tokens) -> _Update:
        matmul, times, minus, exp = self._operations
        decayed = times(transposed(exp(step.log_decay)), state)
        residual = written = step.v
        if step.beta is not None:
            residual = minus(step.v, matmul(step.k, decayed))
            written = times(step.beta, residual)
        after = times(transposed(step.k), written)
        after += decayed
        return _Update(decayed, residual, written, after)

    def forward(self, state: Array, piece: Tokens) -> tuple[Array, Array]:
        after = self._update(state, piece).state
        return after, self._operations.matmul(piece.q, after)

    def backward(self, before: Array, adjoint: Array, piece: Tokens) -> tuple[Array, Results]:
        matmul, times, minus, exp = self._operations
        update = self._update(before, piece)
        of_state = adjoint + times(transposed(piece.q), piece.cotangent)
        of_written = matmul(piece.k, of_state)
        parts = {
            "q": matmul(piece.cotangent, transposed(update.state)),
            "k": matmul(update.written, transposed(of_state)),
            "v": of_written,
        }
        of_decayed = of_state
        if piece.beta is not None:
            parts["beta"] = row_sums(times(of_written, update.residual))
            parts["v"] = times(piece.beta, of_written)
            parts["k"] = minus(parts["k"], matmul(parts["v"], transposed(update.decayed)))
            of_decayed = minus(of_state, times(transposed(piece.k), parts["v"]))
        by_key = transposed(row_sums(times(of_decayed, update.decayed)))
        parts["log_decay"] = for_each_decay(by_key, piece.log_decay)
        return times(transposed(exp(piece.log_decay)), of_decayed), parts
