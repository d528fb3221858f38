"""The one exact matrix type: an immutable, thin class over `Dense` and `Sparse` storage.

Only this module knows which of the two a matrix has. Callers may ask about its values (`nnz`,
`is_full`), and may read them in the form that suits them (`rows`, `lists`, `dense`).
The order of the entries in `rows` is arbitrary, and no result may depend on it.

A constructor takes a field that holds the entries. The matrix keeps the smallest subfield that
does, so one whose parameters have all cancelled is rational.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import chain, islice
from typing import TypeAlias, TypeVar

from flint import fmpq_mat, fmpz, fmpz_mat

from exactwfa.arithmetic.weights import ONE, Scalar
from exactwfa.limits import MAX_ENTRIES, require_room
from exactwfa.linalg import thresholds
from exactwfa.linalg.dense import Dense, DenseRationals, nonzero_rows
from exactwfa.linalg.field import DEFAULT_FIELD, RATIONALS, Field, join
from exactwfa.linalg.sparse import Positions, Sparse
from exactwfa.linalg.sparse import Rows as Rows
from exactwfa.linalg.sparse import Vector as Vector
from exactwfa.linalg.sparse import add_multiple as add_multiple
from exactwfa.linalg.sparse import add_vector as add_vector
from exactwfa.linalg.sparse import vector_times as vector_times

Entry: TypeAlias = tuple[int, int, Scalar]
Index = TypeVar("Index")

_ENTRIES_FOR_LENGTH = 8  # by which the length of all entries is judged
_ENTRIES_FOR_DENOMINATOR = 24  # by which the length of their common denominator is judged
_SHORT_FACTOR = 64  # bits, up to which a multiple takes about the room of the matrix
_CHECKS_PER_GROWTH = 16  # a product's memory is checked whenever it has grown by one such part
# A common denominator is short with up to so many times the bits of the longest, and a few more.
_DENOMINATOR_GROWTH = 3
_SPARE_BITS = 128


def positions(indices: Iterable[Index]) -> dict[Index, int]:
    """Number distinct items in order, as `Matrix.select` needs its indices."""
    return {index: position for position, index in enumerate(indices)}


class Matrix:
    def __init__(
        self, shape: tuple[int, int], entries: Rows | Dense, field: Field = DEFAULT_FIELD
    ) -> None:
        self.shape = shape
        self._storage: Sparse | Dense
        if isinstance(entries, dict):
            self.field = field.narrowed_to(chain.from_iterable(map(dict.values, entries.values())))
            self._storage = Sparse(shape, entries, self.field.zero)
        else:
            self._storage = entries.narrowed()
            self.field = RATIONALS if type(self._storage) is DenseRationals else field
        self._nnz: int | None = None

    @staticmethod
    def zeros(height: int, width: int, field: Field = RATIONALS) -> Matrix:
        return Matrix((height, width), {}, field)

    @staticmethod
    def identity(n: int, field: Field = RATIONALS) -> Matrix:
        return Matrix((n, n), {i: {i: field.one} for i in range(n)}, field)

    @staticmethod
    def from_dense(dense: fmpq_mat) -> Matrix:
        return Matrix((dense.nrows(), dense.ncols()), DenseRationals(dense))

    @staticmethod
    def from_lists(
        lists: Sequence[Sequence[Scalar]],
        width: int,
        field: Field = DEFAULT_FIELD,
        *,
        nnz: int | None = None,
    ) -> Matrix:
        """`nnz` is the number of nonzero entries, if the caller knows it."""
        shape = (len(lists), width)
        flat = list(chain.from_iterable(lists))
        if nnz is None:
            nnz = sum(map(bool, flat))
        is_small = len(flat) <= thresholds.SMALL_MATRIX
        suits_dense = is_small or nnz > thresholds.FULL_SHARE * len(flat)
        if suits_dense:
            field = field.narrowed_to(flat)
        if suits_dense and _may_be_dense(field, len(flat)):
            matrix = Matrix(shape, field.dense(shape, flat), field)
        else:
            matrix = Matrix(shape, nonzero_rows(lists), field)
        matrix._nnz = nnz
        return matrix

    @staticmethod
    def column(values: Sequence[Scalar], field: Field = DEFAULT_FIELD) -> Matrix:
        return Matrix.from_lists([values], len(values), field).T

    @staticmethod
    def from_vectors(vectors: Sequence[Vector], width: int, field: Field = DEFAULT_FIELD) -> Matrix:
        rows = {i: row for i, row in enumerate(vectors) if row}
        return Matrix((len(vectors), width), rows, field)

    @staticmethod
    def from_entries(
        shape: tuple[int, int], entries: Iterable[Entry], field: Field = DEFAULT_FIELD
    ) -> Matrix:
        """Entries at the same place add up."""
        rows: Rows = {}
        for i, j, x in entries:
            if not x:
                continue
            row = rows.setdefault(i, {})
            if j in row:
                add_vector(row, {j: x})
            else:
                row[j] = x
        return Matrix(shape, {i: row for i, row in rows.items() if row}, field)

    @property
    def rows(self) -> Rows:
        return self._storage.rows

    @property
    def dense(self) -> fmpq_mat:
        """All the entries inside FLINT. They must be rational."""
        return self._storage.dense  # type: ignore[union-attr]

    def dense_in(self, field: Field) -> Dense:
        """The dense storage of its entries, as those of a field that holds them."""
        if self._is_dense and field == self.field:
            return self._storage  # type: ignore[return-value]
        if field.is_rational:
            return DenseRationals(self.dense)
        if field not in self._converted:
            self._converted[field] = field.dense_copy(self._storage)
        return self._converted[field]

    @cached_property
    def _converted(self) -> dict[Field, Dense]:
        return {}

    def lists(self) -> list[list[Scalar]]:
        return self._storage.lists()

    def entries(self) -> Iterator[Entry]:
        """The nonzero entries, in no fixed order."""
        return ((i, j, x) for i, row in self.rows.items() for j, x in row.items())

    def some_entries(self, count: int) -> list[Entry]:
        """The first few nonzero entries, row by row."""
        entries = ((i, j, self[i, j]) for i, j in self._storage.places())
        nonzero = ((i, j, x) for i, j, x in entries if x)
        return list(islice(nonzero, count))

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
        return self.field.has_parameters

    @property
    def is_full(self) -> bool:
        """Whether it has so few zeros that dense algorithms suit it, and its field has them."""
        size = math.prod(self.shape)
        return _may_be_dense(self.field, size) and self.nnz > thresholds.FULL_SHARE * size

    @cached_property
    def bits(self) -> int:
        """About the length of an entry, numerator and denominator together, judged by a few."""
        sample = self.some_entries(_ENTRIES_FOR_LENGTH)
        return 2 * max((self.field.size(x) for _, _, x in sample), default=0)

    def _require_room(self, count: int, other: Matrix) -> None:
        """Refuse so many products of entries of the two, if they would not fit in memory."""
        if count > thresholds.FEW_PRODUCTS:
            require_room(count, self.bits + other.bits, "entries in a product")

    def is_zero(self) -> bool:
        return self == Matrix.zeros(*self.shape, self.field)

    @cached_property
    def cleared(self) -> tuple[fmpz_mat | fmpq_mat, fmpz]:
        """Of rationals: integers and their denominator; or, if that is long, the entries and 1."""
        height, width = self.shape
        dense = self.dense
        count = min(_ENTRIES_FOR_DENOMINATOR, height * width)
        # A sample of scattered entries. The constants are arbitrary.
        scattered = [dense[i * 7919 % height, i * 31 // 3 % width] for i in range(count)]
        return (dense, fmpz(1)) if have_unrelated_denominators(scattered) else dense.numer_denom()

    @cached_property
    def T(self) -> Matrix:
        transpose = Matrix(self.shape[::-1], self._storage.transposed(), self.field)
        transpose._nnz = self._nnz
        return transpose

    def select(self, rows: Positions = None, columns: Positions = None) -> Matrix:
        """The submatrix on the given `positions`; None keeps them all."""
        height = self.shape[0] if rows is None else len(rows)
        width = self.shape[1] if columns is None else len(columns)
        return Matrix((height, width), self._storage.select(rows, columns), self.field)

    def __matmul__(self, other: Matrix) -> Matrix:
        shape = (self.shape[0], other.shape[1])
        field = join(self.field, other.field)
        size = max(math.prod(self.shape), math.prod(other.shape))
        if _may_be_dense(field, size) and self._dense_product_is_faster(other):
            self._require_room(math.prod(shape), other)
            return Matrix(shape, self.dense_in(field).times(other.dense_in(field)), field)
        return Matrix(shape, self._sparse_product(other), field)

    def _sparse_product(self, other: Matrix) -> Rows:
        left = self.rows
        right = other.rows
        if len(right) < thresholds.FEW_ROWS_SHARE * len(left):  # visit only the rows that meet it
            left = {i: left[i] for j in right for i in self.T.row(j)}
        rows: Rows = {}
        held = 0
        next_check = thresholds.FEW_PRODUCTS
        for i, row in left.items():
            image = vector_times(row, right)
            if not image:
                continue
            rows[i] = image
            held += len(image)
            if held > next_check:  # the size is not known beforehand
                self._require_room(held, other)
                next_check = held + held // _CHECKS_PER_GROWTH
        return rows

    def _dense_product_is_faster(self, other: Matrix) -> bool:
        height, inner = self.shape
        width = other.shape[1]
        if self._is_dense and other._is_dense:
            return height * width <= MAX_ENTRIES
        to_convert = height * width
        to_convert += sum(math.prod(x.shape) for x in (self, other) if not x._is_dense)
        in_python = thresholds.PYTHON_PRODUCT_COST * self.nnz * other.nnz / max(inner, 1)
        in_flint = height * inner * width + thresholds.CONVERSION_COST * to_convert
        return in_flint < in_python

    @property
    def _is_dense(self) -> bool:
        return type(self._storage) is not Sparse

    def _uses_dense_with(self, other: Matrix) -> bool:
        if self.field == other.field:
            return self._is_dense or other._is_dense
        return self.field.modulus == other.field.modulus and self.is_full and other.is_full

    def __add__(self, other: Matrix) -> Matrix:
        field = join(self.field, other.field)
        if self._uses_dense_with(other):
            return Matrix(self.shape, self.dense_in(field).plus(other.dense_in(field)), field)
        return Matrix.from_entries(self.shape, chain(self.entries(), other.entries()), field)

    def __sub__(self, other: Matrix) -> Matrix:
        return self + other.scaled(-other.field.one)

    def scaled(self, factor: Scalar) -> Matrix:
        field = self.field.extended_by(factor)
        bits = field.size(factor)
        if bits > _SHORT_FACTOR:
            require_room(self.nnz, 2 * bits, "entries in a product")
        if factor == field.one:
            return self
        if self._is_dense and _may_be_dense(field, math.prod(self.shape)):
            multiple = Matrix(self.shape, self.dense_in(field).scaled(factor), field)
            multiple._nnz = self._nnz if factor else 0
            return multiple
        return self.map(lambda x: factor * x, field)

    def map(self, function: Callable[[Scalar], Scalar], field: Field = DEFAULT_FIELD) -> Matrix:
        """Apply a function, whose values lie in `field`, to each nonzero entry."""
        rows: Rows = {}
        for i, row in self.rows.items():
            mapped: Vector = {}
            for j, x in row.items():
                image = function(x)
                if image:
                    mapped[j] = image
            if mapped:
                rows[i] = mapped
        return Matrix(self.shape, rows, field)

    def in_field(self, field: Field) -> Matrix:
        """A rational matrix, with each entry taken into a field that does not hold it as it is."""
        if not self.is_full or type(self.cleared[0]) is not fmpz_mat:
            return self.map(field.from_scalar, field)
        numerators, denominator = self.cleared
        scale = field.from_scalar(ONE / denominator)
        lists = [[field.from_integer(int(x)) for x in row] for row in numerators.tolist()]
        return Matrix.from_lists(lists, self.shape[1], field).scaled(scale)

    def kron(self, other: Matrix) -> Matrix:
        height, width = other.shape
        field = join(self.field, other.field)
        self._require_room(self.nnz * other.nnz, other)
        rows = {
            i * height + k: {
                j * width + m: x * y for j, x in left.items() for m, y in right.items()
            }
            for i, left in self.rows.items()
            for k, right in other.rows.items()
        }
        return Matrix((self.shape[0] * height, self.shape[1] * width), rows, field)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Matrix) or self.shape != other.shape:
            return False
        if self._uses_dense_with(other):
            field = join(self.field, other.field)
            return self.dense_in(field).equals(other.dense_in(field))
        return self.field.modulus == other.field.modulus and self.rows == other.rows

    def __reduce__(self) -> tuple[object, ...]:
        if self.field.modulus:  # FLINT's residues cannot be pickled
            integers = [(i, j, int(x)) for i, j, x in self.entries()]
            return _from_residues, (self.shape, integers, self.field)
        if type(self._storage) is not DenseRationals or type(self.cleared[0]) is not fmpz_mat:
            return Matrix, (self.shape, self.rows, self.field)
        numerators, denominator = self.cleared
        return _from_integers, (self.shape, list(map(int, numerators.entries())), int(denominator))


def _may_be_dense(field: Field, size: int) -> bool:
    """Only rationals gain from it at every size."""
    return field.is_rational or (size > thresholds.SMALL_MATRIX and not field.has_parameters)


def common_field(matrices: Iterable[Matrix]) -> Field:
    """The join of the fields of one or more matrices."""
    return reduce(join, [matrix.field for matrix in matrices])


def have_unrelated_denominators(values: Iterable[Scalar]) -> bool:
    """Whether a common denominator of the rationals is far longer than any one of theirs."""
    denominators = {int(x.q) for x in values}
    allowed = _SPARE_BITS + _DENOMINATOR_GROWTH * max(denominators, default=1).bit_length()
    common = fmpz(1)
    for denominator in denominators:
        common = common.lcm(denominator)
        if common.bit_length() > allowed:
            return True
    return False


def _from_integers(shape: tuple[int, int], numerators: list[int], denominator: int) -> Matrix:
    return Matrix.from_dense(fmpq_mat(fmpz_mat(*shape, numerators)) / denominator)


def _from_residues(
    shape: tuple[int, int], entries: list[tuple[int, int, int]], field: Field
) -> Matrix:
    return Matrix.from_entries(shape, ((i, j, field.from_integer(x)) for i, j, x in entries), field)
