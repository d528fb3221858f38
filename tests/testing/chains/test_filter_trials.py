import numpy as np
import pytest
import scipy.signal

from benchmarks import models
from exactwfa.testing import Chain, compare

DESIGNS = {
    "poles near 1": models.BIQUAD,
    "low-pass": scipy.signal.butter(4, 0.3),
    "no poles": (scipy.signal.firwin(9, 0.3), [1]),
    "no zeros": ([0.3], [3, -1, 0.7]),
}


def direct_form(b, a, x):
    y = np.convolve(b, x)[: len(x)]
    for t in range(len(x)):
        past = y[:t][::-1][: len(a) - 1]
        y[t] = (y[t] - a[1 : len(past) + 1] @ past) / a[0]
    return y


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("period", [200, 1, 3])
@pytest.mark.parametrize("design", DESIGNS)
def test_both_forms_and_their_gradients_pass(rng, design, period, dtype):
    signal = np.resize(rng.normal(size=period), 200)
    b, a, x, weights = (np.array(v, dtype) for v in (*DESIGNS[design], signal, rng.random(200)))
    chain = Chain.filter(b, a, x, cotangent=weights)
    for run in direct_form, scipy.signal.lfilter:
        y = run(b, a, x)
        adjoints = run(np.ones(1, dtype), a, weights[::-1])[::-1]
        of_b = [adjoints[k:] @ x[: 200 - k] for k in range(len(b))]
        of_a = [-adjoints[k:] @ y[: 200 - k] for k in range(len(a))]
        of_x = run(b, a, weights[::-1])[::-1]
        assert compare((y, (of_b, of_a, of_x)), (chain.output, chain.gradient), dtype=dtype)


def test_a_fault_within_the_proven_bound_fails(rng):
    b, a, x = (np.float32(v) for v in (*scipy.signal.butter(2, 0.3), rng.normal(size=500)))
    faulty = scipy.signal.lfilter(b, a, x) * np.float32(1 + 6e-7)
    reference = Chain.filter(b, a, x).output
    assert compare(faulty, reference, dtype="float32", bound="proven")
    assert compare(faulty, reference, dtype="float32").n_failed


def test_a_constant_through_a_high_pass_filter_is_no_alarm(rng):
    for cutoff in np.linspace(0.01, 0.08, 10):
        arrays = *scipy.signal.butter(2, cutoff, "highpass"), np.full(200, rng.normal())
        assert not compare(scipy.signal.lfilter(*arrays), Chain.filter(*arrays).output).n_failed


@pytest.mark.parametrize("factor", [0, 2])
def test_large_terms_do_not_let_a_gross_fault_pass(factor):
    of_b = Chain.filter([1, 1], [1], [-999.5, 1000]).gradient.b
    assert np.asarray(of_b).tolist() == [0.5, -999.5]
    assert not compare([factor * 0.5, -999.5], of_b, dtype="float16")
