"""Connectionist temporal classification."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from exactwfa.errors import InputError, to_count
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.chains.arrays import (
    centered,
    to_floats,
    to_labels,
)
from exactwfa.testing.chains.tagger import (
    Tagger,
    require_room_for_scores,
    summed_by_label,
)
from exactwfa.testing.chains.trellis import Block
from exactwfa.testing.verdict.expected import Expected


def alignment(log_probs: object, target: object, blank: int) -> Alignment:
    table = to_floats(log_probs, "log_probs", None, None, log=True)
    frames, n_classes = table.shape
    labels = to_labels(target, "target", n_classes)
    if to_count(blank, "blank") >= n_classes or blank in labels:
        raise InputError(f"the blank is one of the {n_classes} classes, and is not in the target")
    classes = np.append(np.insert(labels, range(len(labels)), blank), blank)
    require_room_for_scores(frames, len(classes))
    return Alignment(table[:, classes], classes, n_classes)


class Alignment(Tagger):
    """The states are the labels with a blank around each. State i has the class `classes[i]`."""

    def __init__(self, scores: Doubles, classes: Indices, n_classes: int) -> None:
        self._scores, self._classes, self._n_classes = scores, classes, n_classes
        states = np.arange(len(classes))
        skipping = states[:-2][classes[2:] != classes[:-2]]  # over the blank between two labels
        sources = np.concatenate([states, states[:-1], skipping])
        targets = np.concatenate([states, states[1:], skipping + 2])
        moves = Block(sources, targets, Scaled.of(np.ones((1, len(sources)))))
        first = Scaled.of((states < 2).astype(float))
        super().__init__(first, moves, Scaled.exp(scores), first[::-1])

    @cached_property
    def centered(self) -> Tagger:
        return Alignment(centered(self._scores), self._classes, self._n_classes)

    @cached_property
    def marginals(self) -> Expected:
        return self.posterior("marginals", Alignment._of_classes, len(self._classes))

    @cached_property
    def gradient(self) -> Expected:
        return self.posterior("gradient", Alignment._of_classes, len(self._classes))

    def _of_classes(self, forward: Scaled, backward: Scaled) -> Scaled:
        return summed_by_label(self.of_states(forward, backward), self._classes, self._n_classes)
