import math

import pytest

import exactwfa as ew
from exactwfa import compression as c
from tests.compression.helpers import prints_as, published


def test_the_unigram_table(data):
    p = ew.load_counts(data / "hungarian" / "sze_toks.count")
    table = c.unigram_table(p)
    for row, symbol in zip(published(data, "unigram"), "SUMEPI", strict=True):
        assert all(map(prints_as, table[symbol], (row["f_O"], row["P_O"], row["KL_O"])))
    assert prints_as(c.discard_cost(p, "MEI"), "0.036")


def test_a_rare_letter_is_not_taken_for_rounding():
    counts = {"a": 9999, "ab": 1}
    assert float(c.discard_cost(counts, "b")) == pytest.approx(-math.log2(0.9999))
    assert c.discard_cost(counts, "a").is_infinite
