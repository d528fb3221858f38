from fractions import Fraction

import pytest
from hypothesis import given

import exactwfa as ew
from tests.cases import powers, scalar_automata


@given(scalar_automata(alphabet="abc"))
def test_two_symbols_can_be_swapped(f):
    assert f.rename({"a": "b", "b": "a"})("aab") == f("bba")


@given(scalar_automata(alphabet="abc"))
def test_merged_symbols_add_up_their_values(f):
    merged = f.rename({"c": "a"})
    assert merged.alphabet == ("a", "b")
    assert merged("aba") == sum(f(x + "b" + y) for x in "ac" for y in "ac")


def with_loops(empty):
    arcs = [(i, None, j, x) for i, row in enumerate(empty) for j, x in enumerate(row)]
    return ew.WFA.from_arcs({0: 1}, arcs, {0: 1})


def test_empty_loops_are_summed():
    assert with_loops([["1/2"]])("") == 2
    assert with_loops([[0, "1/2"], ["-1/2", 0]])("") == Fraction(4, 5)
    assert with_loops([["1/2", 1], [0, 5]])("") == 2  # no successful path meets the loop of 5


def test_an_erased_symbol_becomes_an_empty_transition():
    erased = ew.WFA([1], {"a": [["1/3"]], "e": [["1/2"]]}, [1]).rename({"e": None})
    assert erased == 2 * powers("2/3")


@pytest.mark.parametrize("empty", [[[1]], [[-1]], [[2]], [["-1/2", "1/2"], ["1/2", "-1/2"]]])
def test_empty_loops_that_diverge(empty):
    with pytest.raises(ew.DivergenceError):
        with_loops(empty)
