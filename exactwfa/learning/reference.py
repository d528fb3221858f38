"""Algorithm 1 on given blocks: in float64, at high precision, or exactly."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.precision import mpmath_precision
from exactwfa.arithmetic.weights import real_value, to_weight
from exactwfa.automata.arrays import as_automaton
from exactwfa.automata.distance import l2_distance
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, inside, to_count
from exactwfa.kernels.construct import items, to_matrix
from exactwfa.kernels.words import to_word
from exactwfa.learning.algorithm import (
    Arrays,
    Truncation,
    float_truncation,
    joint_automaton,
    projected,
)
from exactwfa.learning.samples import Array
from exactwfa.linalg.closure.chooser import row_space
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.solve import solve


@dataclass(frozen=True)
class SpectralResult:
    """The automaton of all tasks, that of each, and the singular values of the flattening,
    which exact arithmetic does not compute."""

    joint: WFA
    models: list[WFA]
    singular_values: tuple[float, ...]


def spectral_algorithm(
    block: Any,
    shifted: Any,
    rank: int,
    task_ranks: Sequence[int] | None = None,
    *,
    precision: int | str = "float64",
    alphabet: Any = None,
) -> SpectralResult:
    """For blocks of the shapes (P, S) and (k, P, S), or (P, tasks, S) and (k, P, tasks, S).

    Row and column 0 are the empty word. With `task_ranks`, each task's model is projected.
    `precision` is "float64", a number of bits for mpmath, or "exact". Exact arithmetic is for
    blocks without noise: it refuses ranks that they do not have, and slices that are incomplete.
    """
    with mpmath_precision(
        53 if isinstance(precision, str) else to_count(precision, "the precision", 53)
    ):
        convert, truncate = _arithmetic(precision)
        with inside("block"):
            tensor = convert(block)
        with inside("shifted"):
            shifts = convert(shifted)
        if tensor.ndim not in (2, 3) or not tensor.size or shifts.shape[1:] != tensor.shape:
            raise InputError(
                f"the shapes {tensor.shape} and {shifts.shape} are not a block and its shifts"
            )
        is_vector_valued, tensor = (
            tensor.ndim == 3,
            tensor.reshape(len(tensor), -1, tensor.shape[-1]),
        )
        flat, tasks = tensor.reshape(len(tensor), -1), range(tensor.shape[1])
        whole = truncate(flat, _checked_rank(rank, flat))
        joint = joint_automaton(whole, shifts.reshape(-1, flat.shape[1]), tensor[:, :, 0])
        parts = [joint.component(i) for i in tasks]
        if task_ranks is not None:
            if len(items(task_ranks)) != len(tasks):
                raise InputError(f"expected {len(tasks)} task ranks")
            own = (
                truncate(tensor[:, i], _checked_rank(task_ranks[i], tensor[:, i])) for i in tasks
            )
            parts = [projected(joint, whole, truncation, i) for i, truncation in enumerate(own)]
    symbols = range(len(shifts)) if alphabet is None else to_word(alphabet)
    if len(set(symbols)) != len(shifts):
        raise InputError(f"expected {len(shifts)} different symbols, one for each shift")
    models = [_automaton(part, symbols) for part in parts]
    result = _automaton(joint if is_vector_valued else joint.component(0), symbols)
    if precision == "exact":
        if (
            whole.basis @ joint.transitions @ (whole.coordinates @ flat)
            != shifts.reshape(-1, *flat.shape)
        ).any():
            raise InputError("the block is not complete: its shifts leave its row or column space")
        if wrong := [i for i, model in enumerate(models) if model != result.component(i)]:
            raise InputError(f"the slice of task {wrong[0]} is not complete: add suffixes")
    return SpectralResult(result, models, tuple(map(float, whole.singular_values)))


def _checked_rank(rank: int, matrix: Array) -> int:
    if to_count(rank, "a rank", 1) > min(matrix.shape):
        raise InputError(f"a block of the shape {matrix.shape} cannot have the rank {rank}")
    return rank


def _automaton(weights: Arrays, symbols: Any) -> WFA:
    return WFA.from_floats(
        weights.initial, dict(zip(symbols, weights.transitions, strict=True)), weights.final
    )


def _arithmetic(
    precision: int | str,
) -> tuple[Callable[[Any], Array], Callable[[Array, int], Truncation]]:
    def entrywise(function: Callable[[Any], Any], dtype: Any) -> Callable[[Any], Array]:
        each = np.frompyfunc(lambda x: function(to_weight(real_value(x))), 1, 1)
        return lambda array: np.array(each(np.array(array, object)), dtype)

    if precision == "float64":
        return entrywise(float, float), float_truncation
    if precision == "exact":
        return entrywise(lambda x: x, object), _exact_truncation
    if isinstance(precision, str):
        raise InputError(
            f'the precision is "float64", "exact" or a number of bits, not {precision!r}'
        )
    return entrywise(lambda x: mpmath.mpf(x.numerator) / x.denominator, object), _precise_truncation


def _precise_truncation(matrix: Array, rank: int) -> Truncation:
    u, values, vt = mpmath.svd_r(mpmath.matrix(matrix.tolist()))
    basis, values, rows = (
        np.array(u.tolist(), object)[:, :rank],
        list(values),
        np.array(vt.tolist(), object),
    )
    floor = values[0] * max(matrix.shape) * mpmath.mp.eps
    inverses = np.array([1 / x if x > floor else mpmath.mpf(0) for x in values[:rank]], object)
    return Truncation(basis, basis.T, rows[:rank].T * inverses, values)


def _exact_truncation(matrix: Array, rank: int) -> Truncation:
    """Any basis of the column space will do for U; an orthonormal one would not be rational."""
    space = row_space(to_matrix(matrix, None, None))
    if space.dimension != rank:
        raise InputError(
            f"the rank {rank} is asked of a block whose exact rank is {space.dimension}"
        )
    left, right = space.restricted()[0], space.basis
    parts = left, solve(left.T @ left, left.T), solve(right @ right.T, right).T
    basis, coordinates, solved = (np.array(weight_rows(part), object) for part in parts)
    return Truncation(basis, coordinates, solved, ())


@dataclass(frozen=True)
class LearnerReport:
    """`distance` is the l2 distance to `reference` on the words up to the given length.

    `gap` is (s_r - s_(r+1)) / s_1. Expect an error of about 1e-16 / gap from float64. Where the gap
    is near 0, the truncation is not well defined, and correct learners may differ.
    """

    reference: WFA
    distance: Enclosure
    gap: float
    is_well_defined: bool


def compare_learner(
    block: Any,
    shifted: Any,
    result: Any,
    *,
    rank: int | None = None,
    max_length: int = 6,
    bits: int = 160,
) -> LearnerReport:
    """Compare someone's (initial, transitions, final) with Algorithm 1 at high precision."""
    theirs = as_automaton(result)
    rank = theirs.n_states if rank is None else rank
    ours = spectral_algorithm(block, shifted, rank, precision=bits, alphabet=theirs.alphabet)
    values = (*ours.singular_values, 0.0)
    gap = (values[rank - 1] - values[rank]) / (values[0] or 1)
    return LearnerReport(
        ours.joint, l2_distance(theirs, ours.joint, max_length=max_length), gap, gap > 2.0**-40
    )
