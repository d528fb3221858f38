"""Echelon forms and closures modulo a prime, by the matrix products of `residue_arrays`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpz, fmpz_mat

from exactwfa import progress
from exactwfa.errors import LimitError
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.subspace import ROOT, Step
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.residue_arrays import (
    Array,
    RightFactor,
    from_flint,
    in_flint,
    largest_float_prime,
    minus_product,
    product,
    reduced,
)

_BATCH_ENTRIES = 1 << 23


def primes(length: int) -> Iterator[int]:
    """Descending primes for which dot products of this length are exact."""
    top = largest_float_prime(length)
    yield from (p for p in range(top | 1, 1024, -2) if fmpz(p).is_prime())
    raise LimitError("the weights of the result are too long: the supply of primes has run out")


class Residues:
    """A nonzero multiple of a rational matrix, ready to be reduced modulo many primes."""

    def __init__(self, matrix: Matrix) -> None:
        self._shape = matrix.shape
        self._places = self._denominators = None
        cleared = matrix.cleared[0] if matrix.is_full else None
        if isinstance(cleared, fmpz_mat):
            self._numerators = _integer_array(list(map(int, cleared.entries())))
            return
        rows = matrix.rows
        values = [x for row in rows.values() for x in row.values()]
        self._places = (
            np.repeat(np.array(list(rows), np.intp), [len(row) for row in rows.values()]),
            np.array([j for row in rows.values() for j in row], np.intp),
        )
        self._numerators = _integer_array([int(x.p) for x in values])
        distinct: dict[int, int] = {}
        self._kinds = np.array([distinct.setdefault(int(x.q), len(distinct)) for x in values], int)
        self._denominators = list(distinct)

    def modulo(self, p: int, *, may_be_sparse: bool = False) -> Array:
        """Raises ZeroDivisionError if p divides a denominator."""
        values = (self._numerators % p).astype(np.int64)
        if self._denominators is None:
            return reduced(values.reshape(self._shape), p)
        divisors = [q % p for q in self._denominators]
        if not all(divisors):
            raise ZeroDivisionError
        inverses = np.array([pow(q, -1, p) for q in divisors], np.int64)
        values = reduced(values * inverses[self._kinds] % p, p)
        if may_be_sparse and len(values) < thresholds.SPARSE_RESIDUE_SHARE * math.prod(self._shape):
            from scipy.sparse import csc_array

            return csc_array((values, self._places), self._shape)
        full = np.zeros(self._shape)
        full[self._places] = values
        return full


def _integer_array(integers: list[int]) -> Array:
    try:
        return np.array(integers, np.int64)
    except OverflowError:
        return np.array(integers, object)


class EchelonModP(NamedTuple):
    """Reduced echelon rows: row i is 1 at `pivots[i]`, and `tails[i]` on the columns `free`."""

    pivots: Array
    free: Array
    tails: Array

    @staticmethod
    def empty(width: int) -> EchelonModP:
        return EchelonModP(np.arange(0), np.arange(width), np.zeros((0, width)))

    def extended(self, rows: Array, p: int) -> tuple[EchelonModP, Array]:
        """Add rows; also return which of them are independent of all before them."""
        if not len(self.pivots):
            return echelon(rows, p)
        rest = minus_product(rows.take(self.free, 1), rows.take(self.pivots, 1), self.tails, p)
        alive = rest.any(axis=1).nonzero()[0]
        if not len(alive):
            return self, alive
        new, kept = echelon(rest[alive], p)
        old = minus_product(
            self.tails.take(new.free, 1), self.tails.take(new.pivots, 1), new.tails, p
        )
        pivots = np.concatenate([self.pivots, self.free[new.pivots]])
        tails = np.concatenate([old, new.tails])
        return EchelonModP(pivots, self.free[new.free], tails), alive[kept]


def echelon(rows: Array, p: int) -> tuple[EchelonModP, Array]:
    """The reduced echelon form, and which rows are independent of all before them."""
    if rows.dtype != np.float64:
        return _echelon_in_flint(rows, p)
    if len(rows) > thresholds.LEAF_ROWS:
        half = len(rows) // 2
        top, kept = echelon(rows[:half], p)
        both, more = top.extended(rows[half:], p)
        return both, np.concatenate([kept, half + more])
    work = rows.astype(np.int64)  # wide enough to put off reduction until a row is needed
    kept = []
    pivots = []
    for i in range(len(work)):
        row = work[i] % p
        support = row.nonzero()[0]
        if len(support):
            j = support[0]
            row *= pow(int(row[j]), -1, p)
            row %= p
            work -= work[:, j, None] % p * row
            work[i] = row
            kept.append(i)
            pivots.append(j)
    free = np.delete(np.arange(work.shape[1]), pivots)
    tails = reduced(work[kept].take(free, 1) % p, p)
    return EchelonModP(np.array(pivots, np.intp), free, tails), np.array(kept, np.intp)


def _echelon_in_flint(rows: Array, p: int) -> tuple[EchelonModP, Array]:
    reduced_rows = _without_zero_rows(rows, p)
    pivots = _leading_columns(reduced_rows)
    kept = np.arange(len(rows))
    if len(pivots) < len(rows):
        kept = _leading_columns(_without_zero_rows(rows.take(pivots, 1).T, p))
    free = np.delete(np.arange(rows.shape[1]), pivots)
    return EchelonModP(pivots, free, reduced_rows.take(free, 1)), kept


def _without_zero_rows(rows: Array, p: int) -> Array:
    """The reduced echelon form."""
    matrix, rank = in_flint(rows, p).rref()
    return from_flint(matrix, p)[:rank]


def _leading_columns(rows: Array) -> Array:
    return np.array([row.nonzero()[0][0] for row in rows], np.intp)


class ClosureModP(NamedTuple):
    prime: int
    span: EchelonModP
    steps: list[Step]

    def shows_nonzero_product(self, right: Matrix) -> bool:
        """True proves that some vector of the closure times `right` is not zero."""
        try:
            columns = Residues(right).modulo(self.prime)
        except ZeroDivisionError:
            return False
        pivots, free, tails = self.span
        return bool(reduced(columns[pivots] + tails @ columns[free], self.prime).any())


def closures(start: Matrix, matrices: Sequence[Matrix]) -> Iterator[ClosureModP]:
    """The closure of the start rows under the matrices, modulo one prime after another."""
    width = start.shape[1]
    first, *others = map(Residues, [start, *matrices])
    is_large = len(matrices) * width * width > thresholds.SPARSE_RESIDUES
    for p in primes(width):
        try:
            rows = first.modulo(p)
            factors = [matrix.modulo(p, may_be_sparse=is_large) for matrix in others]
        except ZeroDivisionError:
            continue
        yield closure_modulo(rows, factors, p)


def closure_modulo(start: Array, matrices: Sequence[Array | RightFactor], p: int) -> ClosureModP:
    """Breadth first, eliminating in batches so that the work is done by matrix products.

    A batch may run several lengths ahead. That changes nothing: a product that extends
    a dependent one is dependent too, and so is never kept.
    """
    width = start.shape[1]
    k = len(matrices)
    span = EchelonModP.empty(width)
    steps: list[Step] = []
    position = {ROOT: ROOT}  # serial number of a kept product -> its place in `steps`
    serial = 0
    levels = [start]
    names = [(ROOT, i) for i in range(len(start))]
    waiting = start[:0]  # kept, and not yet multiplied
    waiting_serials: list[int] = []
    most_rows = max(k, thresholds.LEAF_ROWS, min(width, _BATCH_ENTRIES // (width + 1)))

    def products(rows: Array) -> Array:
        images = np.stack([product(rows, matrix, p) for matrix in matrices], axis=1)
        return images.reshape(k * len(rows), width)

    while True:
        wanted = min(most_rows, max(thresholds.LEAF_ROWS, len(steps)))
        while k and not waiting_serials and len(names) + k * len(levels[-1]) <= wanted:
            last = range(serial + len(names) - len(levels[-1]), serial + len(names))
            levels.append(products(levels[-1]))
            names += [(parent, a) for parent in last for a in range(k)]
        batch = np.concatenate(levels)
        span, kept = span.extended(batch, p)
        for i in kept.tolist():
            position[serial + i] = len(steps)
            steps.append((position[names[i][0]], names[i][1]))
        fresh = kept[kept >= len(batch) - len(levels[-1])]
        waiting = np.concatenate([waiting, batch[fresh]]) if len(fresh) else waiting
        waiting_serials += (serial + fresh).tolist()
        serial += len(batch)
        if len(steps) == width or not waiting_serials or not k:
            return ClosureModP(p, span, steps)
        progress.report(f"elimination modulo {p}: dimension {len(steps):,} of {width:,}")
        count = most_rows // k
        levels = [products(waiting[:count])]
        waiting = waiting[count:]
        names = [(parent, a) for parent in waiting_serials[:count] for a in range(k)]
        del waiting_serials[:count]
