import math

import pytest

import exactwfa as ew
from benchmarks import models
from exactwfa.testing import UncheckedWarning, assert_close, compare
from tests.cases import powers
from tests.testing.helpers import evaluator, from_length


def test_a_narrow_format_checks_only_short_words():
    arrays = models.orthogonal_rnn(16)
    with pytest.warns(UncheckedWarning, match="rounding could hide"):
        assert compare(evaluator(arrays), arrays, dtype="bfloat16")
    assert compare(from_length(1, 0.0, evaluator(arrays)), arrays, dtype="bfloat16").n_failed
    assert not compare(evaluator(arrays), arrays, [(0,) * 2000], dtype="bfloat16")


def test_nothing_passes_in_a_format_too_narrow_for_the_proven_bound():
    arrays = models.orthogonal_rnn(16)
    for function in (evaluator(arrays), from_length(1, 0.0, evaluator(arrays))):
        assert not compare(function, arrays, dtype="bfloat16", bound="proven")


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


def test_zero_in_one_output_never_passes():
    f = ew.constant((1, "1e-9"), "a")
    assert "in output 1" in str(compare({"a": (1.0, 0.0)}, f, atol=1e-6))
