"""Matrices as users get them."""

from __future__ import annotations

from typing import Any

from exactwfa.arithmetic.weights import Weight, to_float, to_weight
from exactwfa.linalg.matrix import Matrix


def weight_rows(matrix: Matrix) -> tuple[tuple[Weight, ...], ...]:
    return tuple(tuple(map(to_weight, row)) for row in matrix.lists())


def float_array(matrix: Matrix) -> Any:
    import numpy as np

    if matrix.is_only_dense:
        return np.array(list(map(to_float, matrix.dense.entries()))).reshape(matrix.shape)
    array = np.zeros(matrix.shape)
    for i, row in matrix.rows.items():
        array[i, list(row)] = list(map(to_float, row.values()))
    return array
