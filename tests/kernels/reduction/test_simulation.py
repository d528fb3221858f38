import pytest
from hypothesis import given

import exactwfa as ew
from exactwfa.kernels.reduction.simulation import are_equal_by_words
from tests.cases import dense, redundant_automata
from tests.engines import as_if_large


@given(redundant_automata())
def test_a_canonical_form_is_recognized(f):
    with as_if_large():
        assert are_equal_by_words(f.canonical().representation, f.representation) or not f.rank()


@pytest.mark.parametrize("is_reversed", [False, True])
def test_no_changed_weight_passes(is_reversed):
    f = dense(4, 0)
    g = f.canonical()
    rows = [list(g.initial), *map(list, g.transitions["a"] + g.transitions["b"]), list(g.final)]
    for i in range(len(rows)):
        for j in range(4):
            changed = [
                [x + ((i, j) == (k, m)) for m, x in enumerate(row)] for k, row in enumerate(rows)
            ]
            other = ew.WFA(changed[0], {"a": changed[1:5], "b": changed[5:9]}, changed[9])
            pair = (other.reverse(), f.reverse()) if is_reversed else (other, f)
            with as_if_large():
                assert not are_equal_by_words(*(x.representation for x in pair))
