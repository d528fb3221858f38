from hypothesis import given

import exactwfa as ew
from exactwfa.testing import strategies
from tests.cases import matrices_of


@given(strategies.automata(min_states=0, elements=strategies.weights(max_denominator=2)))
def test_the_formats_of_float_arrays_round_trip(tmp_path, f):
    letters = ew.stack([f, f]).rename({0: "é x"})
    for g, name, format in ((f, "f.json", "splearn"), (letters, "f.npz", None)):
        ew.save(g, tmp_path / name, format)
        assert matrices_of(ew.load(tmp_path / name)) == matrices_of(g)
