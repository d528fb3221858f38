"""Exact sums of the powers of a matrix M, for an M whose powers are known to tend to zero.

The methods are tried in the order of their cost: a constant solution, as a Markov chain has;
substitution where there is no cycle; contraction, for one number from a chain or a cycle;
a few steps of refinement, which find a short solution; elimination, where nothing fills in;
refinement to the end; and a dense solve.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import TypeAlias

from exactwfa.arithmetic.weights import ONE, ZERO, Scalar
from exactwfa.errors import LimitError
from exactwfa.limits import MAX_ENTRIES, MAX_FILL, MAX_SOLVING_WORK, Room
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.field import join
from exactwfa.linalg.graph import postorder
from exactwfa.linalg.matrix import Matrix, add_vector, vector_times
from exactwfa.linalg.solving.contraction import contracted_sum
from exactwfa.linalg.solving.solve import solution_bits, solve_with_fill, solve_without_fill

System: TypeAlias = tuple[Matrix, Matrix]  # a ratio M and a right side


def geometric_sum(ratio: Matrix, right: Matrix) -> Matrix:
    """(I + M + M^2 + ...) * right."""
    return _direct(ratio, right) or _solve_one_of([(ratio, right)])[1]


def geometric_sum_between(left: Matrix, ratio: Matrix, right: Matrix) -> Matrix:
    """left * (I + M + M^2 + ...) * right, from the side whose solution is short, if one is."""
    solution = _direct(ratio, right)
    if solution is not None:
        return left @ solution
    contracted = contracted_sum(left, ratio, right)
    if contracted is not None:
        return contracted
    side, solution = _solve_one_of([(ratio, right), (ratio.T, left.T)])
    return solution.T @ right if side else left @ solution


def short_geometric_sum(ratio: Matrix, right: Matrix) -> Matrix | None:
    """The geometric sum of rational matrices if its entries are short, and soon None otherwise."""
    return _direct(ratio, right) or _found(_attempts(ratio, right), thresholds.SHORT_STEPS)


def bound_on_geometric_sum(ratio: Matrix, right: Matrix) -> list[Scalar] | None:
    """For M >= 0 and a column b >= 0, a short h > 0 with b + M h <= h, or None if floats find none.

    That proves that the sum converges and is at most h. It is usually within a millionth of h.
    """
    from exactwfa.linalg.solving.float_solver import inflated_solution

    bound = inflated_solution(Matrix.identity(ratio.shape[0]) - ratio, right)
    if bound is None:
        return None
    column = Matrix.column(bound)
    slack = column - right - ratio @ column
    return bound if all(x > 0 for _, _, x in slack.entries()) else None


def _solve_one_of(systems: Sequence[System]) -> tuple[int, Matrix]:
    """The number of the system that was solved, and its solution."""
    ratio, right = systems[0]
    searches = [_attempts(*x) if _suits_refinement(*x) else iter([]) for x in systems]
    for side, search in enumerate(searches):
        solution = _found(search, thresholds.SHORT_STEPS)
        if solution is not None:
            return side, solution
    n = ratio.shape[0]
    square = Matrix.identity(n, ratio.field) - ratio
    with suppress(GaveUp):
        return 0, solve_without_fill(square, right)
    bits = solution_bits(square)
    dense_is_quicker = n * n <= min(MAX_ENTRIES, thresholds.CELLS_PER_ENTRY * square.nnz)
    if _suits_refinement(ratio, right) and not dense_is_quicker:
        work_per_bit = square.nnz * right.shape[1]
        is_within_limit = bits * work_per_bit <= MAX_SOLVING_WORK
        steps = None if is_within_limit else thresholds.LAST_REFINEMENT // work_per_bit
        solution = _found(searches[0], steps)
        if solution is not None:
            return 0, solution
        if not is_within_limit:
            raise LimitError(
                f"the exact solution of these {n:,} equations is too long: "
                f"each entry may have {bits:,} bits"
            )
    return 0, solve_with_fill(square, right)


def _found(search: Iterator[Matrix | None], steps: int | None) -> Matrix | None:
    return next(filter(None, islice(search, steps)), None)


def _suits_refinement(ratio: Matrix, right: Matrix) -> bool:
    n, width = right.shape
    is_rational = join(ratio.field, right.field).is_rational
    is_large = n > thresholds.LARGE_SYSTEM and 0 < width <= thresholds.FEW_COLUMNS
    return is_large and is_rational and not ratio.is_full


def _attempts(ratio: Matrix, right: Matrix) -> Iterator[Matrix | None]:
    """None after each step of refinement, and at last the solution, unless floats fail."""
    from exactwfa.linalg.solving.refinement import Refinement  # small jobs need not load SciPy

    n = ratio.shape[0]
    solved = {}
    square = Matrix.identity(n) - ratio
    searches = [Refinement(square, column).attempts() for column in right.T.lists()]
    for results in zip_longest(*searches):
        solved.update({j: column for j, column in enumerate(results) if column})
        is_done = len(solved) == len(searches)
        yield Matrix.from_lists([solved[j] for j in sorted(solved)], n).T if is_done else None


def _direct(ratio: Matrix, right: Matrix) -> Matrix | None:
    return _constant(ratio, right) or _substituted(ratio, right)


def _constant(ratio: Matrix, right: Matrix) -> Matrix | None:
    """The solution, if it is one column whose entries are all the same."""
    n, width = right.shape
    is_rational = join(ratio.field, right.field).is_rational
    if width != 1 or not right.rows or ratio.is_full or not is_rational:
        return None
    some = min(right.rows)  # any nonzero entry tells the only value that could do
    leak = ONE - sum(ratio.row(some).values(), ZERO)
    if not leak:
        return None
    value = right[some, 0] / leak
    steps = ratio.rows
    ends = right.rows
    for i in range(n):
        share = ends[i][0] / value if i in ends else ZERO
        if sum(steps.get(i, {}).values(), share) != ONE:
            return None
    return Matrix.from_vectors([{0: value} for _ in range(n)], 1)


def _substituted(ratio: Matrix, right: Matrix) -> Matrix | None:
    """X = right + ratio * X, a row at a time; None if there is a cycle."""
    if ratio.is_full:
        return None
    field = join(ratio.field, right.field)
    rows = dict(right.rows)
    steps = ratio.rows
    room = Room("weights in a sum over paths", MAX_FILL + right.nnz)
    done: set[int] = set()
    for i in postorder(steps, steps):
        if i in steps:
            if not done.issuperset(steps[i]):
                return None
            row = vector_times(steps[i], rows)
            if i in rows:
                add_vector(row, rows.pop(i))
            if row:
                rows[i] = row
            room.take(field.measured(row.values()))
        done.add(i)
    return Matrix(right.shape, rows, field)
