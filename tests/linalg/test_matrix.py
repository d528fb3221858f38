"""One suite over both views of a matrix, against sympy, empty shapes included."""

import pickle
import random

import numpy as np
import pytest
import sympy
from flint import acb, fmpq
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.arithmetic.weights import parse_rational, to_scalar
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg import singular_values, spectral_radius
from exactwfa.linalg.blocks import block_diagonal, hsplit, hstack, matrix_sum, vstack
from exactwfa.linalg.closure import modular
from exactwfa.linalg.closure.chooser import matrix_rank
from exactwfa.linalg.export import weight_rows
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.solve import solve
from exactwfa.linalg.spectral_radius import has_radius_below_one, plainly_has_radius_below_one
from tests.cases import invertible, matrices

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
def test_operations(data, k, m, n):
    a, b, c = data.draw(stored(k, m)), data.draw(stored(m, n)), data.draw(stored(k, m))
    x, y, z = map(as_sympy, (a, b, c))
    assert as_sympy(vstack([a, c], m)) == x.col_join(z)
    assert as_sympy(hstack([a, c], k)) == x.row_join(z)
    assert as_sympy(block_diagonal([a, b])) == sympy.diag(x, y)
    assert as_sympy(a.select(positions(range(k)[::-2]), positions(range(1, m)))) == x.extract(
        list(range(k)[::-2]), list(range(1, m))
    )
    assert as_sympy(pickle.loads(pickle.dumps(a))) == x
    assert hsplit(hstack([a, c, a], k), [m] * 3) == [a, c, a]
    assert as_sympy(matrix_sum([a, c, a], (k, m))) == 2 * x + z
    assert as_sympy(a - c) == x - z
    assert as_sympy(a.T) == x.T
    assert as_sympy(a @ b) == x * y
    assert (a == c) == (x == z)
    assert (a - a).is_zero()


@given(st.data(), sizes, sizes)
def test_rank(engine, data, m, n):
    a = data.draw(stored(m, n))
    if m and n:
        assert matrix_rank(a) == as_sympy(a).rank()


@given(st.data(), sizes, sizes)
def test_solve(data, n, d):
    a, b = data.draw(stored(n, n)), data.draw(stored(n, d))
    if as_sympy(a).det():
        assert a @ solve(a, b) == b
    elif d:
        with pytest.raises(ew.InputError, match="singular"):
            solve(a, b)


@pytest.mark.parametrize("length", [1, 64, 65, 1000, 16_000])
def test_the_largest_dot_product_is_exact_in_float64(length):
    p = next(modular.primes(length))
    worst = p // 2 + 2
    assert length * worst**2 + worst <= 2**52
    row = np.full(length, float(worst))
    residue = modular.reduced(np.array([row @ row]), p)[0]
    assert (int(residue) - length * worst**2) % p == 0
    assert abs(residue) <= worst


@pytest.mark.parametrize(("height", "width", "rank"), [(150, 90, 70), (70, 200, 70), (200, 40, 3)])
def test_recursive_echelon_finds_the_earliest_rows(height, width, rank):
    from flint import nmod_mat

    rng, p = np.random.default_rng(rank), next(modular.primes(width))
    rows = rng.integers(-9, 9, (height, rank)) * (rng.random((height, 1)) < 0.8)
    rows = rows @ rng.integers(-9, 9, (rank, width))
    span, kept = modular.echelon(rows.astype(float), p)
    echelon, found = nmod_mat(rows.T.tolist(), p).rref()
    earliest = [next(j for j, x in enumerate(row) if int(x)) for row in echelon.tolist()[:found]]
    assert kept.tolist() == earliest
    assert not modular.reduced(rows[:, span.free] - rows[:, span.pivots] @ span.tails, p).any()


@pytest.mark.parametrize("seed", range(40))
def test_spectral_radius_of_matrices_with_known_eigenvalues(seed):
    """Rotations by (3 + 4i)/5, scaled to lie on, just inside or just outside the circle."""
    rng, tiny = random.Random(seed), sympy.Rational(1, 10**40)
    radii = [
        rng.choice([sympy.S.Half, 1 - tiny, 1 - tiny, 1 - tiny, 1, 1 + tiny]) for _ in range(2)
    ]
    blocks = [
        rng.choice([sympy.Matrix([[3, 4], [-4, 3]]) / 5, sympy.Matrix([[-1]])]) for _ in radii
    ]
    diagonal = sympy.diag(*(r * block for r, block in zip(radii, blocks, strict=True)))
    basis = sympy.Matrix(invertible(diagonal.rows, seed))
    matrix = to_matrix(basis.inv() * diagonal * basis, None, None)
    assert has_radius_below_one(matrix) == (max(radii) < 1)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("gap", ["-1/2", "-1e-30", "0", "1e-30", "1/2"])
def test_spectral_radius_of_a_long_cycle(sign, gap):
    """Its row sums tell nothing, and the product of its weights is the n-th power of the radius."""
    n, product = 70, 1 + parse_rational(gap)
    weights = [sign * product, *(fmpq(3) ** (-1) ** i for i in range(n - 2)), fmpq(1)]
    cycle = Matrix.from_entries((n, n), [(i, (i + 1) % n, x) for i, x in enumerate(weights)])
    assert has_radius_below_one(cycle) == plainly_has_radius_below_one(cycle) == (product < 1)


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


def test_unrelated_denominators_are_not_cleared():
    ragged = to_matrix([[f"1/{2**40 + 9 * i + j}" for j in range(9)] for i in range(9)], 9, 9)
    assert ragged.cleared()[1] == 1
    assert pickle.loads(pickle.dumps(ragged)) == ragged
    assert to_matrix([[f"1/{1 + j % 3}" for j in range(9)]] * 9, 9, 9).cleared()[1] == 6


def test_a_sum_of_a_sparse_symbolic_and_a_dense_matrix_and_unequal_shapes():
    symbolic, ones = to_matrix([[sympy.Symbol("p")]], 1, 1), to_matrix([[1]], 1, 1)
    assert (ones + symbolic) - symbolic == ones
    assert Matrix.zeros(1, 2) != Matrix.zeros(2, 1)


def test_one_negative_entry_of_the_solution_rules_out_an_m_matrix():
    assert not spectral_radius._is_m_matrix(to_matrix([["1/2", 0], [0, 2]], 2, 2))
    assert spectral_radius._is_m_matrix(to_matrix([["1/2", 0], [0, 0]], 2, 2))


def test_singular_values_by_the_characteristic_polynomial(monkeypatch):
    class Failing:
        def __init__(self, matrix):
            pass

        def eig(self, **options):
            return [acb(1), acb("nan")]

    monkeypatch.setattr(singular_values, "acb_mat", Failing)
    rows = [[1, 2, 3], [4, 5, 7], [5, 7, 10]]
    found = singular_values.nonzero_singular_values(to_matrix(rows, 3, 3))
    assert list(map(float, found)) == pytest.approx(np.linalg.svd(rows, compute_uv=False)[:2])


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
