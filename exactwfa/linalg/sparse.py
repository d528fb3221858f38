"""Sparse vectors, and the storage of a matrix as its nonzero rows. Any field will do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeAlias

from flint import fmpq_mat

from exactwfa.arithmetic.weights import Scalar
from exactwfa.limits import MAX_ENTRIES, require_at_most

Vector: TypeAlias = dict[int, Scalar]  # the nonzero entries
Rows: TypeAlias = dict[int, Vector]  # the nonzero rows
Positions: TypeAlias = Mapping[int, int] | None  # old index -> new index; None keeps all


def add_multiple(target: Vector, factor: Scalar, vector: Vector) -> None:
    """target += factor * vector, for a nonzero factor."""
    for j, x in vector.items():
        if j not in target:
            target[j] = factor * x
            continue
        total = target[j] + factor * x
        if total:
            target[j] = total
        else:
            del target[j]


def add_vector(target: Vector, vector: Vector) -> None:
    """target += vector."""
    for j, x in vector.items():
        total = target[j] + x if j in target else x
        if total:
            target[j] = total
        else:
            del target[j]


def vector_times(vector: Vector, rows: Rows) -> Vector:
    image: Vector = {}
    for i, x in vector.items():
        if i in rows:
            add_multiple(image, x, rows[i])
    return image


class Sparse:
    def __init__(self, shape: tuple[int, int], rows: Rows, zero: Scalar) -> None:
        self.shape = shape
        self.rows = rows
        self._zero = zero

    @cached_property
    def dense(self) -> fmpq_mat:
        self._require_room()
        dense = fmpq_mat(*self.shape)
        for i, row in self.rows.items():
            for j, x in row.items():
                dense[i, j] = x
        return dense

    def lists(self) -> list[list[Scalar]]:
        self._require_room()
        lists = [[self._zero] * self.shape[1] for _ in range(self.shape[0])]
        for i, row in self.rows.items():
            for j, x in row.items():
                lists[i][j] = x
        return lists

    def _require_room(self) -> None:
        require_at_most(MAX_ENTRIES, self.shape[0] * self.shape[1], "entries in a full matrix")

    def entry(self, i: int, j: int) -> Scalar:
        return self.rows.get(i, {}).get(j, self._zero)

    def places(self) -> Iterable[tuple[int, ...]]:
        return ((i, j) for i in sorted(self.rows) for j in sorted(self.rows[i]))

    def count_nonzero(self) -> int:
        return sum(map(len, self.rows.values()))

    def transposed(self) -> Rows:
        columns: Rows = {}
        for i, row in self.rows.items():
            for j, x in row.items():
                columns.setdefault(j, {})[i] = x
        return columns

    def select(self, rows: Positions, columns: Positions) -> Rows:
        kept = self.rows
        if rows is not None:
            fewer = min(rows, kept, key=len)
            kept = {rows[i]: kept[i] for i in fewer if i in rows and i in kept}
        if columns is None:
            return kept
        selected: Rows = {}
        for i, row in kept.items():
            narrowed = {columns[j]: x for j, x in row.items() if j in columns}
            if narrowed:
                selected[i] = narrowed
        return selected
