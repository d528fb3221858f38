"""Linear-chain conditional random fields."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.chains.arrays import (
    centered,
    to_floats,
)
from exactwfa.testing.chains.batch import to_scores
from exactwfa.testing.chains.family import Gradient
from exactwfa.testing.chains.forward_backward import Logs, Passes
from exactwfa.testing.chains.tagger import (
    Tagger,
)
from exactwfa.testing.chains.tagger_errors import moved_scores
from exactwfa.testing.chains.transitions import Transitions
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.views import Indexed, Summed


def random_field(
    scores: object, transitions: object, start: object, end: object, lengths: object
) -> RandomField:
    batch, table = to_scores(scores, "scores", None, lengths)
    n = table.shape[-1]
    moves = Transitions.read(transitions, "transitions", batch, n, log=True)
    given = {"start": start, "end": end}
    ends = {name: to_floats(x, name, n, log=True) for name, x in given.items() if x is not None}
    return RandomField(batch.by_sequence(table), moves, ends)


class RandomField(Tagger):
    """`ends` holds the scores "start" and "end", where they were given."""

    def __init__(self, scores: Doubles, transitions: Transitions, ends: dict[str, Doubles]) -> None:
        self._scores = scores
        self._transitions = transitions
        self._ends = ends
        first, last = (Scaled.exp(self._scores_at(name)) for name in ("start", "end"))
        moves = transitions.table(Scaled.exp(transitions.array))
        super().__init__(transitions.batch, first, moves, Scaled.exp(scores), last)

    def _scores_at(self, end: str) -> Doubles:
        return self._ends.get(end, np.zeros(self._scores.shape[-1]))[None]

    @cached_property
    def centered(self) -> Tagger:
        ends = {name: centered(x) for name, x in self._ends.items()}
        moves = self._transitions._replace(array=centered(self._transitions.array, (-2, -1)))
        return RandomField(centered(self._scores), moves, ends)

    @cached_property
    def gradient(self) -> Gradient:
        parts = {
            "scores": self.marginals_named("gradient.scores"),
            "transitions": self.derivative(
                "gradient.transitions",
                RandomField._of_transitions,
                RandomField._tried_transitions,
                self._transitions.terms,
            ),
        }
        return Gradient(parts | {end: self._gradient_at(end) for end in self._ends})

    def _gradient_at(self, end: str) -> Expected:
        """It is the marginals of the first or the last position, summed over the batch."""
        batch = self.batch
        name = f"gradient.{end}"
        times = batch.shaped(batch.lengths - 1) if end == "end" else 0
        places = times, *np.indices(batch.shape)
        rows = Indexed(self.marginals_named(name).reference, places, name, is_complex=False)
        return Expected(Summed(rows, len(batch.shape), name) if batch.shape else rows)

    def _of_transitions(self, forward: Scaled, backward: Scaled) -> Scaled:
        return self._transitions.derivative(forward, backward) * Scaled.exp(self._transitions.array)

    def logs(self, arithmetic: Arithmetic, method: str) -> Logs:
        first, last = (moved_scores(arithmetic, self._scores_at(x)) for x in ("start", "end"))
        moves = self._transitions.moves(arithmetic.logs(self._transitions.array), arithmetic)
        return Logs(first, moves, moved_scores(arithmetic, self._scores), last, self.batch)

    def _tried_transitions(self, passes: Passes) -> Array:
        return self._transitions.tried_derivative(passes, of_logs=True)
