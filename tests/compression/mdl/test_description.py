import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression as c
from exactwfa.testing.strategies import distributions
from tests.compression.helpers import HUB


@given(distributions(alphabet="abc"), st.sampled_from(["list", "hub", "chain"]), st.data())
def test_the_automaton_is_a_distribution_with_the_stated_kl(p, kind, data):
    model, symbols = c.Model(kind), sorted(set().union(*p))
    if kind == "hub" and data.draw(st.booleans()):
        model = model.with_arc(data.draw(st.sampled_from(sorted(p))))
    if len(symbols) > 1 and data.draw(st.booleans()):
        model = model.merging(*symbols[:2])
    if "c" in symbols[2:] and not model.outliers and data.draw(st.booleans()):
        assume(any("c" not in word for word in p))
        model = model.discarding("c")
    description = c.describe(p, model, 6)
    assert description.automaton.total() == 1
    assert float(c.kl(p, description.automaton)) == pytest.approx(float(description.kl), rel=1e-13)
    assert float(description.residual) == pytest.approx(len(p) * float(description.kl))


def test_the_residual_of_counts_is_the_excess_length_of_the_sample():
    counts = {"ab": 700, "b": 200, "ba": 100}
    description = c.describe(counts, "chain", 6)
    length = -sum(n * math.log2(description.automaton(word)) for word, n in counts.items())
    shortest = -sum(n * math.log2(n / 1000) for n in counts.values())
    assert float(description.residual) == pytest.approx(length - shortest)


@pytest.mark.parametrize(("given", "weight"), [("words", 2), ("tokens", 9), (50, 50), ("7/2", 3.5)])
def test_the_residual_can_be_weighted_otherwise(given, weight):
    description = c.describe({"a": 7, "b": 2}, "list", 3, residual_weight=given)
    assert float(description.residual) == pytest.approx(weight * float(description.kl))


def test_probabilities_have_no_tokens():
    with pytest.raises(ew.InputError, match="size of the sample"):
        c.describe({"a": "1/3", "b": "2/3"}, "list", 3, residual_weight="tokens")


def test_the_least_divergences_of_the_hub_models_of_the_proquants(proquants):
    optima = [
        float(c.describe(proquants, m, 40).kl) * math.log(2) for m in (HUB, HUB.with_arc(["hogy"]))
    ]
    assert optima == pytest.approx([0.296906, 0.092545], abs=5e-7)
