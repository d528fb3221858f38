import random
from itertools import islice

import pytest
from flint import fmpq

from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.closure import lifting, modular
from exactwfa.linalg.matrix import Matrix
from tests.cases import dense, invertible, matrices_of


@pytest.mark.parametrize("alphabet", ["a", "ab"])
def test_an_echelon_basis_that_needs_hundreds_of_primes(alphabet):
    core = dense(6, 0, alphabet)
    f = (core + 0 * dense(6, 1, alphabet)).change_basis(invertible(12, 0, shears=200, size=2**200))
    assert f.rank() == 6
    assert matrices_of(f.canonical()) == matrices_of(core.canonical())


@pytest.mark.parametrize("bits", [3, 20, 60, 300])
def test_chinese_remainders_find_the_basis_with_the_fewest_primes(bits, monkeypatch):
    rng = random.Random(bits)

    def weight():
        return fmpq(rng.randint(-(2**bits), 2**bits), rng.choice([1, 2**bits + 1, 2**bits - 1]))

    basis = Matrix.from_lists(
        [[fmpq(i == j) for j in range(3)] + [weight() for _ in range(4)] for i in range(3)], 7
    )
    rows = to_matrix([[1, 2, 3], [0, 1, 5], [1, 1, 1]], 3, 3) @ basis
    monkeypatch.setattr(lifting._Lift, "has_outgrown_products", lambda *_: False)
    enough = islice(modular.closures(rows, []), 1 + (2 * bits + 6) * 9 // 8 // 23)
    assert lifting.lifted(rows, [], enough).basis == basis


def test_a_long_basis_is_solved_for_after_a_few_primes():
    rows = dense(12, 0, "a", weight=lambda rng: rng.getrandbits(200)).representation.matrices[0]
    rows = rows.select(rows={i: i for i in range(8)})
    assert lifting.lifted(rows, [], islice(modular.closures(rows, []), 6)).dimension == 8
