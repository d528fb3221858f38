"""Search for correct code that breaks a bound, and see that the bounds are tight."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models
from exactwfa import testing
from exactwfa.testing import compare, error_bounds, strategies
from exactwfa.testing.bounds.scaled import quietly
from proofs_checks import naive
from tests.testing.helpers import random_word, small_models

UNIT_ROUNDOFF = {"float64": 2.0**-53, "float32": 2.0**-24, "float16": 2.0**-11}
SIGNED = {
    "biquad": (models.biquad(), 299),
    "Butterworth": (models.butterworth(6), 64),
    "orthogonal": (models.orthogonal_rnn(16), 2048),
    "contracting": (models.contracting_rnn(8), 500),
    "leaky sum": (models.leaky_sum(), 300),
    "moving average": (models.moving_average(8), 200),
}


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


@given(strategies.automata(elements=st.floats(-1e40, 1e40)), st.data())
def test_no_order_of_evaluation_exceeds_the_bound(f, data):
    words = data.draw(st.lists(strategies.words(f.alphabet, max_length=12), min_size=1, max_size=4))
    bounds = testing.error_bounds(f, words)
    for function in code.EVALUATORS[:5]:
        with np.errstate(all="ignore"):
            values = [function(*f.to_numpy(), word) for word in words]
        assert compare(values, f, words).n_failed == 0
        for word, value, bound in zip(words, values, bounds, strict=True):
            if math.isfinite(value) and math.isfinite(bound):
                assert abs(Fraction(value) - naive.value(f, word)) <= bound
