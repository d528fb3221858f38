"""Screened bases of words, against the naive rank."""

from fractions import Fraction

import pytest

import exactwfa as ew
from benchmarks.sparse_models import ngram, zipf_sentences
from exactwfa.kernels.words import step_words
from exactwfa.linalg.closure import modular
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.closure.screening import Screening
from proofs_checks import naive


def screened(f, dimension, least=False):
    parts = f.representation
    return Screening(parts.initial, parts.matrices).basis_steps(dimension, least)


@pytest.mark.parametrize("columns", [1, 3, 256])
@pytest.mark.parametrize("seed", range(4))
def test_the_words_are_the_naive_basis(columns, seed, monkeypatch):
    monkeypatch.setattr("exactwfa.linalg.thresholds.SCREENING_COLUMNS", columns)
    f = ngram(zipf_sentences(3, 5, seed), 3).minimize().reverse()
    words = step_words(screened(f, f.n_states), f.alphabet)
    assert list(words) == [word for word, _ in naive.prefix_basis(f)]


def test_it_gives_up_where_the_prime_hides_a_dimension_or_divides_a_denominator():
    p = next(modular.primes(2))
    for weight in p, Fraction(1, p):
        with pytest.raises(GaveUp):
            screened(ew.WFA([1, 0], {"a": [[0, weight], [0, 0]]}, [0, 1]), 2)


def test_it_does_not_claim_the_earliest_words():
    with pytest.raises(GaveUp):
        screened(ew.WFA([1], {"a": [[1]]}, [1]), 1, least=True)
