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
from exactwfa.testing.chains.tagger import (
    AFTER_SCORES,
    BEFORE_SCORES,
    Tagger,
    require_room_for_scores,
    summed_by_label,
)
from exactwfa.testing.chains.trellis import Block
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
        start = self.posterior("gradient.start", HiddenMarkov._of_start)
        transition = self.posterior("gradient.transition", Tagger.of_moves, self.length)
        return Gradient({"start": start, "transition": transition, **self._gradient_of_scores()})

    @abstractmethod
    def _gradient_of_scores(self) -> dict[str, Expected]: ...

    def _of_start(self, forward: Scaled, backward: Scaled) -> Scaled:
        return backward[0, 0]


class _WithSymbols(HiddenMarkov):
    def __init__(
        self, start: Doubles, transition: Doubles, emission: Doubles, observations: Indices
    ) -> None:
        self._observations, self._n_symbols = observations, emission.shape[1]
        super().__init__(start, transition, Scaled.of(emission.T[observations]))

    @cached_property
    def centered(self) -> Tagger:
        return self  # plain probabilities are exact

    def _gradient_of_scores(self) -> dict[str, Expected]:
        return {
            "emission": self.posterior("gradient.emission", _WithSymbols._of_emission, self.length)
        }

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
        return {"log_emissions": self.posterior("gradient.log_emissions", Tagger.of_states)}
