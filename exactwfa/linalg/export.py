"""Matrices as users get them."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import repeat
from typing import TYPE_CHECKING

from flint import fmpz_mat

from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.weights import ZERO, Scalar, Weight, to_float
from exactwfa.linalg.matrix import Matrix, common_field

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

_CHEAP_GCD = 128  # bits, below which Fraction may reduce each entry itself


def flat_entries(matrix: Matrix) -> list[Scalar]:
    """Row after row."""
    return [x for row in matrix.lists() for x in row]


def weight_rows(matrix: Matrix) -> tuple[tuple[Weight, ...], ...]:
    if matrix.is_full and matrix.field.is_rational:
        numerators, denominator = matrix.cleared
        if type(numerators) is fmpz_mat and denominator.bit_length() < _CHEAP_GCD:
            below = repeat(int(denominator))
            return tuple(tuple(map(Fraction, map(int, row), below)) for row in numerators.tolist())
    to_weight = matrix.field.to_weight
    zero = to_weight(matrix.field.zero)
    return tuple(tuple(to_weight(x) if x else zero for x in row) for row in matrix.lists())


def float_array(matrix: Matrix) -> NDArray[np.float64]:
    import numpy as np

    if matrix.is_full:
        return np.array(list(map(to_float, matrix.dense.entries()))).reshape(matrix.shape)
    array = np.zeros(matrix.shape)
    for i, row in matrix.rows.items():
        array[i, list(row)] = list(map(to_float, row.values()))
    return array


def inexact_arrays(matrices: Sequence[Matrix]) -> Sequence[NDArray[np.inexact]]:
    """All of float64 if that loses no imaginary part, and otherwise all of complex128."""
    field = common_field(matrices)
    if field.degree == 1:
        field.require_real("an array of floats")
        return list(map(float_array, matrices))
    arrays = list(map(_complex_array, matrices))
    if any(array.imag.any() for array in arrays):
        return arrays
    return [array.real.copy() for array in arrays]


def _complex_array(matrix: Matrix) -> NDArray[np.complex128]:
    import numpy as np

    array = np.zeros(matrix.shape, np.complex128)
    for i, j, x in matrix.entries():
        real, imaginary = x.approximate_parts() if type(x) is AlgebraicNumber else (x, ZERO)
        array[i, j] = complex(to_float(real), to_float(imaginary))
    return array


def sparse_array(matrix: Matrix) -> csr_array:
    from scipy.sparse import csr_array

    rows, columns, values = zip((0, 0, ZERO), *matrix.entries(), strict=True)  # never empty
    return csr_array((list(map(to_float, values)), (rows, columns)), matrix.shape)
