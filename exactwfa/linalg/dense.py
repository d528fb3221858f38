"""The storage of a matrix with all its entries. Rational ones are held inside FLINT."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, product
from typing import Self

from flint import fmpq_mat

from exactwfa.arithmetic.weights import Scalar
from exactwfa.linalg.sparse import Positions, Rows


def nonzero_rows(lists: Iterable[Sequence[Scalar]]) -> Rows:
    rows = (dict(compress(enumerate(values), values)) for values in lists)
    return {i: row for i, row in enumerate(rows) if row}


class Dense(ABC):
    """Each kind of field has a subclass. Two operands always lie in the same field."""

    shape: tuple[int, int]

    @cached_property
    def rows(self) -> Rows:
        return nonzero_rows(self.lists())

    def lists(self) -> list[list[Scalar]]:
        height, width = self.shape
        flat = self.flat()
        return [flat[i * width : (i + 1) * width] for i in range(height)]

    def places(self) -> Iterable[tuple[int, ...]]:
        return product(*map(range, self.shape))

    def narrowed(self) -> Dense:
        """The rational storage, if that holds the entries."""
        return self

    @abstractmethod
    def flat(self) -> list[Scalar]:
        """Row after row."""

    @abstractmethod
    def entry(self, i: int, j: int) -> Scalar: ...

    @abstractmethod
    def count_nonzero(self) -> int: ...

    @abstractmethod
    def transposed(self) -> Self: ...

    @abstractmethod
    def select(self, rows: Positions, columns: Positions) -> Self: ...

    @abstractmethod
    def times(self, other: Self) -> Self: ...

    @abstractmethod
    def plus(self, other: Self) -> Self: ...

    @abstractmethod
    def scaled(self, factor: Scalar) -> Self: ...

    @abstractmethod
    def equals(self, other: Self) -> bool: ...

    @abstractmethod
    def solve(self, right: Self) -> Self:
        """The X with self * X = right. Raises ZeroDivisionError if this is singular."""


class DenseRationals(Dense):
    def __init__(self, dense: fmpq_mat) -> None:
        self.shape = (dense.nrows(), dense.ncols())
        self.dense = dense

    def flat(self) -> list[Scalar]:
        return self.dense.entries()

    def entry(self, i: int, j: int) -> Scalar:
        return self.dense[i, j]

    def count_nonzero(self) -> int:
        return sum(map(bool, self.dense.entries()))

    def transposed(self) -> Self:
        return type(self)(self.dense.transpose())

    def select(self, rows: Positions, columns: Positions) -> Self:
        down = range(self.shape[0]) if rows is None else rows
        across = range(self.shape[1]) if columns is None else columns
        chosen = list(map(self.dense.__getitem__, product(down, across)))
        return type(self)(fmpq_mat(len(down), len(across), chosen))

    def times(self, other: Self) -> Self:
        return type(self)(self.dense * other.dense)

    def plus(self, other: Self) -> Self:
        return type(self)(self.dense + other.dense)

    def scaled(self, factor: Scalar) -> Self:
        return type(self)(self.dense * factor)

    def equals(self, other: Self) -> bool:
        return self.dense == other.dense

    def solve(self, right: Self) -> Self:
        return type(self)(self.dense.solve(right.dense))
