import random

import pytest
import sympy
from flint import fmpq

from exactwfa.arithmetic.weights import parse_rational
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving import spectral_radius
from exactwfa.linalg.solving.spectral_radius import (
    has_radius_below_one,
    plainly_has_radius_below_one,
)
from tests.cases import invertible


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


def test_one_negative_entry_of_the_solution_rules_out_an_m_matrix():
    assert not spectral_radius._is_m_matrix(to_matrix([["1/2", 0], [0, 2]], 2, 2))
    assert spectral_radius._is_m_matrix(to_matrix([["1/2", 0], [0, 0]], 2, 2))
