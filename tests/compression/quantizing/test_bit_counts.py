import pytest

import exactwfa as ew
from exactwfa import compression as c


@pytest.fixture
def counts():
    return {word: 1000 * 2**i + 7 for i, word in enumerate("abcdef")}


def test_the_fewest_bits_are_the_first_that_meet_the_error(counts):
    coin = ew.WFA([1], {"a": [["3/7"]], "b": [["2/7"]]}, ["2/7"])
    for source, error in (
        (counts, lambda q: q.error(counts)),
        (coin, lambda q: c.quantize(coin, q).error),
    ):
        fewest = c.fewest_bits(source, "1e-5")
        assert [error(c.LogQuantizer(b)) <= 1e-5 for b in range(1, fewest + 1)] == [False] * (
            fewest - 1
        ) + [True]


def test_the_default_error_is_the_internal_noise(counts):
    assert c.fewest_bits(counts) == c.fewest_bits(counts, c.internal_noise(counts).kl)


def test_an_error_that_no_allowed_number_of_bits_meets_gives_none(counts):
    assert c.fewest_bits(counts, 0, max_bits=5) is None


def test_a_sample_that_hardly_repeats_gives_no_target():
    sentences = {f"sentence {i}": 1 + (i < 20) for i in range(500)}
    with pytest.raises(ew.InputError, match="missing from the other"):
        c.fewest_bits(sentences)
