"""Initial and final states, sections, channels and complex systems."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
import scipy.signal

from exactwfa.errors import InputError
from exactwfa.testing import Chain, Precision, compare, error_bounds
from tests.testing.chains.helpers import assert_is_gradient, assert_near


def scanned(a, b, state):
    states = []
    for decay, value in zip(np.broadcast_to(a, b.shape), b, strict=True):
        state = decay * state + value
        states.append(state)
    return np.array(states)


def simulated(A, B, C, D, inputs, state):
    outputs, states = [], []
    for u in inputs:
        states.append(state)
        outputs.append(C @ state + D @ u)
        state = A @ state + B @ u
    return np.array(outputs), np.array(states), state


def cascaded(sos, x, zi):
    """In the transposed direct form II, and in the type of the entries."""
    delays, outputs = zi.copy(), []
    for value in x:
        for k, row in enumerate(sos):
            b0, b1, b2, _, a1, a2 = row / row[3]
            y = b0 * value + delays[k, 0]
            delays[k, 0] = b1 * value - a1 * y + delays[k, 1]
            delays[k, 1] = b2 * value - a2 * y
            value = y
        outputs.append(value)
    return np.array(outputs), delays


def numbers(rng, is_complex, *shape):
    real = rng.normal(size=shape)
    return np.asarray(real + 1j * rng.normal(size=shape) if is_complex else real)


def assert_passes(results, references, dtype="float32"):
    for result, reference in zip(results, references, strict=True):
        assert compare(result, reference, dtype=dtype).passed
        assert (abs(result - np.asarray(reference)) <= allowed(reference, dtype)).all()


def allowed(reference, dtype):
    return abs(np.asarray(error_bounds(reference, dtype=dtype)))


@pytest.mark.parametrize("shape", [(), (3,), (2, 1), (2, 3)])
@pytest.mark.parametrize(("complex_steps", "complex_start"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_a_scan_from_a_state(rng, shape, complex_steps, complex_start):
    a, b, weights = numbers(rng, complex_steps, 3, 4, 2, 3)
    arrays = [a, b, numbers(rng, complex_start, *shape)]
    chain = Chain.scan(*arrays, cotangent=weights)
    assert_near(chain.states, scanned(*arrays))
    assert_near(chain.final_state, scanned(*arrays)[-1])
    assert_is_gradient(chain.gradient, lambda *x: np.vdot(weights, scanned(*x)).real, arrays)
    assert compare(tuple(map(np.asarray, chain.gradient)), chain.gradient, dtype="float32")


@pytest.mark.parametrize("shape", [(1,), (2, 2), (6,), (5, 2, 3)])
@pytest.mark.parametrize(("taps", "poles"), [(3, 2), (1, 4), (5, 2)])
def test_a_filter_from_its_delays(rng, taps, poles, shape):
    zi = rng.normal(size=(max(taps, poles) - 1, *shape[1:]))
    arrays = [rng.normal(size=taps), np.array([-3, 1, 0.5, 1][:poles], float)]
    arrays += [rng.normal(size=shape), zi]
    weights = rng.normal(size=shape)
    chain = Chain.filter(*arrays, cotangent=weights)

    def run(b, a, x, zi):
        return scipy.signal.lfilter(b, a, x, 0, zi)

    assert_near(chain.output, run(*arrays)[0])
    assert_near(chain.final_state, run(*arrays)[1])
    assert_is_gradient(chain.gradient, lambda *x: np.vdot(weights, run(*x)[0]), arrays)
    assert compare(tuple(map(np.asarray, chain.gradient)), chain.gradient, dtype="float32")


def test_a_gain_has_no_delays():
    chain = Chain.filter(2, 1, [1, 2], [])
    assert np.asarray(chain.output).tolist() == [2, 4]
    assert chain.final_state.shape == chain.gradient.zi.shape == (0,)


@pytest.mark.parametrize("shape", [(1,), (7,), (4, 2)])
@pytest.mark.parametrize("scale", [0, 1])
def test_sections_from_their_delays(rng, shape, scale):
    sos = rng.normal(size=(3, 6))
    sos[:, 3] = 1, -2, 3
    arrays = [sos, rng.normal(size=shape), scale * rng.normal(size=(3, 2, *shape[1:]))]
    weights = rng.normal(size=shape)
    chain = Chain.sections(*arrays, cotangent=weights)
    output, delays = scipy.signal.sosfilt(sos / sos[:, 3:4], arrays[1], 0, arrays[2])
    assert_near(chain.output, output)
    assert_near(chain.final_state, delays)
    assert_is_gradient(chain.gradient, lambda *x: np.vdot(weights, cascaded(*x)[0]), arrays)
    assert compare(tuple(map(np.asarray, chain.gradient)), chain.gradient, dtype="float32")


@pytest.mark.parametrize("complex_ones", [(), (0,), (1,), (2,), (3,), (4,), (5,), (6,), range(7)])
def test_a_real_or_complex_system_from_a_state(rng, complex_ones):
    shapes = (3, 3), (3, 2), (4, 3), (4, 2), (5, 2), (3,), (5, 4)
    *arrays, weights = (numbers(rng, k in complex_ones, *x) / 2 for k, x in enumerate(shapes))
    chain = Chain.linear_system(*arrays, cotangent=weights)
    references = chain.output, chain.states, chain.final_state
    for reference, expected in zip(references, simulated(*arrays), strict=True):
        assert_near(reference, expected)
    assert_is_gradient(chain.gradient, lambda *x: np.vdot(weights, simulated(*x)[0]).real, arrays)
    assert compare(tuple(map(np.asarray, chain.gradient)), chain.gradient, dtype="float32")


def test_the_enclosures_hold_the_exact_values(rng):
    exact = np.vectorize(Fraction, otypes=[object])
    cascade = 3 * scipy.signal.ellip(6, 1, 40, 0.2, output="sos"), *map(rng.random, (30, (3, 2)))
    system = [rng.normal(size=x) / 2 for x in ((3, 3), (3, 1), (1, 3), (1, 1), (30, 1), 3)]
    scan = [rng.normal(size=x) for x in ((30, 2), (30, 2), 2)]
    sections, dynamics = Chain.sections(*cascade), Chain.linear_system(*system)
    references = sections.output, sections.final_state, Chain.scan(*scan).states
    references += dynamics.output, dynamics.states, dynamics.final_state
    values = *cascaded(*map(exact, cascade)), scanned(*map(exact, scan))
    values += simulated(*map(exact, system))
    for reference, value in zip(references, values, strict=True):
        lower, upper = reference.bounds()
        assert (exact(lower) <= value).all()
        assert (value <= exact(upper)).all()
        assert (upper - lower).max() < 1e-9 * abs(upper).max()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_stream_through_sections_of_a_high_order(rng, dtype):
    sos = scipy.signal.butter(16, 0.2, output="sos").astype(dtype)
    x = rng.normal(size=400).astype(dtype)
    _, zi = cascaded(sos, x[:200], np.zeros((8, 2), dtype))
    chain = pickle.loads(pickle.dumps(Chain.sections(sos, x[200:], zi)))
    references = chain.output, chain.final_state
    assert_passes(cascaded(sos, x[200:], zi), references, dtype)
    assert compare(cascaded(sos, x[200:], zi[:, ::-1])[0], chain.output, dtype=dtype).n_failed
    assert compare(cascaded(sos, x[200:-1], zi)[1], chain.final_state, dtype=dtype).n_failed


def test_both_sides_of_the_verdict_on_a_complex_system(rng):
    A = np.diag(0.99 * np.exp(1j * rng.random(4)))
    others = [numbers(rng, True, *shape) for shape in ((4, 1), (2, 4), (2, 1), (200, 1), (4,))]
    arrays = [np.complex64(x) for x in (A, *others)]
    chain = Chain.linear_system(*arrays)
    references = chain.output, chain.states, chain.final_state
    references = pickle.loads(pickle.dumps((*references, chain.gradient)))[:3]
    assert_passes(simulated(*arrays), references)
    faulty = simulated(*arrays[:-1], arrays[-1] * np.float32(1.01))
    for result, reference in zip(faulty, references, strict=True):
        assert compare(result, reference, dtype="float32").n_failed


@pytest.mark.parametrize("method", ["steps", "tree", "chunks"])
def test_a_scan_that_forgets_to_decay_its_state_fails(rng, method):
    a, b = np.float16(rng.uniform(0.5, 0.9, (50, 4))), np.float16(rng.normal(size=(50, 4)))
    a, b, initial = np.float32(a), np.float32(b), np.float32([3, -2, 1, 5])
    reference = Chain.scan(a, b, initial).states
    for dtype in "float32", Precision("float16", "float32"):
        options = {"dtype": dtype, "method": method}
        assert compare(scanned(a, b, initial), reference, **options).passed
        assert compare(scanned(a, b, initial / a[0]), reference, **options).n_failed


def test_only_a_given_state_has_a_gradient():
    assert Chain.scan(1, [1]).gradient._fields == ("a", "b")
    assert Chain.sections([1, 0, 0, 1, 0, 0], [1]).gradient._fields == ("sos", "x")
    assert Chain.filter([1, 1], 1, [1], [0]).gradient._fields == ("b", "a", "x", "zi")


@pytest.mark.parametrize(
    ("builder", "arrays", "message"),
    [
        (Chain.scan, (1, np.ones((3, 2)), np.ones(3)), r"initial has the shape \(3,\)"),
        (Chain.scan, (1, [1], np.nan), "initial.* is nan"),
        (
            Chain.filter,
            ([1, 1], 1, [1], [0, 0]),
            r"zi has the shape \(2,\), but it should be \(1\)",
        ),
        (Chain.filter, ([1, 1], 1, [1], [1j]), "zi must be real"),
        (Chain.filter, (1, 1, np.ones((3, 0))), "x has the shape"),
        (Chain.sections, (np.ones((2, 5)), [1]), "sos has the shape"),
        (Chain.sections, (np.zeros((2, 6)), [1]), "cannot be zero"),
        (Chain.sections, (np.ones((3, 6)), [1], np.ones((2, 3))), r"should be \(3, 2\)"),
        (Chain.linear_system, (*np.ones((5, 1, 1)), [1, 2]), "initial has the shape"),
        (Chain.linear_system, (*np.ones((5, 1, 1)), [np.inf]), r"initial\[0\] is inf"),
    ],
)
def test_bad_input_is_named(builder, arrays, message):
    with pytest.raises(InputError, match=message):
        builder(*arrays)
