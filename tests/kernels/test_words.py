import numpy as np
import pytest

import exactwfa as ew
from exactwfa.kernels.words import parse_word, word_text
from tests.cases import COUNTER, Frame


def test_ints_and_their_decimal_strings_are_one_symbol():
    f = ew.WFA([1], {"10": [[2]], "x": [[7]], np.int64(2): [[3]], "02": [[5]]}, [1])
    assert f.alphabet == (2, 10, "02", "x")
    assert f("22") == f([2, "2"]) == f(np.array([2, 2])) == 9
    assert f(["10", "02"]) == 10


@pytest.mark.parametrize(
    ("word", "message"),
    [("abz", "'z'"), (5, "not a word"), ({"a"}, "not a word"), ([["a"]], "not a symbol")],
)
def test_what_is_not_a_word_over_the_alphabet_is_refused(word, message):
    with pytest.raises(ew.InputError, match=message):
        COUNTER(word)


def test_one_string_is_not_a_list_of_words():
    with pytest.raises(ew.InputError, match="list of words"):
        COUNTER.evaluate("ab")


def test_numbers_come_before_letters_and_in_their_own_order():
    assert ew.words_up_to(["b", 64, "a", 9], 1) == [(), (9,), (64,), ("a",), ("b",)]


def test_long_symbols_are_written_with_spaces_between_them():
    assert word_text(("a", "bc")) == "a bc"


def test_a_space_may_be_a_symbol_or_a_part_of_one():
    assert parse_word("a b", ["a b", "c"]) == ("a b",)
    assert parse_word("a a", ["a", " "]) == ("a", " ", "a")


def test_a_data_frame_is_not_taken_for_its_column_names():
    assert ew.constant(1, "ab").evaluate(Frame(word=["ab", "b"])) == [1, 1]
    with pytest.raises(ew.InputError, match="pass one column"):
        ew.constant(1, "ab").evaluate(Frame(word=["ab"], count=[3]))


def test_a_list_of_too_many_words_is_refused():
    with pytest.raises(ew.InputError, match="too many"):
        ew.words_up_to("ab", 10**9)
