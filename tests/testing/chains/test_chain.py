"""Chains against sums over all paths, finite differences, SciPy and hand-written float code."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.signal
import scipy.sparse
from scipy.special import log_softmax, logsumexp

import exactwfa as ew
from benchmarks import models
from exactwfa.testing import Chain, assert_close, compare, error_bounds


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def assert_near(reference, expected, rel=1e-12):
    assert np.asarray(reference) == pytest.approx(np.asarray(expected), rel=rel, abs=rel)


def assert_is_gradient(gradient, function, arrays):
    """By central differences. For complex entries it follows PyTorch's convention."""
    for k, (part, array) in enumerate(zip(gradient, arrays, strict=True)):
        expected = np.zeros_like(array)
        for place in np.ndindex(array.shape):
            for unit in (1, 1j) if array.dtype.kind == "c" else (1,):
                moved = [[x.copy() for x in arrays] for _ in range(2)]
                moved[0][k][place] += 1e-6 * unit
                moved[1][k][place] -= 1e-6 * unit
                expected[place] += unit * (function(*moved[0]) - function(*moved[1])) / 2e-6
        assert_near(part, expected, 1e-6)


def path_scores(scores, moves, start=0, end=0):
    (length, n), start, end = scores.shape, start + 0 * scores[0], end + 0 * scores[0]
    paths = np.array(list(itertools.product(range(n), repeat=length)))
    steps = scores[range(length), paths].sum(axis=1) + moves[paths[:, :-1], paths[:, 1:]].sum(
        axis=1
    )
    return paths, steps + start[paths[:, 0]] + end[paths[:, -1]]


def forward_backward(scores, moves):
    """In the dtype of the scores: the log states, the log value and the marginals."""
    forward, backward = [scores[0]], [0 * scores[0]]
    for t in range(1, len(scores)):
        forward.append(np.logaddexp.reduce(forward[-1][:, None] + moves) + scores[t])
        backward.append(np.logaddexp.reduce(moves + (scores[-t] + backward[-1]), axis=1))
    total = np.logaddexp.reduce(forward[-1])
    return np.array(forward), total, np.exp(np.array(forward) + backward[::-1] - total)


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


def sequential_scan(a, b):
    states = [0 * b[0]]
    for decay, value in zip(a, b, strict=True):
        states.append(decay * states[-1] + value)
    return np.array(states[1:])


def parallel_scan(a, b):
    for shift in 2 ** np.arange((len(a) - 1).bit_length()):
        b = np.concatenate([b[:shift], a[shift:] * b[:-shift] + b[shift:]])
        a = np.concatenate([a[:shift], a[shift:] * a[:-shift]])
    return b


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


def test_tensors_are_read_through_tolist():
    class Tensor:
        def __array__(self):
            raise TypeError("NumPy has no such dtype")

        def tolist(self):
            return [1.0, 0.5]

    assert compare(Tensor(), Chain.scan(Tensor(), [Fraction(1), 0]).states, dtype="bfloat16")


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
        (lambda: Chain.scan(1, [1]).marginals, "has no marginals"),
        (lambda: float(Chain([1], [], [-1]).log_value), "negative"),
        (lambda: compare([[0]], Chain.crf([[0]], [[0]]).gradient), "scores, transitions"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ew.InputError, match=message):
        build()


def test_a_result_of_another_shape_fails():
    with pytest.raises(AssertionError, match=r"\(2, 3\), not \(3, 2\)"):
        assert_close(np.ones((3, 2)), Chain.scan(0, np.ones((2, 3))).states)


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


def test_a_result_may_be_rounded_to_a_narrower_format(rng):
    a, b = np.full(256, 0.99, "float32"), rng.normal(size=256).astype("float32")
    states, reference = sequential_scan(a, b), Chain.scan(a, b).states
    assert compare(states.astype("float16"), reference.rounded_to("float16"), dtype="float32")
    assert not compare(states * 1.01, reference.rounded_to("float16"), dtype="float32")
    assert "is in float32" in str(compare(states, reference))


def test_a_reference_can_be_negated_and_divided_into_a_mean_loss():
    chain = Chain.ctc(np.log([[0.5, 0.5]] * 2), [1])
    assert compare(-math.log(0.75) / 3, -chain.log_value / 3)
    assert not compare(-math.log(0.75), -chain.log_value / 3)


def test_a_filter_may_overflow_through_its_history():
    b, a, x = np.float32([1]), np.float32([1, 0, -4]), np.eye(200, dtype="float32")[0]
    result = compare(scipy.signal.lfilter(b, a, x), Chain.filter(b, a, x).output, dtype="float32")
    assert (result.n_failed, result.passed) == (0, False)
