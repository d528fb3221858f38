import json
from fractions import Fraction

import pytest

import exactwfa as ew
from tests.cases import powers


@pytest.mark.parametrize("kind", ["classic", "prefix", "suffix", "factor"])
def test_splearn_types_become_whole_word_functions(file, kind):
    def array(values):
        return {"numpy.ndarray": {"values": values, "dtype": "float64"}}

    fields = {"nbL": 1, "nbS": 1, "type": kind, "initial": array([1]), "final": array([0.1])}
    f = ew.load(file(json.dumps({"automaton": fields | {"transitions": [array([[0.5]])]}})))
    versions = {
        "prefix": f.prefix_version(),
        "suffix": f.suffix_version(),
        "factor": f.substring_version(),
    }
    assert versions.get(kind, f) == Fraction(0.1) * powers("1/2", 0)
