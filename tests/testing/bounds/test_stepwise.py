"""Search for correct code that breaks a bound, and see that the bounds are tight."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models
from exactwfa.testing import compare, error_bounds
from exactwfa.testing.bounds.scaled import Scaled, quietly
from exactwfa.testing.reference import Reference
from proofs_checks import naive
from tests.cases import sparse

UNIT_ROUNDOFF = {"float64": 2.0**-53, "float32": 2.0**-24, "float16": 2.0**-11}
SIGNED = {
    "biquad": (models.biquad(), 299),
    "Butterworth": (models.butterworth(6), 64),
    "orthogonal": (models.orthogonal_rnn(16), 2048),
    "contracting": (models.contracting_rnn(8), 500),
    "leaky sum": (models.leaky_sum(), 300),
    "moving average": (models.moving_average(8), 200),
}


def random_word(arrays, length, seed=0):
    return tuple(np.random.default_rng(seed).integers(0, len(arrays[1]), length).tolist())


def backward_vectors(transitions, final, word):
    vectors = [final]
    for a in reversed(word):
        vectors.append(transitions[a] @ vectors[-1])
    return vectors[::-1]


def first_order_figure(initial, transitions, final, word):
    total = 0
    for a, after in zip(word, backward_vectors(transitions, final, word)[1:], strict=True):
        total += abs(initial) @ abs(transitions[a]) @ abs(after)
        initial = initial @ transitions[a]
    return (len(initial) + 1) * (total + abs(initial) @ abs(final))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", SIGNED)
def test_the_bound_is_within_ten_times_the_first_order_figure(name, dtype):
    arrays, length = SIGNED[name]
    word = random_word(arrays, length)
    [bound] = error_bounds(arrays, [word], dtype=dtype)
    assert 0.1 < bound / (first_order_figure(*arrays, word) * UNIT_ROUNDOFF[dtype]) < 10


def worst_rounding(initial, transitions, final, word, relative):
    """Each inner product errs as much as `relative` allows, in the direction that hurts most."""
    for a, after in zip(word, backward_vectors(transitions, final, word)[1:], strict=True):
        errors = relative * np.sign(after) * (abs(initial) @ abs(transitions[a]))
        initial = initial @ transitions[a] + errors
    return initial @ final + relative * abs(initial) @ abs(final)


@st.composite
def small_models(draw):
    """Stable, unstable, triangular and ill-conditioned ones, whose weights are float16 numbers."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = draw(st.integers(1, 5))
    transitions = np.linalg.qr(rng.normal(size=(2, n, n)))[0] * draw(st.floats(0.9, 1.05))
    if draw(st.booleans()):
        transitions = np.triu(transitions)
    basis = np.eye(n) + np.triu(rng.normal(size=(n, n)), 1) * draw(st.sampled_from([0, 1, 4]))
    arrays = rng.normal(size=n), np.linalg.inv(basis) @ transitions @ basis, rng.normal(size=n)
    return tuple(np.where(abs(x) > 1e-4, x, 0).astype("float16").astype(float) for x in arrays)


@given(small_models(), st.integers(0, 300), st.sampled_from(["float16", "float32"]))
def test_an_adversary_who_picks_every_rounding_stays_within_the_bound(arrays, length, dtype):
    """In float16 the terms of higher order are most of the error."""
    initial, transitions, final = arrays
    word = random_word(arrays, length)
    terms = max(
        (x != 0).sum(axis).max() for x in (*transitions, initial, final) for axis in (0, -1)
    )
    relative = (terms + 2) * UNIT_ROUNDOFF[dtype]
    [bound], exact = error_bounds(arrays, [word], dtype=dtype), ew.WFA.from_floats(*arrays)(word)
    mirrored = final, transitions.transpose(0, 2, 1), initial, word[::-1]
    for arguments in ((*arrays, word), mirrored):
        for sign in (1, -1):
            assert abs(Fraction(worst_rounding(*arguments, sign * relative)) - exact) <= bound


def test_that_adversary_comes_near_the_bound():
    arrays, word = models.orthogonal_rnn(4), (0, 1) * 100
    error = worst_rounding(*arrays, word, 9 * 2.0**-24) - code.left_to_right(*arrays, word)
    assert 0.9 < error / error_bounds(arrays, [word], dtype="float32")[0] < 1


@given(small_models(), st.integers(0, 120), st.sampled_from([0, -8, -16]))
def test_real_float16_code_stays_within_the_bound_through_underflow(arrays, length, exponent):
    arrays = np.ldexp(arrays[0], exponent) / 3, *arrays[1:]
    word, stored = random_word(arrays, length), [x.astype("float16") for x in arrays]
    [bound], exact = (
        error_bounds(arrays, [word], dtype="float16"),
        ew.WFA.from_floats(*arrays)(word),
    )
    for function in (code.left_to_right, code.right_to_left, code.rescaled):
        with quietly():
            value = float(function(*stored, word))
        assert compare([value], arrays, [word], dtype="float16").n_failed == 0
        assert not math.isfinite(value) or abs(Fraction(value) - exact) <= bound


@given(
    st.integers(1, 6),
    st.integers(0, 400),
    st.integers(0, 2**32),
    st.sampled_from(["float16", "float32", "float64"]),
    st.booleans(),
)
def test_code_in_logarithms_stays_within_its_bound(n, length, seed, dtype, left_to_right):
    arrays = models.hmm(n, 3, seed, left_to_right=left_to_right)
    stored = [x.astype(dtype) for x in arrays]
    f, word = ew.WFA.from_floats(*stored), random_word(arrays, length, seed)
    [bound], exact = error_bounds(f, [word], dtype=dtype, log=True), f(word)
    functions = [code.log_sum_exp, code.log_sum_exp_backward]
    for function in functions + [code.log_of_scales] * (not left_to_right):
        with quietly(), mpmath.workprec(200):
            value = float(function(*stored, word))
            assert (
                not exact
                or abs(value - mpmath.log(mpmath.fdiv(*exact.as_integer_ratio()))) <= bound
            )


def test_an_hmm_of_1000_symbols_is_allowed_under_half_a_nat_in_float32():
    arrays = models.hmm(8, 5)
    assert error_bounds(arrays, [random_word(arrays, 1000)], dtype="float32", log=True) < 0.5


@given(small_models(), st.integers(0, 200))
def test_our_own_balls_hold_the_exact_value(arrays, length):
    f = ew.WFA.from_floats(*arrays) / 3
    reference, word = Reference(f.representation), random_word(arrays, length)
    with quietly():
        center, radius, *_ = reference.balls([(word, 0)])
    assert abs(center[0].rational() - reference.exact([(word, 0)])[0]) <= radius[0].rational()


def test_a_state_far_below_the_others_still_counts():
    f = ew.WFA([1, 1], {"a": [["1e-700", 0], [0, 1]], "b": [[1, 0], [0, "1e-9000"]]}, [1, -1])
    with quietly():
        [log] = Reference(f.representation).approximate([(tuple("aaab"), 0)]).log()
    assert log == pytest.approx(-2100 * math.log(10), rel=1e-14)


@pytest.mark.parametrize(
    "f",
    [
        ew.WFA.from_words({word: (i, 1) for i, word in enumerate(naive.words("ab", 6))}),
        sum(ew.WFA.from_words({word: "-1/3"}) for word in list(naive.words("ab", 4))[1:]).star(),
        sparse(300, 0),
    ],
    ids=["lexicon", "ambiguous", "fills in"],
)
def test_large_sparse_automata_give_the_same_values(f):
    reference = Reference(f.representation)
    places = reference.places([*naive.words("ab", 7), tuple("abb" * 20)])
    with quietly():
        center, radius, *_ = reference.balls(places)
    for i, exact in enumerate(reference.exact(places)):
        assert abs(center[i].rational() - exact) <= radius[i].rational()
    assert (radius <= (abs(center) + Scaled.of(1.0)) * 1e-9).all()


def test_many_words_are_taken_in_batches(monkeypatch):
    arrays = models.random_signed(5, 3)
    words = [random_word(arrays, length, length) for length in range(40)]
    whole = error_bounds(arrays, words)
    monkeypatch.setattr("exactwfa.testing.bounds.products._MOST_ENTRIES", 300)
    assert error_bounds(arrays, words) == pytest.approx(whole, rel=0.3)
