import pytest
import sympy
from flint import fmpq

import exactwfa as ew
from exactwfa.arithmetic.weights import to_scalar
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solve import solve


@pytest.mark.parametrize("last", [[0, 0, 0, 0, 1], [0] * 5])
def test_a_singular_sparse_system(last):
    square = Matrix.from_entries((5, 5), [(i, i, fmpq(1)) for i in range(4)])
    with pytest.raises(ew.InputError, match="singular"):
        solve(square, to_matrix([[x] for x in last], 5, 1))


def test_a_symbolic_matrix_beside_a_dense_one():
    p = sympy.Symbol("p")
    square, symbolic = to_matrix([[1, 2], [3, 4]], 2, 2), to_matrix([[p, 1], [1, p]], 2, 2)
    assert square @ solve(square, symbolic) == symbolic
    assert symbolic @ solve(symbolic, square) == square
    assert weight_rows(square + symbolic) == ((p + 1, 3), (4, p + 4))


def test_sparse_products_and_systems_that_fill_in(monkeypatch):
    n = 40
    arrow = Matrix.from_entries((n, n), [(i, j, fmpq(i + 2)) for i in range(n) for j in {0, i}])
    cycle = Matrix.from_entries(
        (n, n), [(i, j % n, fmpq(j)) for i in range(n) for j in (i + 1, 7 * i + 3)]
    )
    monkeypatch.setattr("exactwfa.linalg.closure.elimination.MAX_FILL", 5)
    assert cycle @ solve(cycle, arrow) == arrow
    monkeypatch.setattr("exactwfa.linalg.solve.MAX_ENTRIES", 100)
    with pytest.raises(ew.LimitError, match="fills in"):
        solve(cycle, arrow)
    monkeypatch.setattr("exactwfa.linalg.matrix.MAX_ENTRIES", 100)
    symbolic = arrow.scaled(to_scalar(sympy.Symbol("p")))
    with pytest.raises(ew.LimitError, match="in a product"):
        symbolic @ symbolic.T
