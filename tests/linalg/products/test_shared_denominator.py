import random
from collections import Counter
from fractions import Fraction

import pytest

import exactwfa as ew
from exactwfa.linalg.products import shared_denominator


@pytest.mark.parametrize("growth", [1, 16])
@pytest.mark.parametrize("length", [9, 30, 70])
def test_sums_of_unlike_fractions_agree_with_plain_arithmetic(length, growth, monkeypatch):
    monkeypatch.setattr(shared_denominator, "_MOST_GROWTH", growth)
    rng, n = random.Random(length), 120
    totals = [rng.randrange(2**7, 2**9) for _ in range(n)]
    arcs = [
        (i, a, j, Fraction(rng.randint(-9, 9), totals[i]))
        for i in range(n)
        for a in "ab"
        for j in rng.sample(range(n), 2)
    ]
    f = ew.WFA.from_arcs({0: Fraction(1, 3)}, arcs, {i: Fraction(1, i + 1) for i in range(n)})
    word = rng.choices("ab", k=length)
    vector = {0: Fraction(1, 3)}
    for letter in word:
        before, vector = vector, Counter()
        for i, a, j, x in arcs:
            if a == letter and i in before:
                vector[j] += before[i] * x
    assert f(word) == sum(x / (i + 1) for i, x in vector.items())
