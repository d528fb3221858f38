"""Plain evaluators for taggers. Every result is a logarithm, so its errors are relative ones.

A vector has the shape (trials, sequences, states), and a table (trials, sequences, time, states).
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from exactwfa.testing.bounds.scaled import Flags, Indices
from exactwfa.testing.chains.batch import Batch
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.precision import narrowest

_LEAST_SUM_OF_TWIN = 1e-280  # of plain weights: no term that matters has underflowed


def largest(logs: Array, axis: int = -1) -> Array:
    """It keeps the axis, and is 0 in place of -inf so that it can be subtracted."""
    top: Array = logs.max(axis=axis, keepdims=True)
    top[np.isinf(top)] = 0
    return top


def logsumexp(terms: Array, axis: int = -2) -> Array:
    top = largest(terms, axis)
    sums: Array = np.log(np.exp(terms - top).sum(axis=axis)) + top.squeeze(axis)
    return sums


def logaddexp(terms: Array, axis: int = -2) -> Array:
    sums: Array = np.logaddexp.reduce(terms, axis=axis)
    return sums


def runs_of(labels: Indices) -> tuple[Indices, Indices, Indices]:
    """The order that sorts the labels, where each run of equal ones then starts, and its label."""
    order = np.argsort(labels, kind="stable")
    distinct, starts = np.unique(labels[order], return_index=True)
    return order, starts, distinct


class DenseMoves:
    """A matrix of logarithms for each trial and for one or each sequence, from row to column."""

    def __init__(self, logs: Array, arithmetic: Arithmetic) -> None:
        self.logs = logs
        self._arithmetic = arithmetic
        form = narrowest(arithmetic.precision)
        least_sum = 2.0**form.least_normal_exponent / form.unit_roundoff
        self._least_sum = _LEAST_SUM_OF_TWIN if arithmetic.is_twin else least_sum

    def reversed(self) -> DenseMoves:
        return DenseMoves(self.logs.swapaxes(-1, -2).copy(), self._arithmetic)

    def terms(self, vector: Array) -> Array:
        """Those of each new state lie along the last axis but one."""
        terms: Array = vector[..., None] + self.logs
        return terms

    @cached_property
    def _plain(self) -> tuple[Array, Array]:
        top = largest(self.logs, -2)
        return self._arithmetic.operand(np.exp(self.logs - top)), top[..., 0, :]

    def product(self, vector: Array) -> Array:
        """By plain weights. To lose a state to underflow is a fault, so logarithms keep those."""
        matrix, log_scales = self._plain
        sums = (self._arithmetic.operand(np.exp(vector))[..., None, :] @ matrix)[..., 0, :]
        logs: Array = np.log(sums) + log_scales
        is_safe = (sums > self._least_sum) & np.isfinite(sums)
        return logs if is_safe.all() else np.where(is_safe, logs, logsumexp(self.terms(vector)))


class BandMoves:
    """A state stays or goes on by one. It may go on by two if it `can_skip`."""

    def __init__(self, can_skip: Flags, is_reversed: bool = False) -> None:
        self._can_skip = can_skip
        n = can_skip.shape[1]
        states = np.arange(n)
        sources = states + np.arange(3)[:, None] * (1 if is_reversed else -1)
        self._is_absent = np.tile((sources < 0) | (sources >= n), (len(can_skip), 1, 1))
        self._sources = sources % n
        self._is_absent[:, 2] |= ~can_skip[:, states if is_reversed else self._sources[2]]

    def reversed(self) -> BandMoves:
        return BandMoves(self._can_skip, is_reversed=True)

    def terms(self, vector: Array) -> Array:
        terms: Array = vector.take(self._sources, axis=-1)
        np.copyto(np.asarray(terms), -np.inf, where=self._is_absent)
        return terms

    def product(self, vector: Array) -> Array:
        return logsumexp(self.terms(vector))


Moves: TypeAlias = DenseMoves | BandMoves


class Logs(NamedTuple):
    """The weights of a tagger, as the code holds them. There is one move, or one for each time."""

    first: Array
    moves: Sequence[Moves]
    scores: Array
    last: Array
    batch: Batch


class Passes:
    """The forward pass by one method, and the backward pass if it is asked for.

    "rescaled" divides the vector by its largest entry at each step, and the backward pass by the
    same scales. "steps" does so too, but it multiplies the scales without any rounding.
    The forward pass runs on through the padding, but no result depends on what it finds there.
    """

    def __init__(self, logs: Logs, method: str) -> None:
        self.logs = logs
        self._method = method
        self.is_rescaled = method in ("rescaled", "steps")
        self._add = logaddexp if method == "logaddexp" else logsumexp
        self._length = logs.scores.shape[-2]
        self._is_used = logs.batch.is_used[..., None]
        self._ends = np.s_[:, np.arange(logs.batch.size), logs.batch.lengths - 1]
        self._forward()

    def _step(self, vector: Array, moves: Sequence[Moves], t: int) -> Array:
        """Between the times t and t + 1."""
        move = moves[t % len(moves)]
        return move.product(vector) if self.is_rescaled else self._add(move.terms(vector))

    def _forward(self) -> None:
        first, moves, scores, last, _ = self.logs
        self._peaks = largest(scores) if self.is_rescaled else np.zeros_like(scores[..., :1])
        self._scores = scores - self._peaks
        self._scales = np.zeros_like(self._peaks)
        self._before = np.empty_like(scores)
        self.after = np.empty_like(scores)  # the scores of each time, and its rescaling
        vector = first
        for t in range(self._length):
            if t:
                vector = self._step(vector, moves, t - 1)
            self._before[..., t, :] = vector
            vector = vector + self._scores[..., t, :]
            if self.is_rescaled:
                scale = largest(vector)
                self._scales[..., t, :] = scale
                vector = vector - scale
            self.after[..., t, :] = vector
        self._total = self._add(self.after[self._ends] + last, -1)
        self._has_posterior = self._is_used & (np.asarray(self._total) != -np.inf)[..., None, None]

    @cached_property
    def _summed_scales(self) -> Array:
        scales = self._peaks + self._scales
        if self._method == "steps":
            scales = np.asarray(scales, float)
        sums: Array = np.add.accumulate(scales, axis=-2) if self.is_rescaled else scales
        return sums

    def log_value(self) -> Array:
        value: Array = self._plus_scales(self._total, self._summed_scales[self._ends][..., 0])
        return value

    def log_states(self) -> Array:
        return np.where(self._is_used, self._plus_scales(self.after, self._summed_scales), -np.inf)

    def _plus_scales(self, logs: Array, scales: Array) -> Array:
        sums: Array = (np.asarray(logs) if self._method == "steps" else logs) + scales
        return sums

    def growth(self) -> Array:
        """From each time to the end. Automatic differentiation has its error as a common factor."""
        value = np.asarray(self.log_value(), float)
        growth = value[..., None, None] - np.asarray(self.log_states()).max(axis=-1, keepdims=True)
        return self.logs.batch.by_time(np.where(self._has_posterior, growth, 0))

    @cached_property
    def _backward(self) -> Array:
        """Over the value."""
        moves = [move.reversed() for move in self.logs.moves]
        scores = self._scores - self._scales
        table = np.empty_like(scores)
        vector = self.logs.last
        for t in reversed(range(self._length)):
            table[..., t, :] = vector
            if t:
                vector = self._step(vector + scores[..., t, :], moves, t - 1)
                vector = np.where(self._is_used[:, t], vector, self.logs.last)
        quotients: Array = table - self._total[..., None, None]
        return quotients

    def _posterior(self, logs: Array) -> Array:
        """Nothing comes from the padding, or from a sequence whose value is zero."""
        return np.where(self._has_posterior, logs, -np.inf)

    def marginals(self) -> Array:
        return self._posterior(self.after + self._backward)

    @cached_property
    def at_arrivals(self) -> Array:
        """The derivative at the plain vector that the scores of each time multiply."""
        return self._posterior(self._scores - self._scales + self._backward)

    def at_scores(self) -> Array:
        """The derivative at the plain weights of the scores."""
        return self._posterior(self._before + self._backward - self._scales - self._peaks)

    def at_move(self, t: int, *, of_logs: bool) -> Array:
        """The derivative at the dense matrix after time t, or at its logarithms."""
        move = self.logs.moves[t % len(self.logs.moves)]
        vector = np.where(self._is_used[:, t], self.after[..., t, :], -np.inf)
        departures = move.terms(vector) if of_logs else vector[..., None]
        logs: Array = departures + self.at_arrivals[..., t + 1, None, :]
        return logs
