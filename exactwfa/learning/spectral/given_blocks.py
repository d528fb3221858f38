"""Algorithm 1 on given blocks: in float64, at high precision, or exactly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import mpmath
import numpy as np

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.precision import mpmath_precision
from exactwfa.arithmetic.weights import real_value, to_fraction
from exactwfa.automata.arrays import as_automaton
from exactwfa.automata.distance import l2_distance
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, inside, to_count
from exactwfa.kernels.construct import to_matrix
from exactwfa.kernels.words import to_word
from exactwfa.learning.hankel.samples import Array
from exactwfa.learning.spectral import algorithm
from exactwfa.learning.spectral.algorithm import Truncation
from exactwfa.linalg.closure.chooser import row_space
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.solving.solve import solve
from exactwfa.types import AlphabetLike, ArrayLike, ModelLike

_FLOAT_BITS = 53  # of float64, and the least precision that may be asked for
_LEAST_GAP = 2.0**-40  # with a smaller one, float64 leaves only a few digits of the subspace


@dataclass(frozen=True)
class SpectralResult:
    """The result of `spectral_algorithm`.

    Attributes
    ----------
    joint : WFA
        The automaton of all tasks.
    models : list of WFA
        That of each task.
    singular_values : tuple of float
        Those of the flattened block. Exact arithmetic does not compute them.

    Examples
    --------
    >>> block, shifted = [[4, 2], [2, 1]], [[[2, 1], [1, 0.5]]]
    >>> spectral_algorithm(block, shifted, 1).joint.n_states
    1
    """

    joint: WFA
    models: list[WFA]
    singular_values: tuple[float, ...]


def spectral_algorithm(
    block: ArrayLike,
    shifted: ArrayLike,
    rank: int,
    task_ranks: Sequence[int] | None = None,
    *,
    precision: int | str = "float64",
    alphabet: AlphabetLike | None = None,
) -> SpectralResult:
    """Run the multitask spectral algorithm on given Hankel blocks.

    Parameters
    ----------
    block, shifted : array_like
        Of the shapes (P, S) and (k, P, S), or (P, tasks, S) and (k, P, tasks, S). Row and column 0
        belong to the empty word.
    rank : int
    task_ranks : sequence of int, optional
        The rank to which each task's model is projected.
    precision : "float64", "exact" or int
        An int is a number of bits for mpmath. Exact arithmetic is for blocks without noise.
    alphabet : iterable of symbols, optional
        By default 0, 1, ...

    Returns
    -------
    SpectralResult

    Raises
    ------
    InputError
        If the shapes do not fit, or an exact block has another rank or is incomplete.

    Examples
    --------
    >>> block, shifted = [[4, 2], [2, 1]], [[[2, 1], [1, 0.5]]]
    >>> spectral_algorithm(block, shifted, 1, precision="exact").joint([0] * 4)
    Fraction(1, 4)
    """
    bits = (
        _FLOAT_BITS
        if isinstance(precision, str)
        else to_count(precision, "the precision", _FLOAT_BITS)
    )
    with mpmath_precision(bits):
        with inside("block"):
            given = _numbers(block, precision)
        with inside("shifted"):
            shifts = _numbers(shifted, precision)
        if given.ndim not in (2, 3) or not given.size or shifts.shape[1:] != given.shape:
            shapes = f"{given.shape} and {shifts.shape}"
            raise InputError(f"the shapes {shapes} are not a block and its shifts")
        tensor = given.reshape(len(given), -1, given.shape[-1])
        flat = given.reshape(len(given), -1)
        tasks = range(tensor.shape[1])
        whole = _truncation(flat, rank, precision)
        joint = algorithm.joint_automaton(whole, shifts.reshape(-1, flat.shape[1]), tensor[:, :, 0])
        parts = [joint.component(i) for i in tasks]
        if task_ranks is not None:
            if len(items(task_ranks)) != len(tasks):
                raise InputError(f"expected {len(tasks)} task ranks")
            own = [_truncation(tensor[:, i], task_ranks[i], precision) for i in tasks]
            parts = [algorithm.projected(joint, whole, own[i], i) for i in tasks]
    symbols = range(len(shifts)) if alphabet is None else to_word(alphabet)
    if len(set(symbols)) != len(shifts):
        raise InputError(f"expected {len(shifts)} different symbols, one for each shift")
    models = [part.automaton(symbols) for part in parts]
    result = (joint if given.ndim == 3 else joint.component(0)).automaton(symbols)
    if precision == "exact":
        # An exact result must give back the shifts, and each projection its task.
        rebuilt = whole.basis @ joint.transitions @ (whole.coordinates @ flat)
        if (rebuilt != shifts.reshape(-1, *flat.shape)).any():
            raise InputError("the block is not complete: its shifts leave its row or column space")
        wrong = [i for i, model in enumerate(models) if model != result.component(i)]
        if wrong:
            raise InputError(f"the slice of task {wrong[0]} is not complete: add suffixes")
    return SpectralResult(result, models, tuple(map(float, whole.singular_values)))


def _numbers(values: ArrayLike, precision: int | str) -> Array:
    """An array of floats, of Fractions or of mpmath numbers."""
    if isinstance(precision, str) and precision not in ("float64", "exact"):
        raise InputError('the precision is "float64", "exact" or a number of bits')

    def number(value: object) -> object:
        x = to_fraction(real_value(value))
        return x if isinstance(precision, str) else mpmath.mpf(x.numerator) / x.denominator

    entries = np.frompyfunc(number, 1, 1)(np.array(values, object))
    return np.array(entries, float if precision == "float64" else object)


def _truncation(matrix: Array, rank: int, precision: int | str) -> Truncation:
    if to_count(rank, "a rank", 1) > min(matrix.shape):
        raise InputError(f"a block of the shape {matrix.shape} cannot have the rank {rank}")
    if precision == "float64":
        return algorithm.float_truncation(matrix, rank)
    if precision == "exact":
        return _exact_truncation(matrix, rank)
    return _precise_truncation(matrix, rank)


def _precise_truncation(matrix: Array, rank: int) -> Truncation:
    parts = mpmath.svd_r(mpmath.matrix(matrix.tolist()))
    u, values, rows = (np.array(part.tolist(), object) for part in parts)
    basis = u[:, :rank]
    values = values.ravel()
    floor = values[0] * max(matrix.shape) * mpmath.mp.eps
    inverses = np.array([1 / x if x > floor else mpmath.mpf(0) for x in values[:rank]], object)
    return Truncation(basis, basis.T, rows[:rank].T * inverses, values)


def _exact_truncation(matrix: Array, rank: int) -> Truncation:
    """Any basis of the column space will do for U; an orthonormal one would not be rational."""
    space = row_space(to_matrix(matrix, None, None))
    found = space.dimension
    if found != rank:
        raise InputError(f"the rank {rank} is asked of a block whose exact rank is {found}")
    left = space.restricted()[0]
    right = space.basis
    # H = left @ right, so U = left has U^+ and H^+ U from the normal equations.
    parts = left, solve(left.T @ left, left.T), solve(right @ right.T, right).T
    basis, coordinates, solved = (np.array(weight_rows(part), object) for part in parts)
    return Truncation(basis, coordinates, solved, np.empty(0))


@dataclass(frozen=True)
class LearnerReport:
    """The result of `compare_learner`.

    Attributes
    ----------
    reference : WFA
        What the algorithm gives at high precision.
    distance : Enclosure
        The l2 distance to it, on the words up to the given length.
    gap : float
        (s_r - s_(r+1)) / s_1. Expect an error of about 1e-16 / gap from float64.
    is_well_defined : bool
        False where the gap is near 0, so that correct learners may differ.

    Examples
    --------
    >>> block, shifted = [[4, 2], [2, 1]], [[[2, 1], [1, 0.5]]]
    >>> report = compare_learner(block, shifted, ([4], [[[0.5]]], [1]))
    >>> report.is_well_defined
    True
    """

    reference: WFA
    distance: Enclosure
    gap: float
    is_well_defined: bool


def compare_learner(
    block: ArrayLike,
    shifted: ArrayLike,
    result: ModelLike,
    *,
    rank: int | None = None,
    max_length: int = 6,
    bits: int = 160,
) -> LearnerReport:
    """Compare someone's learned model with the spectral algorithm at high precision.

    Parameters
    ----------
    block, shifted : array_like
        As for `spectral_algorithm`.
    result : WFA, or arrays (initial, transitions, final)
    rank : int, optional
        By default the number of states of `result`.
    max_length : int
        Of the words that are compared.
    bits : int
        The precision of the reference.

    Returns
    -------
    LearnerReport

    Examples
    --------
    >>> block, shifted = [[4, 2], [2, 1]], [[[2, 1], [1, 0.5]]]
    >>> report = compare_learner(block, shifted, ([4], [[[0.5]]], [1]))
    >>> report.distance < 1e-30
    True
    """
    theirs = as_automaton(result)
    rank = theirs.n_states if rank is None else rank
    ours = spectral_algorithm(block, shifted, rank, precision=bits, alphabet=theirs.alphabet)
    values = (*ours.singular_values, 0.0)
    gap = (values[rank - 1] - values[rank]) / (values[0] or 1)
    distance = l2_distance(theirs, ours.joint, max_length=max_length)
    return LearnerReport(ours.joint, distance, gap, gap > _LEAST_GAP)
