import numpy as np
import pytest
import scipy.signal
import scipy.sparse
from scipy.special import log_softmax, logsumexp

import exactwfa as ew
from benchmarks import models
from exactwfa.testing import Chain, compare, error_bounds
from tests.testing.chains.helpers import (
    assert_is_gradient,
    assert_near,
    forward_backward,
    path_scores,
)


def test_a_crf_against_the_sum_over_all_paths(rng):
    arrays = [rng.normal(size=shape) for shape in ((4, 3), (3, 3), 3, 3)]
    chain, (paths, scores) = Chain.crf(*arrays), path_scores(*arrays)
    assert_near(chain.log_value, logsumexp(scores))
    assert_near(chain.value, np.exp(scores).sum())
    shares = np.exp(log_softmax(scores))
    assert_near(chain.marginals, [[shares[tags == i].sum() for i in range(3)] for tags in paths.T])
    assert_is_gradient(chain.gradient, lambda *x: logsumexp(path_scores(*x)[1]), arrays)
    assert chain.gradient._fields == ("scores", "transitions", "start", "end")


def test_an_hmm_against_the_exact_automaton():
    parameters, observations = models.hmm_parameters(3, 4), [0, 3, 3, 1, 2]
    chain = Chain.hmm(*parameters, observations)
    lower, upper = map(float, chain.value.bounds())
    assert (
        lower
        < ew.from_hmm(*parameters, floats="binary")(observations)
        < upper
        < lower * (1 + 1e-12)
    )

    def log_likelihood(start, moves, emissions):
        scores = np.log(emissions.T[observations])
        return logsumexp(path_scores(scores, np.log(moves), np.log(start))[1])

    assert_is_gradient(chain.gradient, log_likelihood, parameters)
    scored = Chain.hmm(*parameters[:2], log_emissions=np.log(parameters[2].T[observations]))
    assert_near(scored.log_states, chain.log_states)
    assert_near(scored.gradient.log_emissions, chain.marginals)


@pytest.mark.parametrize("log", [False, True])
def test_rectangular_and_sparse_factors(rng, log):
    def value(*arrays):
        product = np.linalg.multi_dot([np.exp(x) if log else x for x in arrays])
        return np.log(product) if log else product

    first, *factors, last = arrays = [rng.normal(size=x) for x in (2, (2, 4), (4, 3), 3)]
    chain = Chain(first, [scipy.sparse.csr_array(factors[0]), factors[1]], last, log=log)
    assert compare(value(*arrays), chain.log_value if log else chain.value)
    assert [x.shape for x in chain.states] == [(4,), (3,)]
    initial, by_factor, final = chain.gradient
    assert_is_gradient([initial, *by_factor, final], value, arrays)


def test_a_long_hmm_in_float32():
    start, moves, emissions = (x.astype("float32") for x in models.hmm_parameters(8, 5))
    observations = np.random.default_rng(0).integers(0, 5, 1000)
    chain, scores = (
        Chain.hmm(start, moves, emissions, observations),
        np.log(emissions.T[observations]),
    )
    scores[0] += np.log(start)
    forward, total, marginals = forward_backward(scores, np.log(moves))
    assert compare((total, marginals), (chain.log_value, chain.marginals), dtype="float32")
    assert error_bounds(chain.log_value, dtype="float32") < 0.5
    assert not compare(np.exp(log_softmax(forward, axis=1)), chain.marginals, dtype="float32")
    assert "Inconclusive" in str(compare(0.0, chain.value, dtype="float32"))
