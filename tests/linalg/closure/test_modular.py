import numpy as np
import pytest

from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.closure import modular
from exactwfa.linalg.matrix import Matrix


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


def test_a_prime_that_divides_a_denominator_of_the_outputs_shows_nothing():
    start = Matrix.identity(2).select(rows={0: 0})
    image = next(modular.closures(start, []))
    assert not image.shows_nonzero_product(to_matrix([[0], [f"1/{image.prime}"]], 2, 1))
