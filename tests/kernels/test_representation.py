import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from tests.cases import automata, powers, scalar_automata


@given(scalar_automata(), scalar_automata())
def test_a_result_has_the_symbols_of_both_operands(f, g):
    for h in (f + g, f.hadamard(g), f.concat(g), f.shuffle(g), ew.stack([f, g])):
        assert set(h.alphabet) == {*f.alphabet, *g.alphabet}


def test_a_scalar_beside_a_vector_of_one_output_gives_a_vector():
    scalar, vector = powers(2), ew.stack([powers(3)])
    for result in (scalar + vector, scalar.shuffle(vector), vector.shuffle(scalar)):
        assert result.is_vector_valued


@pytest.mark.parametrize(
    ("initial", "final", "shape"),
    [
        ([1], [1], ()),
        ([1], [[1]], (1,)),
        ([1], [[1, 2, 3]], (3,)),
        ([[1]], [[1]], (1, 1)),
        ([[1], [2]], [[1, 2, 3]], (2, 3)),
    ],
)
def test_the_shape_of_a_value_is_the_one_that_numpy_sees(initial, final, shape):
    f = ew.WFA(initial, {"a": [[2]]}, final)
    assert f.representation.value_shape == np.shape(f("a")) == shape


@given(automata(alphabet="ab", entries=st.sampled_from([0] * 9 + [1, -1])))
def test_an_automaton_is_acyclic_when_it_has_no_path_as_long_as_its_number_of_states(f):
    arcs = abs(f.to_numpy()[1]).sum(axis=0)
    assert f.representation.is_acyclic == (not np.linalg.matrix_power(arcs, f.n_states).any())


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ([(0, "b", 2, 1)], True),
        ([(2, "b", 0, 1)], False),
        ([(3, "a", 3, 1)], False),
        ([(1, "a", 1, 1), (1, "b", 1, -1)], False),
    ],
    ids=["two paths", "two letters", "unreachable loop", "loops of opposite signs"],
)
def test_any_cycle_of_arcs_counts(more, expected):
    f = ew.WFA.from_arcs({0: 1}, [(0, "a", 1, 1), (1, "a", 2, 1), *more], {2: 1})
    assert f.representation.is_acyclic == expected
