import math
import random
from fractions import Fraction

import pytest

import exactwfa as ew
from benchmarks.sparse_models import ngram, zipf_sentences
from exactwfa.kernels.analysis.paired_norms import norm_on_pairs


def model(seed, signs):
    f, rng = ngram(zipf_sentences(40, 9, seed), 3), random.Random(seed)
    arcs = [(i, a, j, x * rng.choice(signs)) for i, a, j, x in f.arcs()]
    return ew.WFA.from_arcs(dict(enumerate(f.initial)), arcs, dict(enumerate(f.final)))


@pytest.mark.parametrize("signs", [[1], [1, -1]])
def test_the_distance_of_two_trigrams_encloses_that_from_exact_inner_products(signs):
    f, g = model(0, signs), model(1, signs)
    found = norm_on_pairs((f - g).representation).refined(200)
    assert found.lower**2 <= f.inner(f) - 2 * f.inner(g) + g.inner(g) <= found.upper**2


def test_a_tiny_distance_keeps_its_digits():
    f, gap = model(2, [1, -1]), Fraction(1, 10**60)
    found = norm_on_pairs((f - f * (1 + gap)).representation)
    assert found.lower**2 <= gap**2 * f.inner(f) <= found.upper**2
    assert found.upper - found.lower < found.upper / 10**15


def test_the_squares_of_all_outputs_add_up():
    f, g = model(3, [1]), model(4, [1, -1])
    found = norm_on_pairs(ew.stack([f, g]).representation)
    assert found.lower**2 <= f.inner(f) + g.inner(g) <= found.upper**2


def test_a_divergent_sum_is_not_enclosed():
    f = ew.WFA.from_arcs({0: 1}, [(i, "a", (i + 1) % 110, 2) for i in range(110)], {0: 1})
    assert norm_on_pairs(f.representation) is None
    assert float(ew.l2_distance(f, f / 2)) == math.inf
