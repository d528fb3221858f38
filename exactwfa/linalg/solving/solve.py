"""Exact solutions of square linear systems, by elimination."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from contextlib import suppress

from exactwfa import progress
from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import InputError, LimitError
from exactwfa.limits import MAX_ENTRIES, MAX_FILL, Room, require_room
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.elimination import Echelon, last_budget
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.field import join
from exactwfa.linalg.matrix import Matrix, Rows, Vector, add_multiple

_SINGULAR = "the matrix is singular"
_WEIGHTS = "weights in the solution of a linear system"


def solve(square: Matrix, right: Matrix) -> Matrix:
    """The X with square * X = right."""
    with suppress(GaveUp):
        return solve_without_fill(square, right)
    return solve_with_fill(square, right)


def solve_without_fill(square: Matrix, right: Matrix) -> Matrix:
    """For systems shaped like bands or trees. On others it soon gives up, if it may."""
    field = join(square.field, right.field)
    is_small = math.prod(square.shape) <= thresholds.SMALL_MATRIX
    if field.has_parameters or (is_small and not field.is_rational):  # no method is quicker
        return _eliminate(square, right, math.inf)
    if square.is_full:
        raise GaveUp
    return _eliminate(square, right, thresholds.SOLVE_BUDGET_PER_ENTRY * square.nnz)


def solve_with_fill(square: Matrix, right: Matrix) -> Matrix:
    n, width = right.shape
    field = join(square.field, right.field)
    if n * max(n, width) * field.degree**2 > MAX_ENTRIES:
        with suppress(GaveUp):
            return _eliminate(square, right, last_budget(square.nnz))
        raise LimitError(f"a sparse system of {n:,} equations fills in too far")
    if n * width > thresholds.FEW_PRODUCTS and field.contains_rationals:
        require_room(n * width, solution_bits(square), _WEIGHTS)
    progress.report(f"solving {n:,} equations exactly")
    try:
        return Matrix(right.shape, square.dense_in(field).solve(right.dense_in(field)), field)
    except ZeroDivisionError:
        raise InputError(_SINGULAR) from None


def solution_bits(square: Matrix) -> int:
    """About the length of a typical solution: by Cramer's rule, that of two determinants."""
    return 2 * sum(max(map(square.field.size, row.values())) for row in square.rows.values())


def _eliminate(square: Matrix, right: Matrix, budget: float) -> Matrix:
    """Gaussian elimination. The shortest row goes first, with its rarest column as the pivot."""
    n = square.shape[0]
    field = join(square.field, right.field)
    room = Room(_WEIGHTS, MAX_FILL + right.nnz + square.nnz)
    rows = {i: dict(square.row(i)) for i in range(n)}
    sides = {i: dict(right.row(i)) for i in range(n)}
    # For each column, the rows that have an entry there, or had one before it cancelled.
    holders = defaultdict(set, {j: set(column) for j, column in square.T.rows.items()})
    waiting = sorted((len(row), i) for i, row in rows.items())
    eliminated: list[tuple[int, Scalar, Vector, Vector]] = []
    while waiting:
        length, i = heapq.heappop(waiting)
        if i not in rows or length != len(rows[i]):
            continue  # the row has changed since it was listed
        if not length:
            raise InputError(_SINGULAR)
        row = rows.pop(i)
        side = sides.pop(i)
        for j in row:
            holders[j].discard(i)
        pivot = min(row, key=lambda j: (len(holders[j]), j))
        scale = field.one / row.pop(pivot)
        eliminated.append((pivot, scale, row, side))
        room.take(field.measured([*row.values(), *side.values()]))
        for k in holders.pop(pivot):
            budget -= length
            if budget < 0:
                raise GaveUp
            entry = rows.get(k, {}).pop(pivot, None)
            if entry is not None:
                add_multiple(rows[k], -entry * scale, row)
                add_multiple(sides[k], -entry * scale, side)
                for j in row:
                    holders[j].add(k)
                heapq.heappush(waiting, (len(rows[k]), k))
    # A row holds only the pivots of later rows, so they are solved from the last to the first.
    solution: Rows = {}
    for pivot, scale, row, side in reversed(eliminated):
        for j, x in row.items():
            add_multiple(side, -x, solution[j])
        solution[pivot] = {j: scale * x for j, x in side.items()}
        room.take(field.measured(solution[pivot].values()))
    return Matrix.from_vectors([solution[i] for i in range(n)], right.shape[1], field)


def inverse(square: Matrix) -> Matrix:
    return solve(square, Matrix.identity(square.shape[0], square.field))


def determinant(square: Matrix) -> Scalar:
    """Over any field. The residuals of the rows form a triangle, in the order of their pivots."""
    echelon = Echelon(field=square.field)
    product = square.field.one
    for i in range(square.shape[0]):
        residual = echelon.residual(square.row(i))
        if not residual:
            return square.field.zero
        pivot = next(iter(echelon.add(residual)))
        swaps = sum(earlier > pivot for earlier in echelon.tails)
        product *= -residual[pivot] if swaps % 2 else residual[pivot]
    return product
