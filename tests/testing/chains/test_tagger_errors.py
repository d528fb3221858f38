import pickle

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp, softmax

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.testing import Chain, Precision, compare
from exactwfa.testing.chains.forward_backward import Passes
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Emulated, rounded
from exactwfa.testing.typical.precision import to_precision

METHODS = "steps", "rescaled", "logsumexp", "logaddexp"


def hmm(rng, length, n=8, dtype="float32"):
    arrays = [rng.dirichlet(np.ones(k), rows) for k, rows in ((n, None), (n, n), (20, n))]
    return *(x.astype(dtype) for x in arrays), rng.integers(0, 20, length)


def crf(rng, length, n=8, dtype="float32"):
    shapes = (length, n), (n, n), n, n
    return [rng.normal(size=shape).astype(dtype) for shape in shapes]


def scaled_hmm(start, moves, emissions, symbols):
    """The log-likelihood, and the filtered and the smoothed probabilities."""
    vector, total, filtered, scales = start, start.dtype.type(0), [], []
    for symbol in symbols:
        vector = vector * emissions[:, symbol]
        scales.append(vector.sum())
        filtered.append(vector / scales[-1])
        total += np.log(scales[-1])
        vector = filtered[-1] @ moves
    backward = [np.ones_like(start)]
    for symbol, scale in zip(symbols[:0:-1], scales[:0:-1], strict=True):
        backward.append(moves @ (emissions[:, symbol] * backward[-1]) / scale)
    return total, np.array(filtered), np.array(filtered) * backward[::-1]


def in_logs(scores, moves, start, end, add=logsumexp):
    """The log states, the log value, the marginals and the expected moves."""
    forward, backward = [start + scores[0]], [end]
    for t in range(1, len(scores)):
        forward.append(add(forward[-1][:, None] + moves, axis=0) + scores[t])
        backward.append(add(moves + (scores[-t] + backward[-1]), axis=1))
    forward, backward = np.array(forward), np.array(backward[::-1])
    total = add(forward[-1] + end, axis=0)
    pairs = np.exp(forward[:-1, :, None] + moves + (scores + backward)[1:, None] - total)
    return forward, total, np.exp(forward + backward - total), pairs.sum(axis=0)


def ctc(log_probs, target):
    classes = np.append(np.insert(target, range(len(target)), 0), 0)
    n = len(classes)
    with np.errstate(divide="ignore"):
        moves = np.log(np.eye(n) + np.eye(n, k=1) + np.eye(n, k=2) * (classes[:, None] != classes))
        first = np.log(np.arange(n) < 2)
    moves, first = (x.astype(log_probs.dtype) for x in (moves, first))
    _, total, marginals, _ = in_logs(log_probs[:, classes], moves, first, first[::-1])
    return total, marginals @ np.eye(log_probs.shape[1], dtype=log_probs.dtype)[classes]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("period", [1, 3, 150])
@pytest.mark.parametrize("method", ["logsumexp", "logaddexp"])
def test_a_crf_in_logarithms_passes(rng, method, period, dtype):
    scores, *weights = crf(rng, 150, dtype=dtype)
    arrays = scores[np.arange(150) % period], *weights
    chain = Chain.crf(*arrays)
    results = in_logs(*arrays, add=logsumexp if method == "logsumexp" else np.logaddexp.reduce)
    references = chain.log_states, chain.log_value, chain.marginals, chain.gradient.transitions
    assert compare(results, references, dtype=dtype, method=method)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("period", [1, 500])
def test_a_rescaled_hmm_passes_and_is_checked_closely(rng, period, dtype):
    *weights, symbols = hmm(rng, 500, dtype=dtype)
    arrays = *weights, symbols[np.arange(500) % period]
    chain = Chain.hmm(*arrays)
    total, _, smoothed = scaled_hmm(*arrays)
    options = {"dtype": dtype, "method": "rescaled"}
    assert compare((total, smoothed), (chain.log_value, chain.marginals), **options)
    assert compare(smoothed * (1 + 1e4 * np.finfo(dtype).eps), chain.marginals, **options).n_failed


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_plain_weights_pass(rng, dtype):
    start, moves, emissions, symbols = arrays = hmm(rng, 2 if dtype == "float16" else 20, 3, dtype)
    states = [start * emissions[:, symbols[0]]]
    for symbol in symbols[1:]:
        states.append(states[-1] @ moves * emissions[:, symbol])
    chain = Chain.hmm(*arrays)
    assert compare(states[-1].sum(), chain.value, dtype=dtype, method="steps")
    assert not compare(np.array(states), chain.states, dtype=dtype, method="steps").n_failed
    assert compare(states[-1].sum() * 1.2, chain.value, dtype=dtype, method="steps").n_failed


@pytest.mark.parametrize("method", METHODS)
def test_each_evaluator_computes_the_right_results(rng, method):
    exact = Arithmetic(to_precision("float64"), trials=1, is_twin=True)
    chains = Chain.hmm(*hmm(rng, 6)), Chain.crf(*crf(rng, 6))
    references = [*chains[0].gradient, *chains[1].gradient[:2]]
    for chain in *chains, Chain.ctc(rng.normal(size=(7, 4)), [1, 1, 2]):
        references += [chain.value, chain.states, chain.marginals]
    for reference in references:
        with np.errstate(all="ignore"):
            run = reference.reference._evaluators.by_method[method]
            tried = run(Arithmetic(to_precision("float32"), trials=1))["result"]
            twin = run(exact)["result"]
        assert np.exp(tried[0]) == pytest.approx(np.asarray(reference), rel=1e-4, abs=0)
        assert np.exp(twin[0]) == pytest.approx(np.asarray(reference), rel=1e-12, abs=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_the_passes_stay_in_their_format(rng, dtype, method):
    for chain in Chain.hmm(*hmm(rng, 5)), Chain.ctc(rng.normal(size=(5, 3)), [1, 2]):
        with np.errstate(all="ignore"):
            passes = Passes(chain.logs(Arithmetic(to_precision(dtype)), method), method)
            marginals = passes.marginals()
        assert marginals.dtype == "float32"
        assert isinstance(marginals, Emulated) == (dtype == "bfloat16")
        assert (rounded(marginals, FLOAT_FORMATS[dtype]) == marginals).all()


def test_faults_of_a_long_hmm_fail(rng):
    start, moves, emissions, symbols = arrays = hmm(rng, 1000, 45)
    chain = Chain.hmm(*arrays)
    total, filtered, smoothed = scaled_hmm(*arrays)
    assert compare((total, smoothed), (chain.log_value, chain.marginals), dtype="float32")
    coarse = rounded(emissions, FLOAT_FORMATS["bfloat16"])
    assert compare(total + 0.1, chain.log_value, dtype="float32").n_failed
    coarse_total, _, coarse_smoothed = scaled_hmm(start, moves, coarse, symbols)
    options = {"dtype": "float32", "method": "rescaled"}
    assert compare(coarse_total, chain.log_value, **options).n_failed
    assert compare(coarse_smoothed, chain.marginals, **options).n_failed
    assert compare(filtered, chain.marginals, dtype="float32").n_failed


def test_faults_of_a_long_crf_fail(rng):
    scores, moves, start, end = arrays = crf(rng, 512, 37)
    chain = Chain.crf(*arrays)
    _, total, marginals, _ = in_logs(*arrays)
    assert compare((total, marginals), (chain.log_value, chain.marginals), dtype="float32")
    without_ends = in_logs(scores, moves, 0 * start, 0 * end)[1]
    assert compare(without_ends, chain.log_value, dtype="float32").n_failed
    assert compare(marginals * 1.05, chain.marginals, dtype="float32").n_failed


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_probability_of_a_thousand_is_wrong(rng, dtype):
    marginals = Chain.crf(*crf(rng, 100)).marginals
    assert (compare(np.full((100, 8), 1e3), marginals, dtype=dtype).verdict == "wrong").all()


def test_a_fault_in_small_probabilities_alone_fails(rng):
    scores, *weights = crf(rng, 30)
    chain = Chain.crf(8 * scores, *weights)
    marginals = in_logs(8 * scores, *weights)[2]
    assert compare(marginals, chain.marginals, dtype="float32")
    faulty = np.where(marginals < 1e-9, marginals * 1.01, marginals)
    assert compare(faulty, chain.marginals, dtype="float32").n_failed


@pytest.mark.parametrize("method", [None, "rescaled"])
def test_a_state_that_is_lost_to_underflow_is_a_fault(method):
    weights = [1, 0], [[0.9, 0.1], [0, 1]], [[0.99, 0.01], [0.01, 0.99]]
    arrays = *map(np.float32, weights), np.repeat([1, 0], [25, 50])
    chain = Chain.hmm(*arrays)
    with np.errstate(all="ignore"):
        total = scaled_hmm(*arrays)[0]
    assert compare(total, chain.log_value, dtype="float32", method=method).n_failed


def test_the_ctc_gradient_may_come_through_a_softmax(rng):
    log_probs = log_softmax(rng.normal(size=(200, 12)), axis=1).astype("float32")
    target = rng.integers(1, 9, 20)
    chain = Chain.ctc(log_probs, target)
    total, marginals = ctc(log_probs, target)
    assert compare((total, marginals), (chain.log_value, chain.gradient), dtype="float32")
    at_log_probs = np.exp(log_probs) - marginals
    at_logits = at_log_probs - np.exp(log_probs) * at_log_probs.sum(axis=1, keepdims=True)
    for bound in "typical", "proven":
        found = compare(
            softmax(log_probs, axis=1) - at_logits, chain.gradient, dtype="float32", bound=bound
        )
        assert not found.n_failed
    assert compare(marginals * 1.05, chain.gradient, dtype="float32").n_failed


def test_short_operands_with_long_sums(rng):
    arrays = crf(rng, 50)
    stored = [rounded(x, FLOAT_FORMATS["bfloat16"]) for x in arrays]
    marginals = rounded(in_logs(*stored)[2], FLOAT_FORMATS["bfloat16"])
    reference = pickle.loads(pickle.dumps(Chain.crf(*stored).marginals))
    kernel = Precision("bfloat16", "float32", "bfloat16")
    assert compare(marginals, reference, dtype=kernel, method="logsumexp")
    assert compare(marginals * 1.05, reference, dtype=kernel, method="logsumexp").n_failed
