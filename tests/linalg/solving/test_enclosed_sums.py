import random

import pytest
from flint import fmpq

from exactwfa.arithmetic.precision import working_precision
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.enclosed_sums import EnclosedSum


@pytest.mark.parametrize("leak", [fmpq(1, 3), fmpq(1, 10**8), fmpq(1, 10**30)])
@pytest.mark.parametrize("bits", [96, 700])
def test_the_balls_are_narrow_and_hold_the_exact_sum(leak, bits):
    rng, n = random.Random(0), 12
    rows = [[rng.randrange(2**50) for _ in range(n)] for _ in range(n)]
    ratio = Matrix.from_lists([[(1 - leak) * x / sum(row) for x in row] for row in rows], n)
    right = Matrix.from_lists([[fmpq(rng.randrange(1, 99), 7)] for _ in range(n)], 1)
    exact = (Matrix.identity(n) - ratio).dense.solve(right.dense).entries()
    with working_precision(bits):
        balls = EnclosedSum(ratio, right).balls()
    with working_precision(5000):
        assert all(ball.contains(x) for ball, x in zip(balls, exact, strict=True))
        assert all(ball.rel_accuracy_bits() > bits - 10 for ball in balls)
