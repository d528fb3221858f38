import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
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
