from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata


def test_a_recurrence_with_gaps():
    terms = [1, 2, 10, 21]
    while len(terms) < 25:
        terms.append(11 * terms[-2] - 4 * terms[-4])
    found = ew.guess_recurrence(terms)
    assert (found.coefficients, found.n_confirmed) == ((0, 11, 0, -4), 17)
    assert found.automaton == ew.from_recurrence(found.coefficients, found.first_terms)


@given(automata(5, "a", [None]), st.integers(3, 6))
def test_the_order_is_the_rank(f, spare):
    rank = naive.rank(f)
    found = ew.guess_recurrence([naive.value(f, "a" * i) for i in range(10 + spare)])
    assert (len(found.coefficients), found.n_confirmed) == (rank, 10 + spare - 2 * rank)
    assert found.automaton == f


@pytest.mark.parametrize("count", range(40))
def test_the_primes_are_refused(count):
    with pytest.raises(ew.InputError, match="no evidence"):
        ew.guess_recurrence([sympy.prime(i + 1) for i in range(count)])


@pytest.mark.parametrize("error", [1, 2**61 - 1])
def test_a_wrong_last_term_is_not_overlooked(error):
    with pytest.raises(ew.InputError, match="no evidence"):
        ew.guess_recurrence([2**i + error * (i == 19) for i in range(20)])


@pytest.mark.parametrize("ratio", [2**61 - 1, Fraction(1, 2**61 - 1), sympy.Symbol("p")])
def test_ratios_that_the_first_prime_cannot_tell(ratio):
    assert ew.guess_recurrence([ratio**i + 1 for i in range(8)]).coefficients == (ratio + 1, -ratio)
