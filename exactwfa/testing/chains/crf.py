"""Linear-chain conditional random fields."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.chains.arrays import (
    centered,
    to_floats,
)
from exactwfa.testing.chains.family import Gradient
from exactwfa.testing.chains.forward_backward import DenseMoves, Logs, Passes
from exactwfa.testing.chains.tagger import (
    Tagger,
)
from exactwfa.testing.chains.tagger_errors import moved_scores
from exactwfa.testing.chains.trellis import Block
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array


def random_field(scores: object, transitions: object, start: object, end: object) -> RandomField:
    table = to_floats(scores, "scores", None, None, log=True)
    n = table.shape[1]
    moves = to_floats(transitions, "transitions", n, n, log=True)
    given = {"start": start, "end": end}
    ends = {name: to_floats(x, name, n, log=True) for name, x in given.items() if x is not None}
    return RandomField(table, moves, ends)


class RandomField(Tagger):
    """`ends` holds the scores "start" and "end", where they were given."""

    def __init__(self, scores: Doubles, transitions: Doubles, ends: dict[str, Doubles]) -> None:
        self._scores, self._transitions, self._ends = scores, transitions, ends
        absent = np.zeros(len(transitions))
        first, last = (Scaled.exp(ends.get(name, absent)) for name in ("start", "end"))
        super().__init__(first, Block.of(Scaled.exp(transitions)), Scaled.exp(scores), last)

    @cached_property
    def centered(self) -> Tagger:
        ends = {name: centered(x) for name, x in self._ends.items()}
        return RandomField(centered(self._scores), centered(self._transitions, None), ends)

    @cached_property
    def gradient(self) -> Gradient:
        parts = {
            "scores": self.marginals_named("gradient.scores"),
            "transitions": self.derivative(
                "gradient.transitions",
                RandomField._of_transitions,
                RandomField._tried_transitions,
                self.length,
            ),
        }
        for name in self._ends:
            time = 0 if name == "start" else -1
            parts[name] = self.marginals_named(f"gradient.{name}")[time]
        return Gradient(parts)

    def _of_transitions(self, forward: Scaled, backward: Scaled) -> Scaled:
        return self.of_moves(forward, backward) * Scaled.exp(self._transitions)

    def logs(self, arithmetic: Arithmetic, method: str) -> Logs:
        absent = np.zeros(len(self._transitions))
        first, last = (
            moved_scores(arithmetic, self._ends.get(x, absent)) for x in ("start", "end")
        )
        moves = DenseMoves(arithmetic.logs(self._transitions), arithmetic)
        return Logs(first, moves, moved_scores(arithmetic, self._scores), last)

    def _tried_transitions(self, passes: Passes) -> Array:
        return passes.at_moves(of_logs=True)
