"""Matrices for the tests, and their counterparts in sympy and FLINT."""

import random

import sympy
from flint import fmpq
from hypothesis import strategies as st

from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.matrix import Matrix
from tests.cases import matrices


def contracting(n, seed=0, *, signs=(1,), bits=4):
    rng = random.Random(seed)
    entries = [
        (i, j, fmpq(rng.choice(signs) * rng.randint(1, 2**bits), 3 * 2**bits + rng.randint(1, 9)))
        for i in range(n)
        for j in ((i + 1) % n, rng.randrange(n), rng.randrange(n))
    ]
    return Matrix.from_entries((n, n), entries)


def columns(n, width, weight):
    return Matrix.from_lists([[weight(i, j) for j in range(width)] for i in range(n)], width)


def by_flint(ratio, right):
    return Matrix.from_dense((Matrix.identity(ratio.shape[0]) - ratio).dense.solve(right.dense))


sizes = st.integers(0, 5)


def as_sympy(matrix):
    return sympy.Matrix(
        *matrix.shape, [sympy.Rational(str(x)) for row in matrix.lists() for x in row]
    )


@st.composite
def stored(draw, height, width):
    matrix = to_matrix(draw(matrices(height, width)), height, width)
    return (
        Matrix.from_dense(matrix.dense)
        if draw(st.booleans())
        else Matrix(matrix.shape, matrix.rows)
    )
