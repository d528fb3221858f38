"""The coordinates of many vectors in one basis, and a cheap forecast of how long they are."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress

from flint import fmpq

from exactwfa.limits import MAX_ENTRIES, require_room
from exactwfa.linalg import thresholds
from exactwfa.linalg.blocks import matrix_sum
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.field import Field
from exactwfa.linalg.matrix import Matrix, Rows, Vector, common_field, positions
from exactwfa.linalg.solving.solve import inverse, solve, solve_with_fill, solve_without_fill

_LARGEST_COEFFICIENT = 255  # of a random combination, in which long denominators rarely cancel


def coordinates(basis: Matrix, parts: Sequence[Matrix]) -> list[Matrix]:
    """For each part, the X with X * basis = part. The basis is square and nonsingular.

    In a basis of words, many rows are zero or are rows of the basis. Only the others are solved
    for, all in one system.
    """
    size = basis.shape[0]
    field = common_field([basis, *parts])
    alike = defaultdict(list)
    for i, row in basis.rows.items():
        alike[_sketch(row, field)].append(i)
    results: list[Rows] = [{} for _ in parts]
    places = []  # where the solution for each unknown row belongs
    unknown = []
    for result, part in zip(results, parts, strict=True):
        for i, row in sorted(part.rows.items()):
            equal = [j for j in alike.get(_sketch(row, field), ()) if basis.row(j) == row]
            if equal:
                result[i] = {equal[0]: field.one}
            else:
                places.append((result, i))
                unknown.append(row)
    for number, row in _solved(basis, Matrix.from_vectors(unknown, size, field)).items():
        result, i = places[number]
        result[i] = row
    return [Matrix(part.shape, rows, field) for part, rows in zip(parts, results, strict=True)]


def _sketch(row: Vector, field: Field) -> Hashable:
    """Equal for equal rows, and far cheaper than a hash of all their entries."""
    last = max(row)
    return len(row), last, field.size(row[last])


def _solved(basis: Matrix, vectors: Matrix) -> Rows:
    with suppress(GaveUp):
        return solve_without_fill(basis.T, vectors.T).T.rows
    count, size = vectors.shape
    is_rational = common_field([basis, vectors]).is_rational
    if not is_rational or size <= thresholds.SMALL_MINOR or size * (size + count) > MAX_ENTRIES:
        return solve_with_fill(basis.T, vectors.T).T.rows
    from exactwfa.linalg.solving.supports import (
        sparse_coordinates,  # small jobs need not load NumPy
    )

    found = sparse_coordinates(basis, vectors)
    others = [i for i in range(count) if i not in found]
    if others:
        solution = _dense_coordinates(basis, vectors.select(rows=positions(others)))
        found |= {others[i]: row for i, row in solution.rows.items()}
    return found


def _dense_coordinates(basis: Matrix, vectors: Matrix) -> Matrix:
    """With many vectors, the inverse is quicker, unless it is longer than their coordinates."""
    count, size = vectors.shape
    if count > thresholds.VECTORS_PER_INVERSE * size:
        inverse_bits = max(coordinate_bits(basis, [Matrix.identity(size)]))
        answer_bits = max(coordinate_bits(basis, [vectors]), default=0)
        if inverse_bits <= answer_bits + thresholds.LONG_WEIGHT:
            require_room(
                count * size, 2 * answer_bits, "weights in the solution of a linear system"
            )
            return Matrix.from_dense(vectors.dense * inverse(basis).dense)
    return solve_with_fill(basis.T, vectors.T).T


def coordinate_bits(basis: Matrix, parts: Sequence[Matrix]) -> list[int]:
    """The lengths of the coordinates of one random combination of the rows of rational parts."""
    rng = random.Random(0)
    terms = []
    for part in parts:
        weights = [fmpq(rng.randint(1, _LARGEST_COEFFICIENT)) for _ in range(part.shape[0])]
        terms.append(Matrix.from_lists([weights], len(weights)) @ part)
    combination = matrix_sum(terms, (1, basis.shape[1]))
    return [int(x.height_bits()) for _, _, x in solve(basis.T, combination.T).entries()]
