"""The result of a closure: an invariant subspace, and the products that span it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, groupby
from typing import TypeAlias

from flint import fmpq_mat

from exactwfa.limits import Room, require_room
from exactwfa.linalg.matrix import Matrix, Vector, common_field, positions, vector_times

Step: TypeAlias = tuple[int, int]
"""One vector in a breadth-first list: (ROOT, i) is start row i, and (parent, a) is the vector
at position `parent` times matrix number a."""

ROOT = -1
_WEIGHTS = "weights in the vectors of a basis of words"


class Subspace:
    """The span of `start` times all products of `matrices`.

    `basis` is the identity on the columns `pivots`, so the coordinates of a vector of the space
    are its entries there.
    """

    def __init__(
        self, start: Matrix, matrices: Sequence[Matrix], basis: Matrix, pivots: Sequence[int]
    ) -> None:
        self._start = start
        self._matrices = matrices
        self.basis = basis
        self.pivots = pivots
        self.dimension = len(pivots)
        self.is_everything = self.dimension == start.shape[1]
        self._restricted: list[Matrix] = []

    @staticmethod
    def everything(start: Matrix, matrices: Sequence[Matrix]) -> Subspace:
        n = start.shape[1]
        return Subspace(start, matrices, Matrix.identity(n, start.field), range(n))

    def restricted(self) -> list[Matrix]:
        """The start rows, and then each matrix, in the coordinates of the basis."""
        if not self._restricted:
            columns = positions(self.pivots)
            images = [self._start, *(self.basis @ matrix for matrix in self._matrices)]
            self._restricted = [image.select(columns=columns) for image in images]
        return self._restricted

    def is_closed(self) -> bool:
        """Check exactly that the space holds the start rows and is invariant."""
        basis = self.basis
        field = basis.field
        scale = field.one
        if basis.is_full and field.is_rational:  # reducing each product to lowest terms is slow
            numerators, denominator = basis.cleared
            basis = Matrix.from_dense(fmpq_mat(numerators))
            scale = field.from_integer(denominator)
        columns = positions(self.pivots)
        restricted = []
        free = positions(j for j in range(basis.shape[1]) if j not in columns)
        tails = basis.select(columns=free)  # on the pivots, the check holds by itself
        for image in chain([self._start.scaled(scale)], (basis @ m for m in self._matrices)):
            coordinates = image.select(columns=columns)
            rest = image.select(columns=free)
            if coordinates @ tails != rest.scaled(scale):
                return False
            restricted.append(coordinates.scaled(field.one / scale))
        self._restricted = restricted
        return True


def last_factors(steps: Sequence[Step]) -> list[int]:
    """The numbers of the matrices in the last product, in order."""
    factors = []
    parent, a = steps[-1]
    while parent != ROOT:
        factors.append(a)
        parent, a = steps[parent]
    return factors[::-1]


def depth(steps: Sequence[Step]) -> int:
    """The number of factors in the last product, its start row included."""
    return 1 + len(last_factors(steps)) if steps else 0


def step_vectors(start: Matrix, matrices: Sequence[Matrix], steps: Sequence[Step]) -> Matrix:
    """The exact vectors that the steps name, one a row."""
    field = common_field([start, *matrices])
    if matrices and all(matrix.is_full for matrix in matrices):
        factors = depth(steps) if field.contains_rationals else 1  # residues do not grow
        bits = factors * max(matrix.bits for matrix in matrices) // 2  # of an average step
        require_room(len(steps) * start.shape[1], bits, _WEIGHTS)
        return _step_vectors_by_blocks(start, matrices, steps)
    vectors: list[Vector] = []
    room = Room(_WEIGHTS)
    for parent, a in steps:
        vector = start.row(a) if parent == ROOT else vector_times(vectors[parent], matrices[a].rows)
        room.take(field.measured(vector.values()))
        vectors.append(vector)
    return Matrix.from_vectors(vectors, start.shape[1], field)


def _step_vectors_by_blocks(
    start: Matrix, matrices: Sequence[Matrix], steps: Sequence[Step]
) -> Matrix:
    """One product for each length and matrix, which is far quicker than one for each vector."""
    width = start.shape[1]
    field = common_field([start, *matrices])
    depths = {ROOT: -1}
    for i, (parent, _) in enumerate(steps):
        depths[i] = depths[parent] + 1

    def block_of(i: int) -> tuple[int, int]:
        return depths[i], steps[i][1]

    vectors: dict[int, list[object]] = {}
    for (length, a), group in groupby(sorted(range(len(steps)), key=block_of), key=block_of):
        members = list(group)
        if length:
            parents = [vectors[steps[i][0]] for i in members]
            block = Matrix.from_lists(parents, width, field) @ matrices[a]
        else:
            block = Matrix.from_vectors([start.row(a)], width, field)
        vectors.update(zip(members, block.lists(), strict=True))
    return Matrix.from_lists([vectors[i] for i in range(len(steps))], width, field)
