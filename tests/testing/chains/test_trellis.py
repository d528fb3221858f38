import math

import mpmath
import numpy as np
import pytest

from exactwfa.testing import Chain, compare, error_bounds
from tests.testing.chains.helpers import forward_backward


def test_the_enclosure_of_log_weights_holds_the_true_value(rng):
    factors = rng.normal(size=(200, 2, 2)) * 30
    with mpmath.workprec(200):
        vector = mpmath.matrix([[1, 1]])
        for matrix in factors:
            vector *= mpmath.matrix(matrix.tolist()).apply(mpmath.exp)
        lower, upper = Chain([0, 0], factors, [0, 0], log=True).log_value.bounds()
        assert float(lower) < mpmath.log(sum(vector)) < float(upper) < lower + 1e-9


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("mask", [-1e4, -1e9, -3e38, -np.inf])
def test_masks_cost_nothing(rng, mask, dtype):
    scores, moves = rng.normal(size=(128, 9)).astype(dtype), rng.normal(size=(9, 9)).astype(dtype)
    plain = error_bounds(Chain.crf(scores, moves).log_value, dtype=dtype)
    moves[::2, 1::3] = scores[7, 4] = mask
    chain = Chain.crf(scores, moves)
    with np.errstate(all="ignore"):
        results = forward_backward(scores, moves)
    assert compare(results, (chain.log_states, chain.log_value, chain.marginals), dtype=dtype)
    assert error_bounds(chain.log_value, dtype=dtype) < 1.1 * plain


def test_a_mask_on_every_path_leaves_the_marginals_unchecked():
    marginals = Chain.crf([[0, 0], [-1e30, -1e30]], np.zeros((2, 2))).marginals
    for value in (0.5, 1.0):
        assert (compare(np.full((2, 2), value), marginals).verdict == "unchecked").all()


def test_the_least_number_of_a_format_may_be_a_mask():
    least = np.finfo(float).min
    assert compare([[0, least]], Chain.crf([[0, least]], np.zeros((2, 2))).log_states)
    least = np.finfo("float32").min
    states = Chain.crf([[0, 0], [0, least]], [[0, least], [0, least]]).log_states
    assert compare([[0, 0], [math.log(2), -np.inf]], states, dtype="float32").n_failed == 0
