"""Realization and guessing modulo primes and over number fields."""

import math
import random
from itertools import product

import pytest
import sympy
from sympy import I, sqrt

import exactwfa as ew

LONG_PRIME = 2**89 - 1
FIELDS = [(2, [0, 1]), (3, [0, 1, 2]), (5, [0, 1, 2, 3]), (LONG_PRIME, [0, 1, -7])]
FIELDS += [(None, [0, 1, I]), (None, [0, 1, sqrt(2), I / 3]), (None, [0, 1, -1])]


def random_automaton(seed, modulus, weights, m, d, n=3):
    rng = random.Random(seed)

    def grid(height, width):
        return [rng.choices(weights, k=width) for _ in range(height)]

    initial = grid(m, n) if m > 1 else grid(1, n)[0]
    return ew.WFA(initial, {a: grid(n, n) for a in "ab"}, grid(n, d), modulus=modulus)


@pytest.mark.parametrize(("modulus", "weights"), FIELDS)
@pytest.mark.parametrize(("m", "d"), [(1, 1), (1, 2), (3, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_every_route_gives_the_minimal_automaton(seed, m, d, modulus, weights):
    f = random_automaton(seed, modulus, weights, m, d)
    basis = ew.complete_basis(f)
    table = {word: f(word) for word in ew.words_up_to("ab", 5)}
    results = [
        ew.learn_from_queries(f),
        ew.learn_from_queries(lambda w: f(w), "ab", max_length=5, modulus=modulus),
        ew.learn_from_queries(
            lambda w: f(w), "ab", equivalence=lambda g: ew.counterexample(f, g), modulus=modulus
        ),
    ]
    automata = [learned.automaton for learned in results]
    for source in (f, lambda w: f(w), table):
        block = ew.hankel(source, *basis, "ab", modulus=modulus)
        assert block.rank() == f.rank()
        automata += [ew.realize(block), ew.realize(block, block.factorize())]
    for g in automata:
        assert g == f
        assert g.n_states == f.rank()


@pytest.mark.parametrize(("modulus", "ratio"), [(2, 1), (5, 2), (None, I)])
def test_a_block_whose_gram_matrix_is_zero(modulus, ratio):
    block = ew.hankel(lambda w: ratio ** len(w), ["", "a"], ["", "a"], "a", modulus=modulus)
    expected = ew.WFA([1], {"a": [[ratio]]}, [1], modulus=modulus)
    assert ew.realize(block) == expected
    assert ew.realize(block, ([[1], [ratio]], [[1, ratio]])) == expected


@pytest.mark.parametrize("own", [None, 3])
def test_an_automaton_brings_its_own_field(own):
    f = ew.length("a", modulus=own)
    with pytest.raises(ew.InputError, match="cannot be combined"):
        ew.hankel(f, [""], [""], modulus=2)
    with pytest.raises(ew.InputError, match="cannot be combined"):
        ew.learn_from_queries(f, modulus=2)


def test_a_root_that_only_a_long_word_shows():
    values = {"": 1, "a": sqrt(2), "abab": I, "bbbbb": sqrt(3) / (2**61 - 1)}
    learned = ew.learn_from_queries(lambda word: values.get(word, 0), "ab")
    assert learned.automaton == ew.WFA.from_words(values)


@pytest.mark.parametrize("p", [2, 3, 5])
def test_catalan_numbers_are_automatic(p):
    def catalan(n):
        return math.comb(2 * n, n) // (n + 1)

    f = ew.guess_regular_sequence(catalan, p, modulus=p).automaton
    assert all(f(ew.digits(n, p)) == catalan(n) % p for n in range(600, 700))


def shortest_order(terms, p):
    for k in range(len(terms) + 1):
        for taps in product(range(p), repeat=k):
            sums = (
                sum(c * terms[n - 1 - i] for i, c in enumerate(taps)) for n in range(k, len(terms))
            )
            if [x % p for x in sums] == terms[k:]:
                return k


@pytest.mark.parametrize("p", [2, 3])
def test_every_short_register_is_found(p):
    for taps, first in product(product(range(p), repeat=3), repeat=2):
        terms = list(first)
        while len(terms) < 26:
            terms.append(sum(c * terms[-1 - i] for i, c in enumerate(taps)) % p)
        found = ew.guess_recurrence(terms, modulus=p)
        assert len(found.coefficients) == shortest_order(terms, p)
        assert found.automaton.evaluate(["a" * n for n in range(26)]) == terms


def test_a_long_register_and_one_wrong_bit():
    bits = random.Random(0).choices([0, 1], k=127)
    while len(bits) < 3000:
        bits.append(bits[-126] ^ bits[-127])
    assert ew.guess_recurrence(bits, modulus=2).coefficients == (0,) * 125 + (1, 1)
    with pytest.raises(ew.InputError, match="confirmed by 20 more"):
        ew.guess_recurrence([*bits[:-1], 1 - bits[-1]], modulus=2)


@pytest.mark.parametrize("seed", range(40))
def test_random_bits_are_no_evidence(seed):
    bits = random.Random(seed).choices([0, 1], k=200)
    table = {"a" * n: bit for n, bit in enumerate(bits[:12])}
    guesses = [
        lambda: ew.guess_recurrence(bits[:31], modulus=2),
        lambda: ew.guess_regular_sequence(bits[:24], modulus=2),
        lambda: ew.learn_from_queries(table, "a", modulus=2),
        lambda: ew.learn_from_queries(lambda w: bits[len(w)], "a", max_length=3, modulus=2),
    ]
    for guess in guesses:
        with pytest.raises(ew.InputError, match=r"no evidence|no value"):
            guess()


def test_a_recurrence_with_algebraic_coefficients():
    terms = [sympy.expand(sqrt(2) ** n + I**n) for n in range(8)]
    assert ew.guess_recurrence(terms).coefficients == (sqrt(2) + I, -sqrt(2) * I)
