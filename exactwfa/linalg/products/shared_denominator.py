"""A sparse rational vector times many sparse matrices, as integers over one denominator.

Adding two long fractions costs a gcd. Once the paths have mixed, the entries of the vector have
nearly the same denominator, and then short gcds are enough to keep a common one short.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from flint import fmpq, fmpz

from exactwfa.arithmetic.halving import by_halves
from exactwfa.limits import require_room
from exactwfa.linalg import thresholds
from exactwfa.linalg.matrix import Rows, Vector, vector_times

_MOST_PADDING = 8  # the length of a common denominator over the average length
_MOST_GROWTH = 16  # of its length, after which the entries may no longer share it

IntegerRow = tuple[fmpz, Vector]  # a denominator, and the numerators


def shared_denominator(vector: Vector) -> fmpz | None:
    """A common denominator, if the entries are long fractions and it is not much longer."""
    if len(vector) < thresholds.WIDE_VECTOR:
        return None
    denominators = [x.q for x in vector.values() if type(x) is fmpq]
    average = sum(q.bit_length() for q in denominators) // len(vector)
    if average < thresholds.LONG_DENOMINATOR:
        return None
    common = fmpz(1)
    for q in denominators:
        common = common.lcm(q)
        if common.bit_length() > _MOST_PADDING * average:
            return None
    return common


def advanced(vector: Vector, common: fmpz, matrices: Iterator[Rows]) -> tuple[Vector, fmpz]:
    """The vector times the matrices that this takes from the iterator, and a divisor of it.

    If it stops before the last matrix, the entries are fractions again and the divisor is 1.
    """
    integers: Vector = {i: (fmpq(x) * common).p for i, x in vector.items()}
    longest = _MOST_GROWTH * common.bit_length()
    cleared: dict[int, dict[int, IntegerRow]] = {}
    for matrix in matrices:
        if common.bit_length() > longest:
            fractions = {i: fmpq(x, common) for i, x in integers.items()}
            return vector_times(fractions, matrix), fmpz(1)
        rows = cleared.setdefault(id(matrix), {})
        for i in (integers.keys() & matrix.keys()) - rows.keys():
            rows[i] = _integer_row(matrix[i])
        integers, factor = _times(integers, rows, common.bit_length())
        common *= factor
    return integers, common


def _integer_row(row: Vector) -> IntegerRow:
    common = fmpz(math.lcm(*(int(fmpq(x).q) for x in row.values())))
    return common, {j: (fmpq(x) * common).p for j, x in row.items()}


def _times(integers: Vector, rows: dict[int, IntegerRow], bits: int) -> tuple[Vector, fmpz]:
    """The product as integers, and their denominator."""
    shares = {i: fmpq(x, rows[i][0]) for i, x in integers.items() if i in rows}
    denominators = {x.q for x in shares.values()}
    factor = by_halves(fmpz.lcm, [fmpz(1), *denominators])
    require_room(len(shares), bits + factor.bit_length(), "weights along a word")
    cofactors = {q: factor // q for q in denominators}
    scaled: Vector = {i: x.p * cofactors[x.q] for i, x in shares.items()}
    return vector_times(scaled, {i: rows[i][1] for i in scaled}), factor
