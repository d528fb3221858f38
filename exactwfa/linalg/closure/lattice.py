"""The smallest lattice that holds some rows and is invariant under some matrices.

Each lattice here also holds a multiple of every unit vector, so entries count only modulo that
multiple and stay short.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from exactwfa.limits import require_at_most
from exactwfa.linalg.matrix import Matrix, Vector

_Integers: TypeAlias = dict[int, fmpz]

_BITS_PER_STEP = 500  # arithmetic on so many bits takes about as long as Python's own overhead
_STEPS_PER_PRODUCT = 30  # what a product of matrices costs, however small they are
_STEPS_PER_COORDINATE = 20  # what an entry of a product costs inside FLINT
_TRIALS_PER_INVERSE = 12  # rows that are tried in vain before the basis is inverted


class Work:
    """Counts the steps of arithmetic, and refuses to go past a limit."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._spent = 0

    def spend(self, steps: int, bits: int) -> None:
        self._spent += steps * (1 + bits // _BITS_PER_STEP)
        require_at_most(self._limit, self._spent, "steps in the search for integer weights")


def common_denominator(values: Iterable[fmpq]) -> fmpz:
    common = fmpz(1)
    for denominator in {x.q for x in values}:
        common = common.lcm(denominator)
    return common


class Lattice:
    """The integer combinations of these multiples of the unit vectors, and of the added rows."""

    def __init__(self, multiples: Sequence[fmpz], work: Work) -> None:
        self.width = len(multiples)
        self.work = work
        self._multiple = reduce(fmpz.lcm, set(multiples), fmpz(1))
        self._denominator = fmpz(1)
        # The numerators of a triangular basis. The first entry of row j is in column j.
        self._rows: list[_Integers] = [{j: multiple} for j, multiple in enumerate(multiples)]
        self._earlier_inverse: Matrix | None = None  # of the basis, as it once was

    def _spend(self, steps: int) -> None:
        self.work.spend(steps, self._multiple.bit_length() + self._denominator.bit_length())

    def add_rows(self, vectors: Matrix) -> list[int]:
        """Add them in turn, and list those that were new.

        Most rows of a full matrix are not, and one product with the inverse basis shows which.
        """
        is_bulky = vectors.shape[0] > _TRIALS_PER_INVERSE and vectors.is_full
        waiting = self._perhaps_outside(vectors) if is_bulky else set(vectors.rows)
        new = []
        in_vain = 0
        for i in sorted(waiting):
            if i not in waiting:
                continue
            if self._add(vectors.row(i)):
                new.append(i)
                continue
            in_vain += 1
            if is_bulky and in_vain % _TRIALS_PER_INVERSE == 0:
                self._earlier_inverse = Matrix.from_dense(self.basis().dense.inv())
                waiting = self._perhaps_outside(vectors)
        return new

    def _perhaps_outside(self, vectors: Matrix) -> set[int]:
        if self._earlier_inverse is None:
            return set(vectors.rows)
        self._spend(_STEPS_PER_COORDINATE * vectors.nnz)
        return {i for i, _, x in (vectors @ self._earlier_inverse).entries() if x.q != 1}

    def _add(self, vector: Vector) -> bool:
        """Whether the vector was new."""
        rest = self._numerators(vector)
        modulus = self._multiple * self._denominator
        is_new = False
        for j in _columns_in_order(rest, self._rows):
            row = self._rows[j]
            entry = rest[j] % modulus
            quotient, remainder = divmod(entry, row[j])
            if remainder:
                self._spend(4 * (len(row) + len(rest)))
                rest[j] = entry
                self._rows[j] = _merge(row, rest, j, modulus)
                is_new = True
            elif quotient:
                self._spend(len(row))
                _subtract(rest, quotient, row)
            del rest[j]
        return is_new

    def _numerators(self, vector: Vector) -> _Integers:
        """Over the denominator of the basis, which grows if it must."""
        self._spend(4 * len(vector))
        needed = common_denominator(vector.values())
        factor = needed // needed.gcd(self._denominator)
        if factor != 1:
            self._spend(sum(map(len, self._rows)))
            self._denominator *= factor
            self._rows = [{j: factor * x for j, x in row.items()} for row in self._rows]
        return {j: x.p * (self._denominator // x.q) for j, x in vector.items()}

    def shortened(self, vector: Vector) -> Vector:
        """The vector with its large entries reduced by multiples of the unit vectors."""
        reduced = {
            j: x if abs(x) < self._multiple else fmpq(x.p % (self._multiple * x.q), x.q)
            for j, x in vector.items()
        }
        return {j: x for j, x in reduced.items() if x}

    def basis(self) -> Matrix:
        """The Hermite normal form, with the remainders that are nearest to zero."""
        for i in reversed(range(self.width)):
            row = self._rows[i]
            for j in _columns_in_order(row, self._rows):
                pivot = self._rows[j][j]
                quotient = (row[j] + (pivot - 1) // 2) // pivot
                if quotient and j != i:
                    self._spend(len(self._rows[j]))
                    _subtract(row, quotient, self._rows[j])
            self._rows[i] = {j: x for j, x in row.items() if x}
        rows = [{j: fmpq(x, self._denominator) for j, x in row.items()} for row in self._rows]
        return Matrix.from_vectors(rows, self.width)


def _columns_in_order(vector: _Integers, rows: Sequence[_Integers]) -> Iterator[int]:
    """Those of a vector from left to right, while at each column j it may take on `rows[j]`."""
    waiting = sorted(vector)
    seen = set(vector)
    while waiting:
        j = heapq.heappop(waiting)
        row = rows[j]
        if j in vector:
            yield j
            for k in row.keys() - seen:
                if k in vector:
                    seen.add(k)
                    heapq.heappush(waiting, k)


def _subtract(target: _Integers, factor: fmpz, row: _Integers) -> None:
    for j, x in row.items():
        target[j] = target.get(j, 0) - factor * x


def _merge(row: _Integers, rest: _Integers, j: int, modulus: fmpz) -> _Integers:
    """The row that starts with the gcd of the two in column j. `rest` gets a zero there.

    The step has determinant 1, so the two span what they did before.
    """
    divisor = row[j].gcd(rest[j])
    of_row = row[j] // divisor
    of_rest = rest[j] // divisor
    t = pow(of_rest, -1, of_row)
    s = (1 - t * of_rest) // of_row
    merged = {}
    for k in row.keys() | rest.keys():
        x = row.get(k, 0)
        y = rest.get(k, 0)
        rest[k] = (of_row * y - of_rest * x) % modulus
        entry = (s * x + t * y) % modulus
        if entry:
            merged[k] = entry
    return merged


class Path(NamedTuple):
    """How a vector was reached: by the matrix with this number, from the end of another path."""

    before: Path | None
    factor: int

    def factors(self) -> list[int]:
        backwards = []
        path = self
        while path.before is not None:
            backwards.append(path.factor)
            path = path.before
        return backwards[::-1]


_EMPTY_PATH = Path(None, 0)


class Products(NamedTuple):
    """The vectors at the ends of some paths, times one matrix or none."""

    vectors: Matrix
    before: Sequence[Path | None]
    factor: int | None = None

    def path(self, i: int) -> Path | None:
        """A vector that descends from a unit vector has none."""
        before = self.before[i]
        return before if before is None or self.factor is None else Path(before, self.factor)


def grow(lattice: Lattice, start: Matrix, matrices: Sequence[Matrix]) -> Iterator[Products]:
    """Add to a new lattice until it holds the start and is invariant, which may never happen.

    The products come in order of their length, before they are added. Those up to any length
    span the same lattice as all products up to that length, and each differs from the true
    product along its path by a combination of shorter ones.
    """
    n = lattice.width
    units = lattice.basis()
    yield Products(units, [None] * n)
    yield Products(start, [_EMPTY_PATH] * start.shape[0])
    new_starts = [start.row(i) for i in lattice.add_rows(start)]
    newest = [*map(units.row, range(n)), *new_starts]
    paths = [*[None] * n, *[_EMPTY_PATH] * len(new_starts)]
    while newest:
        lattice.work.spend(_STEPS_PER_PRODUCT * len(matrices), 0)
        frontier = Matrix.from_vectors(newest, n)
        level = [Products(frontier @ matrix, paths, a) for a, matrix in enumerate(matrices)]
        yield from level
        newest = []
        paths = []
        for products in level:
            for i in lattice.add_rows(products.vectors):
                newest.append(lattice.shortened(products.vectors.row(i)))
                paths.append(products.path(i))


def shortening(vectors: Matrix) -> Matrix:
    """An integer matrix of determinant 1 or -1 that makes independent integer rows short (LLL).

    The columns are first scaled to about one size, so that each has a say.
    """
    columns = [[x.p for x in column] for column in vectors.T.lists()]
    lengths = [max(x.bit_length() for x in column) for column in columns]
    longest = max(lengths)
    scaled = [
        [x << (longest - length) for x in column]
        for column, length in zip(columns, lengths, strict=True)
        if length
    ]
    _, transform = fmpz_mat(scaled).transpose().lll(True)  # with the transform
    return Matrix.from_dense(fmpq_mat(transform))
