"""A matrix as integers over one denominator, so that products of many need no gcd."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

from flint import fmpq_mat, fmpz_mat

from exactwfa.linalg.matrix import Matrix, is_ragged

Cleared: TypeAlias = tuple[Any, Any]  # numerators, and their common denominator


def cleared_rows(matrix: Matrix) -> Cleared:
    """Rows of Python integers where the denominators allow it."""
    rows, denominator = matrix.rows, 1
    if not matrix.is_symbolic and not is_ragged(x for _, _, x in matrix.entries()):
        denominator = math.lcm(*{int(x.q) for _, _, x in matrix.entries()})
        rows = {i: {j: int((x * denominator).p) for j, x in row.items()} for i, row in rows.items()}
    return rows, denominator


def cleared_dense(matrix: Matrix) -> Cleared:
    """Something that multiplies like a FLINT matrix."""
    numerators, denominator = matrix.cleared()
    height, width = matrix.shape
    if type(numerators) is fmpz_mat or height != width or 2 * matrix.size < height * width:
        return numerators, denominator
    rows = [fmpq_mat([row]).numer_denom() for row in matrix.lists()]
    common, scales = math.lcm(*(int(q) for _, q in rows)), fmpz_mat(height, height)
    for i, (_, q) in enumerate(rows):
        scales[i, i] = common // q
    return _Factored(scales, fmpz_mat([row.entries() for row, _ in rows])), common


class _Factored:
    """A long diagonal times short integers. Where each row has a denominator of its own, as after
    normalizing counts, their product would be long in every entry."""

    def __init__(self, diagonal: Any, integers: Any) -> None:
        self._diagonal, self._integers = diagonal, integers

    def __mul__(self, right: Any) -> Any:
        return self._diagonal * (self._integers * right)

    def __rmul__(self, left: Any) -> Any:
        return left * self._diagonal * self._integers
