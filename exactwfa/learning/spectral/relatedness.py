"""How near tasks are to each other, and how far noise moves a singular subspace. In float64."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple, TypedDict, Unpack

import numpy as np

from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import real_value, to_float
from exactwfa.errors import InputError, to_count
from exactwfa.kernels.construct import to_matrix
from exactwfa.learning.hankel.empirical import empirical_hankel
from exactwfa.learning.hankel.samples import Array, Words
from exactwfa.learning.spectral.algorithm import float_truncation
from exactwfa.linalg.export import float_array
from exactwfa.types import ArrayLike, FloatArray


class _Options(TypedDict, total=False):
    rank: int
    statistic: str
    basis_size: int


def _projector(matrix: Array, rank: int) -> Array:
    """Onto the leading left singular vectors; fewer, if the matrix has a lower rank."""
    truncation = float_truncation(matrix, to_count(rank, "the rank", 1))
    basis = truncation.basis[:, truncation.solved.any(axis=0)]
    return basis @ basis.T


def subspace_distances(
    samples: Iterable[Words], *, rank: int = 50, statistic: str = "substring", basis_size: int = 300
) -> FloatArray:
    """Measure how far apart tasks are, by the leading subspaces of their Hankel blocks.

    Parameters
    ----------
    samples : iterable of samples
    rank : int
        The dimension of the subspaces.
    statistic, basis_size
        As for `empirical_hankel`.

    Returns
    -------
    ndarray
        The Frobenius distances between the projectors, as a square matrix.

    Raises
    ------
    InputError
        If there is no sample, or one is empty.

    Examples
    --------
    >>> subspace_distances([["ab"], ["ab", "ab"]]).round(6).tolist()
    [[0.0, 0.0], [0.0, 0.0]]
    """
    tasks = items(samples)
    if not tasks:
        raise InputError("give at least one sample")
    hankel = empirical_hankel(tasks[0], tasks[1:], statistic=statistic, basis_size=basis_size)
    projectors = [_projector(block.toarray().astype(float), rank) for block in hankel.counts]
    return np.array([[np.linalg.norm(a - b) for b in projectors] for a in projectors])


def closest_tasks(
    words: Words, related: Iterable[Words], count: int, **options: Unpack[_Options]
) -> list[int]:
    """Find the related tasks that are nearest to a target.

    Parameters
    ----------
    words : iterable of words, or mapping from words to counts
    related : iterable of samples
    count : int
    **options
        As for `subspace_distances`.

    Returns
    -------
    list of int
        Places in `related`, nearest first.

    Examples
    --------
    >>> closest_tasks(["ab"], [["cc"], ["ab"]], 1)
    [1]
    """
    distances = subspace_distances([words, *items(related)], **options)[0, 1:]
    nearest: list[int] = np.argsort(distances, kind="stable").tolist()
    return nearest[: to_count(count, "the number of tasks")]


class Perturbation(NamedTuple):
    """How far a noise E moves the leading singular subspace of a matrix M of rank R.

    Attributes
    ----------
    error : float
        The Frobenius distance between the projectors of M and M + E.
    bound : float
        The poster's bound, for noise with no preferred direction.
    guarantee : float
        A bound for any noise: 2 sqrt(2) times `relative_noise`.
    relative_noise : float
        The norm of E over singular value R of M.

    Examples
    --------
    >>> result = perturbation_bound([[1, 0], [0, 0]], [[0, 0], [0.01, 0]], 1)
    >>> result.relative_noise
    0.01
    """

    error: float
    bound: float
    guarantee: float
    relative_noise: float


def perturbation_bound(
    matrix: ArrayLike, noise: ArrayLike, rank: int, delta: float = 0.05
) -> Perturbation:
    """Compare the poster's bound with the true error of a singular subspace, in float64.

    Parameters
    ----------
    matrix, noise : array_like
    rank : int
        That of the matrix.
    delta : float
        The bound is for the confidence 1 - delta.

    Returns
    -------
    Perturbation

    Raises
    ------
    InputError
        If the shapes differ, or the matrix has another numerical rank.

    Examples
    --------
    >>> result = perturbation_bound([[1, 0], [0, 0]], [[0, 0], [0.01, 0]], 1)
    >>> result.error < result.guarantee
    True
    """
    matrix, noise = (_floats(x) for x in (matrix, noise))
    chance = to_float(real_value(delta))
    if matrix.shape != noise.shape or not matrix.size or not 0 < chance < 1:
        raise InputError("expected two finite matrices of one shape, and a delta between 0 and 1")
    found = np.linalg.matrix_rank(matrix)
    if found != to_count(rank, "the rank", 1):
        raise InputError(f"the matrix has the numerical rank {found}, not {rank}")
    ratio = float(np.linalg.norm(noise) / np.linalg.svd(matrix, compute_uv=False)[rank - 1])
    spread = math.sqrt(((len(matrix) - rank) * rank + 2 * math.log(1 / chance)) / matrix.size)
    error = float(np.linalg.norm(_projector(matrix, rank) - _projector(matrix + noise, rank)))
    return Perturbation(error, 4 * (spread * ratio + ratio**2), math.sqrt(8) * ratio, ratio)


def _floats(matrix: ArrayLike) -> Array:
    if type(matrix) is np.ndarray and matrix.dtype == float and matrix.ndim == 2:  # noqa: SIM102
        if np.isfinite(matrix).all():
            return matrix
    return float_array(to_matrix(matrix, None, None, real_value))
