"""Random distributions and quantizers, and the published tables of the slides."""

import csv
from decimal import Decimal
from importlib.util import find_spec

import pytest
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression as c
from exactwfa.testing import strategies

bits = st.one_of(st.integers(1, 12), st.integers(1, 70))


HUB = c.Model("hub")
HMM = ew.from_hmm(
    ["0.6", "0.4"], [["0.7", "0.3"], ["0.2", "0.8"]], [["0.9", "0.1"], ["0.35", "0.65"]], "ab"
)

needs_coder = pytest.mark.skipif(not find_spec("constriction"), reason="constriction is absent")


def published(data, name):
    return list(
        csv.DictReader(
            (data / "hungarian" / f"published_{name}.tsv").read_text().splitlines(), delimiter="\t"
        )
    )


def prints_as(value, text):
    return Decimal(float(value)).quantize(Decimal(text)) == Decimal(text)


skewed = st.lists(
    st.builds(lambda m, e: m << e, st.integers(1, 99), st.integers(0, 40)), min_size=1, max_size=40
)


languages = st.one_of(
    strategies.distributions(),
    skewed.map(lambda counts: dict(c.Distribution(dict(enumerate(counts))))),
)


log_quantizers = st.builds(
    c.LogQuantizer,
    bits,
    st.sampled_from([20, 3, "1/2", 50]),
    st.sampled_from(["midpoint", "kornai2013"]),
)
