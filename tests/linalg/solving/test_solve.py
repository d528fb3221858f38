import random
from itertools import permutations

import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.arithmetic.weights import to_weight
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import determinant, solve, solve_with_fill, solve_without_fill
from tests.linalg.helpers import as_sympy, sizes, stored


@pytest.mark.parametrize("last", [[0, 0, 0, 0, 1], [0] * 5])
def test_a_singular_sparse_system(last):
    square = Matrix.from_entries((5, 5), [(i, i, fmpq(1)) for i in range(4)])
    with pytest.raises(ew.InputError, match="singular"):
        solve(square, to_matrix([[x] for x in last], 5, 1))


def test_either_side_of_a_system_may_be_symbolic():
    p = sympy.Symbol("p")
    square, symbolic = to_matrix([[1, 2], [3, 4]], 2, 2), to_matrix([[p, 1], [1, p]], 2, 2)
    assert square @ solve(square, symbolic) == symbolic
    assert symbolic @ solve(symbolic, square) == square


def tangled(n):
    rng = random.Random(n)
    entries = [(i, rng.randrange(n), fmpq(rng.randint(1, 9))) for i in range(n) for _ in range(5)]
    return Matrix.from_entries((n, n), entries) + Matrix.identity(n).scaled(fmpq(50))


def test_a_band_is_solved_without_fill():
    n = 200
    entries = [
        (i, j, fmpq(3 if i == j else i % 3 - 1)) for i in range(n) for j in (i - 1, i, i + 1)
    ]
    band = Matrix.from_entries((n, n), [x for x in entries if 0 <= x[1] < n])
    right = Matrix.from_lists([[fmpq(i)] for i in range(n)], 1)
    assert band @ solve_without_fill(band, right) == right


def test_a_system_that_fills_in_is_solved_densely():
    with pytest.raises(GaveUp):
        solve_without_fill(tangled(40), Matrix.identity(40))
    assert tangled(40) @ solve(tangled(40), Matrix.identity(40)) == Matrix.identity(40)


def test_a_system_too_large_to_be_dense_is_eliminated(monkeypatch):
    monkeypatch.setattr("exactwfa.linalg.solving.solve.MAX_ENTRIES", 100)
    assert tangled(40) @ solve(tangled(40), Matrix.identity(40)) == Matrix.identity(40)


def test_a_system_too_large_to_be_dense_is_refused_past_the_budget(monkeypatch):
    monkeypatch.setattr("exactwfa.linalg.solving.solve.MAX_ENTRIES", 100)
    monkeypatch.setattr("exactwfa.linalg.solving.solve.last_budget", lambda size: size)
    with pytest.raises(ew.LimitError, match="fills in"):
        solve(tangled(40), Matrix.identity(40))


@given(st.data(), sizes, sizes)
def test_a_system_is_solved_unless_it_is_singular(data, n, d):
    a, b = data.draw(stored(n, n)), data.draw(stored(n, d))
    if as_sympy(a).det():
        assert a @ solve(a, b) == b
    elif d:
        with pytest.raises(ew.InputError, match="singular"):
            solve(a, b)


@pytest.mark.parametrize(
    "rows",
    [
        [[2, 0, 0, 0], [0, 3, 0, 0], [0, 0, -5, 0], [0, 0, 0, 7]],
        [[0, 2, 1, 0], [3, 0, 0, 1], [1, 1, 0, 4], [0, 5, 2, sympy.Rational(1, 3)]],
    ],
    ids=["diagonal", "needs elimination"],
)
def test_the_determinant_has_the_right_sign_in_every_order_of_the_rows(rows):
    for permuted in permutations(rows):
        assert (
            to_weight(determinant(to_matrix(permuted, 4, 4))) == sympy.Matrix(permuted).det() != 0
        )


@pytest.mark.parametrize("rows", [[[1, 2, 3], [4, 5, 7], [5, 7, 10]], [[0, 0], [1, 2]]])
def test_the_determinant_of_a_singular_matrix_is_zero(rows):
    assert determinant(to_matrix(rows, len(rows), len(rows))) == sympy.Matrix(rows).det() == 0


def test_a_symbolic_determinant_agrees_with_sympy():
    p, q = sympy.symbols("p q")
    rows = [[0, p, 1], [1 / q, 2, p * q], [1 - p, q, 3]]
    found = to_weight(determinant(to_matrix(rows, 3, 3)))
    assert sympy.cancel(found - sympy.Matrix(rows).det()) == 0


def test_a_solution_that_could_not_be_stored_is_refused_before_solving(monkeypatch):
    monkeypatch.setattr("exactwfa.limits.MAX_BITS", 10**7)
    with pytest.raises(ew.LimitError, match="bits in the weights in the solution"):
        solve_with_fill(tangled(200), Matrix.identity(200))


def test_elimination_is_refused_when_its_weights_outgrow_the_memory(monkeypatch):
    monkeypatch.setattr("exactwfa.limits.MAX_BITS", 10**4)
    with pytest.raises(ew.LimitError, match="bits in the weights in the solution"):
        solve_without_fill(Matrix.identity(40), Matrix.identity(40))
