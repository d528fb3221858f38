"""Products modulo primes on both sides of each change of method, beside Python's integers."""

import random

import numpy as np
import pytest
import sympy

from exactwfa.linalg.residue_arrays import integer_type, minus_product, product

PRIMES = [2, 3, *(find(2**bits) for bits in (20, 21, 41, 42, 61, 62, 64, 130)
                  for find in (sympy.prevprime, sympy.nextprime))]  # fmt: skip


def arrays(p, *lists):
    return [np.array(rows, integer_type(p)) for rows in lists]


@pytest.mark.parametrize("p", PRIMES)
def test_a_product_is_that_of_the_integers(p):
    rng = random.Random(p)
    left, right, start = (
        [[rng.choice([0, p - 1, rng.randrange(p)]) for _ in range(width)] for _ in range(height)]
        for height, width in [(5, 9), (9, 4), (5, 4)]
    )
    exact = np.array(left, object) @ np.array(right, object)
    assert product(*arrays(p, left, right), p).tolist() == (exact % p).tolist()
    difference = minus_product(*arrays(p, start, left, right), p)
    assert difference.tolist() == ((np.array(start, object) - exact) % p).tolist()


@pytest.mark.parametrize("p", PRIMES)
@pytest.mark.parametrize("digit", [2**20 - 1, -(2**20) + 1])
def test_a_long_sum_of_the_largest_digits_is_exact(p, digit):
    x = (digit + (digit << 21) + ((2**20 - 3) << 42)) % p
    y = (x - 1) % p
    length = 20_001
    result = product(*arrays(p, [[x] * length], [[x]] * (length - 1) + [[y]]), p)
    assert result.tolist() == [[(x * x * (length - 1) + x * y) % p]]
