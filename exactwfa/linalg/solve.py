"""Exact solutions of square linear systems."""

from __future__ import annotations

import math

from exactwfa import progress
from exactwfa.arithmetic.weights import ONE, Scalar
from exactwfa.errors import InputError, LimitError
from exactwfa.limits import MAX_ENTRIES, MAX_FILL, require_at_most
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.elimination import Echelon, last_budget
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.graph import postorder
from exactwfa.linalg.matrix import Matrix, add_multiple, vector_times

_SINGULAR = "the matrix is singular"


def solve(square: Matrix, right: Matrix) -> Matrix:
    """The X with square * X = right."""
    n = square.shape[0]
    is_symbolic = square.is_symbolic or right.is_symbolic
    if is_symbolic or not square.is_full:
        fits = not is_symbolic and n * n <= MAX_ENTRIES
        dense_cost = thresholds.BUDGET_BASE + thresholds.BUDGET_PER_ENTRY * n * (n + right.shape[1])
        budget = dense_cost if fits else last_budget(square.size)
        try:
            return _solve_sparse(square, right, math.inf if is_symbolic else budget)
        except GaveUp:
            if not fits:
                raise LimitError(f"a sparse system of {n:,} equations fills in too far") from None
    progress.report(f"solving {n:,} equations exactly")
    try:
        return Matrix.from_dense(square.dense.solve(right.dense))
    except ZeroDivisionError:
        raise InputError(_SINGULAR) from None


def _solve_sparse(square: Matrix, right: Matrix, budget: float) -> Matrix:
    n, width = right.shape
    crowding: dict[int, float] = {j: len(column) for j, column in square.T.rows.items()}
    crowding.update(dict.fromkeys(range(n, n + width), math.inf))  # never a pivot
    echelon = Echelon(crowding, budget)
    for i in postorder(square.rows, range(n)):  # back substitution, where there is no cycle
        residual = echelon.residual(square.row(i) | {n + j: x for j, x in right.row(i).items()})
        if min(residual, default=n) >= n:
            raise InputError(_SINGULAR)
        echelon.add(residual)
    rows = [{j - n: x for j, x in echelon.tails[i].items()} for i in range(n)]
    return Matrix.from_vectors(rows, width)


def inverse(square: Matrix) -> Matrix:
    return solve(square, Matrix.identity(square.shape[0]))


def geometric_sum(ratio: Matrix, right: Matrix) -> Matrix:
    """(I + M + M^2 + ...) * right, for an M whose powers are known to tend to zero."""
    if not ratio.is_full and (result := _back_substituted(ratio, right)):
        return result
    return solve(Matrix.identity(ratio.shape[0]) - ratio, right)


def _back_substituted(ratio: Matrix, right: Matrix) -> Matrix | None:
    """X = right + ratio * X, a row at a time; None if there is a cycle."""
    rows, steps, held = dict(right.rows), ratio.rows, -right.size
    done: set[int] = set()
    for i in postorder(steps, steps):
        if i in steps:
            if not done.issuperset(steps[i]):
                return None
            row = vector_times(steps[i], rows)
            add_multiple(row, ONE, rows.pop(i, {}))
            if row:
                rows[i] = row
            require_at_most(MAX_FILL, held := held + len(row), "weights in a sum over paths")
        done.add(i)
    return Matrix(right.shape, rows)


def determinant_up_to_sign(square: Matrix) -> Scalar:
    """For a nonsingular matrix over any field."""
    echelon, product = Echelon(), ONE
    for row in square.rows.values():
        residual = echelon.residual(row)
        pivot = next(iter(echelon.add(residual)))
        product *= residual[pivot]
    return product
