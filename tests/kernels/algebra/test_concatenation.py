from fractions import Fraction

import pytest
from hypothesis import assume, given

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, scalar_automata
from tests.kernels.algebra.helpers import WORDS, function, table


@given(scalar_automata(), scalar_automata())
def test_concatenation_sums_over_the_cuts_of_a_word(f, g):
    x, y = function(f), function(g)
    assert table(f.concat(g)) == [naive.concat(x, y, w) for w in WORDS]


@given(scalar_automata())
def test_the_star_sums_over_all_factorizations_of_a_word(f):
    f = f / (2 * abs(f("")) + 1)
    assert table(f.star()) == [naive.star(function(f), w) for w in WORDS]


@pytest.mark.parametrize("constant", [1, -1, 2])
def test_a_star_that_diverges(constant):
    with pytest.raises(ew.DivergenceError):
        ew.WFA.from_words({"": constant, "a": 1}).star()


@given(automata(2, outputs=[2]))
def test_the_star_goes_output_by_output(f):
    assume(f("") == (0, 0))
    assert f.star().component(1) == f.component(1).star()


def test_concatenation_and_star_of_lexicons_stay_sparse():
    table = {(i, i % 7): Fraction(i + 1, 3) for i in range(80)} | {(): Fraction(1, 2)}
    f = ew.WFA.from_words(table)
    words = [(), (3, 3), (9, 2, 8, 1), (9, 2, 8), (1, 1, 2, 2, 3, 3)]
    assert f.concat(f).evaluate(words) == [naive.concat(f, f, word) for word in words]
    assert f.star().evaluate(words) == [naive.star(f, word) for word in words]
    assert max(f.concat(f).n_arcs, f.star().n_arcs) < 5 * f.n_arcs
