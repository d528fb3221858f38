"""How near tasks are to each other, and how far noise moves a singular subspace. In float64."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from exactwfa.arithmetic.weights import real_value
from exactwfa.errors import InputError, to_count
from exactwfa.kernels.construct import items, to_matrix
from exactwfa.learning.algorithm import float_truncation
from exactwfa.learning.empirical import empirical_hankel
from exactwfa.learning.samples import Array
from exactwfa.linalg.export import float_array


def _projector(matrix: Array, rank: int) -> Array:
    """Onto the leading left singular vectors; fewer, if the matrix has a lower rank."""
    truncation = float_truncation(matrix, to_count(rank, "the rank", 1))
    basis = truncation.basis[:, truncation.solved.any(axis=0)]
    return basis @ basis.T


def subspace_distances(
    samples: Any, *, rank: int = 50, statistic: str = "substring", basis_size: int = 300
) -> Array:
    """The Frobenius distances between the projectors of the tasks' Hankel blocks, as a matrix."""
    if not (tasks := items(samples)):
        raise InputError("give at least one sample")
    counts = empirical_hankel(
        tasks[0], tasks[1:], statistic=statistic, basis_size=basis_size
    ).counts
    projectors = [_projector(block.toarray().astype(float), rank) for block in counts]
    return np.array([[np.linalg.norm(a - b) for b in projectors] for a in projectors])


def closest_tasks(words: Any, related: Any, count: int, **options: Any) -> list[int]:
    """The places in `related` of the nearest tasks, nearest first, by `subspace_distances`."""
    distances = subspace_distances([words, *items(related)], **options)[0, 1:]
    return [
        int(i)
        for i in np.argsort(distances, kind="stable")[: to_count(count, "the number of tasks")]
    ]


class Perturbation(NamedTuple):
    """`error` is between the projectors of M and M + E, in the Frobenius norm. `bound` is the
    poster's, for noise with no preferred direction. `guarantee` holds for any noise: it is
    2 sqrt(2) times `relative_noise`, which is |E| / s_R."""

    error: float
    bound: float
    guarantee: float
    relative_noise: float


def perturbation_bound(matrix: Any, noise: Any, rank: int, delta: float = 0.05) -> Perturbation:
    """The poster's bound for a matrix of this rank, at confidence 1 - delta, and the error."""
    matrix, noise = (_floats(x) for x in (matrix, noise))
    if matrix.shape != noise.shape or not matrix.size or not 0 < real_value(delta) < 1:
        raise InputError("expected two finite matrices of one shape, and a delta between 0 and 1")
    if np.linalg.matrix_rank(matrix) != to_count(rank, "the rank", 1):
        raise InputError(
            f"the matrix has the numerical rank {np.linalg.matrix_rank(matrix)}, not {rank}"
        )
    ratio = float(np.linalg.norm(noise) / np.linalg.svd(matrix, compute_uv=False)[rank - 1])
    spread = math.sqrt(((len(matrix) - rank) * rank + 2 * math.log(1 / delta)) / matrix.size)
    error = float(np.linalg.norm(_projector(matrix, rank) - _projector(matrix + noise, rank)))
    return Perturbation(error, 4 * (spread * ratio + ratio**2), math.sqrt(8) * ratio, ratio)


def _floats(matrix: Any) -> Array:
    is_ready = type(matrix) is np.ndarray and matrix.dtype == float and matrix.ndim == 2
    if is_ready and np.isfinite(matrix).all():
        return matrix
    return float_array(to_matrix(matrix, None, None, real_value))
