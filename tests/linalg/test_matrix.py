"""One suite over both views of a matrix, against sympy, empty shapes included."""

import pickle

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.matrix import Matrix, positions
from tests.linalg.helpers import as_sympy, sizes, stored


@given(st.data(), sizes, sizes, sizes)
def test_arithmetic_agrees_with_sympy(data, k, m, n):
    a, b, c = data.draw(stored(k, m)), data.draw(stored(m, n)), data.draw(stored(k, m))
    x, y, z = map(as_sympy, (a, b, c))
    assert as_sympy(a - c) == x - z
    assert as_sympy(a.T) == x.T
    assert as_sympy(a @ b) == x * y
    assert (a == c) == (x == z)
    assert (a - a).is_zero()


@given(st.data(), sizes, sizes)
def test_rows_and_columns_are_selected_as_in_sympy(data, k, m):
    x = as_sympy(a := data.draw(stored(k, m)))
    assert as_sympy(a.select(positions(range(k)[::-2]), positions(range(1, m)))) == x.extract(
        list(range(k)[::-2]), list(range(1, m))
    )


@given(st.data(), sizes, sizes)
def test_a_pickle_keeps_the_entries(data, k, m):
    x = as_sympy(a := data.draw(stored(k, m)))
    assert as_sympy(pickle.loads(pickle.dumps(a))) == x


def test_unrelated_denominators_are_not_cleared():
    unrelated = to_matrix([[f"1/{2**40 + 9 * i + j}" for j in range(9)] for i in range(9)], 9, 9)
    assert unrelated.cleared[1] == 1
    assert pickle.loads(pickle.dumps(unrelated)) == unrelated
    assert to_matrix([[f"1/{1 + j % 3}" for j in range(9)]] * 9, 9, 9).cleared[1] == 6


def test_a_sparse_symbolic_matrix_adds_to_a_dense_one():
    symbolic, ones = to_matrix([[sympy.Symbol("p")]], 1, 1), to_matrix([[1]], 1, 1)
    assert (ones + symbolic) - symbolic == ones


def test_zero_matrices_of_unequal_shapes_differ():
    assert Matrix.zeros(1, 2) != Matrix.zeros(2, 1)


def test_a_sparse_product_that_fills_in_is_refused(monkeypatch):
    monkeypatch.setattr("exactwfa.limits.MAX_ENTRIES", 1000)
    column = to_matrix([[sympy.Symbol("p")]] * 40, 40, 1)
    with pytest.raises(ew.LimitError, match="in a product"):
        column @ column.T
