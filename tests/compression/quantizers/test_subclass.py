"""A user's quantizer, written with public names alone."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression as c
from exactwfa.testing import check_quantizer
from tests.compression.helpers import HMM, needs_coder

COIN = ew.WFA([1], {"a": [["3/7"]], "b": [["1/7"]]}, ["3/7"])
SIGNED = ew.WFA([3], {"a": [["-1/3"]]}, ["1/5"])
CYCLE = ew.from_hmm([1, 0], [[0, 1], [1, 0]], [["0.45", "0.55"], [1, 0]])
counts = st.lists(st.integers(1, 10**6), min_size=1, max_size=8)


class RoundUp(c.Quantizer):
    def __init__(self, bits):
        self.bins = 2**bits

    def representative(self, probability):
        return Fraction(math.ceil(probability * self.bins), self.bins)


class Sending(c.Quantizer):
    def __init__(self, function):
        self.function = function

    def representative(self, probability):
        return self.function(probability)


@given(counts, st.integers(1, 12))
def test_the_error_is_the_kl_and_within_the_guarantee(weights, bits):
    total = sum(weights)
    sent = [-(-x * 2**bits // total) for x in weights]
    pairs = [(x / total, y / sum(sent)) for x, y in zip(weights, sent, strict=True)]
    error = RoundUp(bits).error(weights)
    assert float(error) == pytest.approx(sum(p * math.log2(p / q) for p, q in pairs), abs=1e-12)
    assert error.lower <= RoundUp(bits).guarantee(weights).upper


def test_a_lost_word_makes_the_error_and_the_guarantee_infinite():
    nearest = Sending(round)
    assert nearest.error([1, 9]).is_infinite
    assert nearest.guarantee([1, 9]).is_infinite


@pytest.mark.parametrize("f", [COIN, SIGNED, HMM, CYCLE])
@pytest.mark.parametrize(
    "ours", [c.LogQuantizer(5), c.FixedPointQuantizer(1), c.UniformQuantizer(3)]
)
def test_a_copy_of_one_of_ours_quantizes_as_it_does(f, ours):
    expected = c.quantize(f, ours)
    result = c.quantize(f, Sending(ours.representative))
    assert result.automaton == expected.automaton
    assert float(result.error) == float(expected.error)


def test_a_process_goes_on_if_everything_is_sent_as_0():
    result = c.quantize(CYCLE, Sending(lambda _: 0))
    assert result.automaton([1, 0, 1]) == 1
    assert result.error.is_infinite


def test_fewest_bits():
    assert c.fewest_bits([5, 3], 0, quantizer=RoundUp) == 3
    f = ew.WFA([1], {"a": [["5/16"]]}, ["11/16"])
    assert c.fewest_bits(f, 0, quantizer=RoundUp) == 4


def test_it_is_a_reference_for_check_quantizer():
    def rounded(p, rounding):
        sent = rounding(16 * p)
        return sent / sent.sum()

    check_quantizer(lambda p: rounded(p, np.ceil), RoundUp(4), cases=40)
    with pytest.raises(AssertionError):
        check_quantizer(lambda p: rounded(p, np.round), RoundUp(4), cases=40)


@needs_coder
@pytest.mark.parametrize("f", [COIN, HMM])
def test_packing_is_refused_and_the_advice_works(f, tmp_path):
    result = c.quantize(f, RoundUp(4))
    with pytest.raises(ew.InputError, match=r"RoundUp: save result\.automaton as JSON"):
        ew.save(result, tmp_path / "f.ewz")
    assert not list(tmp_path.iterdir())
    with pytest.raises(ew.InputError, match="model_cost"):
        _ = result.model_cost
    ew.save(result.automaton, tmp_path / "f.json")
    assert ew.load(tmp_path / "f.json") == result.automaton


@pytest.mark.parametrize("sent", [None, -1, 0.3, "1/2"])
def test_a_bad_representative_is_named(sent):
    with pytest.raises(ew.InputError, match=r"Sending\.representative.*a Fraction or an int"):
        Sending(lambda _: sent).error([1, 2])


def test_an_override_that_would_be_ignored_is_refused():
    with pytest.raises(ew.InputError, match="subclass Quantizer itself"):

        class Halved(c.UniformQuantizer):
            def representative(self, probability):
                return probability / 2
