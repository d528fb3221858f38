"""The general chain passes plain code of each method, and rejects small faults."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from exactwfa.testing import Chain, compare

PERIODS = [1, 3, 200]


def drawn(seed, period, dtype, make):
    rng = np.random.default_rng(seed)
    factors = np.resize(make(rng, (period, 5, 5)), (200, 5, 5))
    return [x.astype(dtype) for x in (rng.normal(size=5), factors, rng.normal(size=5))]


def rotations(rng, shape):
    return np.linalg.qr(rng.normal(size=shape))[0]


def scores(rng, shape):
    return rng.normal(size=shape) * 3


def passes(initial, factors, final, step):
    forward = [initial]
    backward = [final]
    for left, right in zip(factors, factors[::-1], strict=True):
        forward.append(step(forward[-1], left))
        backward.append(step(backward[-1], right.T))
    return np.array(forward), np.array(backward[::-1])


def plain_results(initial, factors, final):
    chain = Chain(initial, factors, final)
    forward, backward = passes(initial, factors, final, np.matmul)
    yield forward[-1] @ final, chain.value
    yield forward[1:], chain.states
    yield backward[0], chain.gradient.initial
    yield forward[:-1, :, None] * backward[1:, None], chain.gradient.factors
    yield forward[-1], chain.gradient.final


def logsumexp(terms):
    top = terms.max(axis=0)
    return top + np.log(np.exp(terms - top).sum(axis=0))


def log_results(initial, factors, final, add):
    chain = Chain(initial, factors, final, log=True)
    forward, backward = passes(initial, factors, final, lambda x, a: add(x[:, None] + a))
    total = add(forward[-1] + final)
    marginals = np.exp(forward + backward - total)
    yield total, chain.log_value
    yield forward[1:], chain.log_states
    yield np.exp(forward[1:6]), chain.states[:5]
    yield marginals[1:], chain.marginals
    yield marginals[0], chain.gradient.initial
    yield np.exp(forward[:-1, :, None] + factors + backward[1:, None] - total), chain.gradient[1]
    yield marginals[-1], chain.gradient.final


@pytest.mark.parametrize("period", PERIODS)
@pytest.mark.parametrize(("dtype", "fault"), [("float32", 1e-3), ("float64", 1e-11)])
def test_plain_weights(period, dtype, fault):
    for result, reference in plain_results(*drawn(period, period, dtype, rotations)):
        assert compare(result, reference, dtype=dtype)
        assert compare(result, reference, dtype=dtype, method="steps")
        assert compare(result * (1 + fault), reference, dtype=dtype).n_failed


@pytest.mark.parametrize("period", PERIODS)
@pytest.mark.parametrize(("dtype", "fault"), [("float32", 0.05), ("float64", 1e-9)])
@pytest.mark.parametrize("method", ["logsumexp", "logaddexp"])
def test_log_weights(period, dtype, fault, method):
    add = logsumexp if method == "logsumexp" else np.logaddexp.reduce
    for result, reference in log_results(*drawn(period, period, dtype, scores), add):
        assert compare(result, reference, dtype=dtype, method=method)
        assert compare(result * (1 + fault), reference, dtype=dtype, method=method).n_failed


def test_rescaled_marginals_are_judged_closely():
    initial, factors, final = map(np.exp, drawn(0, 200, "float32", scores))
    forward, backward = passes(initial, factors, final, lambda x, a: x @ a / (x @ a).sum())
    marginals = (forward * backward / (forward * backward).sum(axis=1, keepdims=True))[1:]
    reference = Chain(initial, factors, final).marginals
    assert compare(marginals, reference, dtype="float32", method="rescaled")
    assert compare(marginals * 1.00001, reference, dtype="float32", method="rescaled").n_failed


def test_sparse_and_rectangular_factors():
    rng = np.random.default_rng(0)
    shapes = [(300, 400), (400, 300)] * 3
    factors = [csr_array((rng.random(x) * (rng.random(x) < 0.02)).astype("f")) for x in shapes]
    states = [rng.random(300, "f")]
    for factor in factors:
        states.append(states[-1] @ factor)
    reference = Chain(states[0], factors, np.ones(300)).states
    assert compare(tuple(states[1:]), reference, dtype="float32")
    assert compare(tuple(x * 1.00001 for x in states[1:]), reference, dtype="float32").n_failed
