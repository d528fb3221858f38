"""The storage of a rational matrix with all its entries, inside FLINT."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, product

from flint import fmpq_mat

from exactwfa.arithmetic.weights import Scalar
from exactwfa.linalg.sparse import Positions, Rows


def nonzero_rows(lists: Iterable[Sequence[Scalar]]) -> Rows:
    rows = (dict(compress(enumerate(values), values)) for values in lists)
    return {i: row for i, row in enumerate(rows) if row}


class Dense:
    def __init__(self, dense: fmpq_mat) -> None:
        self.shape = (dense.nrows(), dense.ncols())
        self.dense = dense

    @cached_property
    def rows(self) -> Rows:
        return nonzero_rows(self.lists())

    def lists(self) -> list[list[Scalar]]:
        height, width = self.shape
        flat = self.dense.entries()
        return [flat[i * width : (i + 1) * width] for i in range(height)]

    def entry(self, i: int, j: int) -> Scalar:
        return self.dense[i, j]

    def places(self) -> Iterable[tuple[int, ...]]:
        return product(*map(range, self.shape))

    def count_nonzero(self) -> int:
        return sum(map(bool, self.dense.entries()))

    def transposed(self) -> fmpq_mat:
        return self.dense.transpose()

    def select(self, rows: Positions, columns: Positions) -> fmpq_mat:
        down = range(self.shape[0]) if rows is None else rows
        across = range(self.shape[1]) if columns is None else columns
        chosen = list(map(self.dense.__getitem__, product(down, across)))
        return fmpq_mat(len(down), len(across), chosen)
