import math

import mpmath
import numpy as np
import pytest

import exactwfa as ew
from benchmarks import models
from exactwfa.testing import Chain, compare, error_bounds
from exactwfa.testing.bounds.scaled import Scaled, quietly
from exactwfa.testing.chains.trellis import Block, Trellis, to_factors
from tests.testing.chains.helpers import assert_near, forward_backward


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


@pytest.mark.parametrize("mask", [-1e9, -1e15, -1e30, 1e30])
def test_a_masked_position_has_the_posteriors_of_equal_scores(rng, mask):
    scores, moves = rng.normal(size=(6, 3)), rng.normal(size=(3, 3))
    scores[2] = 0
    masked = scores + np.where(np.arange(6) == 2, mask, 0)[:, None]
    marginals = forward_backward(scores, moves)[2]
    assert_near(Chain.crf(masked, moves).marginals, marginals)
    assert_near(Chain.crf(masked, moves).gradient[1], Chain.crf(scores, moves).gradient[1])
    assert_near(Chain.hmm([1, 1, 1], np.exp(moves), log_emissions=masked).marginals, marginals)
    factors = moves + masked[1:, None, :]
    factors[1] = mask
    general = Chain(scores[0], factors, np.zeros(3), log=True)
    assert_near(np.asarray(general.marginals).sum(axis=1), np.ones(5))
    assert_near(Chain.ctc(masked, [1, 2]).marginals, Chain.ctc(scores, [1, 2]).marginals)


def test_a_trellis_holds_sequences_of_several_lengths(rng):
    matrices = rng.random((4, 3, 3))
    factors = to_factors([Block.of(Scaled.of(matrix)) for matrix in matrices], 3, parts=1)
    steps, lengths = np.array([[0, 1, 2, 3], [0, 3, 1, 1]]), np.array([4, 2])
    with quietly():
        together = Trellis(factors, steps, lengths)
        for i, length in enumerate(lengths):
            alone = Trellis(factors, steps[i : i + 1, :length])
            for ours, theirs in zip(together.vectors, alone.vectors, strict=True):
                assert ours.doubles()[i, :length] == pytest.approx(theirs.doubles()[0])
                assert not ours.doubles()[i, length:].any()


def test_posteriors_that_doubles_cannot_give_are_not_made_up():
    marginals = Chain.crf([[0, -1e30], [-1e30, 0.5]], [[0, -1e30], [0.1, 0.2]]).marginals
    with pytest.raises(ew.UndecidedError, match="every path"):
        np.asarray(marginals)
    lower, upper = marginals.bounds()
    assert (lower <= 0).all() and (upper >= 1).all()
    assert (compare(np.full((2, 2), 0.5), marginals, rtol=0.1).verdict == "unchecked").all()


def test_plain_code_may_flush_every_state_at_every_step():
    start, moves, emissions = (x.astype("float32") for x in models.hmm_parameters(16, 4))
    observations = np.random.default_rng(0).integers(0, 4, 70)

    def flushed(x):
        return np.where(x < np.finfo("float32").tiny, np.float32(0), x)

    states = [start * emissions[:, observations[0]]]
    for symbol in observations[1:]:
        states.append(flushed(flushed(states[-1][:, None] * moves).sum(0) * emissions[:, symbol]))
        chain = Chain.hmm(start, moves, emissions, observations[: len(states)])
        assert not compare(states[-1].sum(), chain.value, dtype="float32").n_failed
    assert not states[-1].any()
    assert not compare(np.array(states), chain.states, dtype="float32").n_failed
