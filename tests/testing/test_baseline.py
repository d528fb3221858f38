from fractions import Fraction

import numpy as np
import pytest
import scipy.signal

from exactwfa import InputError
from exactwfa.testing import Baseline, Precision, assert_close, compare, error_bounds


def smoothed(decay, signal):
    states = signal.copy()
    for t in range(1, len(signal)):
        states[t] += decay * states[t - 1]
    return states


def kalman(A, Q, R, observations):
    mean = np.zeros_like(A[:, :1])
    covariance = Q
    means = []
    for y in observations:
        mean = A @ mean
        covariance = A @ covariance @ A.T + Q
        gain = covariance @ np.linalg.inv(covariance + R)
        mean = mean + gain @ (y[:, None] - mean)
        covariance = covariance - gain @ covariance
        means.append(mean[:, 0])
    return np.stack(means), covariance


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("decay", [0.5, 0.9999])
def test_other_code_passes_and_a_small_fault_is_suspect(dtype, decay, rng):
    decay = np.array(decay, dtype)
    signal = rng.normal(size=(500, 3)).astype(dtype)
    baseline = Baseline(smoothed, decay, signal)
    result = scipy.signal.lfilter(np.ones(1, dtype), np.array([1, -decay], dtype), signal, axis=0)
    assert "floating-point result" in str(assert_close(result, baseline, dtype=dtype))
    faulty = compare(result * (1 + 200 * np.finfo(dtype).eps), baseline, dtype=dtype)
    assert "suspect" in faulty.verdict
    assert "wrong" not in compare(result + 1000, baseline, dtype=dtype).verdict


def test_the_typical_error_is_the_real_one(rng):
    signal = rng.random(2000, "float32")
    exact = np.cumsum([Fraction(float(x)) for x in signal]).astype(float)
    typical = compare(exact, Baseline(np.cumsum, signal), dtype="float32").typical
    assert 0.2 < np.linalg.norm(np.cumsum(signal) - exact) / np.linalg.norm(typical) < 3


def test_a_function_may_return_several_arrays(rng):
    A = np.float32([[0.9, 0.2], [-0.2, 0.9]])
    inputs = A, A @ A.T / 7, np.eye(2, dtype="f"), rng.normal(size=(60, 2)).astype("f")
    baseline = Baseline(kalman, *inputs)
    means, covariance = kalman(*inputs)
    assert compare((means, covariance), baseline, dtype="float32")
    assert compare(means[-1], baseline[0][-1], dtype="float32")
    result = compare(kalman(A.T, *inputs[1:]), baseline, dtype="float32")
    assert "result[0][" in str(result)
    with pytest.raises(InputError, match="choose one"):
        np.asarray(baseline)


@pytest.mark.parametrize("dtype", ["float16", Precision("float16", "float32", "float16")])
def test_short_formats(dtype, rng):
    inputs = np.float16(0.7), rng.normal(size=300).astype("float16")
    baseline = Baseline(smoothed, *inputs)
    assert compare(smoothed(*inputs), baseline, dtype=dtype)
    assert compare(smoothed(*inputs) * 1.02, baseline, dtype=dtype).n_failed
    assert compare(smoothed(*inputs), baseline, dtype="float32").n_failed


def test_masks_lengths_and_complex_numbers_reach_the_function_intact(rng):
    def function(z, mask, length):
        assert set(mask) == {0, 1}
        return np.cumsum(z * mask)[:length]

    z = (rng.normal(size=50) + 1j).astype("complex64")
    inputs = z, np.float32([1, 0] * 25), 40
    assert compare(function(*inputs), Baseline(function, *inputs), dtype="float32")
    conjugate = compare(function(*inputs).conj(), Baseline(function, *inputs), dtype="float32")
    assert "conjugate" in str(conjugate)


def test_a_function_that_does_not_keep_the_precision_is_refused(rng):
    x = rng.random(9, "float32")
    with pytest.raises(InputError, match="rounds float64 inputs to float32"):
        Baseline(lambda x: np.cumsum(x, dtype="float32").astype(x.dtype), x)
    with pytest.raises(InputError, match="computes in float64 on float32"):
        compare(x, Baseline(lambda x: x / np.full(9, 3.0), x), dtype="float32")


def test_nothing_is_said_to_be_proven(rng):
    x = rng.random(9)
    baseline = Baseline(np.exp, x)
    assert compare(np.exp(x) * 1.001, baseline, rtol=0.01)
    for job in (
        baseline[0].bounds,
        lambda: error_bounds(baseline),
        lambda: compare(x, baseline, bound="proven"),
    ):
        with pytest.raises(InputError, match="floating point"):
            job()


@pytest.mark.parametrize("arguments", [(np.ones(2),), (np.exp, [0.5]), (np.log, -np.ones(2))])
def test_bad_input(arguments):
    with pytest.raises(InputError):
        Baseline(*arguments)
