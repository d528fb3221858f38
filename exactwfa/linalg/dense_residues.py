"""The storage of a matrix modulo a prime with all its entries, as a NumPy array of integers."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np

from exactwfa.arithmetic.weights import Scalar
from exactwfa.linalg.dense import Dense
from exactwfa.linalg.residue_arrays import Array, RightFactor, from_flint, in_flint, product
from exactwfa.linalg.sparse import Positions, Rows


class DenseResidues(Dense):
    def __init__(self, array: Array, p: int, from_integer: Callable[[int], Scalar]) -> None:
        self.shape = array.shape
        self.array = array
        self._prime = p
        self._from_integer = from_integer

    def _like(self, array: Array) -> Self:
        return type(self)(array, self._prime, self._from_integer)

    @cached_property
    def right_factor(self) -> RightFactor:
        return RightFactor(self.array, self._prime)

    @cached_property
    def rows(self) -> Rows:
        rows: Rows = {}
        for i, row in enumerate(self.array):
            [places] = row.nonzero()
            if len(places):
                weights = map(self._from_integer, row[places].tolist())
                rows[i] = dict(zip(places.tolist(), weights, strict=True))
        return rows

    def flat(self) -> list[Scalar]:
        return list(in_flint(self.array, self._prime).entries())

    def entry(self, i: int, j: int) -> Scalar:
        return self._from_integer(int(self.array[i, j]))

    def count_nonzero(self) -> int:
        return int(np.count_nonzero(self.array))

    def transposed(self) -> Self:
        return self._like(self.array.T)

    def select(self, rows: Positions, columns: Positions) -> Self:
        array = self.array
        for axis, chosen in enumerate([rows, columns]):
            if chosen is not None:
                array = array.take(np.array(list(chosen), np.intp), axis)
        return self._like(array)

    def times(self, other: Self) -> Self:
        return self._like(product(self.array, other.right_factor, self._prime))

    def plus(self, other: Self) -> Self:
        return self._like((self.array + other.array) % self._prime)

    def scaled(self, factor: Scalar) -> Self:
        one_entry = np.array([[int(factor)]], self.array.dtype)
        column = product(self.array.reshape(-1, 1), one_entry, self._prime)
        return self._like(column.reshape(self.shape))

    def equals(self, other: Self) -> bool:
        return bool(np.array_equal(self.array, other.array))

    def solve(self, right: Self) -> Self:
        p = self._prime
        return self._like(from_flint(in_flint(self.array, p).solve(in_flint(right.array, p)), p))
