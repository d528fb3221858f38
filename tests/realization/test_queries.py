import math

import pytest
import sympy
from hypothesis import given

import exactwfa as ew
from proofs_checks import naive
from tests.cases import dense, powers, redundant_automata


@given(redundant_automata())
def test_an_equivalence_oracle_leads_to_the_minimal_automaton(f):
    learned = ew.learn_from_queries(
        lambda word: naive.value(f, word),
        f.alphabet,
        equivalence=lambda candidate: naive.first_nonzero_word(candidate - f),
    )
    assert learned.is_proved
    assert learned.automaton.n_states == naive.rank(f)
    assert learned.automaton == f


def test_a_bounded_test_says_that_it_is_no_proof():
    def late(word):
        return word.count("a") + (word == "b" * 7)

    early = ew.learn_from_queries(late, "ab", max_length=4)
    assert early.automaton == ew.count("a", "ab")
    assert not early.is_proved
    assert "up to length 4" in early.verified
    assert ew.learn_from_queries(late, "ab").automaton("b" * 7) == 1


def test_larger_and_symbolic_targets():
    for f in (dense(20, 0, outputs=2), powers(sympy.Symbol("p")) + powers(3, "b")):
        assert ew.learn_from_queries(f).automaton == f


@pytest.mark.parametrize(
    ("sequence", "base", "rank"),
    [
        (lambda n: n * n, 2, 3),
        (lambda n: bin(n).count("1"), 2, 2),
        (lambda n: n**5, 3, 6),
        (lambda n: (n, n % 2), 2, 4),
        (lambda n: 0, 2, 0),
    ],
)
def test_regular_sequences(sequence, base, rank):
    f = ew.guess_regular_sequence(sequence, base).automaton
    assert f.n_states == rank
    for n in [*range(9), 10**9 + 7]:
        assert f(ew.digits(n, base)) == f((*ew.digits(n, base), 0, 0)) == sequence(n)


def test_a_function_of_no_finite_rank_is_given_up():
    with pytest.raises(ew.LimitError, match="rank above 12"):
        ew.learn_from_queries(lambda word: math.factorial(len(word)), "a", max_states=12)


def test_an_oracle_that_lies_is_caught():
    with pytest.raises(ew.InputError, match="right on it"):
        ew.learn_from_queries(len, "a", equivalence=lambda candidate: "aa")


@pytest.mark.parametrize("base", [2, 10, 1000])
def test_the_digits_of_a_long_number(base):
    word = (0,) * 1500 + (1, 0, base - 1) * 400 + (0,) * 900 + (1,)
    assert ew.digits(sum(x * base**i for i, x in enumerate(word)), base) == word
