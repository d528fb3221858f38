import pickle
import re
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.kernels.words import parse_word, word_text
from proofs_checks import naive
from tests.cases import automata, dense, matrices_of, powers, sparse

COUNTER = ew.WFA([1, 0], {"b": [[1, 0], [0, 1]], "a": [[1, "1/2"], [0, 1]]}, [0, 1])


def test_the_example_of_the_manual():
    assert COUNTER("aab") == 1
    assert COUNTER.features("aaa") == (1, Fraction(3, 2))
    assert (COUNTER.n_states, COUNTER.n_outputs, COUNTER.alphabet) == (2, 1, ("a", "b"))


def test_a_matrix_of_final_weights_gives_tuples_even_with_one_column():
    f = ew.WFA([1], {"a": [[2]]}, [[3]])
    assert f("a") == (6,)
    assert f == 3 * powers(2)
    assert hash(f) == hash(3 * powers(2))
    assert ew.WFA([], {"a": []}, np.zeros((0, 3)))("a") == (0, 0, 0)


def test_ints_and_their_decimal_strings_are_one_symbol():
    f = ew.WFA([1], {"10": [[2]], "x": [[7]], np.int64(2): [[3]], "02": [[5]]}, [1])
    assert f.alphabet == (2, 10, "02", "x")
    assert f("22") == f([2, "2"]) == f(np.array([2, 2])) == 9
    assert f(["10", "02"]) == 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 0], {"a": [[1, 0]]}, [0, 1]), "transitions['a']: expected 2 rows, got 1"),
        (([1, 0], {"a": [[1, 0], [1]]}, [0, 1]), "transitions['a'][1]: expected 2 weights"),
        (([1, 0], {"a": [[1, 0], [0.1, 1]]}, [0, 1]), "transitions['a'][1][0]: the float 0.1"),
        (([1], {}, [1, 2]), "final: expected 1 weights, got 2"),
        (([1], {}, [[]]), "number of outputs"),
        (("10", {}, [1, 2]), "initial: expected a list"),
        (([1], {1: [[1]], "1": [[1]]}, [1]), "same symbol"),
        (([1], {"": [[1]]}, [1]), "not a symbol"),
        (([1], {1.0: [[1]]}, [1]), "not a symbol"),
        (([1], None, [1]), "transitions: expected a list"),
    ],
)
def test_bad_arguments_are_located(arguments, message):
    with pytest.raises(ew.InputError, match=re.escape(message)):
        ew.WFA(*arguments)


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


def test_float_arrays_come_back_as_they_were_given():
    rng = np.random.default_rng(0)
    arrays = rng.normal(size=3), rng.normal(size=(2, 3, 3)), rng.normal(size=(3, 2))
    f = ew.WFA.from_floats(*arrays)
    assert f.alphabet == (0, 1)
    assert all(np.array_equal(x, y) for x, y in zip(f.to_numpy(), arrays, strict=True))


def test_a_single_precision_float_is_taken_at_its_binary_value():
    assert ew.WFA.from_floats(np.float32([0.1]), {}, [1])("") == Fraction(13421773, 2**27)


def test_floats_can_be_rounded_to_short_fractions():
    assert ew.WFA.from_floats([1 / 3], {}, [1], max_denominator=100)("") == Fraction(1, 3)


def test_a_matrix_of_sympy_is_accepted():
    assert ew.WFA([1], {"a": sympy.Matrix([[2]])}, [1]) == powers(2)


def test_an_automaton_without_states_has_empty_arrays():
    assert [x.shape for x in ew.WFA.zero().to_numpy()] == [(0,), (0, 0, 0), (0,)]


def test_a_float_that_is_not_finite_is_refused():
    with pytest.raises(ew.InputError, match="finite"):
        ew.WFA.from_floats([np.nan], {}, [1])


@given(automata())
def test_a_pickle_keeps_the_matrices(f):
    assert matrices_of(pickle.loads(pickle.dumps(f))) == matrices_of(f)


@given(automata())
def test_an_automaton_is_immutable(f):
    with pytest.raises(AttributeError):
        f.final = ()


@given(automata(max_states=8), st.data())
def test_values_agree_with_the_naive_products(f, data):
    letters = st.lists(st.sampled_from(f.alphabet), max_size=7) if f.alphabet else st.just([])
    words = data.draw(st.lists(letters, max_size=8))
    assert f.evaluate(iter(words)) == [naive.value(f, word) for word in words]


@pytest.mark.parametrize(
    "f",
    [
        dense(3, 0, outputs=2),
        dense(7, 1, weight=lambda rng: Fraction(rng.getrandbits(40), rng.getrandbits(40) + 1)),
        sparse(120, 2),
    ],
    ids=["dense", "unrelated denominators", "sparse"],
)
def test_evaluation_of_long_words(f):
    word = [("a", "b")[bin(i).count("1") % 2] for i in range(15 if f.n_states > 3 else 141)]
    words = [word, word[:-1], word[3:]]
    assert f.evaluate(words) == [naive.value(f, w) for w in words]


def test_nothing_overflows():
    assert powers("1/10")("a" * 10) == Fraction(1, 10**10)
    assert powers("2/3")("a" * 100_001) == Fraction(2, 3) ** 100_001


def test_two_spellings_of_a_word_add_up_and_other_words_are_zero():
    f = ew.WFA.from_words({"": 1, "ab": "1/2", ("a", "b"): "1/2", "ac": 3}, alphabet="z")
    assert f.evaluate(["", "a", "ab", "ac", "z"]) == [1, 0, 1, 3, 0]


def test_a_table_of_words_may_hold_vectors():
    assert ew.WFA.from_words({"a": (1, 2), "b": (0, 3)})("b") == (0, 3)


def test_an_empty_table_is_the_zero_function():
    assert ew.WFA.from_words({}).rank() == 0


def test_parallel_arcs_between_named_states_add_up():
    f = ew.WFA.from_arcs({"s": 2}, [("s", "a", "t", 1), ("s", "a", "t", "1/2")], {"t": 1})
    assert list(f.arcs()) == [(0, "a", 1, Fraction(3, 2))]
    assert f("a") == 3


def test_a_large_sparse_automaton_refuses_to_go_dense():
    with pytest.raises(ew.LimitError, match="arcs"):
        ew.WFA.from_words({"a" * 9000: 1}).to_numpy()


def test_constructions_have_no_spare_states():
    made = [ew.count("ab", "ab"), ew.WFA.from_words({"ab": 1}), ew.WFA.from_expression("ab")]
    assert [f.n_states for f in made] == [3, 3, 3]
    assert ew.WFA.from_expression("\\z").n_states == 0


def test_the_final_states_of_a_dfa_may_have_weights():
    assert ew.from_dfa(0, {(0, "a"): 1}, {1: 7})("a") == 7


def test_numbers_come_before_letters_and_in_their_own_order():
    assert ew.words_up_to(["b", 64, "a", 9], 1) == [(), (9,), (64,), ("a",), ("b",)]


def test_the_states_that_are_kept_stay_in_their_order():
    assert ew.WFA.from_arcs({64: 2, 9: 3}, [], {64: 1, 9: 1}).trim().initial == (3, 2)


def test_long_symbols_are_written_with_spaces_between_them():
    assert word_text(("a", "bc")) == "a bc"


def test_a_space_may_be_a_symbol_or_a_part_of_one():
    assert parse_word("a b", ["a b", "c"]) == ("a b",)
    assert parse_word("a a", ["a", " "]) == ("a", " ", "a")
