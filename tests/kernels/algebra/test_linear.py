import numpy as np
import pytest
from hypothesis import given

import exactwfa as ew
from tests.cases import automata, matrices_of, scalar_automata
from tests.kernels.algebra.helpers import WORDS, function, table


@given(scalar_automata(), scalar_automata())
def test_sums_and_differences_act_on_the_values(f, g):
    x, y = function(f), function(g)
    assert table(f + g) == [x(w) + y(w) for w in WORDS]
    assert table(f - g) == [x(w) - y(w) for w in WORDS]


@given(scalar_automata(), scalar_automata())
def test_a_stack_has_the_values_of_its_parts(f, g):
    x, y = function(f), function(g)
    assert table(ew.stack([f, g])) == [(x(w), y(w)) for w in WORDS]


@given(scalar_automata(), scalar_automata())
def test_a_sum_has_the_states_of_both_terms(f, g):
    assert (f + g).n_states == f.n_states + g.n_states


@given(automata())
def test_the_reverse_reads_words_backwards(f):
    x = function(f)
    assert table(f.reverse()) == [x(w[::-1]) for w in WORDS]


@given(automata())
def test_trimming_and_multiples_that_undo_each_other_keep_the_values(f):
    assert table(f.trim()) == table(sum([f, f]) / 2) == table(-(np.int64(-1) * f)) == table(f)


@given(automata(2, outputs=[2]), automata(2, outputs=[None, 2]))
def test_products_go_output_by_output(f, g):
    for product in (ew.WFA.concat, ew.WFA.hadamard, ew.WFA.shuffle):
        for i in range(2):
            a, b = f.component(i), g.component(i % g.n_outputs)
            assert product(f, g).component(i) == product(a, b)
            assert product(g, f).component(i) == product(b, a)


def test_a_change_of_basis_can_swap_two_states():
    f = ew.WFA([1, 0], {"a": [[1, 1], [0, 1]]}, [0, 1])
    assert matrices_of(f.change_basis([[0, 1], [1, 0]])) == (
        (0, 1),
        {"a": ((1, 0), (1, 1))},
        (1, 0),
    )


def test_a_singular_change_of_basis_is_refused():
    f = ew.WFA([1, 0], {"a": [[1, 1], [0, 1]]}, [0, 1])
    with pytest.raises(ew.InputError, match="singular"):
        f.change_basis([[1, 1], [1, 1]])


TWO_INPUTS = ew.WFA([[1], [2]], {}, [[5, 7]])


def test_an_input_is_counted_from_either_end():
    values = [TWO_INPUTS.select_input(i)("") for i in (0, 1, -2, -1)]
    assert values == [(5, 7), (10, 14)] * 2


@pytest.mark.parametrize("index", [2, -3])
def test_an_input_past_either_end_is_refused(index):
    with pytest.raises(ew.InputError, match="the inputs are 0 to 1"):
        TWO_INPUTS.select_input(index)
