import pytest
from hypothesis import given

import exactwfa as ew
from proofs_checks import naive
from tests.cases import large_lexicons, scalar_automata
from tests.kernels.algebra.helpers import WORDS, function, table


@given(scalar_automata(), scalar_automata())
def test_the_hadamard_product_multiplies_the_values(f, g):
    x, y = function(f), function(g)
    assert table(f.hadamard(g)) == [x(w) * y(w) for w in WORDS]


@given(scalar_automata(), scalar_automata())
def test_the_shuffle_sums_over_the_interleavings(f, g):
    x, y = function(f), function(g)
    assert table(f.shuffle(g)) == [naive.shuffle(x, y, w) for w in WORDS]


def test_a_shuffle_that_cannot_fit_is_refused():
    f = ew.WFA.from_words({"a" * 5000: 1})
    with pytest.raises(ew.LimitError):
        f.shuffle(f)


def test_a_hadamard_product_of_long_chains_has_only_the_pairs_that_it_reaches():
    f = ew.WFA.from_words({"a" * 5000: 1})
    assert f.hadamard(f).n_states == 5001


def test_the_hadamard_product_of_large_lexicons():
    *_, f, g, both = large_lexicons()
    assert f.hadamard(g) == ew.WFA.from_words(both)
