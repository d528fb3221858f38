"""Chains in which matrices of moves alternate with scores of the states."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.chains.batch import Batch
from exactwfa.testing.chains.best_path import WithPaths
from exactwfa.testing.chains.forward_backward import Logs, Passes, runs_of
from exactwfa.testing.chains.logarithmic import (
    Exponential,
    LogStates,
    LogValue,
    Posterior,
    PosteriorFormula,
)
from exactwfa.testing.chains.tagger_errors import (
    EstimatedLogs,
    EstimatedPosterior,
    EstimatedWeights,
    Formula,
    evaluators,
)
from exactwfa.testing.chains.trellis import Block, Trellis, require_room, to_factors
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.verdict.estimated import Evaluators
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.reference import Reference

PROBABILITIES = 0.0, 1.0

# Position 2t of the trellis holds the vector before the scores of time t, and 2t + 1 the one after.
BEFORE_SCORES = np.s_[:, :-1:2]
AFTER_SCORES = np.s_[:, 1::2]
BEFORE_MOVES = np.s_[:, 1:-2:2]
AFTER_MOVES = np.s_[:, 2:-1:2]


def require_room_for_scores(batch: Batch, n_states: int) -> None:
    """Before a table of scores of this size is built."""
    require_room(batch.size * (2 * batch.length + 1), n_states)


class MoveTable(NamedTuple):
    """After time t, sequence i moves by the matrix `numbers[i, t]`. The numbers are broadcast."""

    matrices: Block
    numbers: Indices


def _to_trellis(
    batch: Batch, first: Scaled, moves: MoveTable, scores: Scaled, last: Scaled
) -> Trellis:
    require_room_for_scores(batch, scores.mantissa.shape[-1])
    states = np.arange(scores.mantissa.shape[-1])
    blocks = Block(0 * states, states, first), moves.matrices, Block(states, 0 * states, last)
    counts = [len(block.weights.mantissa) for block in blocks]
    of_moves, of_last, of_scores = np.cumsum(counts)  # the first number of each kind
    steps = np.zeros((batch.size, 2 * batch.length + 1), np.intp)
    steps[:, 0] = np.arange(counts[0])
    steps[AFTER_MOVES] = of_moves + moves.numbers
    steps[AFTER_SCORES][batch.is_used] = of_scores + np.arange(batch.lengths.sum())
    steps[np.arange(batch.size), 2 * batch.lengths] = of_last + np.arange(counts[2])
    diagonals = Block(states, states, scores[batch.is_used])
    factors = to_factors([*blocks, diagonals], len(states), parts=1)
    return Trellis(factors, steps, 2 * batch.lengths + 1)


class Tagger(WithPaths, ABC):
    """first, diag(scores[0]), moves, diag(scores[1]), moves, ..., diag(scores[L-1]), last.

    `scores` has the shape (sequences, time, states). `first` and `last` have one row, or one for
    each sequence. Sequence i of the `trellis` is sequence i of the flattened `batch`, which has
    the `shape` and the `lengths`.
    """

    positions_per_label = 2

    def __init__(
        self, batch: Batch, first: Scaled, moves: MoveTable, scores: Scaled, last: Scaled
    ) -> None:
        self.batch = batch
        self.batch_shape = batch.shape
        self.trellis = _to_trellis(batch, first, moves, scores, last)
        self._log_value = LogValue("log_value", self.trellis, batch.shaped)
        self._log_states = LogStates("log_states", self.trellis, self._after_scores)

    def _after_scores(self, vectors: Doubles) -> Doubles:
        return self.batch.by_time(vectors[AFTER_SCORES])

    @cached_property
    @abstractmethod
    def centered(self) -> Tagger: ...

    @abstractmethod
    def logs(self, arithmetic: Arithmetic, method: str) -> Logs:
        """The inputs of the plain evaluators."""

    @cached_property
    def _trials_of_value(self) -> Evaluators:
        return evaluators(self, Tagger._tried_value, has_rows=False)

    @cached_property
    def _trials_of_states(self) -> Evaluators:
        return evaluators(self, Tagger._tried_states)

    @cached_property
    def _trials_of_marginals(self) -> Evaluators:
        return evaluators(self, type(self)._tried_marginals)

    def _of_values(self, proven: Reference) -> Reference:
        """A family whose scores are computed widens the bounds by the rounding of that stage."""
        return proven

    def _of_forward_vectors(self, proven: Reference) -> Reference:
        return proven

    @property
    def log_value(self) -> Expected:
        return Expected(EstimatedLogs(self._of_values(self._log_value), self._trials_of_value))

    @cached_property
    def value(self) -> Expected:
        proven = self._of_values(Exponential("value", self._log_value))
        return Expected(EstimatedWeights(proven, self._trials_of_value))

    @property
    def log_states(self) -> Expected:
        proven = self._of_forward_vectors(self._log_states)
        return Expected(EstimatedLogs(proven, self._trials_of_states))

    @cached_property
    def states(self) -> Expected:
        proven = self._of_forward_vectors(Exponential("states", self._log_states))
        return Expected(EstimatedWeights(proven, self._trials_of_states))

    @cached_property
    def marginals(self) -> Expected:
        return self.marginals_named("marginals")

    def marginals_named(self, name: str) -> Expected:
        proven = self._posterior(name, Tagger.of_states, 1)
        proven.possible = PROBABILITIES
        trials = self._trials_of_marginals
        return Expected(EstimatedPosterior(proven, trials, self._log_value, is_by_time=True))

    def derivative(
        self, name: str, formula: PosteriorFormula, tried: Formula, terms: int
    ) -> Expected:
        """At weights other than the scores. `tried` is the formula of the plain evaluators."""
        proven = self._posterior(name, formula, terms)
        trials = evaluators(self, tried)
        return Expected(EstimatedPosterior(proven, trials, self._log_value, is_by_time=False))

    def _posterior(self, name: str, formula: PosteriorFormula, terms: int) -> Posterior:
        return Posterior(name, self, formula, terms, skips_zeros=bool(self.batch.shape))

    def _tried_value(self, passes: Passes) -> Array:
        return self.batch.shaped(passes.log_value())

    def _tried_states(self, passes: Passes) -> Array:
        return self.batch.by_time(passes.log_states())

    def _tried_marginals(self, passes: Passes) -> Array:
        return self.batch.by_time(passes.marginals())

    def of_states(self, forward: Scaled, backward: Scaled) -> Scaled:
        return (forward[AFTER_SCORES] * backward[AFTER_SCORES]).rearranged(self.batch.by_time)


def summed_by_label(table: Scaled, labels: Indices, count: int) -> Scaled:
    """Row k of the result is the sum of the rows that have the label k."""
    order, starts, distinct = runs_of(labels)
    sums = Scaled.zeros(count, table.mantissa.shape[1])
    sums[distinct] = table[order].run_sums(starts)
    return sums
