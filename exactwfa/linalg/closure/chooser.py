"""The smallest subspace that holds some rows and is invariant under some matrices.

Rank, minimization and equivalence are all this one closure. Several engines compute it, and
`engines` chooses among them:

- `Elimination` wins in small spaces and on sparse matrices that stay sparse. It gives up once it
  has spent about what the next engine would cost. It alone works over every field.
- `Differences` keeps elimination sparse on a chain with constant rates and many final states.
- `Wiedemann` proves that a long cycle or band spans the whole space, where elimination fills in.
- `Screening` finds a basis of products of many sparse matrices, where elimination fills in.
- `Lifting` works modulo primes, and wins on all other matrices without parameters.
- `AtOnePoint` settles most symbolic matrices at one value of their parameters.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from exactwfa.arithmetic.rational_functions import at_some_point
from exactwfa.errors import LimitError
from exactwfa.limits import MAX_DENSE_STATES
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.elimination import Differences, Elimination, last_budget, linear_budget
from exactwfa.linalg.closure.engine import Engine, GaveUp, Witness
from exactwfa.linalg.closure.subspace import Step, Subspace
from exactwfa.linalg.field import Field
from exactwfa.linalg.matrix import Matrix, common_field

Result = TypeVar("Result")


def closure(start: Matrix, matrices: Sequence[Matrix]) -> Subspace:
    """The span of `start` times all products of the matrices, proven over the field."""
    return _first_answer(start, matrices, lambda engine: engine.space())


def basis_steps(
    start: Matrix, matrices: Sequence[Matrix], dimension: int, *, least: bool
) -> list[Step]:
    """A basis of products for a closure whose dimension is known; on request, the earliest."""
    if not dimension:
        return []
    return _first_answer(start, matrices, lambda engine: engine.basis_steps(dimension, least))


def nonzero_product(
    start: Matrix, matrices: Sequence[Matrix], right: Matrix, *, least: bool
) -> Witness | None:
    """A product v with v * right != 0, if there is one; on request, the earliest."""
    return _first_answer(start, matrices, lambda engine: engine.witness(right, least))


def row_space(matrix: Matrix) -> Subspace:
    return closure(matrix, [])


def matrix_rank(matrix: Matrix) -> int:
    """A narrow matrix of full rank needs no lifting, so a wide one is transposed."""
    return row_space(matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T).dimension


def engines(start: Matrix, matrices: Sequence[Matrix]) -> Iterator[Engine]:
    """The engines to try, in order."""
    field = common_field([start, *matrices])
    if field.has_parameters:
        yield AtOnePoint(start, matrices)
        yield Elimination(start, matrices, math.inf)
    elif field.is_rational:
        yield from _rational_engines(start, matrices)
    else:
        yield from _engines_of_other_fields(start, matrices, field)


def _engines_of_other_fields(
    start: Matrix, matrices: Sequence[Matrix], field: Field
) -> Iterator[Engine]:
    height, n = start.shape
    size = sum(part.nnz for part in (start, *matrices))
    cells = n * (height + n * len(matrices))
    is_sparse = size <= thresholds.SPARSE_RESIDUE_SHARE * cells
    stays_sparse = (
        is_sparse and field.modulus and field.modulus.bit_length() <= thresholds.INT64_PRIME_BITS
    )
    held = n * max(n, height) if stays_sparse else cells * field.degree**2
    if held > thresholds.DENSE_CELLS:
        yield Elimination(start, matrices, linear_budget(n, size) + last_budget(size))
        return
    # Residues do not swell, so on long rows dense products win even if most entries are 0.
    has_long_rows = field.modulus and size > thresholds.LONG_ROW * (height + n * len(matrices))
    suits_elimination = size <= thresholds.FULL_SHARE * cells and not has_long_rows
    if n <= thresholds.SMALL_SPACE or suits_elimination:
        for_cells = thresholds.BUDGET_PER_CELL * (n * field.degree) ** 2
        yield Elimination(start, matrices, linear_budget(n, size) + for_cells)
    from exactwfa.linalg.closure.other_fields import dense_engine  # which loads NumPy

    yield dense_engine(start, matrices)


def _rational_engines(start: Matrix, matrices: Sequence[Matrix]) -> Iterator[Engine]:
    height, n = start.shape
    size = sum(part.nnz for part in (start, *matrices))
    cells = n * (height + n * len(matrices))
    if n <= thresholds.SMALL_SPACE or size <= thresholds.FULL_SHARE * cells:
        elimination = Elimination(start, matrices, linear_budget(n, size))
        yield elimination
        if height == 1 and start.nnz > thresholds.LONG_RECURRENCE:
            yield Differences(start, matrices)
        if n > thresholds.LONG_RECURRENCE and n * size <= thresholds.RECURRENCE_WORK and matrices:
            from exactwfa.linalg.closure.wiedemann import Wiedemann  # which loads SciPy

            yield Wiedemann(start, matrices)
        # Elimination goes on where it stopped, for about as long as lifting would take.
        is_last = n > MAX_DENSE_STATES
        elimination.budget += last_budget(size) if is_last else thresholds.BUDGET_PER_CELL * n * n
        yield elimination
        has_many_matrices = len(matrices) > thresholds.SCREENED_MATRICES
        if has_many_matrices and thresholds.SCREENED_SPACE < n <= MAX_DENSE_STATES:
            from exactwfa.linalg.closure.screening import Screening  # which loads NumPy

            yield Screening(start, matrices)
    if n * max(n, height) <= MAX_DENSE_STATES**2:
        from exactwfa.linalg.closure.lifting import Lifting  # small jobs need not load NumPy

        yield Lifting(start, matrices)


def _first_answer(
    start: Matrix, matrices: Sequence[Matrix], question: Callable[[Engine], Result]
) -> Result:
    for engine in engines(start, matrices):
        with suppress(GaveUp):
            return question(engine)
    raise LimitError(
        f"sparse elimination fills in on these {start.shape[1]:,} dimensions, and dense "
        f"elimination is limited to {MAX_DENSE_STATES:,} dimensions with rational weights, "
        "and to fewer in other fields"
    )


class AtOnePoint(Engine):
    """Values for the parameters can only lower the dimension. So the closure at one point is the
    answer if it is closed under the symbolic matrices too."""

    def space(self) -> Subspace:
        try:
            first, *others = (part.map(at_some_point) for part in (self.start, *self.matrices))
        except ZeroDivisionError:
            raise GaveUp from None
        special = closure(first, others)
        space = Subspace(self.start, self.matrices, special.basis, special.pivots)
        if not (space.is_everything or space.is_closed()):
            raise GaveUp
        return space

    def witness(self, right: Matrix, least: bool) -> None:
        if not (self.space().basis @ right).is_zero():
            raise GaveUp
