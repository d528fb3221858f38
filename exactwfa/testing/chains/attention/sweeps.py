"""Passes through the sequence, piece by piece, that keep few states."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Protocol, TypeVar

import numpy as np

from exactwfa.testing.chains.attention.inputs import Results, Tokens
from exactwfa.testing.typical.emulation import Array

State = TypeVar("State")


class Method(Protocol[State]):
    """A way through `length` steps. An adjoint is the gradient of all later outputs at a state."""

    @property
    def length(self) -> int: ...

    def start(self, initial: Array) -> State: ...

    def finish(self, state: State) -> Array: ...

    def forward(self, state: State, piece: Tokens) -> tuple[State, Array]:
        """The state after the piece, and its output."""

    def backward(self, before: State, adjoint: State, piece: Tokens) -> tuple[State, Results]:
        """The adjoint before the piece, and the gradients at its tokens."""


def outputs(method: Method[State], tokens: Tokens, initial: Array) -> Results:
    state = method.start(initial)
    pieces = []
    for start in range(0, tokens.q.shape[-2], method.length):
        state, output = method.forward(state, tokens.during(start, method.length))
        pieces.append(output)
    return {"output": np.concatenate(pieces, axis=-2), "final_state": method.finish(state)}


def gradients(method: Method[State], tokens: Tokens, initial: Array) -> Results:
    """Of n states, it keeps every sqrt(n)-th and computes those in between again."""
    starts = range(0, tokens.q.shape[-2], method.length)
    stride = math.isqrt(len(starts))
    blocks = [starts[i : i + stride] for i in range(0, len(starts), stride)]

    def states_along(state: State, block: range) -> list[State]:
        states = [state]
        for start in block:
            states.append(method.forward(states[-1], tokens.during(start, method.length))[0])
        return states

    checkpoints = [method.start(initial)]
    for block in blocks[:-1]:
        checkpoints.append(states_along(checkpoints[-1], block)[-1])

    adjoint = method.start(np.zeros_like(initial))
    found = defaultdict(list)
    for block in reversed(blocks):
        states = states_along(checkpoints.pop(), block[:-1])
        for start in reversed(block):
            piece = tokens.during(start, method.length)
            adjoint, parts = method.backward(states.pop(), adjoint, piece)
            for name, part in parts.items():
                found[name].append(part)
    results = {f"gradient.{x}": np.concatenate(found.pop(x)[::-1], axis=-2) for x in list(found)}
    return results | {"gradient.initial": method.finish(adjoint)}


class OnArrays:
    """For a method whose state is a plain array."""

    def start(self, initial: Array) -> Array:
        return initial

    def finish(self, state: Array) -> Array:
        return state


def transposed(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def row_sums(matrices: Array) -> Array:
    sums: Array = matrices.sum(axis=-1, keepdims=True)
    return sums


def for_each_decay(by_key: Array, log_decay: Array) -> Array:
    """Add up over the K entries of a row if they share one decay."""
    return row_sums(by_key) if log_decay.shape[-1] == 1 else by_key
