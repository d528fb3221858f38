"""The one exact matrix type: an immutable, thin class over `Dense` and `Sparse` storage.

Only this module knows which of the two a matrix has. Callers may ask about its values (`nnz`,
`is_full`), and may read them in the form that suits them (`rows`, `lists`, `dense`).
The order of the entries in `rows` is arbitrary, and no result may depend on it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TypeAlias, TypeVar

from flint import fmpq_mat, fmpz, fmpz_mat

from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import ONE, Scalar
from exactwfa.limits import MAX_ENTRIES, require_room
from exactwfa.linalg import thresholds
from exactwfa.linalg.dense import Dense, nonzero_rows
from exactwfa.linalg.sparse import Positions, Sparse
from exactwfa.linalg.sparse import Rows as Rows
from exactwfa.linalg.sparse import Vector as Vector
from exactwfa.linalg.sparse import add_multiple as add_multiple
from exactwfa.linalg.sparse import vector_times as vector_times

Entry: TypeAlias = tuple[int, int, Scalar]
Index = TypeVar("Index")


def positions(indices: Iterable[Index]) -> dict[Index, int]:
    """Number distinct items in order, as `Matrix.select` needs its indices."""
    return {index: position for position, index in enumerate(indices)}


class Matrix:
    def __init__(self, shape: tuple[int, int], entries: Rows | fmpq_mat) -> None:
        self.shape = shape
        self._storage = Sparse(shape, entries) if isinstance(entries, dict) else Dense(entries)
        self._nnz: int | None = None
        self._is_symbolic: bool | None = None

    @staticmethod
    def zeros(height: int, width: int) -> Matrix:
        return Matrix((height, width), {})

    @staticmethod
    def identity(n: int) -> Matrix:
        return Matrix((n, n), {i: {i: ONE} for i in range(n)})

    @staticmethod
    def from_dense(dense: fmpq_mat) -> Matrix:
        return Matrix((dense.nrows(), dense.ncols()), dense)

    @staticmethod
    def from_lists(lists: Sequence[Sequence[Scalar]], width: int, nnz: int | None = None) -> Matrix:
        """`nnz` is the number of nonzero entries, if the caller knows it."""
        shape, flat = (len(lists), width), list(chain.from_iterable(lists))
        nnz = sum(map(bool, flat)) if nnz is None else nnz
        if len(flat) > thresholds.SMALL_MATRIX and nnz <= thresholds.FULL_SHARE * len(flat):
            return Matrix(shape, nonzero_rows(lists))
        try:
            matrix = Matrix(shape, fmpq_mat(*shape, flat))
        except TypeError:  # a symbolic entry
            matrix = Matrix(shape, nonzero_rows(lists))
        matrix._nnz = nnz
        return matrix

    @staticmethod
    def column(values: Sequence[Scalar]) -> Matrix:
        return Matrix.from_lists([values], len(values)).T

    @staticmethod
    def from_vectors(vectors: Sequence[Vector], width: int) -> Matrix:
        return Matrix((len(vectors), width), {i: row for i, row in enumerate(vectors) if row})

    @staticmethod
    def from_entries(shape: tuple[int, int], entries: Iterable[Entry]) -> Matrix:
        """Entries at the same place add up."""
        rows: Rows = {}
        for i, j, x in entries:
            if x and j in (row := rows.setdefault(i, {})):
                add_multiple(row, ONE, {j: x})
            elif x:
                row[j] = x
        return Matrix(shape, {i: row for i, row in rows.items() if row})

    @property
    def rows(self) -> Rows:
        return self._storage.rows

    @property
    def dense(self) -> fmpq_mat:
        """All the entries inside FLINT. They must be rational."""
        return self._storage.dense

    def lists(self) -> list[list[Scalar]]:
        return self._storage.lists()

    def entries(self) -> Iterator[Entry]:
        """The nonzero entries, in no fixed order."""
        return ((i, j, x) for i, row in self.rows.items() for j, x in row.items())

    def some_entries(self, count: int) -> list[Entry]:
        """The first few nonzero entries, row by row."""
        entries = ((i, j, x) for i, j in self._storage.places() if (x := self[i, j]))
        return list(islice(entries, count))

    def row(self, i: int) -> Vector:
        return self._storage.rows.get(i, {})

    def __getitem__(self, place: tuple[int, int]) -> Scalar:
        return self._storage.entry(*place)

    @property
    def nnz(self) -> int:
        """The number of nonzero entries."""
        if self._nnz is None:
            self._nnz = self._storage.count_nonzero()
        return self._nnz

    @property
    def is_symbolic(self) -> bool:
        if self._is_symbolic is None:
            self._is_symbolic = self._storage.is_symbolic()
        return self._is_symbolic

    @property
    def is_full(self) -> bool:
        """Whether it is rational, with so few zeros that dense algorithms suit it."""
        return self.nnz > thresholds.FULL_SHARE * math.prod(self.shape) and not self.is_symbolic

    @cached_property
    def bits(self) -> int:
        """About the length of an entry, numerator and denominator together, judged by a few."""
        return 2 * max((int(x.height_bits()) for _, _, x in self.some_entries(8)), default=0)

    def _require_room(self, count: int, other: Matrix) -> None:
        """Refuse so many products of entries of the two, if they would not fit in memory."""
        if count > thresholds.FEW_PRODUCTS:
            require_room(count, self.bits + other.bits, "entries in a product")

    def is_zero(self) -> bool:
        return self == Matrix.zeros(*self.shape)

    @cached_property
    def cleared(self) -> tuple[fmpz_mat | fmpq_mat, fmpz]:
        """Integers and their common denominator; or the entries and 1, if that would be long."""
        (height, width), dense = self.shape, self.dense
        count = min(24, height * width)
        # A sample of scattered entries. The constants are arbitrary.
        scattered = [dense[i * 7919 % height, i * 31 // 3 % width] for i in range(count)]
        return (dense, fmpz(1)) if have_unrelated_denominators(scattered) else dense.numer_denom()

    @cached_property
    def T(self) -> Matrix:
        transpose = Matrix(self.shape[::-1], self._storage.transposed())
        transpose._nnz = self._nnz
        return transpose

    def select(self, rows: Positions = None, columns: Positions = None) -> Matrix:
        """The submatrix on the given `positions`; None keeps them all."""
        height = self.shape[0] if rows is None else len(rows)
        width = self.shape[1] if columns is None else len(columns)
        return Matrix((height, width), self._storage.select(rows, columns))

    def __matmul__(self, other: Matrix) -> Matrix:
        shape = self.shape[0], other.shape[1]
        if self._flint_product_is_faster(other):
            self._require_room(math.prod(shape), other)
            return Matrix(shape, self.dense * other.dense)
        left, right = self.rows, other.rows
        if len(right) < thresholds.FEW_ROWS_SHARE * len(left):  # visit only the rows that meet it
            left = {i: left[i] for j in right for i in self.T.row(j)}
        rows, held, checked = {}, 0, thresholds.FEW_PRODUCTS
        for i, row in left.items():
            if image := vector_times(row, right):
                rows[i] = image
                if (held := held + len(image)) > checked:
                    self._require_room(held, other)
                    checked = held + held // 16
        return Matrix(shape, rows)

    def _flint_product_is_faster(self, other: Matrix) -> bool:
        (height, inner), width = self.shape, other.shape[1]
        if self._is_dense and other._is_dense:
            return height * width <= MAX_ENTRIES
        to_convert = height * width
        to_convert += sum(math.prod(x.shape) for x in (self, other) if not x._is_dense)
        in_python = thresholds.PYTHON_PRODUCT_COST * self.nnz * other.nnz / max(inner, 1)
        in_flint = height * inner * width + thresholds.CONVERSION_COST * to_convert
        return in_flint < in_python and not (self.is_symbolic or other.is_symbolic)

    @property
    def _is_dense(self) -> bool:
        return type(self._storage) is Dense

    def _uses_dense_with(self, other: Matrix) -> bool:
        return (self._is_dense or other._is_dense) and not (self.is_symbolic or other.is_symbolic)

    def __add__(self, other: Matrix) -> Matrix:
        if self._uses_dense_with(other):
            return Matrix(self.shape, self.dense + other.dense)
        return Matrix.from_entries(self.shape, chain(self.entries(), other.entries()))

    def __sub__(self, other: Matrix) -> Matrix:
        return self + other.scaled(-ONE)

    def scaled(self, factor: Scalar) -> Matrix:
        if factor.height_bits() > 64:
            require_room(self.nnz, 2 * factor.height_bits(), "entries in a product")
        if self._is_dense and type(factor) is not RationalFunction:
            return Matrix(self.shape, self.dense * factor)
        return self if factor == 1 else self.map(lambda x: factor * x)

    def map(self, function: Callable[[Scalar], Scalar]) -> Matrix:
        """Apply a function to each nonzero entry."""
        rows = {
            i: mapped
            for i, row in self.rows.items()
            if (mapped := {j: y for j, x in row.items() if (y := function(x))})
        }
        return Matrix(self.shape, rows)

    def kron(self, other: Matrix) -> Matrix:
        height, width = other.shape
        self._require_room(self.nnz * other.nnz, other)
        rows = {
            i * height + k: {
                j * width + m: x * y for j, x in left.items() for m, y in right.items()
            }
            for i, left in self.rows.items()
            for k, right in other.rows.items()
        }
        return Matrix((self.shape[0] * height, self.shape[1] * width), rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Matrix) or self.shape != other.shape:
            return False
        return (
            self.dense == other.dense if self._uses_dense_with(other) else self.rows == other.rows
        )

    def __reduce__(self) -> tuple[object, ...]:
        if not self._is_dense or type(self.cleared[0]) is not fmpz_mat:
            return Matrix, (self.shape, self.rows)
        numerators, denominator = self.cleared
        return _from_integers, (self.shape, list(map(int, numerators.entries())), int(denominator))


def have_unrelated_denominators(values: Iterable[Scalar]) -> bool:
    """Whether a common denominator of the rationals is far longer than any one of theirs."""
    denominators = {int(x.q) for x in values}
    common, allowed = fmpz(1), 128 + 3 * max(denominators, default=1).bit_length()
    return any((common := common.lcm(q)).bit_length() > allowed for q in denominators)


def _from_integers(shape: tuple[int, int], numerators: list[int], denominator: int) -> Matrix:
    return Matrix(shape, fmpq_mat(fmpz_mat(*shape, numerators)) / denominator)
