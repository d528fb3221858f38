import math
from fractions import Fraction

import mpmath
import pytest

import exactwfa as ew
from exactwfa.ngrams import BackoffModel
from exactwfa.ngrams.scoring import score
from tests.ngrams import naive


def test_a_model_describes_itself(file):
    model = BackoffModel.load(file(naive.TINY))
    assert (model.order, model.counts) == (2, (4, 3))
    assert model.vocabulary == ("</s>", "<s>", "a", "b")
    assert repr(model) == "<BackoffModel of order 2 with 4 words and 7 n-grams>"


def test_scores_worked_by_hand(file):
    model = BackoffModel.load(file(naive.TINY))
    assert model.log10_probability(" a\tb\n") == Fraction("-0.6")
    assert model.log10_probability([]) == Fraction("-1.2")
    assert model.log10_probability(["a", "new"]) == Fraction("-101.05")
    assert model.log10_probability("a\xa0b") == Fraction("-101.2")
    assert model.perplexity(["a new"], unknown=False) == pytest.approx(10**0.4)


@pytest.mark.parametrize("seed", range(15))
def test_scores_are_those_of_a_dictionary(file, seed):
    table = naive.random_model(seed)
    model = BackoffModel.load(file(naive.as_arpa(table)))
    sentences = naive.random_sentences(table, ["new", "<unk>", "<UNK>", "<s>", "</s>"])
    tokens = [naive.token_scores(table, sentence) for sentence in sentences]
    scores = score(model.tables, sentences)
    assert scores.log10_probabilities() == [sum(log for log, _ in row) for row in tokens]
    assert scores.unknown_counts == [sum(unknown for _, unknown in row) for row in tokens]
    for counted in True, False:
        logs = [log for row in tokens for log, unknown in row if counted or not unknown]
        expected = 10 ** float(-sum(logs) / len(logs))
        assert model.perplexity(iter(sentences), counted) == pytest.approx(expected, rel=1e-11)


def test_an_impossible_sentence(file):
    model = BackoffModel.load(file(naive.TINY.replace("-0.2\t", "-inf\t")))
    assert model.log10_probability("a b") == -math.inf
    assert model.perplexity(["a b", "a"]) == math.inf
    assert model.to_wfa()("ab") == 0
    assert model.log10_probability("a") == Fraction("-1.05")


@pytest.mark.parametrize("sentences", ["a b", [], [None], [[1]], [b"a"], None])
def test_what_is_no_list_of_sentences_is_refused(file, sentences):
    with pytest.raises(ew.InputError, match="sentence"):
        BackoffModel.load(file(naive.TINY)).perplexity(sentences)


@pytest.mark.parametrize("seed", range(10))
def test_the_automaton_has_the_probabilities_up_to_the_stated_rounding(file, seed):
    table = naive.random_model(seed)
    model = BackoffModel.load(file(naive.as_arpa(table)))
    f = model.to_wfa()
    assert set(f.alphabet) == set(model.vocabulary) - {"<s>", "</s>"}
    with mpmath.workdps(50):
        for sentence in naive.random_sentences(table):
            log = naive.log10_probability(table, sentence)
            value = f(sentence)
            expected = mpmath.power(10, mpmath.mpf(log.numerator) / log.denominator)
            error = abs(mpmath.mpf(value.numerator) / value.denominator / expected - 1)
            assert error <= 1e-16 * model.order * (len(sentence) + 1)


def test_a_large_automaton_is_refused(file):
    words = ["<s>", "</s>", *map(str, range(800))]
    table = {(word,): ("-3", "") for word in words} | {("1", "2"): ("-1", "")}
    with pytest.raises(ew.LimitError, match="arcs"):
        BackoffModel.load(file(naive.as_arpa(table))).to_wfa()
    with pytest.raises(ew.LimitError, match="power of ten"):
        BackoffModel.load(file(naive.TINY.replace("-0.7", "-1e30"))).to_wfa()
