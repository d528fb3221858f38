from fractions import Fraction

import numpy as np
import pytest
import sympy

from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.export import sparse_array, weight_rows


def test_symbolic_entries_become_expressions_of_sympy():
    p = sympy.Symbol("p")
    square, symbolic = to_matrix([[1, 2], [3, 4]], 2, 2), to_matrix([[p, 1], [1, p]], 2, 2)
    assert weight_rows(square + symbolic) == ((p + 1, 3), (4, p + 4))


def square_of(entry):
    return [[entry(i, j) for j in range(9)] for i in range(9)]


SPARSE = square_of(lambda i, j: Fraction(i - 4, 3) * (j == 2 * i % 9))
FULL = {
    "short denominators": square_of(lambda i, j: Fraction(i - j, 1 + j % 4)),
    "long denominators": square_of(lambda i, j: Fraction(3 * i - j, 6**90)),
    "unrelated denominators": square_of(lambda i, j: Fraction(i - j, 2**40 + 9 * i + j)),
}
ROWS = {"zero": square_of(lambda i, j: Fraction(0)), "sparse": SPARSE, **FULL}


@pytest.mark.parametrize("name", ROWS)
def test_rows_of_weights_are_the_fractions_that_were_given(name):
    matrix = to_matrix(ROWS[name], 9, 9)
    assert matrix.is_full == (name in FULL)
    found = weight_rows(matrix)
    assert found == tuple(map(tuple, ROWS[name]))
    assert {(type(x), type(x.numerator)) for row in found for x in row} == {(Fraction, int)}


@pytest.mark.parametrize("name", ROWS)
def test_a_sparse_array_holds_the_nearest_floats(name):
    rows = ROWS[name][:7]  # not square, so that a transposition would show
    found = sparse_array(to_matrix(rows, 7, 9))
    assert found.toarray().tolist() == np.array(rows, float).tolist()
