"""The builders and comparisons, modulo primes and over number fields."""

import pytest
import sympy
from sympy import I, cos, exp, pi, sin, sqrt
from sympy.abc import n

import exactwfa as ew

BINET = (((1 + sqrt(5)) / 2) ** n - ((1 - sqrt(5)) / 2) ** n) / sqrt(5)
PELL = ((1 + sqrt(2)) ** n - (1 - sqrt(2)) ** n) / (2 * sqrt(2))


@pytest.mark.parametrize("p", [2, 3, 2**89 - 1])
@pytest.mark.parametrize(
    ("build", "arguments"),
    [
        (ew.constant, ((5, -1), "ab")),
        (ew.count, ("aa", "ab")),
        (ew.count, ("", "ab")),
        (ew.length, ("ab",)),
        (ew.from_dfa, (0, {(0, "a"): 1, (1, "a"): 0}, {0: 4, 1: "1/5"})),
        (ew.from_recurrence, ([3, -1], [2, 7])),
        (ew.from_recurrence, ([], [])),
    ],
)
def test_building_commutes_with_reduction(build, arguments, p):
    assert build(*arguments, modulus=p) == build(*arguments).mod(p)


@pytest.mark.parametrize("modulus", [None, 2, 3, 5])
@pytest.mark.parametrize(
    ("coefficients", "first", "formula"),
    [
        ([1, 1], [0, 1], BINET),
        ([2, 1], [0, 1], PELL),
        ([0, -1], [2, 0], I**n + (-I) ** n),
        ([1, -1], [2, 1], 2 * cos(pi * n / 3)),
        ([3, -3, 1], [0, 1, 3], n * (n + 1) / 2),
    ],
)
def test_closed_forms_are_proved(coefficients, first, formula, modulus):
    f = ew.from_recurrence(coefficients, first, modulus=modulus)
    assert f == ew.from_recurrence([], [], forcing=formula, modulus=modulus)
    assert f != ew.from_recurrence([], [], forcing=formula + 1, modulus=modulus)


@pytest.mark.parametrize(
    "formula", [2 ** (n / 2), n * sin(pi * (2 * n + 1) / 7), exp(2 * pi * I * n / 5)]
)
def test_a_closed_form_has_the_values_of_sympy(formula):
    f = ew.from_recurrence([], [], forcing=formula)
    assert all(abs(sympy.N(f("a" * k) - formula.subs(n, k))) < 1e-12 for k in range(9))


def test_only_the_forcing_terms_in_use_need_residues():
    f = ew.from_recurrence([1], [0], forcing=2 ** (n - 1), modulus=2)
    assert f.evaluate(["", "a", "aa"]) == [0, 1, 1]
    for formula in (2 ** (n - 1), sqrt(2) ** n):
        with pytest.raises(ew.InputError, match="no value in the integers modulo 2"):
            ew.from_recurrence([], [], forcing=formula, modulus=2)


def test_a_forcing_automaton_brings_its_own_field():
    forcing = ew.length("a", modulus=3)
    assert ew.from_recurrence([1], [0], forcing=forcing)("a" * 4) == 10 % 3
    for other in (forcing, ew.length("a")):
        with pytest.raises(ew.InputError, match="cannot be combined"):
            ew.from_recurrence([1], [0], forcing=other, modulus=2)


def test_a_hidden_markov_model_is_rational():
    with pytest.raises(ew.InputError, match="needs rational weights"):
        ew.from_hmm([1], [[1]], [[sqrt(2), 1 - sqrt(2)]])


def test_comparisons():
    parity = ew.length("a", modulus=2)
    assert ew.counterexample(parity, ew.length("ab", modulus=2)) == ew.Counterexample(("b",), 0, 1)
    assert ew.stack([parity, parity + parity])("a") == (1, 0)
    assert ew.shared_dimensions([parity, ew.constant(1, "a", modulus=2)]) == 1
    turn = ew.from_recurrence([I], [1])
    assert ew.joint_rank([turn, ew.from_recurrence([0, -1], [1, 0])]) == 2
    assert str(ew.counterexample(turn, ew.constant(1, "a"))).endswith("a: I against 1")
