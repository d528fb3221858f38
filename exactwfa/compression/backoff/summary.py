"""How far the states of a back-off model are from adding up to 1."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from exactwfa.compression.backoff.states import States
from exactwfa.ngrams.tables import Tables


@dataclass(frozen=True)
class StateSums:
    """Over the states that a sentence can reach, in floating point."""

    least: float
    greatest: float
    worst_context: tuple[str, ...]  # whose sum is farthest from 1, as a ratio
    worst: float
    n_reachable: int


def state_sums(tables: Tables) -> StateSums:
    """It also works for a model that never ends a sentence."""
    with np.errstate(all="ignore"):
        states = States(tables)
        reachable = states.is_reachable.nonzero()[0]
        sums = states.sums[reachable]
        worst = np.abs(states.log_sums[reachable]).argmax()
    context = tables.trie.ngram(int(reachable[worst]))
    return StateSums(float(sums.min()), float(sums.max()), context, float(sums[worst]), len(sums))
