"""Chains in which one fixed matrix of moves alternates with scores of the states."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from operator import itemgetter

import numpy as np

from exactwfa.testing.bounds.scaled import Indices, Scaled
from exactwfa.testing.chains.best_path import WithPaths
from exactwfa.testing.chains.forward_backward import Logs, Passes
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
from exactwfa.testing.chains.trellis import Block, Trellis, require_room, summed_outer, to_factors
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.verdict.estimated import Evaluators
from exactwfa.testing.verdict.expected import Expected

PROBABILITIES = 0.0, 1.0

# Position 2t of the trellis holds the vector before the scores of time t, and 2t + 1 the one after.
BEFORE_SCORES = np.s_[0, :-1:2]
AFTER_SCORES = np.s_[0, 1::2]
_BEFORE_MOVES = np.s_[0, 1:-2:2]
_AFTER_MOVES = np.s_[0, 2:-1:2]
_FIRST, _MOVES, _LAST, _FIRST_SCORES = range(4)  # the numbers of the matrices


def require_room_for_scores(length: int, n_states: int) -> None:
    """Before a table of scores of this size is built."""
    require_room(2 * length + 1, n_states)


class Tagger(WithPaths, ABC):
    """first, diag(scores[0]), moves, diag(scores[1]), moves, ..., diag(scores[L-1]), last."""

    positions_per_label = 2

    def __init__(self, first: Scaled, moves: Block, scores: Scaled, last: Scaled) -> None:
        self.length, n = scores.mantissa.shape
        diagonals = Block(np.arange(n), np.arange(n), scores)
        blocks = [Block.of(first[None]), moves, Block.of(last[:, None]), diagonals]
        steps = np.full((1, 2 * self.length + 1), _MOVES)
        steps[0, 0] = _FIRST
        steps[AFTER_SCORES] = _FIRST_SCORES + np.arange(self.length)
        steps[0, -1] = _LAST
        self.trellis = Trellis(to_factors(blocks, n, parts=1), steps)
        self._log_value = LogValue("log_value", self.trellis, itemgetter(0))
        self._log_states = LogStates("log_states", self.trellis, itemgetter(AFTER_SCORES))

    @cached_property
    @abstractmethod
    def centered(self) -> Tagger: ...

    @abstractmethod
    def logs(self, arithmetic: Arithmetic, method: str) -> Logs:
        """The inputs of the plain evaluators."""

    @cached_property
    def _trials_of_value(self) -> Evaluators:
        return evaluators(self, Tagger._tried_value)

    @cached_property
    def _trials_of_states(self) -> Evaluators:
        return evaluators(self, Tagger._tried_states)

    @cached_property
    def _trials_of_marginals(self) -> Evaluators:
        return evaluators(self, type(self)._tried_marginals)

    @property
    def log_value(self) -> Expected:
        return Expected(EstimatedLogs(self._log_value, self._trials_of_value))

    @cached_property
    def value(self) -> Expected:
        proven = Exponential("value", self._log_value)
        return Expected(EstimatedWeights(proven, self._trials_of_value))

    @property
    def log_states(self) -> Expected:
        return Expected(EstimatedLogs(self._log_states, self._trials_of_states))

    @cached_property
    def states(self) -> Expected:
        proven = Exponential("states", self._log_states)
        return Expected(EstimatedWeights(proven, self._trials_of_states))

    @cached_property
    def marginals(self) -> Expected:
        return self.marginals_named("marginals")

    def marginals_named(self, name: str) -> Expected:
        proven = Posterior(name, self, Tagger.of_states, 1)
        proven.possible = PROBABILITIES
        return Expected(
            EstimatedPosterior(proven, self._trials_of_marginals, self._log_value, is_by_time=True)
        )

    def derivative(
        self, name: str, formula: PosteriorFormula, tried: Formula, terms: int
    ) -> Expected:
        """At weights that all times share. `tried` is the formula of the plain evaluators."""
        proven = Posterior(name, self, formula, terms)
        trials = evaluators(self, tried)
        return Expected(EstimatedPosterior(proven, trials, self._log_value, is_by_time=False))

    def _tried_value(self, passes: Passes) -> Array:
        return passes.log_value()

    def _tried_states(self, passes: Passes) -> Array:
        return passes.log_states()

    def _tried_marginals(self, passes: Passes) -> Array:
        return passes.marginals()

    def of_states(self, forward: Scaled, backward: Scaled) -> Scaled:
        return forward[AFTER_SCORES] * backward[AFTER_SCORES]

    def of_moves(self, forward: Scaled, backward: Scaled) -> Scaled:
        """The derivative at the plain weights of the moves."""
        return summed_outer(forward[_BEFORE_MOVES], backward[_AFTER_MOVES])


def summed_by_label(table: Scaled, labels: Indices, count: int) -> Scaled:
    """Column k of the result is the sum of the columns that have the label k."""
    sums = Scaled.zeros(len(table.mantissa), count)
    for label in np.unique(labels):
        sums[:, label] = table[:, labels == label].sum()
    return sums
