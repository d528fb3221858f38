from fractions import Fraction

import exactwfa as ew
from tests.cases import powers


def test_a_symbol_never_stands_alone_on_an_arc():
    assert 'label=" 0 | 1 "' in ew.draw(ew.WFA([1], [[[1]]], [1]), "dot")


def test_a_rounded_weight_is_marked():
    assert "a | ≈0.333 " in ew.draw(powers(Fraction(10**9 + 1, 3 * 10**9)), "dot")
