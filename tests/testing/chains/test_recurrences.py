import numpy as np
import pytest
import scipy.signal
import scipy.sparse

from benchmarks import models
from exactwfa.testing import Chain, assert_close, compare
from tests.testing.chains.helpers import (
    assert_is_gradient,
    assert_near,
    parallel_scan,
    sequential_scan,
)


@pytest.mark.parametrize("unit", [0, 1j])
def test_a_scan_and_its_gradient(rng, unit):
    a, b, weights = rng.normal(size=(3, 4, 2, 3)) + unit * rng.normal(size=(3, 4, 2, 3))
    chain = Chain.scan(a, b, cotangent=weights)
    assert_near(chain.states, sequential_scan(a, b))
    assert_near(chain.value, sequential_scan(a, b)[-1])
    assert_is_gradient(
        chain.gradient, lambda *x: np.vdot(weights, sequential_scan(*x)).real, [a, b]
    )


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("function", [sequential_scan, parallel_scan])
def test_long_scans_are_checked_closely(rng, function, dtype):
    a, b = np.tile([0.5, 0.9, 0.999, -1], (512, 1)), rng.normal(size=(512, 4))
    a, b = (x.astype(dtype) for x in (a * np.exp(0.3j) if "complex" in dtype else a, b))
    states, reference = function(a, b), Chain.scan(a, b).states
    assert assert_close(states, reference, dtype=states.dtype).passed
    states[300, 1] += 3000 * np.finfo(dtype).eps
    result = compare(states, reference, dtype=dtype)
    assert (result.n_failed, result.worst_position) == (1, (300, 1))
    assert "worst: states[300, 1]" in str(result)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_filter_against_scipy(rng, dtype):
    b, a, x = (np.array(v, dtype) for v in (*models.BIQUAD, rng.normal(size=500)))
    output, reference = scipy.signal.lfilter(b, a, x), Chain.filter(b, a, x).output
    assert compare(output, reference, dtype=dtype)
    assert compare(output * 1.01, reference, dtype=dtype).n_failed


@pytest.mark.parametrize(("zeros", "poles"), [(3, 2), (1, 3), (4, 1), (1, 1)])
def test_the_gradient_of_a_filter(rng, zeros, poles):
    arrays = [rng.normal(size=zeros), np.array([-2, 1, 0.5][:poles], float), rng.normal(size=6)]
    chain = Chain.filter(*arrays, cotangent=(weights := rng.normal(size=6)))
    assert_near(chain.output, scipy.signal.lfilter(*arrays))
    assert_is_gradient(chain.gradient, lambda *x: weights @ scipy.signal.lfilter(*x), arrays)


def test_a_linear_system_against_scipy(rng):
    arrays = [rng.normal(size=shape) / 2 for shape in ((3, 3), (3, 2), (4, 3), (4, 2), (6, 2))]
    chain, (_, output, states) = (
        Chain.linear_system(*arrays),
        scipy.signal.dlsim((*arrays[:4], 1), arrays[4]),
    )
    assert compare((output, states), (chain.output, chain.states))
    assert_is_gradient(
        chain.gradient, lambda *x: scipy.signal.dlsim((*x[:4], 1), x[4])[1].sum(), arrays
    )


def test_overflow_in_one_channel_excuses_no_other():
    reference = Chain.scan([1.1, 0.5], np.ones((1000, 2))).states
    states = np.array(reference)
    states[5, 1] = np.nan
    assert compare(states, reference, dtype="float32", allow_unchecked=True).n_failed == 1


def test_an_accurate_parallel_scan_of_matrices_passes(rng):
    a, b, c, d = scipy.signal.tf2ss(*scipy.signal.butter(4, 0.1))
    inputs = rng.normal(size=256)
    powers, h = np.tile(a, (256, 1, 1)), inputs[:, None] * b.T
    for k in 2 ** np.arange(8):
        h[k:] += np.einsum("tij,tj->ti", powers[k:], h[:-k])
        powers[k:] = powers[k:] @ powers[:-k]
    reference = Chain.linear_system(a, b, c, d, inputs).states[1:]
    assert compare(h[:-1], reference)
    assert not compare(h[:-1].astype("float32"), reference)


@pytest.mark.parametrize("shape", [(), (3,), (5, 1, 3)])
def test_the_gradient_of_a_shared_complex_decay_and_real_inputs(rng, shape):
    a, b = np.asarray(rng.normal(size=shape) + 0.5j), rng.normal(size=(5, 2, 3))

    def loss(a, b):
        return sequential_scan(np.broadcast_to(a, b.shape), b + 0j).sum().real

    assert_is_gradient(Chain.scan(a, b).gradient, loss, [a, b])


def test_a_filter_may_overflow_through_its_history():
    b, a, x = np.float32([1]), np.float32([1, 0, -4]), np.eye(200, dtype="float32")[0]
    result = compare(scipy.signal.lfilter(b, a, x), Chain.filter(b, a, x).output, dtype="float32")
    assert (result.n_failed, result.passed) == (0, False)
