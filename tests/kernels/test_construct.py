import re
from fractions import Fraction

import numpy as np
import pytest
import sympy

import exactwfa as ew
from tests.cases import powers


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


def test_a_float_that_is_not_finite_is_refused():
    with pytest.raises(ew.InputError, match="finite"):
        ew.WFA.from_floats([np.nan], {}, [1])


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


def test_constructions_have_no_spare_states():
    made = [ew.count("ab", "ab"), ew.WFA.from_words({"ab": 1}), ew.WFA.from_expression("ab")]
    assert [f.n_states for f in made] == [3, 3, 3]
    assert ew.WFA.from_expression("\\z").n_states == 0


def test_numbered_states_keep_their_numbers_and_named_ones_their_order():
    f = ew.WFA.from_arcs({2: 1}, [(2, "b", 0, 5), (0, "b", 2, 7), (2, "a", 2, 1)], {0: 1})
    assert list(f.arcs()) == [(2, "a", 2, 1), (0, "b", 2, 7), (2, "b", 0, 5)]
    assert ew.WFA.from_arcs({"start": 1}, [("start", "a", 5, 1)], {5: 1}).initial == (1, 0)
    assert ew.WFA.from_arcs({}, [], {}).n_states == 0
