"""Plain code passes on words of every kind, and faults far inside the proven bound fail."""

import numpy as np
import pytest

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models
from exactwfa.testing import Precision, UncheckedWarning, compare
from tests.testing.helpers import evaluator, random_word

HMM = models.hmm(8, 5)
RNN = models.orthogonal_rnn(16)


def words_of(arrays, length):
    """A constant word, a periodic one and a random one."""
    return [(0,) * length, (0, 1) * (length // 2), random_word(arrays, length)]


def results(arrays, dtype, function, words):
    return np.array(list(map(evaluator(arrays, dtype, function), words)), float)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("function", "method"),
    [
        (code.left_to_right, "steps"),
        (code.right_to_left, "steps"),
        (code.rescaled, "rescaled"),
        (code.parallel_scan, "tree"),
    ],
)
def test_values_pass_by_their_method_and_by_default(dtype, function, method):
    words = words_of(RNN, 300)
    values = results(RNN, dtype, function, words)
    assert compare(values, RNN, words, dtype=dtype, method=method)
    assert compare(values, RNN, words, dtype=dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("function", "method"),
    [
        (code.log_of_scales, "rescaled"),
        (code.log_sum_exp, "logaddexp"),
        (code.log_sum_exp_backward, "logaddexp"),
    ],
)
def test_logarithms_pass_by_their_method_and_by_default(dtype, function, method):
    words = words_of(HMM, 2000)
    values = results(HMM, dtype, function, words)
    assert compare(values, HMM, words, dtype=dtype, log=True, method=method)
    assert compare(values, HMM, words, dtype=dtype, log=True)


def test_a_fault_inside_the_proven_bound_is_suspect():
    words = [random_word(HMM, 1000)]
    values = results(HMM, "float32", code.log_of_scales, words) + 0.05
    options = {"dtype": "float32", "log": True}
    assert compare(values, HMM, words, bound="proven", **options)
    assert compare(values, HMM, words, method="rescaled", **options).verdict == ["suspect"]


def test_a_model_with_rounded_weights_passes_in_their_format_alone():
    rounded = tuple(x.astype("float32") for x in RNN)
    words = words_of(RNN, 300)
    assert compare(rounded, RNN, words, dtype="float32")
    assert compare(rounded, RNN, words).n_failed == 3


def test_short_operands_are_explained_by_their_precision():
    def step(vector, matrix):
        return vector.astype("float16").astype("f") @ matrix.astype("float16").astype("f")

    words = words_of(RNN, 20)
    values = results(RNN, "float32", code.with_step(step), words)
    assert compare(values, RNN, words, dtype="float32").n_failed
    assert compare(values, RNN, words, dtype=Precision("float16", "float32"))


@pytest.mark.parametrize("factor", [0, 2])
@pytest.mark.parametrize("gap", [2.0**-k for k in range(2, 11)])
def test_zero_and_twice_the_value_never_pass_where_terms_cancel(factor, gap):
    f = ew.WFA.from_floats(np.ones(2), np.eye(2)[None] * 0.99, np.array([1, gap - 1]))
    words = [(0,) * length for length in (1, 10, 40)]
    values = [factor * float(f(word)) for word in words]
    assert "right" not in compare(values, f, words, dtype="float16").verdict


def test_underflow_is_excused_in_values_but_not_in_logarithms():
    emissions = np.array([[0.99, 0.01], [0.01, 0.99]])
    moves = np.array([[0.9, 0.1], [0, 1]])
    arrays = np.array([1.0, 0]), emissions[:, :, None] * moves, np.ones(2)
    with pytest.warns(UncheckedWarning):
        assert compare(evaluator(arrays, "float32"), arrays, dtype="float32")
    for dtype in "float32", "float64":
        options = {"dtype": dtype, "log": True}
        assert compare(evaluator(arrays, dtype, code.log_sum_exp), arrays, **options)
        assert compare(evaluator(arrays, dtype, code.log_of_scales), arrays, **options).n_failed


def test_a_filter_whose_poles_move_far_with_rounding_is_not_suspect():
    arrays = models.butterworth(4, 0.05)
    words = [(0,) * length for length in (1, 2, 75, 150, 300)]
    values = results(arrays, "float16", code.right_to_left, words)
    assert not compare(values, arrays, words, dtype="float16").n_failed
