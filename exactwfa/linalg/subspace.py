"""The result of a closure: an invariant subspace, and the products that span it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TypeAlias

from exactwfa.linalg.matrix import Matrix, Vector, positions, vector_times

Step: TypeAlias = tuple[int, int]
"""One vector in a breadth-first list: (ROOT, i) is start row i, and (parent, a) is the vector
at position `parent` times matrix number a."""

ROOT = -1


@dataclass(frozen=True)
class Subspace:
    """The span of `start` times all products of `matrices`.

    `basis` is the identity on the columns `pivots`, so the coordinates of a vector of the space
    are its entries there. `steps` name products that are another basis; a prime may have
    hidden earlier ones (see `least_steps`).
    """

    start: Matrix
    matrices: Sequence[Matrix]
    basis: Matrix
    pivots: Sequence[int]
    steps: Sequence[Step]

    @property
    def dimension(self) -> int:
        return len(self.pivots)

    @property
    def is_everything(self) -> bool:
        return self.dimension == self.basis.shape[1]

    @cached_property
    def _images(self) -> list[Matrix]:
        return [self.start, *(self.basis @ matrix for matrix in self.matrices)]

    @cached_property
    def restricted(self) -> list[Matrix]:
        """The start rows, and then each matrix, in the coordinates of the basis."""
        columns = positions(self.pivots)
        return [image.select(columns=columns) for image in self._images]

    def is_closed(self) -> bool:
        """Check exactly that the space holds the start rows and is invariant."""
        pairs = zip(self.restricted, self._images, strict=True)
        return all(coordinates @ self.basis == image for coordinates, image in pairs)


def depth(steps: Sequence[Step]) -> int:
    """The number of factors in the last product, its start row included."""
    count, position = 0, len(steps) - 1
    while position != ROOT:
        count, position = count + 1, steps[position][0]
    return count


def step_vectors(start: Matrix, matrices: Sequence[Matrix], steps: Sequence[Step]) -> Matrix:
    """The exact vectors that the steps name, one a row."""
    width = start.shape[1]
    if width > 8 and all(matrix.is_full for matrix in matrices):
        return _step_vectors_by_blocks(start, matrices, steps)
    vectors: list[Vector] = []
    for parent, a in steps:
        vectors.append(
            start.row(a) if parent == ROOT else vector_times(vectors[parent], matrices[a].rows)
        )
    return Matrix.from_vectors(vectors, width)


def _step_vectors_by_blocks(
    start: Matrix, matrices: Sequence[Matrix], steps: Sequence[Step]
) -> Matrix:
    """One product for each length and matrix, which is far quicker than one for each vector."""
    width = start.shape[1]
    depths = {ROOT: -1}
    for i, (parent, _) in enumerate(steps):
        depths[i] = depths[parent] + 1

    def block_of(i: int) -> tuple[int, int]:
        return depths[i], steps[i][1]

    vectors: dict[int, list[object]] = {}
    for (length, a), group in groupby(sorted(range(len(steps)), key=block_of), key=block_of):
        members = list(group)
        if length:
            block = Matrix.from_lists([vectors[steps[i][0]] for i in members], width) @ matrices[a]
        else:
            block = Matrix.from_vectors([start.row(a)], width)
        vectors.update(zip(members, block.lists(), strict=True))
    return Matrix.from_lists([vectors[i] for i in range(len(steps))], width)
