"""Hidden Markov models."""

from __future__ import annotations

from abc import abstractmethod
from functools import cached_property

import numpy as np

from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.chains.arrays import (
    centered,
    require_probabilities,
    require_shape,
    to_array,
    to_probabilities,
)
from exactwfa.testing.chains.batch import Batch, to_padded_labels, to_scores
from exactwfa.testing.chains.family import Gradient
from exactwfa.testing.chains.forward_backward import Logs, Passes, logsumexp, runs_of
from exactwfa.testing.chains.tagger import (
    AFTER_SCORES,
    BEFORE_SCORES,
    Tagger,
    require_room_for_scores,
    summed_by_label,
)
from exactwfa.testing.chains.tagger_errors import moved_scores
from exactwfa.testing.chains.transitions import Transitions
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.verdict.expected import Expected


def hidden_markov(
    start: object,
    transition: object,
    emission: object,
    observations: object,
    log_emissions: object,
    lengths: object,
) -> HiddenMarkov:
    first = to_probabilities(start, "start", None)
    n = len(first)
    if log_emissions is not None and emission is None and observations is None:
        batch, scores = to_scores(log_emissions, "log_emissions", n, lengths)
        return _WithScores(first, _to_transitions(transition, batch, n), batch.by_sequence(scores))
    if log_emissions is not None or emission is None or observations is None:
        raise InputError("give either emission and observations, or log_emissions")
    table = to_probabilities(emission, "emission", n, None)
    batch, symbols = _to_symbols(observations, table.shape[1], lengths)
    require_room_for_scores(batch, n)
    return _WithSymbols(first, _to_transitions(transition, batch, n), table, symbols)


def _to_transitions(transition: object, batch: Batch, n: int) -> Transitions:
    transitions = Transitions.read(transition, "transition", batch, n, log=False)
    require_probabilities(transitions.array, "transition")
    return transitions


def _to_symbols(observations: object, count: int, lengths: object) -> tuple[Batch, Indices]:
    """With a row for each sequence."""
    array = to_array(observations, "observations")
    if array.shape[1:] == (1,) and lengths is None:
        array = array[:, 0]  # hmmlearn takes one sequence as a column
    require_shape(array.shape, "observations", (None,) * max(array.ndim, 1))
    batch = Batch(len(array), array.shape[1:], lengths)
    symbols = to_padded_labels(array, "observations", batch.is_used_by_time[..., 0], count)
    return batch, batch.by_sequence(symbols)[..., 0]


class HiddenMarkov(Tagger):
    def __init__(self, start: Doubles, transitions: Transitions, scores: Scaled) -> None:
        self._start = start
        self._transitions = transitions
        moves = transitions.table(Scaled.of(transitions.array))
        last = Scaled.of(np.ones((1, len(start))))
        super().__init__(transitions.batch, Scaled.of(start[None]), moves, scores, last)

    @cached_property
    def gradient(self) -> Gradient:
        start = self.derivative(
            "gradient.start", HiddenMarkov._of_start, HiddenMarkov._tried_start, self.batch.size
        )
        transition = self.derivative(
            "gradient.transition",
            HiddenMarkov._of_transition,
            HiddenMarkov._tried_transition,
            self._transitions.terms,
        )
        return Gradient({"start": start, "transition": transition, **self._gradient_of_scores()})

    @abstractmethod
    def _gradient_of_scores(self) -> dict[str, Expected]: ...

    def _of_start(self, forward: Scaled, backward: Scaled) -> Scaled:
        return backward[:, 0].sum(axis=0)

    def _of_transition(self, forward: Scaled, backward: Scaled) -> Scaled:
        return self._transitions.derivative(forward, backward)

    def logs(self, arithmetic: Arithmetic, method: str) -> Logs:
        first = np.log(arithmetic.signals(self._start[None]))
        logs = np.log(arithmetic.signals(self._transitions.array))
        moves = self._transitions.moves(logs, arithmetic)
        return Logs(first, moves, self._log_scores(arithmetic), np.zeros_like(first), self.batch)

    @abstractmethod
    def _log_scores(self, arithmetic: Arithmetic) -> Array: ...

    def _tried_start(self, passes: Passes) -> Array:
        return logsumexp(passes.at_arrivals[..., 0, :])

    def _tried_transition(self, passes: Passes) -> Array:
        return self._transitions.tried_derivative(passes, of_logs=False)


class _WithSymbols(HiddenMarkov):
    def __init__(
        self, start: Doubles, transitions: Transitions, emission: Doubles, observations: Indices
    ) -> None:
        self._emission = emission
        self._observations, self._n_symbols = observations, emission.shape[1]
        super().__init__(start, transitions, Scaled.of(emission.T[observations]))

    @cached_property
    def centered(self) -> Tagger:
        return self  # plain probabilities are exact

    def _gradient_of_scores(self) -> dict[str, Expected]:
        formulas = _WithSymbols._of_emission, _WithSymbols._tried_emission
        terms = int(self.batch.lengths.sum())
        return {"emission": self.derivative("gradient.emission", *formulas, terms)}

    def _log_scores(self, arithmetic: Arithmetic) -> Array:
        return np.log(arithmetic.signals(self._emission.T[self._observations]))

    def _tried_emission(self, passes: Passes) -> Array:
        by_time = np.exp(passes.at_scores())
        sums = np.zeros_like(by_time, shape=(len(by_time), self._n_symbols, len(self._start)))
        for t, symbols in enumerate(self._observations.T):
            order, starts, distinct = runs_of(symbols)
            sums[:, distinct] += np.add.reduceat(by_time[:, order, t], starts, axis=1)
        logs: Array = np.log(sums).swapaxes(1, 2)
        return logs

    def _of_emission(self, forward: Scaled, backward: Scaled) -> Scaled:
        is_used = self.batch.is_used
        terms = (forward[BEFORE_SCORES] * backward[AFTER_SCORES])[is_used]
        sums = summed_by_label(terms, self._observations[is_used], self._n_symbols)
        return sums.rearranged(np.transpose)


class _WithScores(HiddenMarkov):
    def __init__(self, start: Doubles, transitions: Transitions, log_emissions: Doubles) -> None:
        self._log_emissions = log_emissions
        super().__init__(start, transitions, Scaled.exp(log_emissions))

    @cached_property
    def centered(self) -> Tagger:
        return _WithScores(self._start, self._transitions, centered(self._log_emissions))

    def _gradient_of_scores(self) -> dict[str, Expected]:
        return {"log_emissions": self.marginals_named("gradient.log_emissions")}

    def _log_scores(self, arithmetic: Arithmetic) -> Array:
        return moved_scores(arithmetic, self._log_emissions)
