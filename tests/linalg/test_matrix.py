"""One suite over both views of a matrix, against sympy, empty shapes included."""

import pickle

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.blocks import block_diagonal, hsplit, hstack, matrix_sum, vstack
from exactwfa.linalg.closure.chooser import matrix_rank
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.solve import solve
from tests.cases import matrices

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


@given(st.data(), sizes, sizes, sizes)
def test_blocks_are_put_together_as_in_sympy(data, k, m, n):
    a, b, c = data.draw(stored(k, m)), data.draw(stored(m, n)), data.draw(stored(k, m))
    x, y, z = map(as_sympy, (a, b, c))
    assert as_sympy(vstack([a, c], m)) == x.col_join(z)
    assert as_sympy(hstack([a, c], k)) == x.row_join(z)
    assert as_sympy(block_diagonal([a, b])) == sympy.diag(x, y)


@given(st.data(), sizes, sizes)
def test_a_row_of_blocks_is_split_into_its_parts(data, k, m):
    a, c = data.draw(stored(k, m)), data.draw(stored(k, m))
    assert hsplit(hstack([a, c, a], k), [m] * 3) == [a, c, a]


@given(st.data(), sizes, sizes)
def test_a_sum_of_several_matrices_agrees_with_sympy(data, k, m):
    a, c = data.draw(stored(k, m)), data.draw(stored(k, m))
    x, z = as_sympy(a), as_sympy(c)
    assert as_sympy(matrix_sum([a, c, a], (k, m))) == 2 * x + z


@given(st.data(), sizes, sizes)
def test_the_rank_of_a_matrix_agrees_with_sympy(engine, data, m, n):
    a = data.draw(stored(m, n))
    if m and n:
        assert matrix_rank(a) == as_sympy(a).rank()


@given(st.data(), sizes, sizes)
def test_a_system_is_solved_unless_it_is_singular(data, n, d):
    a, b = data.draw(stored(n, n)), data.draw(stored(n, d))
    if as_sympy(a).det():
        assert a @ solve(a, b) == b
    elif d:
        with pytest.raises(ew.InputError, match="singular"):
            solve(a, b)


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
