from fractions import Fraction

import pytest
import sympy
from sympy.abc import n

import exactwfa as ew


@pytest.mark.parametrize("start", [-7, -2, -1, 0, 1, 13])
@pytest.mark.parametrize("modulus", [None, 7])
def test_the_forcing_term_keeps_the_true_index(start, modulus):
    terms = [Fraction(3), Fraction(4)]
    for i in range(start + 2, start + 10):
        terms.append(terms[-1] - 2 * terms[-2] + i * i * Fraction(2) ** i + 1)
    if modulus:
        terms = [x.numerator * pow(x.denominator, -1, modulus) % modulus for x in terms]
    f = ew.from_recurrence([1, -2], [3, 4], start=start, forcing=n**2 * 2**n + 1, modulus=modulus)
    assert [f("a" * j) for j in range(10)] == terms


def test_a_forcing_automaton_is_read_at_the_true_index():
    squares = ew.from_recurrence([], [], forcing=n**2)
    for start in -1, 5:
        expected = ew.from_recurrence([1], [0], start=start, forcing=n**2)
        assert ew.from_recurrence([1], [0], start=start, forcing=squares) == expected
    with pytest.raises(ew.InputError, match="starts at n = 0"):
        ew.from_recurrence([1], [0], start=-2, forcing=squares)


def test_far_starts():
    far = 10**30
    assert ew.from_recurrence([], [], start=far, forcing=n**2)("a") == (far + 1) ** 2
    assert ew.from_recurrence([], [], start=far, forcing=3**n, modulus=7)("") == pow(3, far, 7)
    with pytest.raises(ew.LimitError):
        ew.from_recurrence([], [], start=far, forcing=2**n)


def test_terms_without_a_value_are_refused():
    with pytest.raises(ew.InputError, match="no value"):
        ew.from_recurrence([], [], start=-1, forcing=sympy.Integer(0) ** n)
    with pytest.raises(ew.InputError, match="no value"):
        ew.from_recurrence([], [], start=-1, forcing=2**n, modulus=2)
    assert ew.from_recurrence([], [], start=1, forcing=2**n / 2, modulus=2)("") == 1
