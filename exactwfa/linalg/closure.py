"""The smallest subspace that holds some rows and is invariant under some matrices.

Rank, minimization and equivalence are all this one closure. Which method wins depends on the
input. In a tiny space, it is FLINT's own echelon form. On sparse matrices it is `elimination`,
which gets a budget of about what the modular method would cost. Otherwise it is `modular`.
Symbolic matrices are first tried at one value of their parameters.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from flint import fmpq_mat

from exactwfa.errors import LimitError
from exactwfa.limits import MAX_DENSE_STATES
from exactwfa.linalg.elimination import Echelon, OverBudget, independent_products
from exactwfa.linalg.graph import path_counts
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.rational_functions import at_some_point
from exactwfa.linalg.subspace import Subspace

TINY = 10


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
    from exactwfa.linalg import lifting, modular  # small jobs need not load NumPy

    return lifting.lifted(start, matrices, modular.closures(start, matrices))


def quick_closure(start: Matrix, matrices: Sequence[Matrix]) -> Subspace | None:
    if _is_symbolic(start, matrices):
        return _constant_closure(start, matrices)
    return _tiny_closure(start, matrices) if start.shape[1] <= TINY else None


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
    n, factors = start.shape[1], [matrix.dense for matrix in matrices]
    basis, rank = start.dense, -1
    entries = basis.entries()
    while n:
        if len(factors) == 1:  # its first n powers span all there is
            for _ in range(n - 1):
                entries += (basis := basis * factors[0]).entries()
        else:
            for factor in factors:
                entries += (basis * factor).entries()
        echelon, grown = fmpq_mat(len(entries) // n, n, entries).rref()
        if grown == n:
            break
        entries = echelon.entries()[: grown * n]
        basis = fmpq_mat(grown, n, entries)
        if grown == rank or len(factors) < 2:
            is_nonzero = list(map(bool, entries))
            pivots = [is_nonzero.index(True, top) - top for top in range(0, grown * n, n)]
            picker = fmpq_mat(n, grown)
            for j, pivot in enumerate(pivots):
                picker[pivot, j] = 1
            restricted = [Matrix((start.shape[0], grown), None, start.dense * picker)]
            restricted += [Matrix((grown, grown), None, basis * (x * picker)) for x in factors]
            return Subspace(start, matrices, Matrix((grown, n), None, basis), pivots, restricted)
        rank = grown
    return Subspace.everything(start, matrices)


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
    elif n > TINY and 4 * size > n * (n * len(matrices) + start.shape[0]):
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
    return start.is_symbolic or True in [matrix.is_symbolic for matrix in matrices]
