import numpy as np
import pytest

from exactwfa.errors import InputError
from exactwfa.testing import Chain, Precision, compare
from exactwfa.testing.chains.scan_trials import ScanTrials
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Emulated
from exactwfa.testing.typical.precision import to_precision
from tests.testing.chains.helpers import assert_near, parallel_scan, sequential_scan

SCANS = {"steps": sequential_scan, "tree": parallel_scan}


def chunked_scan(logs, b, size):
    """With a matrix of decays for each chunk and channel."""
    states = [np.zeros_like(b[:1])]
    for start in range(0, len(b), size):
        sums = logs[start : start + size].cumsum(axis=0)
        is_past = np.tri(len(sums), dtype=bool)[..., None]
        decays = np.exp(np.where(is_past, sums[:, None] - sums, -np.inf))
        within = np.einsum("tsc,sc->tc", decays, b[start : start + size])
        states.append(within + np.exp(sums) * states[-1][-1])
    return np.concatenate(states[1:])


def gradient_by(scan, a, b):
    following = np.roll(a, -1, axis=0).conj()
    adjoints = scan(following[::-1], np.ones_like(b))[::-1]
    before = np.concatenate([0 * b[:1], scan(a, b)[:-1]])
    return adjoints * before.conj(), adjoints


def arrays(rng, dtype, period=None, length=300):
    a = rng.uniform(0.8, 1, (length, 4))
    b = rng.normal(size=a.shape)
    if "complex" in dtype:
        a = a * np.exp(0.3j)
    times = np.arange(length) % (period or length)
    return a[times].astype(dtype), b[times].astype(dtype)


@pytest.mark.parametrize("shape", [(), (2,), (301, 1), (301, 2)])
@pytest.mark.parametrize("unit", [0, 0.1j])
def test_every_method_computes_the_scan_and_its_gradient(rng, monkeypatch, shape, unit):
    monkeypatch.setattr(Arithmetic, "noise", lambda self, x: np.zeros((self.trials, *x.shape)))
    a = np.asarray(rng.uniform(0.5, 0.9, shape) + unit)
    b, cotangent = rng.normal(size=(2, 301, 2)) + unit
    chain = Chain.scan(a, b, cotangent=cotangent)
    true = {"states": chain.states, "gradient.a": chain.gradient.a, "gradient.b": chain.gradient.b}
    trials = ScanTrials(a, b, cotangent)
    for evaluators in trials.of_states(), trials.of_gradient():
        for evaluator in evaluators.by_method.values():
            for name, result in evaluator(
                Arithmetic(to_precision("float64"), is_twin=True)
            ).items():
                assert_near(true[name], result[-1], 1e-10)
            assert all(x.dtype in ("float32", "complex64") for x in run(evaluator, "float32"))
            assert all(isinstance(x, Emulated) for x in run(evaluator, "bfloat16"))


def run(evaluator, dtype):
    return evaluator(Arithmetic(to_precision(dtype))).values()


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
@pytest.mark.parametrize("period", [None, 1, 3])
@pytest.mark.parametrize("method", SCANS)
def test_correct_code_passes_and_a_small_fault_fails(rng, method, period, dtype):
    a, b = arrays(rng, dtype, period)
    chain = Chain.scan(a, b)
    results = SCANS[method](a, b), *gradient_by(SCANS[method], a, b)
    for result, reference in zip(results, (chain.states, *chain.gradient), strict=True):
        assert compare(result, reference, dtype=dtype)
        assert compare(result, reference, dtype=dtype, method=method)
        faulty = result * (1 + 60 * np.finfo(dtype).eps)
        assert compare(faulty, reference, dtype=dtype, method=method).n_failed


@pytest.mark.parametrize("size", [64, 256])
@pytest.mark.parametrize("rate", [0.01, 1, 10])
def test_chunks_pass_without_being_named(rng, size, rate):
    logs = np.float32(-rate * rng.exponential(size=(600, 3)))
    b = np.float32(rng.normal(size=logs.shape))
    states = chunked_scan(logs, b, size)
    reference = Chain.scan(np.exp(logs.astype(float)), b).states
    assert compare(states, reference, dtype="float32")
    assert compare(states, reference, dtype="float32", method="chunks")
    assert compare(states * 1.001, reference, dtype="float32").n_failed


def test_chunks_do_not_excuse_the_gradient_of_the_decays():
    with pytest.raises(InputError, match="chunks does not compute"):
        compare([0, 1], Chain.scan([0.5, 0.5], [1, 1]).gradient.a, method="chunks")


def test_chunks_need_positive_decays():
    with pytest.raises(InputError, match="choose one of steps, tree"):
        compare([1, 0.5], Chain.scan(-0.5, [1, 1]).states, method="chunks")


@pytest.mark.parametrize("place", [np.s_[250:], np.s_[:, 0]], ids=["tail", "quiet channel"])
def test_a_fault_in_small_values_fails(rng, place):
    a, b = arrays(rng, "float32")
    b[100:] = 0
    b[:, 0] *= 1e-6
    states = sequential_scan(a, b)
    reference = Chain.scan(a, b).states
    naive_error = abs(states - reference).max()
    states[place] *= 1.0003
    assert abs(states - reference).max() == naive_error
    assert compare(states, reference, dtype="float32").n_failed


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_signal_that_decays_below_the_range_is_checked(dtype):
    a = np.full(400, 0.7, dtype)
    b = np.eye(400, dtype=dtype)[0]
    for scan in SCANS.values():
        assert compare(scan(a, b), Chain.scan(a, b).states, dtype=dtype)


def test_a_signal_that_never_enters_the_range_is_not_checked():
    states = Chain.scan(0.5, np.full((20, 2), [1e-8, 1])).states
    result = compare(np.asarray(states) * [0, 1], states, dtype="float16")
    assert not result.passed


@pytest.mark.parametrize("dtype", ["float16", Precision("float16", "float32", "float16")], ids=str)
def test_short_formats_are_checked_through_zero_crossings(rng, dtype):
    a, b = arrays(rng, "float16")
    inside = getattr(dtype, "accumulate", dtype)
    states = sequential_scan(a.astype(inside), b.astype(inside)).astype("float16")
    reference = Chain.scan(a, b).states
    assert compare(states, reference, dtype=dtype)
    assert compare(states * 1.02, reference, dtype=dtype).n_failed


@pytest.mark.parametrize("factor", [0, 2])
def test_large_terms_do_not_let_a_gross_fault_pass(factor):
    value = Chain.scan(1, np.float16([1000, -999.5])).value
    assert not compare(factor * 0.5, value, dtype="float16")
    b = np.float16([[500, 500], [500, -1499], [0, 0]])
    of_a = Chain.scan([1, 1], b).gradient.a
    assert np.asarray(of_a).tolist() == [2000, 1]
    assert not compare([2000, factor * 1.0], of_a, dtype="float16")


def test_the_conjugate_of_a_gradient_gets_a_hint(rng):
    a, b = arrays(rng, "complex64")
    conjugates = tuple(x.conj() for x in gradient_by(sequential_scan, a, b))
    report = str(compare(conjugates, Chain.scan(a, b).gradient, dtype="float32"))
    assert "JAX gives their conjugates" in report
