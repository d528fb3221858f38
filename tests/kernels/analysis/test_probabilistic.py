from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chisquare

import exactwfa as ew
from exactwfa.kernels.analysis import probabilistic
from exactwfa.linalg.solving.geometric import bound_on_geometric_sum, geometric_sum
from proofs_checks import naive
from tests.cases import automata, powers
from tests.kernels.analysis.helpers import COIN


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
    [exact] = geometric_sum(f.transition_sum(), f.final).T.lists()
    bound = bound_on_geometric_sum(f.transition_sum(), f.final)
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


def test_a_tolerance_is_any_float():
    f = ew.WFA([1], {"a": [[0.1]]}, [0.9], floats="binary")
    assert f.is_probabilistic(1e-9)
    assert not f.is_probabilistic(1e-20)


def test_a_coin_is_probabilistic():
    assert COIN.is_probabilistic()


def test_too_much_mass_passes_only_within_a_tolerance():
    assert not (2 * COIN).is_probabilistic()
    assert (2 * COIN).is_probabilistic(tolerance="1/4")


def test_an_automaton_that_never_stops_or_has_a_negative_weight_is_not_probabilistic():
    assert not ew.WFA([1], {"a": [[1]]}, [0]).is_probabilistic()  # it never stops
    assert not ew.WFA([1], {"a": [[2]]}, [-1]).is_probabilistic()
    assert not ew.WFA.zero().is_probabilistic()


def test_normalizing_counts_divides_them_by_their_total():
    counts = ew.WFA.from_words({"a": 3, "ab": 1})
    assert counts.normalize().is_probabilistic()
    assert counts.normalize() == counts / 4


def test_samples_are_seeded_and_follow_the_distribution():
    f = 3 * COIN + ew.WFA.from_words({"bb": 1})
    words = f.sample(20_000, seed=1)
    assert words[:50] == f.sample(50, seed=1) != f.sample(50, seed=2)
    counts = Counter(words)
    for word in naive.words("ab", 2):
        expected = 20_000 * float(f(word)) / 4
        assert abs(counts[word] - expected) < 4 * expected**0.5


def test_negative_values_cannot_be_sampled():
    with pytest.raises(ew.InputError, match="the prefix a has a negative weight"):
        powers("-1/2").sample(1)


@given(automata(outputs=[2]))
def test_the_search_for_a_negative_value_finds_the_first_one(f):
    negative = (w for w in naive.words(f.alphabet, 4) if min(naive.value(f, w)) < 0)
    assert f.find_negative(4) == next(negative, None)


def test_a_row_that_adds_up_to_too_little_is_not_probabilistic():
    assert not ew.WFA([1], {"a": [["1/4"]]}, ["1/4"]).is_probabilistic()


def test_the_search_for_a_negative_value_passes_over_positive_multiples_only():
    flipping = ew.WFA([1, 0], {"a": [[-2, 0], [0, 0]], "b": [[0, 1], [0, 0]]}, [0, 1])
    assert flipping.find_negative(3) == ("a", "b")
    assert ew.WFA([-1], {"a": [[2]]}, [-1]).find_negative(10**12) is None


def test_the_search_for_a_negative_value_takes_letters_in_order():
    two = ew.WFA.from_arcs({0: 1, 1: 1}, [(0, "b", 2, 1), (1, "a", 2, 1)], {2: -1})
    assert two.find_negative(1) == ("a",)
