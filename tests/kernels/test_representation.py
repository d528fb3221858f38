from hypothesis import given

import exactwfa as ew
from tests.cases import powers, scalar_automata


@given(scalar_automata(), scalar_automata())
def test_a_result_has_the_symbols_of_both_operands(f, g):
    for h in (f + g, f.hadamard(g), f.concat(g), f.shuffle(g), ew.stack([f, g])):
        assert set(h.alphabet) == {*f.alphabet, *g.alphabet}


def test_a_scalar_beside_a_vector_of_one_output_gives_a_vector():
    scalar, vector = powers(2), ew.stack([powers(3)])
    for result in (scalar + vector, scalar.shuffle(vector), vector.shuffle(scalar)):
        assert result.is_vector_valued
