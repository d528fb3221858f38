import numpy as np
import pytest
from flint import arb_mat, fmpq, fmpq_mat

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.precision import working_precision
from exactwfa.linalg.products.ball_products import narrow_product


@pytest.mark.parametrize("scale", [fmpq(1), fmpq(1, 10**400), fmpq(10**400)], ids=range(3))
@pytest.mark.parametrize("seed", range(5))
def test_a_long_signed_product_is_enclosed_and_loses_few_bits(seed, scale):
    rng = np.random.default_rng(seed)

    def matrix(*shape):
        return fmpq_mat(rng.integers(-9, 10, shape).tolist()) / 7

    start, factors, end = matrix(2, 8), [matrix(8, 8), matrix(8, 8)], matrix(8, 2)
    path, exact = rng.integers(0, 2, 300).tolist(), start
    for name in path:
        exact *= factors[name]
    exact = exact * end * scale ** len(path)
    with working_precision(80):
        rounded = {name: arb_mat(a * scale) for name, a in enumerate(factors)}
        found = narrow_product(arb_mat(start), rounded, path, arb_mat(end))
    for ball, x in zip(found.entries(), exact.entries(), strict=True):
        assert abs(dyadic(ball.mid()) - x) <= dyadic(ball.rad())
        assert ball.rel_accuracy_bits() > 45
