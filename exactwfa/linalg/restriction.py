"""Restriction of scalars: a vector over a number field of degree d is d times as many rationals."""

from __future__ import annotations

from typing import cast

from exactwfa.linalg.dense_algebraic import DenseAlgebraic
from exactwfa.linalg.field import AlgebraicNumbers
from exactwfa.linalg.matrix import Matrix


def rational_coordinates(vectors: Matrix, field: AlgebraicNumbers) -> Matrix:
    """Each entry spread over d columns, with its coefficients of 1, t, ..., t^(d-1)."""
    return Matrix.from_dense(_stored(vectors, field).coordinates())


def from_rational_coordinates(coordinates: Matrix, field: AlgebraicNumbers) -> Matrix:
    vectors = DenseAlgebraic.from_coordinates(field.numbers, coordinates.dense)
    return Matrix(vectors.shape, vectors, field)


def over_rationals(matrix: Matrix, field: AlgebraicNumbers) -> Matrix:
    """The same linear map in those coordinates. Row i d + k is t^k times row i."""
    return Matrix.from_dense(_stored(matrix, field).over_rationals())


def _stored(matrix: Matrix, field: AlgebraicNumbers) -> DenseAlgebraic:
    return cast("DenseAlgebraic", matrix.dense_in(field))
