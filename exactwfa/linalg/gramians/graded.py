"""Singular vectors of a matrix whose columns differ in size by any number of decades.

Nothing here is proven. Let L = C D, with C of moderate condition and D a descending diagonal. The
entry i, j of its right singular vectors is at most about the smaller of D_i / D_j and D_j / D_i,
and Newton's method needs each entry to be accurate in that scale.
"""

from __future__ import annotations

import numpy as np
from flint import arb, arb_mat
from numpy.typing import NDArray
from scipy.linalg.lapack import dgejsv

from exactwfa.linalg import balls

_WIDEST_GAP = 40  # in bits, between columns; a wider one parts them no better in a double
_WIDEST_RANGE = 900  # in bits, of all columns, so that a double holds their ratios


def right_singular_vectors(factor: arb_mat, inverse: arb_mat) -> arb_mat:
    """Points V with L near U S V', for a pivoted Cholesky factor L and its inverse.

    Jacobi's method finds U and S in floats. Then V = L' U / S is accurate on and below the
    diagonal, and V = L^-1 U S above it.
    """
    columns = factor.transpose().tolist()
    exponents = np.array([balls.magnitude(max(map(abs, column))) for column in columns])
    powers = [arb((1, int(exponent))) for exponent in exponents]
    even = balls.to_floats(factor * balls.diagonal_matrix([1 / x for x in powers]))
    even_inverse = balls.to_floats(balls.diagonal_matrix(powers) * inverse)
    sizes = 2.0 ** _drawn_together(exponents)
    values, left, _, scaling, _, _ = dgejsv(even * sizes, joba=0, jobv=3, jobr=0, jobp=0)
    values = values * (scaling[0] / scaling[1]) / sizes  # each relative to its D
    is_below = np.tri(len(sizes), dtype=bool)
    scaled = np.where(is_below, even.T @ left / values, even_inverse @ left * values)
    shifts = np.where(is_below, 1, -1) * np.subtract.outer(exponents, exponents)
    rows = zip(scaled.tolist(), shifts.tolist(), strict=True)
    return arb_mat([list(map(_shifted, *row)) for row in rows])


def _shifted(x: float, bits: int) -> arb:
    return arb(x) * arb((1, bits))


def _drawn_together(exponents: NDArray[np.int64]) -> NDArray[np.int64]:
    """From 0 downwards, with the widest gaps narrowed until doubles span them all."""
    gaps = -np.diff(exponents, prepend=exponents[0])
    widest = _WIDEST_GAP
    while gaps.clip(max=widest).sum() > _WIDEST_RANGE:
        widest -= 1
    return -gaps.clip(max=widest).cumsum()
