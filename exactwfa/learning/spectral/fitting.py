"""From counts to weights: scale the blocks, decompose them once, and read off any rank."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.sparse import diags_array, hstack

from exactwfa.learning.hankel.empirical import Counts
from exactwfa.learning.hankel.samples import Array
from exactwfa.learning.spectral import algorithm
from exactwfa.learning.spectral.algorithm import Arrays, Truncation, gram_truncation

_PRIOR_COUNT = 5  # added to the count of each context, so that rare ones are not blown up
_LEAST_SQUARED_DISTANCE = 1e-6  # so that a copy of the target gets a finite share


class Decomposition:
    """Rows and columns are divided by the roots of their frequencies, which evens out the noise.

    That changes no rank and no function. `shares` weigh the tasks against each other.
    """

    def __init__(self, tasks: Sequence[Counts], shares: Sequence[float], max_rank: int) -> None:
        weighted = list(zip(np.array(shares) / sum(shares), tasks, strict=True))
        frequencies = sum(w * task.of_rows / task.size for w, task in weighted)
        down = (frequencies + _PRIOR_COUNT / tasks[0].size) ** -0.5
        across = [np.sqrt(w / (float(x.size) * (x.of_columns + _PRIOR_COUNT))) for w, x in weighted]
        blocks = [down[:, None] * task.block.toarray() for task in tasks]
        ends = np.stack([block[:, 0] for block in blocks], 1) / [task.size for task in tasks]
        self._slices = [block * scale for block, scale in zip(blocks, across, strict=True)]
        shifted = hstack([task.shifted for task in tasks], "csr") @ diags_array(np.hstack(across))
        shifted = diags_array(np.resize(down, shifted.shape[0])) @ shifted
        self._whole = gram_truncation(np.hstack(self._slices), max_rank)
        joint = algorithm.joint_automaton(self._whole, shifted, ends)
        # The initial vector is the row of the empty prefix, whose scale is undone here.
        self._joint = joint._replace(initial=joint.initial / down[0])
        self._own: dict[int, Truncation] = {}
        self._max_rank = max_rank
        self.singular_values = self._whole.singular_values

    def joint(self, rank: int) -> Arrays:
        return self._joint.leading(rank)

    def of_task(self, task: int, rank: int, task_rank: int | None = None) -> Arrays:
        """Without a rank for the task, there is no projection."""
        if task_rank is None:
            return self.joint(rank).component(task)
        if task not in self._own:
            self._own[task] = gram_truncation(self._slices[task], self._max_rank)
        whole = self._whole.leading(rank)
        own = self._own[task].leading(task_rank)
        return algorithm.projected(self.joint(rank), whole, own, task)


def nearness(tasks: Sequence[Counts]) -> Array:
    """Shares for the related tasks, which fall with their Hellinger distance from the first."""
    target, *others = (np.sqrt(task.block.toarray() / max(1, task.block.sum())) for task in tasks)
    squared_distances = [((other - target) ** 2).sum() for other in others]
    closeness = np.array([(x + _LEAST_SQUARED_DISTANCE) ** -2 for x in squared_distances])
    return closeness / closeness.sum()
