import math
from collections import Counter

import numpy as np
import pytest

import exactwfa as ew
from exactwfa import learning

SIGNED = ew.WFA(
    [1, 0], {"a": [["1/4", "1/5"], [0, "-1/8"]], "b": [["-1/20", 0], ["1/3", 0]]}, ["1/2", "-1/3"]
)


def test_a_probability_is_the_product_of_the_next_symbols():
    word = ("a", "a", "b")
    steps = [learning.next_symbols(SIGNED, word[:i])[a] for i, a in enumerate([*word, None])]
    assert learning.Repaired(SIGNED).probabilities([word]) == pytest.approx([math.prod(steps)])


def test_the_scores_are_those_of_measure():
    words = ["ab", "", "ab", "bxa"]
    bits = -learning.Repaired(SIGNED).log2_probabilities(words).mean()
    assert bits == pytest.approx(learning.measure(SIGNED, words).bits_per_word)


def test_samples_follow_the_probabilities():
    repaired, words = learning.Repaired(SIGNED), ew.words_up_to("ab", 3)
    counts, expected = Counter(repaired.sample(20_000)), 20_000 * repaired.probabilities(words)
    assert (abs([counts[word] for word in words] - expected) < 4 * np.sqrt(expected) + 2).all()


def test_a_seed_gives_the_same_sample():
    repaired = learning.Repaired(SIGNED)
    assert repaired.sample(50, seed=1) == repaired.sample(50, seed=1) != repaired.sample(50)


def test_the_kl_of_a_sample():
    repaired = learning.Repaired(SIGNED)
    x, y = repaired.probabilities(["a", "b"])
    kl = 0.75 * math.log2(0.75 / x) + 0.25 * math.log2(0.25 / y)
    assert repaired.kl({"a": 3, "b": 1}) == pytest.approx(kl)
