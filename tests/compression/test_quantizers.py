import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression as c
from exactwfa.testing import check_quantizer, strategies
from proofs_checks import naive
from proofs_checks.naive_reals import log_representative, plain_kl, real
from tests.cases import dense

skewed = st.lists(
    st.builds(lambda m, e: m << e, st.integers(1, 99), st.integers(0, 40)), min_size=1, max_size=40
)
languages = st.one_of(
    strategies.distributions(),
    skewed.map(lambda counts: dict(c.Distribution(dict(enumerate(counts))))),
)
bits = st.one_of(st.integers(1, 12), st.integers(1, 70))
log_quantizers = st.builds(
    c.LogQuantizer,
    bits,
    st.sampled_from([20, 3, "1/2", 50]),
    st.sampled_from(["midpoint", "kornai2013"]),
)
quantizers = st.one_of(
    log_quantizers,
    st.builds(c.UniformQuantizer, bits),
    st.builds(c.FixedPointQuantizer, bits),
    st.builds(c.FloatQuantizer, st.sampled_from(["float32", "float16", "bfloat16"])),
)


@settings(max_examples=400)
@given(languages, quantizers)
def test_every_bound_that_we_offer_holds_against_mpmath(p, quantizer):
    sent = {word: quantizer.representative(x) for word, x in p.items()}
    guarantees = [b.value for b in quantizer.bounds(p) if b.is_guarantee] + [quantizer.guarantee(p)]
    if not all(sent.values()):
        assert quantizer.error(p).is_infinite
        assert all(bound.is_infinite for bound in guarantees)
        return
    q = {word: x / sum(sent.values()) for word, x in sent.items()}
    assert quantizer(p) == q
    with mpmath.workprec(800):
        error = plain_kl(p, q)
        assert float(quantizer.error(p)) == pytest.approx(float(error), rel=1e-14, abs=1e-200)
        assert all(
            bound.is_infinite or error <= real(bound.refined(200).upper) for bound in guarantees
        )


@given(languages, log_quantizers)
def test_log_representatives_are_the_ideal_ones(p, quantizer):
    with mpmath.workprec(600):
        for x in p.values():
            ideal = log_representative(x, quantizer.bits, quantizer.cutoff, quantizer.rule)
            assert abs(real(quantizer.representative(x)) / ideal - 1) < mpmath.mpf(2) ** -(
                quantizer.bits + 128
            )


def test_bins_are_decided_on_their_edges():
    tiny, uniform = Fraction(1, 10**300), c.UniformQuantizer(2)
    edges = [Fraction(1, 4) - tiny, "1/4", 1, 0]
    assert [uniform.representative(x) * 8 for x in edges] == [1, 3, 7, 0]
    assert [c.FixedPointQuantizer(2).representative(x) * 4 for x in ("1/8", "3/8")] == [0, 2]
    with mpmath.workprec(2000):
        edge = Fraction(int(mpmath.exp(-5) * 10**300), 10**300)
    p = {"below": edge, "above": edge + tiny} | dict.fromkeys(range(20), (1 - 2 * edge - tiny) / 20)
    q = c.LogQuantizer(2)(p)
    assert float(q["above"] / q["below"]) == pytest.approx(math.exp(5))
    assert "zero" not in uniform({"zero": 0, "one": 1})


def test_the_spread_bound_is_nearly_reached_and_a_false_one_is_no_guarantee():
    quantizer, n = c.UniformQuantizer(12), 2**12
    p = dict.fromkeys(range(494), Fraction(4, n)) | dict.fromkeys(
        range(-424, 0), Fraction(5, n) - Fraction(1, 2**60)
    )
    p[0] += 1 - sum(p.values())
    assert 0.9999 < quantizer.error(p) / quantizer.guarantee(p) < 1
    [*_, expected] = quantizer.bounds(p)
    assert expected.condition_holds and not expected.is_guarantee
    assert quantizer.error(p) > 100 * expected.value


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


def test_the_fewest_bits():
    counts = {word: 1000 * 2**i + 7 for i, word in enumerate("abcdef")}
    coin = ew.WFA([1], {"a": [["3/7"]], "b": [["2/7"]]}, ["2/7"])
    for source, error in (
        (counts, lambda q: q.error(counts)),
        (coin, lambda q: c.quantize(coin, q).error),
    ):
        fewest = c.fewest_bits(source, "1e-5")
        assert [error(c.LogQuantizer(b)) <= 1e-5 for b in range(1, fewest + 1)] == [False] * (
            fewest - 1
        ) + [True]
    assert c.fewest_bits(counts) == c.fewest_bits(counts, c.internal_noise(counts).kl)
    assert c.fewest_bits(counts, 0, max_bits=5) is None


def test_a_pautomac_target_counts_as_probabilistic(data):
    f = ew.load(data / "pautomac" / "3.pautomac_model.txt")
    assert not f.is_probabilistic()
    result = c.quantize(f, c.LogQuantizer(10))
    assert result.measure == "KL bound"
    assert 0 < result.error < 1e-3


def float_log(p, bits=6, cutoff=20, shift=0.5, clamp=True):
    bins = np.floor(-np.log(np.where(p > 0, p, 1)) * 2**bits / cutoff)
    q = np.exp(-cutoff * ((np.minimum(bins, 2**bits - 1) if clamp else bins) + shift) / 2**bits) * (
        p > 0
    )
    return q / q.sum()


def float_uniform(p, rounding=np.floor):
    q = (np.minimum(rounding(p * 16), 15) + 0.5) * (p > 0)
    return q / q.sum()


def float_kl(p, q):
    return (p[p > 0] * np.log2(p[p > 0] / q[p > 0])).sum()


def test_correct_float_code_passes():
    assert check_quantizer(float_log, c.LogQuantizer(6), kl=float_kl) is None
    assert check_quantizer(float_uniform, c.UniformQuantizer(4), kl=float_kl) is None


@pytest.mark.parametrize(
    ("function", "reference", "kl"),
    [
        (lambda p: float_log(p, clamp=False), c.LogQuantizer(6), None),
        (lambda p: float_log(p + 1e-300), c.LogQuantizer(6), None),
        (lambda p: float_log(p).astype("f"), c.LogQuantizer(6), None),
        (lambda p: float_uniform(p, lambda x: np.ceil(x) - 1), c.UniformQuantizer(4), None),
        (None, c.LogQuantizer(6), lambda p, q: float_kl(p, q) * math.log(2)),
        (None, c.LogQuantizer(6), lambda p, q: float_kl(p, q + 1e-300)),
        (None, c.LogQuantizer(6), lambda p, q: (p * np.log2(p / q)).sum()),
    ],
)
def test_faulty_float_code_is_caught(function, reference, kl):
    with pytest.raises(AssertionError, match="To reproduce"):
        check_quantizer(function, reference, kl=kl)


def test_automata_at_the_edges_of_being_probabilistic():
    heavy = ew.WFA([1], {"a": [["0.9999999"]]}, ["0.0000005"])  # its total is 5
    assert c.quantize(heavy, c.LogQuantizer(30)).measure == "l2"
    even = ew.WFA([1], {a: [["1/5"]] for a in "abcd"}, ["1/5"])
    assert c.quantize(even, c.FixedPointQuantizer(1)).error.is_infinite
    assert c.fewest_bits(even, "1e-2", quantizer=c.FixedPointQuantizer) == 2
