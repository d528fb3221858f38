import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

import exactwfa as ew
from tests.cases import COUNTER, automata, matrices_of, powers

OF_EVERY_SIGN = ew.WFA([1], {"a": [["1/3"]], "b": [[0]], "c": [[-1]]}, [1])


def test_the_logarithm_of_a_value_too_small_for_a_float():
    f = OF_EVERY_SIGN
    assert float(f.log_value("a" * 5000)) == pytest.approx(-5000 * math.log(3), rel=1e-15)


def test_each_output_has_its_own_logarithm():
    f = OF_EVERY_SIGN
    assert ew.stack([f, f]).log_value("") == (0, 0)


def test_the_logarithm_of_zero_is_infinite_and_a_negative_value_has_none():
    f = OF_EVERY_SIGN
    assert f.log_value("b") == -math.inf
    with pytest.raises(ew.InputError, match="no logarithm"):
        f.log_value("c")


@pytest.mark.parametrize(
    "misuse",
    [
        lambda f, v: f * f,
        lambda f, v: f + v,
        lambda f, v: f / 0,
        lambda f, v: 0.1 * f,
        lambda f, v: f.concat("a"),
        lambda f, v: v.component(2),
        lambda f, v: v.hadamard(ew.stack([v, f])),
        lambda f, v: f.rename({"z": "a"}),
        lambda f, v: f.left_quotient("z"),
        lambda f, v: ew.stack([]),
        lambda f, v: ew.counterexample(f, v),
    ],
)
def test_an_operand_of_the_wrong_kind_is_refused(misuse):
    with pytest.raises(ew.InputError):
        misuse(powers(2), ew.stack([powers(2), powers(3)]))


def test_an_automaton_equals_no_number_and_no_function_of_another_shape():
    assert powers(2) != 2
    assert powers(2) != ew.stack([powers(2), powers(2)])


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


def test_an_automaton_without_states_has_empty_arrays():
    assert [x.shape for x in ew.WFA.zero().to_numpy()] == [(0,), (0, 0, 0), (0,)]


@given(automata())
def test_a_pickle_keeps_the_matrices(f):
    assert matrices_of(pickle.loads(pickle.dumps(f))) == matrices_of(f)


@given(automata())
def test_an_automaton_is_immutable(f):
    with pytest.raises(AttributeError):
        f.final = ()


def test_a_large_sparse_automaton_refuses_to_go_dense():
    with pytest.raises(ew.LimitError, match="arcs"):
        ew.WFA.from_words({"a" * 9000: 1}).to_numpy()
