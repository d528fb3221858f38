import itertools
import math

import numpy as np
import pytest
from scipy.special import logsumexp

import exactwfa as ew
from exactwfa.testing import Chain, compare
from tests.testing.chains.helpers import assert_is_gradient, assert_near, path_scores


@pytest.mark.parametrize("target", [[], [2], [2, 2], [0, 2, 0]])
def test_ctc_against_the_sum_over_all_alignments(rng, target):
    def log_value(log_probs):
        paths, scores = path_scores(log_probs, np.zeros((3, 3)))
        spelled = [[a for a, _ in itertools.groupby(path) if a != 1] for path in paths]
        return logsumexp(scores[[x == target for x in spelled]])

    chain = Chain.ctc(log_probs := rng.normal(size=(5, 3)), target, blank=1)
    assert_near(chain.log_value, log_value(log_probs))
    assert_is_gradient([chain.gradient], log_value, [log_probs])
    assert_near(chain.marginals, chain.gradient)


def test_an_impossible_target_has_an_infinite_loss_and_no_marginals():
    chain = Chain.ctc(np.zeros((2, 2)), [1, 1])
    assert compare(math.inf, -chain.log_value)
    assert compare(1e30, -chain.log_value).n_failed == 1
    with pytest.raises(ew.InputError, match="zero"):
        np.asarray(chain.marginals)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Chain([1, 1], [np.ones((3, 3))], [1, 1, 1]), r"factors\[0\] has the shape"),
        (lambda: Chain([1], [[[math.nan]]], [1]), r"factors\[0\]\[0, 0\] is nan"),
        (lambda: Chain.hmm([1], [[-1]], [[1]], [0]), "not logarithms"),
        (lambda: Chain.hmm([1], [[1]], [[1]], [1]), "from 0 to 0"),
        (lambda: Chain.hmm([1], [[1]]), "either emission"),
        (lambda: Chain.crf([["1"]], [[0]]), "not an array of numbers"),
        (lambda: Chain.ctc(np.zeros((2, 2)), [0]), "not in the target"),
        (lambda: Chain.scan([1, 2, 3], [1, 2]), "does not fit"),
        (lambda: float(Chain([1], [], [-1]).log_value), "negative"),
        (lambda: compare([[0]], Chain.crf([[0]], [[0]]).gradient), "scores, transitions"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ew.InputError, match=message):
        build()


def test_a_chain_has_only_the_attributes_of_its_family():
    assert not hasattr(Chain.scan(1, [1]), "marginals")
    assert not hasattr(Chain.crf([[0]], [[0]]), "output")
    assert repr(Chain.scan(1, [1])) == "<Chain with value, states, output, final_state, gradient>"
