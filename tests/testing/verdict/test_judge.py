"""The oracle's rules, on models of the kinds that users bring."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models, oracle_matrix
from exactwfa import testing
from exactwfa.testing import assert_close, compare, strategies
from proofs_checks import naive
from tests.cases import powers
from tests.testing.helpers import evaluator, from_length, samples


@pytest.mark.parametrize(
    ("arrays", "dtype", "length", "value"),
    [
        (ew.count("a", "a").to_numpy(), "float32", 200, -1.0),
        (models.leaky_sum(), "float32", 150, math.nan),
        (models.biquad(), "float64", 64, 0.0),
        (models.biquad(), "float32", 64, 1e6),
        (models.orthogonal_rnn(16), "float32", 13, 0.0),
    ],
)
def test_faults_on_long_words_of_stable_recurrences_are_wrong(arrays, dtype, length, value):
    right = evaluator(arrays, dtype)
    for words in (None, samples(300)):
        assert compare(right, arrays, words, dtype=dtype).n_uninformative == 0
        result = compare(from_length(length, value, right), arrays, words, dtype=dtype)
        assert result.n_failed == sum(len(word) >= length for word in result.words) > 0


def test_a_short_word_does_not_hide_a_long_one_in_logarithms():
    arrays = models.hmm(8, 5)
    words = [(0, 1), tuple(random.Random(0).choices(range(5), k=1000))]
    right = evaluator(arrays, "float32", code.log_sum_exp)
    options = {"dtype": "float32", "log": True}
    assert assert_close(right, arrays, words, **options).passed
    assert compare(lambda word: right(word[:995]), arrays, words, **options).n_failed == 1


def test_a_logarithm_that_is_off_by_a_nat_fails_within_the_proven_bound():
    arrays, word = models.hmm(45, 20), tuple(range(20)) * 50
    right = code.log_of_scales(*arrays, word)
    result = compare([right, right + 1, right + 9], arrays, [word] * 3, dtype="float32", log=True)
    assert result.verdict.tolist() == ["right", "suspect", "wrong"]


def test_one_good_output_does_not_hide_another():
    rotation = ew.WFA([1, 0], {0: [["3/5", "4/5"], ["-4/5", "3/5"]]}, [1, 0])
    f, words = ew.stack([rotation, ew.constant(1, [0])]), [(0,) * 200]
    assert compare([(12345, 1)], f, words).verdict.tolist() == [["wrong", "right"]]
    g = ew.stack([powers("1e-9", 0), ew.constant(1, [0])])
    result = compare([(0.0, 1.0)], g, words)
    assert (result.verdict.tolist(), result.passed) == ([["unchecked", "right"]], False)


def test_a_zero_crossing_is_checked():
    turn = math.pi / 50
    arrays = np.eye(2)[0], np.array([[[math.cos(turn), math.sin(turn)]] * 2]), np.eye(2)[0]
    arrays[1][0, 1] = -math.sin(turn), math.cos(turn)
    result = compare(evaluator(arrays, "float32"), arrays, samples(400), dtype="float32")
    assert abs(evaluator(arrays)((0,) * 375)) < result.allowed[375] / 1000
    assert result.passed


def test_huge_terms_do_not_excuse_the_tail_of_an_ill_conditioned_filter():
    arrays = models.butterworth(6)
    wrong = from_length(64, 0.0, evaluator(arrays, "float32"))
    assert not compare(wrong, arrays, [(0,) * n for n in (1, 2, 250)], dtype="float32")
    assert compare(evaluator(arrays), arrays, samples(300))


def test_nan_is_wrong_unless_a_partial_product_is_out_of_range():
    f = ew.WFA([1], {"a": [["1e30"]], "b": [["1e-30"]]}, [1])
    result = compare(dict.fromkeys(["abab", "aabb", "baab"], math.nan), f, dtype="float32")
    assert result.verdict.tolist() == ["wrong", "unchecked", "unchecked"]
    assert compare([math.inf], models.biquad(), [(0,) * 900], dtype="float32").n_failed == 1


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16"])
@pytest.mark.parametrize(
    ("arrays", "functions"),
    [
        (models.hmm(4, 3, left_to_right=True), oracle_matrix.LOGS),
        (models.moving_average(5), oracle_matrix.PLAIN),
        (models.contracting_rnn(5), oracle_matrix.PLAIN),
    ],
)
def test_no_fault_passes_and_no_correct_code_is_wrong(arrays, functions, dtype):
    words = oracle_matrix.random_words(arrays, 100, random.Random(0))
    correct, faulty = oracle_matrix.cell(arrays, functions, words, dtype)
    assert set(correct) <= ({"passed", "inconclusive"} if dtype == "float16" else {"passed"})
    assert faulty
    assert "passed" not in faulty


@np.errstate(divide="ignore")
def test_in_float16_a_logarithm_is_held_to_a_multiple_of_the_real_error():
    arrays = models.hmm(4, 3, left_to_right=True)
    words = oracle_matrix.random_words(arrays, 100, random.Random(0))
    true = np.array([code.log_sum_exp(*arrays, word) for word in words])
    stored = oracle_matrix.in_format(arrays, "float16")
    errors = np.array([float(code.log_sum_exp(*stored, word)) for word in words]) - true
    options = {"dtype": "float16", "log": True, "method": "logsumexp"}
    verdicts = compare(list(true + errors), arrays, words, **options).verdict
    assert verdicts.tolist() == np.where(abs(errors) < 0.35, "right", "unchecked").tolist()
    assert compare(list(true + 30 * errors), arrays, words, **options).n_failed


def test_a_parallel_scan_of_a_biquad_passes_with_no_method_named():
    arrays = models.biquad()
    result = compare(
        evaluator(arrays, "float32", code.parallel_scan), arrays, samples(300), dtype="float32"
    )
    assert result
    assert 'method="tree"' in str(result)


def test_huge_terms_that_cancel_exactly_excuse_nothing():
    f = ew.WFA.from_expression("b + <1e15>a a* + <-1e15>a a*")
    assert compare({"b": 1.0, "aaa": 3.0}, f).verdict.tolist() == ["right", "suspect"]
    assert compare({"b": 1.0, "aaa": 0.0}, f).verdict.tolist() == ["right", "unchecked"]


def test_long_exact_zeros_of_short_weights_are_checked():
    arrays = models.impulse_response([1, 0, 0, 0, -1], [1, -1, 0, 0, 0])
    assert compare(evaluator(arrays), arrays, samples(300))


def test_rotations_in_128_states_are_checked_on_long_words():
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    arrays = np.ones(128), np.kron(np.eye(64), turn)[None], np.ones(128)
    assert compare(evaluator(arrays), arrays, [(0,) * 300])


def test_overflow_that_begins_in_the_initial_vector_is_excused():
    f = ew.WFA(["1e30"], {"a": [[-100]]}, ["1e-9"])
    result = compare({"aaa": math.inf, "aaaaa": math.inf}, f, dtype="float32")
    assert result.verdict.tolist() == ["wrong", "unchecked"]


def test_flushing_subnormal_numbers_is_unchecked_and_not_wrong():
    result = compare({"a" * 130: 0.0, "a" * 120: 0.0}, powers("1/2"), dtype="float32")
    assert result.verdict.tolist() == ["unchecked", "wrong"]


@pytest.mark.parametrize("n", [3, 120])
def test_every_input_is_checked(n):
    rng = np.random.default_rng(0)
    shifts = np.array([np.eye(n, k=1) / 3 - np.eye(n) / 2, np.eye(n, k=-1) / 2])
    arrays = np.eye(n)[[0, -1]], shifts, rng.normal(size=(n, 3))
    right = evaluator(arrays)
    assert compare(right, arrays, max_length=300).verdict.shape[1:] == (2, 3)
    result = compare(lambda word: right(word) * [[1], [1 + 1e-9]], arrays, max_length=300)
    assert "input 1, output" in str(result)
    assert (result.verdict[:, 0] != "wrong").all()
    words = [(), (0,), (0, 1) * 40]
    assert compare(list(map(right, words)), arrays, words).error.max() < 1e-15
    with pytest.raises(AssertionError, match="not 2 x 3"):
        compare(lambda word: right(word).T, arrays, words)


@given(strategies.automata(), st.floats(0.5, 2))
def test_the_verdict_at_the_edge_of_the_bound_is_the_exact_one(f, factor):
    word = f.alphabet * 2
    [bound], exact = testing.error_bounds(f, [word]), naive.value(f, word)
    actual = float(exact + Fraction(bound * factor))
    error = abs(Fraction(actual) - exact)
    if bound > 1e-300 and abs(error / Fraction(bound) - 1) > 1e-9:
        assert compare([actual], f, [word], bound="proven").n_failed == (error > bound)


def test_underflow_that_is_magnified_later_is_allowed():
    f = ew.WFA.from_floats([1e-200], {"a": [[1e-150]], "b": [[1e200]]}, [1.0])
    assert compare({"ab": 0.0}, f).n_failed == 0
    assert compare({"ab": 0.0}, f).n_uninformative == 1
    assert compare({"b": 0.0}, f).n_failed == 1


def test_overflow_is_no_failure_and_no_success():
    result = compare({"a" * 400: math.inf}, powers(10))
    assert (result.n_failed, result.passed) == (0, False)


def test_a_value_below_the_range_of_floats_is_unchecked():
    result = compare({"": 1.0, "a": 0.0}, powers("1e-9000"))
    assert result.verdict.tolist() == ["right", "unchecked"]


def test_a_subnormal_value_is_checked():
    table = {"a" * 130: 2.0**-130, "a" * 131: 2.0**-131}
    assert compare(table, powers("1/2"), dtype="float32")
    assert not compare({word: 2 * x for word, x in table.items()}, powers("1/2"), dtype="float32")


def test_a_doubled_likelihood_never_passes_even_where_rounding_could_explain_it():
    arrays = models.hmm(45, 20)
    word = tuple(random.Random(0).choices(range(20), k=2000))
    right = code.log_of_scales(*arrays, word)
    results = [right + 0.99 * math.log(2) / 2, right + 1.01 * math.log(2) / 2, right + math.log(2)]
    result = compare(results, arrays, [word] * 3, dtype="float32", log=True)
    assert result.verdict.tolist() == ["right", "unchecked", "unchecked"]


def test_a_tree_is_no_excuse_for_a_dropped_letter_beyond_the_proven_bound():
    arrays = models.biquad()
    words = oracle_matrix.random_words(arrays, 2000, random.Random(2000))
    right = evaluator(arrays, "float32")
    values = [right(word[:-1] if len(word) > 1000 else word) for word in words]
    assert compare(values, arrays, words, dtype="float32").n_failed
