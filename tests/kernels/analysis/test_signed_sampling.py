"""Samples from automata with negative weights, against the exact probabilities."""

import random
from collections import Counter
from contextlib import nullcontext
from fractions import Fraction
from itertools import product

import pytest
from scipy.stats import chisquare

import exactwfa as ew
from exactwfa.kernels.analysis import signed_sampling
from tests.engines import as_if_large

PROBABILISTIC = ew.WFA(
    ["1/3", "2/3", 0],
    {
        "a": [["1/4", 0, "1/8"], [0, 0, "1/2"], [0, "1/5", 0]],
        "b": [[0, "1/8", 0], [0, 0, 0], ["1/5", 0, "1/5"]],
    },
    ["1/2", "1/2", "2/5"],
)
HUGE = 10**60
SIGNED = {
    "canonical": PROBABILISTIC.canonical(),
    "skewed": PROBABILISTIC.change_basis([[1, HUGE, 0], [1, HUGE + 1, -HUGE], [0, 0, 1]]),
    # Such as (1 + (-1)^n / 2) / 2^n, times 5.
    "not normalized": ew.WFA.from_expression("<10>(<1/4>a + <1/4>b)* + <5>(<-1/4>a + <-1/4>b)*"),
}


@pytest.fixture(params=[nullcontext, as_if_large])
def routes(request, monkeypatch):
    if request.param is as_if_large:
        monkeypatch.setattr(signed_sampling, "_EnclosedPrefix", signed_sampling._ExactPrefix)
    with request.param():
        yield


def assert_follows(f, words):
    counts = Counter(words)
    short = [word for k in range(4) for word in product("ab", repeat=k)]
    assert not any(counts[word] for word in short if not f(word))
    possible = [word for word in short if f(word)]
    observed = [counts[word] for word in possible]
    expected = [float(f(word) / f.total()) * len(words) for word in possible]
    rest = [len(words) - sum(observed)], [len(words) - sum(expected)]
    assert chisquare(observed + rest[0], expected + rest[1]).pvalue > 1e-3


@pytest.mark.parametrize("name", SIGNED)
def test_words_are_drawn_with_their_probabilities(name, routes):
    f = SIGNED[name]
    assert not f.representation.is_nonnegative
    words = f.sample(3000, seed=1)
    assert_follows(f, words)
    assert words[:20] == f.sample(20, seed=1) != f.sample(20, seed=2)


def test_close_calls_do_not_bias_the_draw(monkeypatch):
    monkeypatch.setattr(signed_sampling, "_RANDOM_BITS", 1)
    monkeypatch.setattr(signed_sampling, "_FIRST_BITS", 2)
    assert_follows(SIGNED["canonical"], SIGNED["canonical"].sample(3000))


@pytest.mark.parametrize("size", [Fraction(1, 2), Fraction(1, 10**300)])
def test_a_negative_prefix_or_word_is_named_however_small(size, routes):
    for table, message in [
        ({"a": 1, "abb": -size}, "the prefix ab has a negative weight"),
        ({"ab": 1, "a": -size}, "the word a has a negative value"),
    ]:
        f = ew.WFA.from_words(table)
        rng = random.Random(0)
        n = f.n_states
        basis = [
            [Fraction(rng.randint(1, 9), 7) if j >= i else 0 for j in range(n)] for i in range(n)
        ]
        with pytest.raises(ew.InputError, match=message):
            f.change_basis(basis).sample(5)


def test_a_total_that_is_not_positive_is_refused():
    with pytest.raises(ew.InputError, match="sum of all its values is negative"):
        (-PROBABILISTIC).sample(1)
    with pytest.raises(ew.InputError, match="sum of all its values is 0"):
        ew.WFA.from_expression("a + <-1>b").sample(1)
    with pytest.raises(ew.DivergenceError):
        ew.WFA.from_expression("(<-2>a)*").sample(1)
