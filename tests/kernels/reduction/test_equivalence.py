import random

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.arithmetic.rational_functions import at_some_point
from exactwfa.arithmetic.weights import to_scalar
from exactwfa.kernels.reduction import equivalence
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure import modular
from proofs_checks import naive
from tests.cases import automata, dense, disguised, invertible, powers, redundant_automata
from tests.engines import using


@given(redundant_automata(), st.integers(0, 99))
def test_a_change_of_basis_keeps_equality_and_the_hash(engine, f, seed):
    g = f.change_basis(invertible(f.n_states, seed))
    assert f == g
    assert hash(f) == hash(g) == hash(f.minimize())


@given(automata(outputs=[2]), automata(outputs=[2]))
def test_the_counterexample_is_the_shortlex_least(engine, f, g):
    g = g - ew.WFA.from_words({(): naive.value(g - f, ())})  # or most would differ at once
    found, expected = ew.counterexample(f, g), naive.first_nonzero_word(f - g)
    assert (f == g) == (found is None) == (expected is None)
    if found:
        assert found.word == expected
        assert (found.left, found.right) == (naive.value(f, expected), naive.value(g, expected))


@pytest.mark.parametrize(
    ("f", "g", "word"),
    [
        (powers("1/2"), powers("1/3"), ("a",)),
        (ew.WFA.from_words({"a": "1e-9"}), ew.WFA.from_words({"a": "2e-9"}), ("a",)),
        (powers(2), ew.WFA([1], {"a": [[2]], "b": [[1]]}, [1]), ("b",)),
        (powers(1), powers(1) + ew.WFA.from_words({"a" * 300: "1e-999"}), ("a",) * 300),
    ],
)
def test_pairs_that_other_tools_call_equal(engine, f, g, word):
    assert f != g
    assert ew.counterexample(f, g).word == word


def test_hashes_tell_functions_apart():
    words = naive.words("ab", 3) + [("a",) * 9 + w for w in naive.words("ab", 2)]
    assert len({hash(ew.WFA.from_words({word: 1})) for word in words}) == len(words)


def test_different_functions_mostly_have_different_hashes():
    functions = [ew.WFA.from_words({"b": 1, word: 1}) for word in ["", "a", "ab", "ba", "aabab"]]
    functions += [ew.WFA.from_words({"a" * n: 1}) for n in (7, 8)]
    assert len(set(map(hash, functions))) == len(functions)


def test_the_least_word_when_a_prime_hides_it_and_earlier_words_are_many(engine):
    f = ew.WFA.from_words({"a" * 11 + "b": 3 * 2 * 5, "b" * 12: 1})
    assert ew.counterexample(f, ew.WFA.zero()).word == tuple("a" * 11 + "b")


def test_the_least_word_behind_the_first_prime_in_a_dense_automaton():
    p, long = next(modular.primes(20)), "a" * 8
    f = disguised(ew.WFA.from_words({long + "a": p, long + "b": 1}), dense(2, 0), 0)
    with using("modular"):
        assert ew.counterexample(f, ew.WFA.zero()).word == tuple(long + "a")


ZETA_11, ZETA_13 = (sympy.exp(2 * sympy.pi * sympy.I / n) for n in (11, 13))
X = sympy.Symbol("x")


def in_a_basis_with(weight, f):
    n = f.n_states
    return f.change_basis([[weight if i == j else j == i + 1 for j in range(n)] for i in range(n)])


@pytest.mark.parametrize(("left", "right"), [(ZETA_11, ZETA_13), (sympy.sqrt(2), X), (X, ZETA_11)])
@pytest.mark.parametrize("seed", range(2))
def test_automata_whose_weights_cannot_be_combined_are_compared(engine, left, right, seed):
    rng = random.Random(seed)
    first, second = rng.sample(naive.words("ab", 3), 2)
    common = ew.WFA.from_expression("(<2>a + <-1>b)* + ab")
    f, g = (in_a_basis_with(weight, common) for weight in (left, right))
    assert f == g and hash(f) == hash(g) and ew.counterexample(f, g) is None
    f += ew.WFA.from_words({first: left})
    g += ew.WFA.from_words({second: 1})
    expected = min(first, second, key=lambda word: (len(word), word))
    assert f != g
    assert ew.counterexample(f, g).word == ew.counterexample(g, f).word == expected


def test_irrational_values_may_agree_across_such_fields():
    f, conjugate = (ew.WFA([[1], [2]], {"a": [[w]]}, [[1, 3]]) for w in (sympy.I, -sympy.I))
    assert in_a_basis_with(ZETA_11, f) == in_a_basis_with(ZETA_13, f)
    found = ew.counterexample(in_a_basis_with(ZETA_11, f), in_a_basis_with(ZETA_13, conjugate))
    assert found.word == ("a",)


def test_a_pole_at_the_first_point_does_not_stop_a_comparison():
    point = int(at_some_point(to_scalar(X)))
    assert in_a_basis_with(X - point, powers(2)) == in_a_basis_with(sympy.I, powers(2))


@pytest.mark.parametrize("modulus", [2, 2**61 - 1])
def test_large_automata_of_residues(monkeypatch, modulus):
    monkeypatch.setattr(equivalence, "_HASHED_STATES", 2)
    monkeypatch.setattr(thresholds, "LONG_ROW", 1)
    rng = random.Random(modulus)

    def row():
        return [rng.randrange(modulus) for _ in range(12)]

    def drawn():
        return ew.WFA(row(), {a: [row() for _ in range(12)] for a in "bc"}, row(), modulus=modulus)

    functions = [drawn() for _ in range(8)]
    assert len(set(map(hash, functions))) == len(functions)
    f, g = functions[:2]
    padded = g + f + ew.WFA.zero("a", modulus=modulus) - g
    assert padded == f and hash(padded) == hash(f)
    first = next(word for word in naive.words("bc", 5) if f(word) != g(word))
    assert ew.counterexample(padded, g).word == first
