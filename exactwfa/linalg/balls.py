"""Helpers for FLINT's matrices of balls. Each works at the working precision."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import mul

from flint import arb, arb_mat

from exactwfa.types import FloatArray


def identity(n: int) -> arb_mat:
    return arb_mat(n, n, 1)


def ball_sum(terms: Iterable[arb]) -> arb:
    return sum(terms, arb(0))


def diagonal_matrix(entries: Sequence[arb]) -> arb_mat:
    matrix = arb_mat(len(entries), len(entries))
    for i, x in enumerate(entries):
        matrix[i, i] = x
    return matrix


def diagonal(matrix: arb_mat) -> list[arb]:
    return [matrix[i, i] for i in range(matrix.nrows())]


def congruence(a: arb_mat, x: arb_mat) -> arb_mat:
    return a * x * a.transpose()


def scaled_on_both_sides(scales: Sequence[arb], matrix: arb_mat) -> arb_mat:
    """The congruence with a diagonal matrix."""
    rows = zip(scales, matrix.tolist(), strict=True)
    return arb_mat([[a * x * b for x, b in zip(row, scales, strict=True)] for a, row in rows])


def norm_bound(matrix: arb_mat) -> arb:
    """An upper bound on the Frobenius norm, and so on the spectral norm."""
    row = arb_mat([matrix.entries()])
    return (row * row.transpose())[0, 0].upper().sqrt().upper()


def magnitude(x: arb) -> int:
    """About log2 |x|, and 0 for 0."""
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa.bit_length() + exponent)


def to_floats(matrix: arb_mat) -> FloatArray:
    import numpy as np

    return np.array(matrix.entries(), dtype=float).reshape(matrix.nrows(), matrix.ncols())


def approximate_cholesky(matrix: arb_mat) -> arb_mat | None:
    """Points L with L L' near the matrix, or None if it does not seem positive definite.

    The largest remaining diagonal entry is taken first, so the columns of L decrease in size.
    """
    n = matrix.nrows()
    entries = matrix.mid().tolist()
    remaining = {i: entries[i][i] for i in range(n)}
    rows: list[list[arb]] = [[] for _ in range(n)]
    while remaining:
        pivot = max(remaining, key=remaining.__getitem__)
        square = remaining.pop(pivot)
        if not square > 0:
            return None
        root = square.sqrt().mid()
        for i in remaining:
            x = ((entries[i][pivot] - sum(map(mul, rows[i], rows[pivot]))) / root).mid()
            rows[i].append(x)
            remaining[i] = (remaining[i] - x * x).mid()
        rows[pivot].append(root)
    return arb_mat([row + [0] * (n - len(row)) for row in rows])
