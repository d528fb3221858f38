import math

import numpy as np
import pytest

from exactwfa.testing import Chain, assert_close, compare


def test_nan_and_zero_never_pass():
    chain = Chain.scan([0.5] * 3, [1, 1, 1])
    assert compare([1, math.nan, 1.75], chain.states).verdict.tolist() == [
        "right",
        "wrong",
        "right",
    ]
    assert "zero everywhere" in str(compare([0, 0, 0], chain.states, atol=2))


def test_a_relative_tolerance_replaces_the_bound():
    chain = Chain.scan([0.5] * 3, [1, 1, 1])
    assert compare([1, 1.5, 1.76], chain.states, rtol=0.01)


def test_an_overflow_is_unchecked():
    overflowing = Chain.scan([1e30] * 3, [1, 1, 1]).states
    assert compare([1, 1e30, math.inf], overflowing, dtype="float32").verdict[2] == "unchecked"


def test_a_result_of_another_shape_fails():
    with pytest.raises(AssertionError, match=r"\(2, 3\), not \(3, 2\)"):
        assert_close(np.ones((3, 2)), Chain.scan(0, np.ones((2, 3))).states)


def test_a_good_part_does_not_hide_one_in_which_zero_would_pass():
    log_probs = np.tile(np.float32([-1e-6, -30]), (400, 1))
    log_probs[5] = -30, -1e-6
    chain = Chain.ctc(log_probs, [1])
    results = 0.0, np.asarray(chain.gradient)
    assert not compare(results, (chain.log_value, chain.gradient), dtype="float32")


def test_a_signal_may_die_away_and_be_flushed_to_zero():
    states = 0.5 ** np.arange(200)
    flushed = np.where(states < np.finfo("float32").tiny, 0, states)
    assert compare(flushed, Chain.scan(0.5, np.eye(200)[0]).states, dtype="float32")
