import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression as c
from exactwfa.testing import strategies
from proofs_checks import naive
from tests.cases import dense


@given(
    strategies.stochastic_automata(alphabet="ab", max_states=3), st.integers(2, 8), st.booleans()
)
def test_the_kl_of_an_automaton_against_a_sum_over_words(f, bits, is_deterministic):
    arcs = [(i, a, 0 if is_deterministic and a == "a" else j, x / 20) for i, a, j, x in f.arcs()]
    arcs = [
        (i, a, (i + 1) % f.n_states if is_deterministic and a == "b" else j, x)
        for i, a, j, x in arcs
    ]
    stops = {i: 1 - sum(x for source, *_, x in arcs if source == i) for i in range(f.n_states)}
    f = ew.WFA.from_arcs({0: 1}, arcs, stops, "ab")  # words past 7 letters have a mass below 4e-11
    result = c.quantize(f, c.LogQuantizer(bits))
    assert result.automaton.is_probabilistic()
    words = naive.words("ab", 7)
    pairs = zip(f.evaluate(words), result.automaton.evaluate(words), strict=True)
    summed = math.fsum(float(x) * math.log2(x / y) for x, y in pairs if x)
    assert summed <= float(result.error) + 1e-8
    if is_deterministic:
        assert result.measure == "KL"
        assert summed == pytest.approx(float(result.error), abs=1e-8)


def test_signed_weights_are_judged_in_l2():
    f = 5 * dense(3, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 23))
    result = c.quantize(f, c.FixedPointQuantizer(10))
    difference = result.automaton - f
    assert result.measure == "l2"
    assert float(result.error) == pytest.approx(float(difference.norm()), rel=1e-13)
    assert 0 < abs(result.word_error("ab")) == abs(difference("ab")) < result.error < 0.02


def test_a_pautomac_target_counts_as_probabilistic(data):
    f = ew.load(data / "pautomac" / "3.pautomac_model.txt")
    assert not f.is_probabilistic()
    result = c.quantize(f, c.LogQuantizer(10))
    assert result.measure == "KL bound"
    assert 0 < result.error < 1e-3


def test_rows_that_nearly_add_up_to_one_do_not_make_a_distribution():
    heavy = ew.WFA([1], {"a": [["0.9999999"]]}, ["0.0000005"])  # its total is 5
    with pytest.raises(ew.InputError, match="more than rounding"):
        c.quantize(heavy, c.LogQuantizer(30))


def test_too_few_bits_lose_every_word_of_an_even_distribution():
    even = ew.WFA([1], {a: [["1/5"]] for a in "abcd"}, ["1/5"])
    assert c.quantize(even, c.FixedPointQuantizer(1)).error.is_infinite
    assert c.fewest_bits(even, "1e-2", quantizer=c.FixedPointQuantizer) == 2


def test_an_automaton_that_only_needed_normalizing_has_no_error():
    f = ew.WFA.from_words({"a": "0.3333333", "b": "0.3333333", "c": "0.3333333"})
    arcs = [(0, a, 1, "0.3333333") for a in "abc"]
    result = c.quantize(ew.WFA.from_arcs({0: 1}, arcs, {1: 1}), c.LogQuantizer(3))
    assert (result.error, result.automaton) == (0, f.normalize())


@pytest.mark.parametrize("n", [2, 150])
@pytest.mark.parametrize("miss", [Fraction(-1, 10**4), Fraction(1, 10**4)])
@pytest.mark.parametrize("drift", ["0.01", "0.045", "0.07", "0.2", "1.5"])
def test_rounded_rows_have_a_kl_just_when_the_total_is_near_1(n, miss, drift):
    # A cycle in which each row misses 1, and only the last state may stop.
    stop = min(n * abs(miss) / Fraction(drift), Fraction(1, 2))
    arcs = [(i, "a", i + 1, 1 + miss) for i in range(n - 1)] + [(n - 1, "a", 0, 1 + miss - stop)]
    f = ew.WFA.from_arcs({0: 1}, arcs, {n - 1: stop})
    way = (1 + miss) ** (n - 1)
    lap = way * (1 + miss - stop)
    if lap < 1 and abs(way * stop / (1 - lap) - 1) <= Fraction(1, 10):
        assert c.quantize(f, c.LogQuantizer(8)).measure == "KL"
    else:
        with pytest.raises(ew.InputError, match="more than rounding"):
            c.quantize(f, c.LogQuantizer(8))


@pytest.mark.parametrize("rule", ["midpoint", "kornai2013"])
def test_each_row_is_binned_as_a_share_of_its_own_sum(rule):
    quantizer = c.LogQuantizer(14, rule=rule)
    rows = [[Fraction(a + 1, 210) * (1 + Fraction(i, 5000)) for a in range(20)] for i in (-2, 2)]
    arcs = [(i, a, 1 - i, x) for i, row in enumerate(rows) for a, x in enumerate(row[:-1])]
    f = ew.WFA.from_arcs({0: 1}, arcs, {i: row[-1] for i, row in enumerate(rows)})
    expected = quantizer(dict(enumerate(range(1, 21))))
    found = [(a, x) for _, a, _, x in c.quantize(f, quantizer).automaton.arcs()]
    assert sorted(found) == sorted(2 * [(a, expected[a]) for a in range(19)])
