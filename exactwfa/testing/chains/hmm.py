"""Hidden Markov models."""

from __future__ import annotations

from abc import abstractmethod
from functools import cached_property

import numpy as np

from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.chains.arrays import (
    centered,
    require_shape,
    to_floats,
    to_labels,
    to_probabilities,
)
from exactwfa.testing.chains.family import Gradient
from exactwfa.testing.chains.forward_backward import DenseMoves, Logs, Passes
from exactwfa.testing.chains.tagger import (
    AFTER_SCORES,
    BEFORE_SCORES,
    Tagger,
    require_room_for_scores,
    summed_by_label,
)
from exactwfa.testing.chains.tagger_errors import moved_scores
from exactwfa.testing.chains.trellis import Block
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.verdict.expected import Expected


def hidden_markov(
    start: object, transition: object, emission: object, observations: object, log_emissions: object
) -> HiddenMarkov:
    first = to_probabilities(start, "start", None)
    n = len(first)
    moves = to_probabilities(transition, "transition", n, n)
    if log_emissions is not None and emission is None and observations is None:
        return _WithScores(
            first, moves, to_floats(log_emissions, "log_emissions", None, n, log=True)
        )
    if log_emissions is not None or emission is None or observations is None:
        raise InputError("give either emission and observations, or log_emissions")
    table = to_probabilities(emission, "emission", n, None)
    labels = to_labels(observations, "observations", table.shape[1])
    require_shape(labels.shape, "observations", (None,))
    require_room_for_scores(len(labels), n)
    return _WithSymbols(first, moves, table, labels)


class HiddenMarkov(Tagger):
    def __init__(self, start: Doubles, transition: Doubles, scores: Scaled) -> None:
        self._start, self._transition = start, transition
        moves = Block.of(Scaled.of(transition))
        super().__init__(Scaled.of(start), moves, scores, Scaled.of(np.ones(len(start))))

    @cached_property
    def gradient(self) -> Gradient:
        start = self.derivative(
            "gradient.start", HiddenMarkov._of_start, HiddenMarkov._tried_start, 1
        )
        transition = self.derivative(
            "gradient.transition", Tagger.of_moves, HiddenMarkov._tried_transition, self.length
        )
        return Gradient({"start": start, "transition": transition, **self._gradient_of_scores()})

    @abstractmethod
    def _gradient_of_scores(self) -> dict[str, Expected]: ...

    def _of_start(self, forward: Scaled, backward: Scaled) -> Scaled:
        return backward[0, 0]

    def logs(self, arithmetic: Arithmetic, method: str) -> Logs:
        first = np.log(arithmetic.signals(self._start))
        moves = DenseMoves(np.log(arithmetic.signals(self._transition)), arithmetic)
        return Logs(first, moves, self._log_scores(arithmetic), np.zeros_like(first))

    @abstractmethod
    def _log_scores(self, arithmetic: Arithmetic) -> Array: ...

    def _tried_start(self, passes: Passes) -> Array:
        return passes.at_arrivals()[..., 0, :]

    def _tried_transition(self, passes: Passes) -> Array:
        return passes.at_moves(of_logs=False)


class _WithSymbols(HiddenMarkov):
    def __init__(
        self, start: Doubles, transition: Doubles, emission: Doubles, observations: Indices
    ) -> None:
        self._emission = emission
        self._observations, self._n_symbols = observations, emission.shape[1]
        super().__init__(start, transition, Scaled.of(emission.T[observations]))

    @cached_property
    def centered(self) -> Tagger:
        return self  # plain probabilities are exact

    def _gradient_of_scores(self) -> dict[str, Expected]:
        formulas = _WithSymbols._of_emission, _WithSymbols._tried_emission
        return {"emission": self.derivative("gradient.emission", *formulas, self.length)}

    def _log_scores(self, arithmetic: Arithmetic) -> Array:
        return np.log(arithmetic.signals(self._emission.T[self._observations]))

    def _tried_emission(self, passes: Passes) -> Array:
        by_time = np.exp(passes.at_scores())
        sums = np.zeros_like(by_time, shape=(len(by_time), len(self._start), self._n_symbols))
        for t, symbol in enumerate(self._observations):
            sums[..., symbol] += by_time[..., t, :]
        logs: Array = np.log(sums)
        return logs

    def _of_emission(self, forward: Scaled, backward: Scaled) -> Scaled:
        by_time = forward[BEFORE_SCORES] * backward[AFTER_SCORES]
        return summed_by_label(
            by_time.rearranged(np.transpose), self._observations, self._n_symbols
        )


class _WithScores(HiddenMarkov):
    def __init__(self, start: Doubles, transition: Doubles, log_emissions: Doubles) -> None:
        self._log_emissions = log_emissions
        super().__init__(start, transition, Scaled.exp(log_emissions))

    @cached_property
    def centered(self) -> Tagger:
        return _WithScores(self._start, self._transition, centered(self._log_emissions))

    def _gradient_of_scores(self) -> dict[str, Expected]:
        return {"log_emissions": self.marginals_named("gradient.log_emissions")}

    def _log_scores(self, arithmetic: Arithmetic) -> Array:
        return moved_scores(arithmetic, self._log_emissions)
