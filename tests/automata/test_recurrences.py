from fractions import Fraction

import pytest
import sympy
from sympy.abc import k, n, p

import exactwfa as ew
from tests.cases import powers


def test_a_forced_recurrence_equals_its_closed_form():
    u = ew.from_recurrence([2], [1], forcing=3 * n**2)
    assert u == ew.from_recurrence([], [], forcing=19 * 2**n - 3 * n**2 - 12 * n - 18)
    assert u != ew.from_recurrence([], [], forcing=19 * 2**n - 3 * n**2 - 12 * n - 17)


@pytest.mark.parametrize(
    "forcing", [5, 0, n, (n + 1) ** 3 * (-2) ** (n + 1), n / 3 ** (2 * n) + p, (-1) ** n + 2**-n]
)
def test_the_terms_obey_the_forced_recurrence(forcing):
    terms = [sympy.S(1), sympy.S(4)]
    for i in range(2, 9):
        terms.append(terms[-1] - 3 * terms[-2] + sympy.S(forcing).subs(n, i))
    u = ew.from_recurrence([1, -3], [1, 4], "x", forcing=forcing)
    assert all(sympy.expand(u("x" * i) - term) == 0 for i, term in enumerate(terms))


def test_an_automaton_as_the_forcing_term():
    by_automaton = ew.from_recurrence([1], [1], forcing=powers(2, "b"))
    assert by_automaton == ew.from_recurrence([], [], forcing=2 ** (n + 1) - 1)


def test_floats_in_a_forcing_term():
    assert ew.from_recurrence([], [], forcing=0.1 * n, floats="decimal")("aaa") == Fraction(3, 10)
    with pytest.raises(ew.InputError, match="ambiguous"):
        ew.from_recurrence([], [], forcing=0.1 * n)


@pytest.mark.parametrize(
    ("forcing", "cause"),
    [
        (k**2, "named n"),
        (1 / n, "sum of terms"),
        (2 ** (n * n), "sum of terms"),
        (sympy.factorial(n), "sum of terms"),
        (ew.length("ab"), "one letter"),
    ],
)
def test_a_forcing_term_of_another_kind_is_refused(forcing, cause):
    with pytest.raises(ew.InputError, match=cause):
        ew.from_recurrence([1], [1], forcing=forcing)


def test_the_index_cannot_also_be_a_parameter():
    with pytest.raises(ew.InputError, match="n is the index"):
        ew.from_recurrence([1], [n], forcing=n)


@pytest.mark.parametrize("coefficient", [n, 1 / (n + 1), p * sympy.Symbol("n", integer=True)])
def test_coefficients_that_vary_with_the_index_are_refused(coefficient):
    with pytest.raises(ew.InputError, match="n is the index"):
        ew.from_recurrence([coefficient, 1], [1, 1])
    assert ew.from_recurrence([k, 1], [1, 1])("aa") == k + 1


@pytest.mark.parametrize("forcing", [(n + 1) ** 100000, (2**n + 3**n + 5**n) ** 500, n**1001])
def test_a_forcing_term_with_too_many_states_is_refused(forcing):
    with pytest.raises(ew.LimitError, match="closed form"):
        ew.from_recurrence([1], [1], forcing=forcing)


@pytest.mark.parametrize(
    "forcing",
    [(n + 1) ** 60, (2**n + n) ** 5, 3 ** (2 * (n + 1)) * (n - p), (n + 1) ** 2 - n * (n + 2)],
)
def test_a_closed_form_has_its_values_and_the_fewest_states(forcing):
    u = ew.from_recurrence([], [], forcing=forcing)
    assert all(sympy.expand(u("a" * i) - forcing.subs(n, i)) == 0 for i in (0, 1, 7))
    assert u.n_states == u.rank()


def test_a_recurrence_gives_the_pell_numbers():
    pell = ew.from_recurrence([2, 1], [0, 1])
    assert [pell("a" * n) for n in range(7)] == [0, 1, 2, 5, 12, 29, 70]
