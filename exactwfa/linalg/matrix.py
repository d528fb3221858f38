"""One immutable exact matrix type, with a sparse and a dense view of the same entries.

A matrix starts with one view and builds the other on demand. Products choose the cheaper
view by themselves, so no caller knows or cares how a matrix is stored. Symbolic matrices
have the sparse view only. Which views exist, and the order of their entries, depend on earlier
calls: they may decide how a result is computed, but never what it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import chain, compress, islice, product
from typing import Any, TypeAlias, TypeVar

from flint import fmpq_mat, fmpz, fmpz_mat

from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import ONE, ZERO, Scalar
from exactwfa.limits import MAX_ENTRIES, require_at_most

Vector: TypeAlias = dict[int, Scalar]  # the nonzero entries
Rows: TypeAlias = dict[int, Vector]  # the nonzero rows
Entry: TypeAlias = tuple[int, int, Scalar]
Index = TypeVar("Index")

_FEW_ENTRIES = 64  # are always kept dense


def add_multiple(target: Vector, factor: Scalar, vector: Vector) -> None:
    """target += factor * vector, for a nonzero factor."""
    for j, x in vector.items():
        if j not in target:
            target[j] = factor * x
        elif total := target[j] + factor * x:
            target[j] = total
        else:
            del target[j]


def vector_times(vector: Vector, rows: Rows) -> Vector:
    image: Vector = {}
    for i, x in vector.items():
        if i in rows:
            add_multiple(image, x, rows[i])
    return image


def positions(indices: Iterable[Index]) -> dict[Index, int]:
    """Number distinct indices in order, for `Matrix.select`."""
    return {index: position for position, index in enumerate(indices)}


class Matrix:
    __slots__ = ("_cleared", "_dense", "_rows", "_size", "_symbolic", "_transpose", "shape")

    def __init__(self, shape: tuple[int, int], rows: Rows | None, dense: Any = None) -> None:
        self.shape, self._rows, self._dense = shape, rows, dense
        self._symbolic = False if rows is None else None
        self._size: int | None = None
        self._transpose: Matrix | None = None
        self._cleared: tuple[Any, Any] | None = None

    @staticmethod
    def zeros(height: int, width: int) -> Matrix:
        return Matrix((height, width), {})

    @staticmethod
    def identity(n: int) -> Matrix:
        return Matrix((n, n), {i: {i: ONE} for i in range(n)})

    @staticmethod
    def from_dense(dense: Any) -> Matrix:
        return Matrix((dense.nrows(), dense.ncols()), None, dense)

    @staticmethod
    def from_flat(shape: tuple[int, int], flat: list[Scalar]) -> Matrix:
        """The entries row after row. A sample of them decides how they are stored."""
        sample = flat[:: 1 + len(flat) // 997]
        if len(flat) <= _FEW_ENTRIES or 4 * sum(map(bool, sample)) > len(sample):
            try:
                return Matrix(shape, None, fmpq_mat(*shape, flat))
            except TypeError:  # a symbolic entry
                pass
        return Matrix(shape, _nonzero_rows(flat, shape[1]))

    @staticmethod
    def from_lists(lists: Sequence[Sequence[Scalar]], width: int) -> Matrix:
        return Matrix.from_flat((len(lists), width), list(chain.from_iterable(lists)))

    @staticmethod
    def from_vectors(vectors: Sequence[Vector], width: int) -> Matrix:
        return Matrix((len(vectors), width), {i: row for i, row in enumerate(vectors) if row})

    @staticmethod
    def from_entries(shape: tuple[int, int], entries: Iterable[Entry]) -> Matrix:
        """Entries at the same place add up."""
        rows: Rows = {}
        for i, j, x in entries:
            if not x:
                continue
            if i not in rows:
                rows[i] = {j: x}
            elif j not in rows[i]:
                rows[i][j] = x
            else:
                add_multiple(rows[i], ONE, {j: x})
        return Matrix(shape, {i: row for i, row in rows.items() if row})

    @property
    def is_only_dense(self) -> bool:
        """Whether there is only the dense view so far."""
        return self._rows is None

    @property
    def rows(self) -> Rows:
        if self._rows is None:
            self._rows = _nonzero_rows(self._dense.entries(), self.shape[1])
        return self._rows

    @property
    def dense(self) -> Any:
        if self._dense is None:
            self._require_room()
            dense = fmpq_mat(*self.shape)
            for i, row in self.rows.items():
                for j, x in row.items():
                    dense[i, j] = x
            self._dense = dense
        return self._dense

    def lists(self) -> list[list[Scalar]]:
        height, width = self.shape
        if self._rows is None:
            flat = self._dense.entries()
            return [flat[i * width : (i + 1) * width] for i in range(height)]
        self._require_room()
        lists = [[ZERO] * width for _ in range(height)]
        for i, j, x in self.entries():
            lists[i][j] = x
        return lists

    def _require_room(self) -> None:
        require_at_most(MAX_ENTRIES, self.shape[0] * self.shape[1], "entries in a full matrix")

    def entries(self) -> Iterator[Entry]:
        """The nonzero entries, in no fixed order."""
        return ((i, j, x) for i, row in self.rows.items() for j, x in row.items())

    def some_entries(self, count: int) -> list[Entry]:
        """The first few nonzero entries, row by row."""
        if self._rows is None:
            places: Iterable[tuple[int, ...]] = product(*map(range, self.shape))
        else:
            places = ((i, j) for i in nsmallest(count, self._rows) for j in sorted(self.row(i)))
        return list(islice(((i, j, x) for i, j in places if (x := self[i, j])), count))

    def row(self, i: int) -> Vector:
        return self.rows.get(i, {})

    def __getitem__(self, place: tuple[int, int]) -> Scalar:
        return self._dense[place] if self._rows is None else self.row(place[0]).get(place[1], ZERO)

    @property
    def size(self) -> int:
        """The number of nonzero entries."""
        if self._size is None:
            if self._rows is None:
                self._size = sum(map(bool, self._dense.entries()))
            else:
                self._size = sum(map(len, self._rows.values()))
        return self._size

    @property
    def _held(self) -> int:
        """The entries that are stored, which is known without a pass over a dense view."""
        return self.shape[0] * self.shape[1] if self._rows is None else self.size

    @property
    def is_symbolic(self) -> bool:
        if self._symbolic is None:
            values = chain.from_iterable(map(dict.values, self.rows.values()))
            self._symbolic = RationalFunction in map(type, values)
        return self._symbolic

    @property
    def is_full(self) -> bool:
        """Whether the dense view is the better one."""
        return 4 * self.size > self.shape[0] * self.shape[1] and not self.is_symbolic

    def is_zero(self) -> bool:
        return not self._rows if self._rows is not None else self._dense == fmpq_mat(*self.shape)

    def cleared(self) -> tuple[Any, Any]:
        """The dense view as (`fmpz_mat`, denominator), or as (`fmpq_mat`, 1) if it is ragged.

        A matrix is ragged if its denominators are unrelated: clearing them would make each
        entry as long as all of them together. A sample of entries decides, for speed alone.
        """
        if self._cleared is None:
            (height, width), dense = self.shape, self.dense
            places = range(24) if height * width > 24 else ()
            sample = [dense[i * 7919 % height, i * 31 // 3 % width] for i in places]
            self._cleared = (
                (dense, fmpz(1)) if sample and is_ragged(sample) else dense.numer_denom()
            )
        return self._cleared

    @property
    def T(self) -> Matrix:
        if self._transpose is None:
            if self._rows is None or (self._dense is not None and self.is_full):
                self._transpose = Matrix(self.shape[::-1], None, self._dense.transpose())
            else:
                columns: Rows = {}
                for i, row in self._rows.items():
                    for j, x in row.items():
                        if j in columns:
                            columns[j][i] = x
                        else:
                            columns[j] = {i: x}
                self._transpose = Matrix(self.shape[::-1], columns)
            self._transpose._size = self._size
        return self._transpose

    def select(
        self, rows: Mapping[int, int] | None = None, columns: Mapping[int, int] | None = None
    ) -> Matrix:
        """The submatrix on the given `positions`; None keeps them all."""
        height = self.shape[0] if rows is None else len(rows)
        width = self.shape[1] if columns is None else len(columns)
        if self._rows is None and 4 * height * width < self._held:
            places = product(
                *(range(n) if x is None else x for x, n in ((rows, height), (columns, width)))
            )
            chosen = list(map(self._dense.__getitem__, places))
            return Matrix((height, width), None, fmpq_mat(height, width, chosen))
        if self._rows is None:
            flat, stride = self._dense.entries(), self.shape[1]
            tops = [i * stride for i in (range(height) if rows is None else rows)]
            lefts = range(width) if columns is None else list(columns)
            chosen = [flat[top + left] for top in tops for left in lefts]
            return Matrix((height, width), None, fmpq_mat(height, width, chosen))
        kept = self._rows
        if rows is not None:
            kept = {rows[i]: kept[i] for i in min(rows, kept, key=len) if i in rows and i in kept}
        if columns is not None:
            kept = {
                i: narrowed
                for i, row in kept.items()
                if (narrowed := {columns[j]: x for j, x in row.items() if j in columns})
            }
        return Matrix((height, width), kept)

    def __matmul__(self, other: Matrix) -> Matrix:
        (height, inner), width = self.shape, other.shape[1]
        if self._rows is None and other._rows is None and height * width <= MAX_ENTRIES:
            return Matrix((height, width), None, self._dense * other._dense)
        if not (self._held and other._held):
            return Matrix.zeros(height, width)
        # Estimated nanoseconds: FLINT is quick per product, and pays to touch each entry.
        sparse_cost = 300 * self._held * other._held // inner
        dense_cost = height * inner * width + 100 * height * width
        for factor in (self, other):
            cells = factor.shape[0] * factor.shape[1]
            dense_cost += cells * (100 if factor._dense is None else 20)
            sparse_cost += cells * (150 if factor._rows is None else 0)
        if dense_cost < sparse_cost and not (self.is_symbolic or other.is_symbolic):
            require_at_most(MAX_ENTRIES, height * width, "entries in a product")
            return Matrix.from_dense(self.dense * other.dense)
        left = self.rows
        if 8 * len(other.rows) < len(left):  # visit only the rows that meet the other factor
            left = {i: left[i] for j in other.rows for i in self.T.row(j)}
        rows, right, held = {}, other.rows, 0
        for i, row in left.items():
            if image := vector_times(row, right):
                rows[i] = image
                if (held := held + len(image)) > MAX_ENTRIES:
                    require_at_most(MAX_ENTRIES, held, "entries in a product")
        return Matrix((height, width), rows)

    def __add__(self, other: Matrix) -> Matrix:
        if (self.is_only_dense or other.is_only_dense) and not (
            self.is_symbolic or other.is_symbolic
        ):
            return Matrix.from_dense(self.dense + other.dense)
        return Matrix.from_entries(self.shape, chain(self.entries(), other.entries()))

    def __sub__(self, other: Matrix) -> Matrix:
        return self + other.scaled(-ONE)

    def scaled(self, factor: Scalar) -> Matrix:
        if self._rows is None and type(factor) is not RationalFunction:
            return Matrix(self.shape, None, self._dense * factor)
        if not factor or factor == 1:
            return self if factor else Matrix.zeros(*self.shape)
        rows = {i: {j: factor * x for j, x in row.items()} for i, row in self.rows.items()}
        return Matrix(self.shape, rows)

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
        require_at_most(MAX_ENTRIES, self.size * other.size, "entries in a product")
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
        if self._dense is not None and other._dense is not None:
            return bool(self._dense == other._dense)
        return self.rows == other.rows

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        if self._rows is not None:
            return Matrix, (self.shape, self._rows)
        numerators, denominator = self.cleared()
        if type(numerators) is not fmpz_mat:
            return Matrix.from_lists, (self.lists(), self.shape[1])
        return _from_integers, (self.shape, list(map(int, numerators.entries())), int(denominator))


def _nonzero_rows(flat: list[Scalar], width: int) -> Rows:
    rows = (flat[top : top + width] for top in range(0, len(flat), width or 1))
    return {i: row for i, x in enumerate(rows) if (row := dict(compress(enumerate(x), x)))}


def is_ragged(values: Iterable[Scalar]) -> bool:
    """Whether a common denominator of the rationals is far longer than any one of theirs."""
    denominators = {int(x.q) for x in values}
    common, allowed = fmpz(1), 128 + 3 * max(denominators, default=1).bit_length()
    return any((common := common.lcm(q)).bit_length() > allowed for q in denominators)


def _from_integers(shape: tuple[int, int], numerators: list[int], denominator: int) -> Matrix:
    return Matrix(shape, None, fmpq_mat(fmpz_mat(*shape, numerators)) / denominator)
