import math
import random
from fractions import Fraction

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


def noise(x):
    return random.Random(repr(x)).randrange(1000)


@pytest.mark.parametrize(
    "sequence", [noise, lambda n: noise(n) % 2, sympy.isprime, lambda n: sympy.prime(n + 1)]
)
@pytest.mark.parametrize(("base", "terms"), [(2, 256), (2, 20), (3, 100)])
def test_a_sequence_that_is_not_regular_is_refused(sequence, base, terms):
    with pytest.raises(ew.InputError, match=r"no evidence.*wrong at n"):
        ew.guess_regular_sequence(lambda n: int(sequence(n)), base, terms=terms)


@pytest.mark.parametrize("alphabet", ["a", "ab"])
@pytest.mark.parametrize("term", [noise, sympy.isprime, lambda n: sympy.prime(n + 1)])
def test_the_primes_and_noise_are_not_learned(term, alphabet):
    with pytest.raises(ew.InputError, match="no evidence"):
        ew.learn_from_queries(lambda word: int(term(len(word))), alphabet)


def test_the_evidence_is_what_the_fit_could_not_absorb():
    fibonacci = ew.learn_from_queries(lambda w: sympy.fibonacci(len(w) + 1), "a", max_length=19)
    assert (fibonacci.n_queries, fibonacci.n_confirmed) == (20, 20 - 2 * 2)
    assert "predicted 16 values" in fibonacci.verified
    squares = ew.guess_regular_sequence([n * n for n in range(256)].__getitem__)
    assert 256 - 3 * 3 * 3 < squares.n_confirmed <= 256 - 3 * 3


def test_more_values_bring_the_evidence_that_was_lacking():
    def late(n):
        return n + (n == 20)

    with pytest.raises(ew.InputError, match="raise terms"):
        ew.guess_regular_sequence(late, terms=16)
    assert ew.guess_regular_sequence(late, terms=256).automaton(ew.digits(20)) == 21
    with pytest.raises(ew.InputError, match="raise max_length"):
        ew.learn_from_queries(lambda word: late(4 * len(word)), "a", max_length=3)
    assert ew.learn_from_queries(lambda word: late(4 * len(word)), "a").automaton("a" * 5) == 21


def test_a_table_of_terms_gives_the_rank_of_its_sequence():
    cubes = {"a" * n: n**3 for n in range(25)}
    assert ew.learn_from_queries(cubes, "a").automaton.n_states == 4


def test_a_table_that_is_too_short_is_refused():
    with pytest.raises(ew.InputError, match="only 1 are longer; extend the table"):
        ew.learn_from_queries({"a" * n: 2**n for n in range(3)}, "a")


FIRST_PRIME = 2**61 - 1


@pytest.mark.parametrize("weight", [FIRST_PRIME, Fraction(1, FIRST_PRIME), FIRST_PRIME + 1])
def test_weights_that_the_first_prime_hides_or_cannot_hold(weight):
    f = powers(weight) + powers(1) + ew.WFA.from_words({"aa": weight})
    assert ew.learn_from_queries(f).automaton == f
    assert ew.learn_from_queries(f.__call__, "a").automaton == f


def test_an_oracle_is_asked_far_less_than_once_for_each_state():
    f, asked = dense(12, 0), []

    def oracle(candidate):
        asked.append(candidate)
        return ew.counterexample(candidate, f)

    assert ew.learn_from_queries(f.__call__, "ab", equivalence=oracle).automaton == f
    assert len(asked) <= 3


def test_a_regular_sequence_from_a_list():
    stern = [0, 1]
    for i in range(2, 2000):
        stern.append(stern[i // 2] + (stern[i // 2 + 1] if i % 2 else 0))
    learned = ew.guess_regular_sequence(stern[:40])
    assert (learned.automaton.n_states, learned.n_queries) == (2, 40)
    assert learned.automaton(ew.digits(1999)) == stern[1999]


@pytest.mark.parametrize("terms", [[], [0, 1, 4, 9, 16], list(sympy.primerange(500))])
def test_a_list_that_is_too_short_or_not_regular_is_refused(terms):
    with pytest.raises(ew.InputError, match="give more terms"):
        ew.guess_regular_sequence(terms)


def heights(word):
    return [word[:i].count("a") - word[:i].count("b") for i in range(len(word) + 1)]


def is_dyck(word, depth=math.inf):
    return min(heights(word)) == heights(word)[-1] == 0 and max(heights(word)) <= depth


NOT_RATIONAL = {
    "a^n b^n": lambda w: w == "a" * w.count("a") + "b" * w.count("a"),
    "its complement": lambda w: w != "a" * w.count("a") + "b" * w.count("a"),
    "a^n b^(n+3)": lambda w: w == "a" * w.count("a") + "b" * (w.count("a") + 3),
    "a^n b a^n": lambda w: w == "b".join(["a" * (len(w) // 2)] * 2),
    "Dyck words": is_dyck,
    "the larger count": lambda w: max(w.count("a"), w.count("b")),
    "equal counts": lambda w: heights(w)[-1] == 0,
    "the longest run": lambda w: max(map(len, w.split("b"))),
    "palindromes": lambda w: w == w[::-1],
}


@pytest.mark.parametrize("name", NOT_RATIONAL)
def test_a_function_whose_pattern_goes_on_is_refused(name):
    with pytest.raises(ew.InputError, match="no evidence"):
        ew.learn_from_queries(lambda word: int(NOT_RATIONAL[name](word)), "ab")


def test_the_commonest_value_is_no_evidence():
    asked = {}
    learned = ew.learn_from_queries(lambda w: asked.setdefault(w, int(is_dyck(w, 3))), "ab")
    assert learned.automaton.n_states == 4
    assert 0 < learned.n_confirmed < sum(asked.values()) < learned.n_queries / 10
    assert ew.learn_from_queries(lambda w: int(w == "ab"), "ab").n_confirmed == 0


@pytest.mark.parametrize(
    "sequence", [lambda n: n > 0 and 3**40 % n == 0, lambda n: 2 * n.bit_count() == n.bit_length()]
)
def test_a_sparse_sequence_that_is_not_regular_is_refused(sequence):
    with pytest.raises(ew.InputError, match="no evidence"):
        ew.guess_regular_sequence(lambda n: int(sequence(n)))
    assert ew.guess_regular_sequence(lambda n: int(n.bit_count() == 1)).automaton.n_states == 2
