import math

import numpy as np
import pytest

import exactwfa as ew
from exactwfa.testing import assert_close, compare
from tests.cases import powers
from tests.testing.helpers import EVALUATE, F


def test_callables_arrays_models_tables_and_lists_are_accepted():
    words = [(), (0,), (1, 0)]
    values = [EVALUATE(word) for word in words]
    for actual, given_words in (
        (EVALUATE, None),
        (F.to_numpy(), None),
        (F, None),
        (dict(zip(words, values, strict=True)), None),
        (values, words),
        (np.array(values), iter(words)),
    ):
        assert assert_close(actual, F, given_words).n_failed == 0


def test_a_callable_gets_strings_where_the_words_were_strings():
    assert assert_close(lambda word: word.count("a"), ew.count("a", "ab"), ["", "aba"]).n_words == 2


def test_arrays_take_the_alphabet_of_the_reference():
    letters = F.rename({0: "x", 1: "y"})
    assert compare(F.to_numpy(), letters)
    assert not compare(F.reverse().to_numpy(), letters)


@pytest.mark.parametrize("value", [math.nan, math.inf, None, "1", 1j, [1.0, 1.0]])
def test_what_is_not_the_number_fails(value):
    for options in ({}, {"atol": 1e9}, {"log": True}):
        with pytest.raises(AssertionError):
            assert_close(lambda word: value, powers(1), ["a"], **options)


@pytest.mark.parametrize("table", [{"a": 7, ("a",): 0.25}, {("a",): 0.25, "a": 7}])
def test_a_second_spelling_of_a_word_cannot_hide_a_wrong_value(table):
    with pytest.raises(ew.InputError, match="two spellings"):
        compare(table, ew.WFA([1], {"a": [["1/2"]]}, ["1/2"]), ["a"])
