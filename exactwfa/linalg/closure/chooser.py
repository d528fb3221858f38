"""The smallest subspace that holds some rows and is invariant under some matrices.

Rank, minimization and equivalence are all this one closure. Which method wins depends on the
input. In a tiny space, it is FLINT's echelon form of a Gram matrix. On sparse matrices it is
`elimination`, which gets a budget of about what the modular method would cost. Otherwise it is
`modular`. Symbolic matrices are first tried at one value of their parameters.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from flint import fmpq_mat

from exactwfa.arithmetic.rational_functions import at_some_point
from exactwfa.errors import LimitError
from exactwfa.limits import MAX_DENSE_STATES
from exactwfa.linalg.closure.elimination import Echelon, OverBudget, independent_products
from exactwfa.linalg.closure.subspace import Subspace
from exactwfa.linalg.graph import path_counts
from exactwfa.linalg.matrix import Matrix

TINY = 12
_IS_SYMBOLIC = attrgetter("is_symbolic")


def closure(start: Matrix, matrices: Sequence[Matrix]) -> Subspace:
    """The span of `start` times all products of the matrices, proven over the field."""
    if space := quick_closure(start, matrices):
        return space
    if echelon := affordable_echelon(start, matrices):
        try:
            for _ in independent_products(start, matrices, echelon):
                pass
            return Subspace(start, matrices, *echelon.basis(start.shape[1]))
        except OverBudget:
            require_room_for_dense(start, matrices)
    from exactwfa.linalg.closure import (
        lifting,
        modular,  # small jobs need not load NumPy
    )

    return lifting.lifted(start, matrices, modular.closures(start, matrices))


def quick_closure(start: Matrix, matrices: Sequence[Matrix]) -> Subspace | None:
    if _is_symbolic(start, matrices):
        return _constant_closure(start, matrices)
    height, n = start.shape
    if height > 2 * TINY:  # one denominator for them all could be very long
        return None
    if n <= TINY // 2 or (n <= TINY and all(map(_has_short_entries, matrices[:2]))):
        return _tiny_closure(start, matrices)
    return None


def _has_short_entries(matrix: Matrix) -> bool:
    return all(x.height_bits() <= 32 for _, _, x in matrix.some_entries(3))


def _constant_closure(start: Matrix, matrices: Sequence[Matrix]) -> Subspace | None:
    """The closure under symbolic matrices, if it is the same for all values of the parameters.

    Values can only lower the dimension. So the closure at one point is the answer if it is closed.
    """
    try:
        first, *others = (part.map(at_some_point) for part in (start, *matrices))
    except ZeroDivisionError:
        return None
    special = closure(first, others)
    space = Subspace(start, matrices, special.basis, special.pivots)
    return space if space.is_everything or space.is_closed() else None


def _tiny_closure(start: Matrix, matrices: Sequence[Matrix]) -> Subspace:
    """Rows span what their Gram matrix spans, and FLINT can grow that with no entry leaving it."""
    n, rows = start.shape[1], start.dense.numer_denom()[0]
    if rows.is_zero():
        return Subspace.nothing(start, matrices)
    factors = [(x := matrix.dense.numer_denom()[0], x.transpose()) for matrix in matrices]
    gram = first = rows.transpose() * rows
    rank, most, k = -1, start.shape[0], len(factors)
    for _ in range(n - 1 if k else 0):
        last, gram = gram, first
        for factor, transposed in factors:
            gram = gram + transposed * last * factor
        if (most := start.shape[0] + k * most) >= n and k > 1:
            before, rank = rank, gram.rank()
            if rank in (before, n):
                break
    if rank != n and n > 1:
        echelon, rank = fmpq_mat(gram).rref()
    if rank == n or n == 1:
        return Subspace.everything(start, matrices)
    return _spanned_by(echelon, rank, start, matrices)


def _spanned_by(echelon: Any, rank: int, start: Matrix, matrices: Sequence[Matrix]) -> Subspace:
    n = start.shape[1]
    entries = echelon.entries()[: rank * n]
    basis, picker, pivots, j = fmpq_mat(rank, n, entries), fmpq_mat(n, rank), [], 0
    for i in range(rank):
        while not entries[i * n + j]:
            j += 1
        pivots.append(j)
        picker[j, i] = 1
    restricted = [Matrix((start.shape[0], rank), None, start.dense * picker)]
    restricted += [Matrix((rank, rank), None, basis * (x.dense * picker)) for x in matrices]
    return Subspace(start, matrices, Matrix((rank, n), None, basis), pivots, restricted)


def row_space(matrix: Matrix) -> Subspace:
    return closure(matrix, [])


def matrix_rank(matrix: Matrix) -> int:
    """A narrow matrix of full rank needs no lifting, so a wide one is turned."""
    return row_space(matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T).dimension


def affordable_echelon(start: Matrix, matrices: Sequence[Matrix]) -> Echelon | None:
    """An empty basis with a budget for this closure, or None if elimination cannot win."""
    n = start.shape[1]
    size = start.size + sum(matrix.size for matrix in matrices)
    budget: float
    if _is_symbolic(start, matrices):
        budget = math.inf
    elif n > MAX_DENSE_STATES:
        budget = 5e7 + 100 * size
    elif n > TINY // 2 and 4 * size > n * (n * len(matrices) + start.shape[0]):
        return None
    else:
        budget = 1000 + 20 * n + 2 * size + n * n / 16
    return Echelon(path_counts(start, matrices) if n > 100 else None, budget)


def require_room_for_dense(start: Matrix, matrices: Sequence[Matrix]) -> None:
    n = start.shape[1]
    if n * max(n, start.shape[0]) > MAX_DENSE_STATES**2 or _is_symbolic(start, matrices):
        raise LimitError(
            f"sparse elimination fills in on these {n:,} dimensions, and dense elimination "
            f"is limited to {MAX_DENSE_STATES:,} dimensions with rational weights"
        ) from None


def _is_symbolic(start: Matrix, matrices: Sequence[Matrix]) -> bool:
    return start.is_symbolic or any(map(_IS_SYMBOLIC, matrices))
