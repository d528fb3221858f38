import math
from fractions import Fraction

import numpy as np
import pytest
import scipy.stats

import exactwfa as ew
from exactwfa import compression as c


def forms(weights):
    """The same weights as an array, a mapping and two automata, each with a p to go with it."""
    table = dict(zip(["a", "b"], weights, strict=True))
    tree = ew.WFA.from_words(table)
    return [list(weights), table, tree, (tree + tree) / 2]


def pairings(p, q):
    (array, *ours), (other, *theirs) = forms(p), forms(q)
    return [(array, other), *((x, y) for x in ours for y in theirs)]


@pytest.mark.parametrize("total", ["1.000006", "0.999994", "1.0004", "0.9996", "1/3", "70"])
def test_the_kl_of_p_from_itself_is_zero(total):
    weights = [Fraction(total) * 3 / 10, Fraction(total) * 7 / 10]
    for p, q in pairings(weights, weights):
        assert c.kl(p, q) == 0
        assert float(c.cross_entropy(p, q)) == pytest.approx(float(c.entropy(weights)))


@pytest.mark.parametrize(("total", "kept"), [("1.0005", 1), ("0.9995", 1), ("0.999", 0.999)])
def test_tables_and_automata_follow_one_rule(total, kept):
    expected = scipy.stats.entropy([1, 1], [3, 7], base=2) - math.log2(kept)
    for p, q in pairings([1, 1], [Fraction(total) * 3 / 10, Fraction(total) * 7 / 10]):
        assert float(c.kl(p, q)) == pytest.approx(expected, rel=1e-12)


def test_exact_fractions_may_lack_a_little_on_purpose():
    for p, q in pairings([1, 1], [Fraction(14999, 30000)] * 2):
        assert float(c.kl(p, q)) == pytest.approx(math.log2(15000 / 14999))


def test_a_total_past_rounding_is_refused_in_every_form():
    for p, q in pairings([1, 1], ["0.3", "0.701"]):
        with pytest.raises(ew.InputError, match="more than 1"):
            c.kl(p, q)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_softmax_that_was_summed_in_order(dtype):
    scores = np.exp(np.random.default_rng(0).normal(size=(2, 5000))).astype(np.float32)
    p, q = (scores / scores.cumsum(axis=1)[:, -1:]).astype(dtype)
    expected = scipy.stats.entropy(p.astype(float), q.astype(float), base=2)
    assert float(c.kl(p, q)) == pytest.approx(expected, rel=1e-12)


def test_thirds_in_bfloat16_are_a_distribution():
    assert c.kl([1, 1, 1], [Fraction(171, 512)] * 3) == 0


@pytest.mark.parametrize("log_of_letter", [-0.3054, -0.3055])
def test_the_misses_of_four_decimal_logarithms_may_add_up_along_a_word(log_of_letter):
    letter = [[10**log_of_letter]]
    f = ew.WFA([1], {"a": letter, "b": letter}, [0.01], floats="binary")
    assert abs(f.total() - 1) > 1e-3
    result = c.quantize(f, c.LogQuantizer(8))
    assert (result.measure, result.per) == ("KL", "sequence")
    assert float(result.error) == pytest.approx(float(c.kl(f, result.automaton)))
    assert c.kl(f.normalize(), f) == 0


def test_the_escape_code_is_not_taken_for_a_rounded_one():
    cost = c.escape_cost({"a": 9999, "x": 1}, {"a": "0.9999", "b": "0.0001"})
    expected = -0.9999 * math.log2(0.9999**2) - 0.0001 * math.log2(0.0001)
    assert float(cost) == pytest.approx(expected, rel=1e-9)
