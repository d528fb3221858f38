import random
from dataclasses import astuple
from fractions import Fraction

import pytest

import exactwfa as ew
from exactwfa.learning.algorithm import Arrays
from exactwfa.learning.measures import measured, word_values
from exactwfa.learning.samples import Sample, count_words
from exactwfa.learning.walkers import DenseWalker, SparseWalker


def test_the_sparse_and_the_dense_walker_agree_with_each_other_and_with_exact_values():
    rng, n = random.Random(0), 30
    arcs = [
        (i, rng.choice("abc"), rng.randrange(n), Fraction(rng.randint(-200, 900), 9973))
        for i in range(n)
        for _ in range(8)
    ]
    f = ew.WFA.from_arcs({0: 1, 1: "1/3"}, arcs, {i: Fraction(i + 1, 41) for i in range(n)})
    words = [rng.choices("abc", k=rng.randrange(7)) for _ in range(200)]
    sample = Sample.of(count_words([*words, "axb", "abc" * 400]), f.alphabet)
    sparse, dense = SparseWalker(f.representation), DenseWalker(Arrays(*f.to_numpy()))
    assert astuple(measured(sparse, sample)) == pytest.approx(astuple(measured(dense, sample)))
    exact = list(map(float, f.evaluate(words)))
    assert word_values(sparse, f.alphabet, words) == pytest.approx(exact, rel=1e-9, abs=1e-20)
