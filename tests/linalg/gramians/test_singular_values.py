import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.gramians.singular_values import nonzero_singular_values


def test_a_singular_matrix_has_only_its_nonzero_values():
    rows = [[1, 2, 3], [4, 5, 7], [5, 7, 10]]
    found = nonzero_singular_values(to_matrix(rows, 3, 3))
    assert list(map(float, found)) == pytest.approx(np.linalg.svd(rows, compute_uv=False)[:2])


TINY = Fraction(1, 10**25)


def reflection(n, seed):
    v = sympy.Matrix([(seed * i * i + 1) % 7 + 1 for i in range(n)])
    return sympy.eye(n) - 2 * v * v.T / v.dot(v)


@pytest.mark.parametrize(
    "values",
    [
        [5, 5, 5, 2, 2, 1],
        [1 + 3 * TINY, 1 + TINY + TINY**2, 1 + TINY, 1, TINY, TINY],
        [TINY**i for i in range(-3, 17)],
        [1 + Fraction(i, 1000) for i in range(30, 0, -1)],
        [Fraction(1, 2 ** (45 * i)) for i in [0, *range(26), 25]],
    ],
    ids=["repeated", "nested clusters", "500 decades", "close", "beyond the range of doubles"],
)
@pytest.mark.parametrize("bits", [56, 300])
def test_known_values_are_enclosed_to_a_relative_accuracy(values, bits):
    n = len(values)
    matrix = reflection(n, 1) * sympy.diag(*values) * reflection(n, 2)
    found = nonzero_singular_values(to_matrix(matrix, n, n))
    for value, enclosure in zip(values, found, strict=True):
        narrow = enclosure.refined(bits)
        assert narrow.lower <= value <= narrow.upper < narrow.lower * (1 + Fraction(1, 2**bits))


@pytest.mark.parametrize("seed", range(30))
def test_equal_close_and_distant_values_are_parted_in_any_mixture(seed):
    rng = random.Random(seed)
    values = [Fraction(1)]
    for _ in range(6):
        small = Fraction(1, 10 ** rng.randint(1, 40))
        values.append(values[-1] * rng.choice([1, 1, 1 - small, small]))
    matrix = reflection(7, seed) * sympy.diag(*values) * reflection(7, seed + 1)
    for value, found in zip(values, nonzero_singular_values(to_matrix(matrix, 7, 7)), strict=True):
        assert found.lower <= value <= found.upper
