"""Sampling from a large automaton whose exact normalization is long."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import chisquare

import exactwfa as ew
from exactwfa.kernels.analysis import probabilistic
from exactwfa.linalg.geometric import bound_on_geometric_sum, geometric_sum


def unnormalized(n, mass=0.6):
    rng = np.random.default_rng(0)
    transitions = rng.random((2, n, n)) * rng.random((2, n, 1)) * 2 * mass / n
    return ew.WFA.from_floats(rng.random(n) ** 9, transitions, rng.random(n) ** 3)


def fits(f, words):
    short, seen, total = ew.words_up_to(f.alphabet, 2), Counter(words), f.total()
    expected = [float(len(words) * x / total) for x in f.evaluate(short)]
    counts = [seen[word] for word in short]
    rest = len(words) - sum(counts), len(words) - sum(expected)
    return chisquare([*counts, rest[0]], [*expected, rest[1]]).pvalue > 0.001


def test_the_bound_is_just_above_the_exact_masses():
    f = unnormalized(35).representation
    [exact] = geometric_sum(f.any_symbol(), f.final).T.lists()
    bound = bound_on_geometric_sum(f.any_symbol(), f.final)
    assert all(x < h < x + x / 10**6 for x, h in zip(exact, bound, strict=True))


def test_words_are_drawn_in_proportion_to_their_values():
    f = unnormalized(35)
    assert fits(f, f.sample(8000))


def test_a_loose_bound_only_makes_walks_start_again(monkeypatch):
    def loose(ratio, right):
        return geometric_sum(ratio, right.map(lambda x: x + x.numerator % 2)).T.lists()[0]

    monkeypatch.setattr(probabilistic, "bound_on_geometric_sum", loose)
    f = unnormalized(35)
    assert fits(f, f.sample(4000))


def test_a_sum_that_diverges_cannot_be_sampled():
    with pytest.raises(ew.DivergenceError):
        unnormalized(35, mass=3).sample(1)


def test_weights_beyond_the_range_of_floats_are_normalized_exactly():
    f = unnormalized(31)
    assert (f * Fraction(10) ** 400).sample(5) == f.normalize().sample(5)
