import csv
from decimal import Decimal

import exactwfa as ew
from exactwfa import compression as c


def published(data, name):
    return list(
        csv.DictReader(
            (data / "hungarian" / f"published_{name}.tsv").read_text().splitlines(), delimiter="\t"
        )
    )


def prints_as(value, text):
    return Decimal(float(value)).quantize(Decimal(text)) == Decimal(text)


def test_the_unigram_table(data):
    p = ew.load_counts(data / "hungarian" / "sze_toks.count")
    table = c.unigram_table(p)
    for row, symbol in zip(published(data, "unigram"), "SUMEPI", strict=True):
        assert all(map(prints_as, table[symbol], (row["f_O"], row["P_O"], row["KL_O"])))
    assert prints_as(c.discard_cost(p, "MEI"), "0.036")
