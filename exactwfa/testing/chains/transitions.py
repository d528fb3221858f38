"""The transitions of an HMM or a CRF: one matrix, or one for each move, or for each of a batch."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from exactwfa.errors import InputError
from exactwfa.limits import MAX_CHAIN_STATES, require_at_most
from exactwfa.testing.bounds.scaled import Doubles, Flags, Scaled
from exactwfa.testing.chains.arrays import to_array
from exactwfa.testing.chains.batch import Batch, without_padding
from exactwfa.testing.chains.forward_backward import DenseMoves, Passes
from exactwfa.testing.chains.tagger import AFTER_MOVES, BEFORE_MOVES, MoveTable
from exactwfa.testing.chains.trellis import Block, summed_outer
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array


class Transitions(NamedTuple):
    """`array` has the shape (n, n), (length - 1, n, n) or (length - 1, *batch.shape, n, n)."""

    array: Doubles
    batch: Batch

    @staticmethod
    def read(value: object, name: str, batch: Batch, n: int, *, log: bool) -> Transitions:
        array = to_array(value, name)
        is_used: dict[tuple[int, ...], Flags] = {(n, n): np.array(True)}
        if batch.length > 1:
            moves = batch.length - 1
            is_used[moves, n, n] = np.arange(1, batch.length)[:, None, None] < batch.lengths.max()
            is_used[moves, *batch.shape, n, n] = batch.is_used_by_time[1:, ..., None]
        if array.shape not in is_used:
            wanted = " or ".join(map(str, is_used))
            raise InputError(f"{name} has the shape {array.shape}, but it should be {wanted}")
        if array.ndim > 2:
            require_at_most(MAX_CHAIN_STATES, array.size, "transitions along a chain")
        return Transitions(without_padding(array, name, is_used[array.shape], log=log), batch)

    @property
    def _grid(self) -> tuple[int, int]:
        """How many different matrices there are along time, and along the batch."""
        times = self.batch.length - 1 if self.array.ndim > 2 else 1
        return times, self.batch.size if self.array.ndim > 3 else 1

    @property
    def terms(self) -> int:
        """The most moves that share a matrix."""
        times, sequences = self._grid
        return (self.batch.length // times) * (self.batch.size // sequences)

    def table(self, weights: Scaled) -> MoveTable:
        """`weights` are the plain weights of the array."""
        n = self.array.shape[-1]
        matrices = weights.reshape(-1, n, n)
        rows, columns = np.nonzero((~matrices.is_zero).any(axis=0))
        numbers = np.arange(len(matrices.mantissa)).reshape(self._grid).T
        return MoveTable(Block(rows, columns, matrices[:, rows, columns]), numbers)

    def moves(self, logs: Array, arithmetic: Arithmetic) -> list[DenseMoves]:
        """`logs` are the logarithms of the weights in each trial."""
        grid = logs.reshape(len(logs), *self._grid, *logs.shape[-2:])
        return [DenseMoves(matrices, arithmetic) for matrices in grid.swapaxes(0, 1)]

    def derivative(self, forward: Scaled, backward: Scaled) -> Scaled:
        """At the plain weights."""
        is_move = self.batch.is_used[:, 1:]
        before, after = forward[BEFORE_MOVES], backward[AFTER_MOVES]
        if self.array.ndim == 2:
            return summed_outer(before[is_move], after[is_move])
        by_time = []
        for t in range(self.batch.length - 1):
            outer = before[:, t, :, None] * after[:, t, None, :]
            outer = outer.where(is_move[:, t, None, None])
            by_time.append((outer.sum(axis=0) if self.array.ndim == 3 else outer).reshape(-1))
        return Scaled.joined(by_time).reshape(*self.array.shape)

    def tried_derivative(self, passes: Passes, *, of_logs: bool) -> Array:
        """Its logarithm, at the weights or at their logarithms. It is summed step by step."""
        times, sequences = self._grid
        shape = len(passes.after), times, sequences, *self.array.shape[-2:]
        totals = np.zeros_like(passes.after, shape=shape)
        for t in reversed(range(self.batch.length - 1)):
            terms = np.exp(passes.at_move(t, of_logs=of_logs))
            if sequences < self.batch.size:
                terms = terms.sum(axis=1, keepdims=True)
            totals[:, t % times] += terms
        logs: Array = np.log(totals).reshape(-1, *self.array.shape)
        return logs
