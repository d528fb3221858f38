import exactwfa as ew
from exactwfa import compression as c
from tests.compression.helpers import prints_as, published


def test_the_unigram_table(data):
    p = ew.load_counts(data / "hungarian" / "sze_toks.count")
    table = c.unigram_table(p)
    for row, symbol in zip(published(data, "unigram"), "SUMEPI", strict=True):
        assert all(map(prints_as, table[symbol], (row["f_O"], row["P_O"], row["KL_O"])))
    assert prints_as(c.discard_cost(p, "MEI"), "0.036")
