"""The oracle's rules, on models of the kinds that users bring."""

import math
import random
from collections import Counter
from functools import partial

import numpy as np
import pytest

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models, oracle_matrix
from exactwfa.learning import SpectralLearner
from exactwfa.testing import UncheckedWarning, assert_close, compare, error_bounds, probe_words
from tests.cases import powers


def evaluator(arrays, dtype="float64", function=code.left_to_right):
    return partial(function, *(x.astype(dtype) for x in arrays))


def from_length(length, value, function):
    return lambda word: value if len(word) >= length else function(word)


def samples(count):
    return [(0,) * n for n in range(count)]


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


def test_nothing_passes_in_a_format_too_narrow_for_the_model():
    arrays = models.orthogonal_rnn(16)
    for function in (evaluator(arrays), from_length(1, 0.0, evaluator(arrays))):
        assert not compare(function, arrays, dtype="bfloat16")


@pytest.mark.parametrize(("dtype", "length"), [("float32", 9), ("float16", 3)])
def test_a_learned_model_is_checked_on_its_likeliest_words(data, dtype, length):
    lines = (data / "ud-upos" / "en_ewt.upos.txt").read_text().splitlines()
    arrays = SpectralLearner().fit([line.split() for line in lines]).model_.to_numpy()
    wrong = from_length(length, 0.0, evaluator(arrays, dtype))
    assert len(compare(wrong, arrays, dtype=dtype).shortest_failing_word) == length


def test_a_short_word_does_not_hide_a_long_one_in_logarithms():
    arrays = models.hmm(8, 5)
    words = [(0, 1), tuple(random.Random(0).choices(range(5), k=1000))]
    right = evaluator(arrays, "float32", code.log_sum_exp)
    options = {"dtype": "float32", "log": True}
    assert assert_close(right, arrays, words, **options).passed
    assert compare(lambda word: right(word[:995]), arrays, words, **options).n_failed == 1


def test_a_logarithm_is_never_right_when_it_is_off_by_over_half_a_nat():
    arrays, word = models.hmm(45, 20), tuple(range(20)) * 50
    right = code.log_of_scales(*arrays, word)
    result = compare([right, right + 1, right + 9], arrays, [word] * 3, dtype="float32", log=True)
    assert result.verdict.tolist() == ["right", "unchecked", "wrong"]


def test_one_good_output_does_not_hide_another():
    rotation = ew.WFA([1, 0], {0: [["3/5", "4/5"], ["-4/5", "3/5"]]}, [1, 0])
    f, words = ew.stack([rotation, ew.constant(1, [0])]), [(0,) * 200]
    assert compare([(12345, 1)], f, words).verdict.tolist() == [["wrong", "right"]]
    g = ew.stack([powers("1e-9", 0), ew.constant(1, [0])])
    result = compare([(0.0, 1.0)], g, words)
    assert (result.verdict.tolist(), result.passed) == ([["unchecked", "right"]], False)


def test_one_unchecked_word_of_the_users_is_inconclusive_unless_excused():
    table = {"a" * n: 0.1**n for n in (1, 30, 60)}
    with pytest.raises(AssertionError, match=r"(?s)Inconclusive.*up to 30 letters.*log=True"):
        assert_close(table, powers("1/10"), dtype="float32")
    assert assert_close(table, powers("1/10"), dtype="float32", allow_unchecked=True).passed
    assert not compare({"a" * 60: 0.0}, powers("1/10"), dtype="float32", allow_unchecked=True)
    assert compare({"a" * 30: math.log(1e-30)}, powers("1/10"), dtype="float32", log=True)


def test_default_words_that_cannot_be_checked_are_dropped_with_a_warning():
    with pytest.warns(UncheckedWarning, match="outside the range of float32"):
        assert assert_close(lambda word: 0.1 ** len(word), powers("1/10"), dtype="float32").passed


def test_default_words_must_reach_every_state():
    f = ew.WFA.from_expression("<1/2>b + (<1/100>a){30}")
    assert compare(lambda word: float(f(word)), f)
    for options in ({"dtype": "float32"}, {"max_length": 29}):
        assert "reach and tell apart" in str(compare(lambda word: float(f(word)), f, **options))


def test_code_that_gives_zero_everywhere_never_passes_for_another_function():
    f = ew.WFA.from_expression("ab")
    assert "zero for every word" in str(compare({"a": 0.0, "b": 0.0}, f))
    assert "zero for every word" in str(compare(lambda word: 0.0, f, atol=2))
    assert "zero for every word" in str(compare({"a": -math.inf}, f, log=True))
    assert compare(lambda word: 0.0, f - f, max_length=256)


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


@pytest.mark.parametrize("function", [code.product_tree, code.parallel_scan, code.matrices_first])
def test_a_product_tree_passes_where_it_is_accurate(function):
    for arrays, dtype in ((models.biquad(), "float32"), (models.butterworth(4), "float64")):
        assert compare(evaluator(arrays, dtype, function), arrays, samples(200), dtype=dtype)


def test_a_product_tree_fails_where_it_is_not():
    arrays = models.butterworth(6)
    tree = evaluator(arrays, "float32", code.product_tree)
    assert compare(tree, arrays, [(0,) * 64], dtype="float32").n_failed == 1


def test_the_arrays_of_a_comparison():
    arrays, words = models.biquad(), samples(100)
    values = list(map(evaluator(arrays), words))
    values[7] += 1e-9
    result, exact = compare(values, arrays, words), ew.WFA.from_floats(*arrays).evaluate(words)
    errors = [float(abs(x - type(x)(y))) for x, y in zip(exact, values, strict=True)]
    assert result.error == pytest.approx(errors, rel=1e-3, abs=0)
    assert result.allowed.tolist() == error_bounds(arrays, words).tolist()
    assert (result.verdict == "wrong").nonzero()[0].tolist() == [7]


@pytest.mark.parametrize("sharpness", [0.99, 0.7])
def test_default_words_find_a_state_that_underflows_and_later_dominates(sharpness):
    emissions = np.array([[sharpness, 1 - sharpness], [1 - sharpness, sharpness]])
    arrays = np.eye(2)[0], emissions.T[:, :, None] * np.array([[0.9, 0.1], [0, 1]]), np.ones(2)
    assert compare(evaluator(arrays, function=code.log_sum_exp), arrays, log=True)
    assert compare(evaluator(arrays, function=code.log_of_scales), arrays, log=True).n_failed


def test_default_words_can_be_limited_in_length_and_batched():
    batches = []

    def function(words):
        batches.append(words)
        return np.array([0.5 ** len(word) for word in words])

    assert assert_close(function, powers("1/2"), min_length=1, max_length=9, batched=True).passed
    assert [sorted(map(len, batch)) for batch in batches] == [[*range(1, 10)]]


def test_a_limit_on_the_length_does_not_go_with_given_words():
    with pytest.raises(ew.InputError, match="default words"):
        compare({"a": 0.5}, powers("1/2"), max_length=5)


def test_default_words_leave_out_negative_values_in_logarithms():
    result = compare(lambda word: math.log((-0.5) ** len(word)), powers("-1/2"), log=True)
    assert result.passed
    assert {len(word) % 2 for word in result.words} == {0}


def test_another_model_is_probed_where_it_differs():
    arrays = models.hmm(3, 2)
    f = ew.WFA.from_floats(*arrays) / 3
    rounded = ew.WFA.from_floats(*f.to_numpy())
    assert compare(rounded, f)
    for extra in ("<1/1000>010011011", "2", "<1e-80>(<2>01)*"):
        assert compare(rounded + ew.WFA.from_expression(extra), f).n_failed


def test_every_word_of_a_lexicon_is_probed():
    rng = random.Random(0)
    counts = Counter("".join(rng.choices("abcdefgh", k=rng.randint(3, 9))) for _ in range(500))
    f, fewer = ew.WFA.from_words(counts), dict(list(counts.items())[20:])
    assert set(map(tuple, counts)) <= set(probe_words(f))
    assert compare(ew.WFA.from_words(fewer), f).n_failed == 20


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


def test_a_small_fault_cannot_pose_as_a_product_tree():
    arrays = models.butterworth(6)
    values = np.array(list(map(evaluator(arrays), samples(200))))
    values[64:] = values[64:].astype("float32")
    assert not compare(values, arrays, samples(200))


@pytest.mark.parametrize("seed", [0, 3, 5, 7])
def test_default_words_find_the_underflow_in_ordinary_left_to_right_hmms(seed):
    emissions = np.random.default_rng(seed).dirichlet(np.ones(3), 4)
    moves = np.diag([0.8, 0.8, 0.8, 1]) + np.eye(4, k=1) * 0.2
    arrays = np.eye(4)[0], emissions.T[:, :, None] * moves, np.ones(4)
    assert compare(evaluator(arrays, function=code.log_of_scales), arrays, log=True).n_failed


def test_huge_terms_that_cancel_exactly_excuse_nothing():
    f = ew.WFA.from_expression("b + <1e15>a a* + <-1e15>a a*")
    assert compare({"b": 1.0, "aaa": 3.0}, f).verdict.tolist() == ["right", "unchecked"]


def test_long_exact_zeros_of_short_weights_are_checked():
    arrays = models.impulse_response([1, 0, 0, 0, -1], [1, -1, 0, 0, 0])
    assert compare(evaluator(arrays), arrays, samples(300))


def test_zero_in_one_output_never_passes():
    f = ew.constant((1, "1e-9"), "a")
    assert "in output 1" in str(compare({"a": (1.0, 0.0)}, f, atol=1e-6))


def test_default_words_reach_the_length_that_is_asked_for():
    f, g = powers(1), powers(1) + powers("1.02") * "1e-30"
    assert (compare(g, f).n_failed, compare(g, f, max_length=3000).n_failed) == (0, 1)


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
