"""Affine recurrences as chains: what scans, filters and linear systems share.

The state gets two more entries. One is the constant 1, through which the inputs enter. The other
adds up the outputs, each times its cotangent, so that the backward vectors give the gradient.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.chains.family import Family
from exactwfa.testing.chains.trellis import Block, Trellis, require_room, to_factors
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.reference import Reference
from exactwfa.testing.verdict.views import Indexed

# Along the positions of the trellis, whose first holds the initial state and whose last the sum.
BEFORE_STEP = slice(None, -2)
AFTER_STEP = slice(1, -1)


class Affine(Family, ABC):
    @cached_property
    @abstractmethod
    def output(self) -> Expected: ...

    @cached_property
    @abstractmethod
    def final_state(self) -> Expected:
        """What the next piece of a stream starts from."""

    @cached_property
    def states(self) -> Expected:
        return self.output

    @cached_property
    def value(self) -> Expected:
        return self.output[-1]


def named_part(whole: Reference, name: str, *index: int | slice | EllipsisType) -> Expected:
    """Some entries, which a report calls by this name."""
    return Expected(Indexed(whole, index, name, whole.is_complex))


def in_parts(numbers: NDArray[Any], is_complex: bool) -> Doubles:
    """With a last axis for the states that hold a number: one, or two if it is complex."""
    return np.stack([numbers.real, numbers.imag] if is_complex else [numbers], axis=-1)


def gradient_like(array: NDArray[Any], gradient: Reference) -> Expected:
    """A real array has a real gradient, also in a complex recurrence."""
    whole = Expected(gradient)
    return whole if array.dtype.kind == "c" else whole.real


def affine_trellis(
    moves: Block, inputs: Block, first: Doubles, cotangents: Block, size: int, is_diagonal: bool
) -> Trellis:
    """z[0] = first and z[t] = z[t-1] moves[t] + inputs[t], for t from 1 to L, on each path.

    The weights of the blocks have the shape (paths, L, entries). The value is the sum over t of
    z[t] . cotangents[t]. Position t of the trellis holds z[t].
    """
    paths, length, _ = moves.weights.mantissa.shape
    states = np.arange(size)
    one, total = size, size + 1  # the two further states
    delayed = Scaled.zeros(paths, length, len(cotangents.rows))
    delayed[:, 1:] = cotangents.weights[:, :-1]
    kept = np.array([one, total])
    pieces = [
        moves,
        inputs._replace(rows=np.full_like(inputs.columns, one)),
        Block(cotangents.rows, np.full_like(cotangents.rows, total), delayed),
        Block(kept, kept, Scaled.of(np.ones((paths, length, 2))), True),
    ]
    middle = Block(
        np.concatenate([x.rows for x in pieces]),
        np.concatenate([x.columns for x in pieces]),
        _side_by_side([x.weights for x in pieces]).reshape(paths * length, -1),
        np.concatenate([np.broadcast_to(x.is_copy, x.rows.shape) for x in pieces]),
    )
    ones = Scaled.of(np.ones((paths, 1)))
    columns, rows = np.append(states, one), np.append(cotangents.rows, total)
    start = Block(0 * columns, columns, _side_by_side([Scaled.of(first), ones]), columns == one)
    end = Block(rows, 0 * rows, _side_by_side([cotangents.weights[:, -1], ones]), rows == total)
    starts, middles, ends = np.split(np.arange(paths * (length + 2)), [paths, -paths])
    steps = np.column_stack([starts, middles.reshape(paths, length), ends])
    factors = to_factors([start, middle, end], size + 2, parts=1)
    return Trellis(factors, steps, has_inputs=True, is_diagonal=is_diagonal)


def _side_by_side(parts: list[Scaled]) -> Scaled:
    mantissas, exponents = [x.mantissa for x in parts], [x.exponent for x in parts]
    return Scaled(np.concatenate(mantissas, axis=-1), np.concatenate(exponents, axis=-1))


def driven_trellis(step: Block, inputs: Block, first: Doubles, cotangents: Block) -> Trellis:
    """An affine trellis that makes the same move at each step."""
    paths, length, _ = inputs.weights.mantissa.shape
    size = first.shape[1]
    require_room(paths * length, size)
    require_at_most(MAX_ENTRIES, paths * length * len(step.rows), "weights along a chain")
    shape = paths, length, len(step.rows)
    moves = step._replace(weights=step.weights.rearranged(lambda x: np.broadcast_to(x, shape)))
    return affine_trellis(moves, inputs, first, cotangents, size, is_diagonal=False)
