import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.stats
from hypothesis import given

import exactwfa as ew
from exactwfa import compression as c
from exactwfa.testing.strategies import distributions
from proofs_checks.naive_reals import encloses, plain_kl, real


@given(distributions(), distributions())
def test_entropies_and_divergences_enclose_those_of_mpmath(p, other):
    q = {
        word: (Fraction(p.get(word, 0), 7) + Fraction(other.get(word, 0), 2))
        for word in [*other, *p]
    }
    with mpmath.workprec(600):
        surprise = -sum(real(x) * mpmath.log(real(x), 2) for x in p.values())
        assert encloses(c.entropy(p), surprise)
        assert encloses(c.kl(p, q), plain_kl(p, q))
        assert encloses(c.kl(p, q, unit="nats"), plain_kl(p, q) * mpmath.log(2))
        assert encloses(c.cross_entropy(p, q), plain_kl(p, q) + surprise)
        assert encloses(c.kl(p, ew.WFA.from_words(q)), plain_kl(p, q))


def test_rational_entropies_and_divergences_are_exact():
    counts = {"a": 2, "b": 1, "cd": 1, "never": 0}
    assert c.entropy(counts) == Fraction(3, 2)
    assert c.kl(counts, c.Distribution(counts)) == 0
    assert c.kl({"ab": 1, "b": 2}, {("b",): "2/3", ("a", "b"): "1/3"}, unit="nats") == 0
    assert c.kl({"a": 5}, {"a": "1/8"}) == 3


def test_nearly_equal_distributions_are_told_apart():
    p, tiny = {"a": 1, "b": 2}, Fraction(1, 10**100)
    assert 0 < c.kl(p, {"a": Fraction(1, 3) + tiny, "b": Fraction(2, 3) - tiny}) < 10 * tiny**2


PARTLY_APART = {"a": 2, "b": 1, "x": "1/2", "y": "1/2"}, {"a": "1/2", "b": "1/4", "z": "1/4"}


def test_a_word_that_q_lacks_makes_the_divergence_infinite():
    p, q = PARTLY_APART
    assert float(c.kl(p, q)) == float(c.cross_entropy(p, q)) == math.inf
    assert c.singular_mass(p, q) == Fraction(1, 4)


def test_words_that_q_lacks_can_be_ignored_censored_or_merged():
    p, q = PARTLY_APART
    assert c.kl(p, q, singular="ignore") == c.kl(p, q, singular="censor") == 0
    assert c.kl(p, {"a": 1}, singular="ignore") == Fraction(-1, 2)
    assert c.kl(c.Distribution(p).merged({"x": "z", "y": "z"}), q) == 0


def test_the_cost_of_escaping_the_words_that_q_lacks():
    p, q = PARTLY_APART
    flag = -(0.25 * math.log2(0.25) + 0.75 * math.log2(0.75))
    assert float(c.escape_cost(p, q)) == pytest.approx(flag + 0.5 * 1 + 0.25 * 2 + 0.25 * 1)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: c.kl({"a": 1}, {"a": 1, "b": "6e-4"}), "more than 1"),
        (lambda: c.kl({"a": 1}, ew.WFA.from_words({"a": 2})), "more than 1"),
        (lambda: c.kl({"a": 1}, ew.WFA.from_words({"a": 2, "b": -1})), "negative"),
        (lambda: c.entropy({"a": 0.3}), "from_floats"),
        (lambda: c.entropy({"a": -1, "b": 2}), "'a'"),
        (lambda: c.entropy({"a": 0}), "positive"),
        (lambda: c.kl({"ab": 1, ("a", "b"): 1}, {"ab": 1}), "two spellings"),
        (lambda: c.entropy({}), "positive"),
        (lambda: c.entropy({1}), "mapping"),
        (lambda: c.kl([1, 1], [1]), "equally long"),
        (lambda: c.entropy([[1, 1]]), "not a weight"),
        (lambda: c.entropy({"a": 1}, unit="bytes"), "bits, nats"),
        (lambda: c.internal_noise({"a": "1/2"}), "whole counts"),
        (lambda: c.internal_noise({"a": 1, "b": 1}), "too small"),
    ],
)
def test_what_is_no_distribution_or_no_sample_is_refused(misuse, message):
    with pytest.raises(ew.InputError, match=message):
        misuse()


@pytest.mark.parametrize("kind", [list, tuple, np.array, np.float32])
def test_lists_and_arrays_are_distributions_over_their_positions(kind):
    p, q = kind([0.1, 0, 0.2, 0.7]), kind([0.3, 0.1, 0.3, 0.3])
    assert float(c.entropy(p)) == pytest.approx(scipy.stats.entropy(p, base=2))
    assert float(c.kl(p, q)) == pytest.approx(scipy.stats.entropy(p, q, base=2))
    assert c.kl(p, p) == 0
    assert list(c.Distribution.from_floats(p)) == [0, 2, 3]
    assert c.kl(p, c.LogQuantizer(8, cutoff=20.1)(p)) < 1e-3


def test_a_total_that_was_rounded_up_is_made_one():
    q = {"a": Fraction(1, 2) + Fraction(4, 10**13), "b": Fraction(1, 2) + Fraction(4, 10**13)}
    for model in (q, ew.WFA.from_words(q)):
        assert c.kl({"a": 1, "b": 1}, model) == 0
