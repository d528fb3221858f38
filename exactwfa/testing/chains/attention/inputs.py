"""The arrays of linear attention, with all heads and sequences along one axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from exactwfa.errors import InputError
from exactwfa.limits import MAX_CHAIN_STATES, require_at_most
from exactwfa.testing.chains.arrays import require_shape, to_array, to_floats, to_real_cotangent
from exactwfa.testing.typical.emulation import Array

Results: TypeAlias = dict[str, Array]  # by the names of their references

STATES = "final_state", "gradient.initial"  # the results that have no axis for time

_GROUP_ENTRIES = 2**13  # of the states of a group of heads, so that their trials stay in the cache
_GROUP_HEADS = 128  # each has matrices of the size of a chunk, however small its state is


class Tokens(NamedTuple):
    """Each array is (..., time, width). One number for each step has the width 1."""

    q: Array
    k: Array
    v: Array
    log_decay: Array
    beta: Array | None
    cotangent: Array

    def mapped(self, function: Callable[[Array], Array]) -> Tokens:
        beta = None if self.beta is None else function(self.beta)
        q, k, v, log_decay, cotangent = map(
            function, (self.q, self.k, self.v, self.log_decay, self.cotangent)
        )
        return Tokens(q, k, v, log_decay, beta, cotangent)

    def during(self, start: int, length: int) -> Tokens:
        return self.mapped(lambda array: array[..., start : start + length, :])


@dataclass(frozen=True)
class Heads:
    tokens: Tokens  # (heads, L, width)
    initial: Array  # (heads, K, V)
    shapes: dict[str, tuple[int, ...]]  # of the results, as the user has them

    @staticmethod
    def read(
        q: object,
        k: object,
        v: object,
        log_decay: object,
        beta: object,
        initial: object,
        cotangent: object,
    ) -> Heads:
        queries, values = to_array(q, "q"), to_array(v, "v")
        require_shape(queries.shape, "q", (None,) * max(queries.ndim, 2))
        steps = queries.shape[:-1]
        require_shape(values.shape, "v", (*steps, None))
        state = *steps[1:], queries.shape[-1], values.shape[-1]
        held = queries.size + values.size + math.prod(state)
        require_at_most(MAX_CHAIN_STATES, held, "entries of q, v and the state (check fewer heads)")

        given = {
            "q": to_floats(queries, "q", *queries.shape),
            "k": to_floats(k, "k", *queries.shape),
            "v": to_floats(values, "v", *values.shape),
        }
        if log_decay is not None:
            given["log_decay"] = _to_log_decay(log_decay, queries.shape)
        if beta is not None:
            given["beta"] = to_floats(beta, "beta", *steps)
        if initial is not None:
            given["initial"] = to_floats(initial, "initial", *state)
        tokens = Tokens(
            given["q"],
            given["k"],
            given["v"],
            given.get("log_decay", np.zeros(steps)),
            given.get("beta"),
            to_real_cotangent(cotangent, values.shape),
        )
        count = math.prod(steps[1:])
        shapes = {f"gradient.{name}": array.shape for name, array in given.items()}
        return Heads(
            tokens.mapped(lambda array: array.reshape(steps[0], count, -1).swapaxes(0, 1).copy()),
            given.get("initial", np.zeros(state)).reshape(count, *state[-2:]).copy(),
            {"output": values.shape, "final_state": state, **shapes},
        )

    def in_groups(self, compute: Callable[[Tokens, Array], Results]) -> Results:
        """`compute` gives arrays (..., heads, rows, columns) for some of the heads."""
        groups = [compute(*group) for group in self._groups()]
        names = [name for name in self.shapes if name in groups[0]]
        return {x: np.concatenate([group.pop(x) for group in groups], axis=-3) for x in names}

    def _groups(self) -> Iterator[tuple[Tokens, Array]]:
        size = min(max(_GROUP_ENTRIES // self.initial[0].size, 1), _GROUP_HEADS)
        for start in range(0, len(self.initial), size):
            group = slice(start, start + size)
            yield self.tokens.mapped(itemgetter(group)), self.initial[group]

    def as_given(self, name: str, result: Array) -> Array:
        """From (..., heads, rows, columns) to the user's axes. Leading axes stay."""
        ordered = result if name in STATES else result.swapaxes(-3, -2)
        return ordered.reshape(*result.shape[:-3], *self.shapes[name])


def _to_log_decay(value: object, keys: tuple[int, ...]) -> Array:
    array = to_array(value, "log_decay")
    if array.shape not in (keys[:-1], keys):
        raise InputError(
            f"log_decay has the shape {array.shape}, but it should be {keys[:-1]} or {keys}"
        )
    return to_floats(array, "log_decay", *array.shape, log=True)
