import math

import numpy as np
import pytest

import exactwfa as ew
from exactwfa import learning
from exactwfa.learning.scoring.measures import FLOOR
from tests.learning.helpers import TARGET


@pytest.fixture
def coin():
    return ew.WFA([1], {"a": [["1/2"]], "b": [["1/8"]]}, ["3/8"])


@pytest.fixture
def smooth():
    return {
        x: (1 - FLOOR) * p + FLOOR / 4
        for x, p in {"a": 1 / 2, "b": 1 / 8, None: 3 / 8, "?": 0}.items()
    }


def test_the_next_symbols_of_a_coin_are_its_smoothed_probabilities(coin, smooth):
    assert learning.next_symbols(coin, "ab") == pytest.approx(
        {x: smooth[x] for x in ("a", "b", None)}
    )


def test_the_perplexity_and_the_error_rate_of_a_coin(coin, smooth):
    result = learning.measure(coin, ["a?b", "a" * 3000])
    outcomes = ["a", "?", "b", None, *"a" * 3000, None]
    assert result.perplexity == pytest.approx(
        math.exp(-np.mean([math.log(smooth[x]) for x in outcomes]))
    )
    assert (result.wer, result.unknown_symbols, result.negative_predictions) == (4 / 3005, 1, 0)


def test_the_next_symbol_follows_the_ratio_of_prefix_probabilities():
    expected = float(TARGET.prefix_version()("abb") / TARGET.prefix_version()("ab"))
    assert learning.next_symbols(TARGET, "ab")["b"] == pytest.approx(
        (1 - FLOOR) * expected + FLOOR / 4
    )


def test_the_pautomac_score_of_a_coin(coin):
    assert learning.pautomac_score(coin, ["a", "b"], [4, 1]) == pytest.approx(0.8**-0.8 * 0.2**-0.2)


def test_negative_predictions_are_counted_and_the_loss_stays_defined():
    model = ew.WFA.from_words({"a": "11/10", "b": "-1/10"})
    result = learning.measure(model, ["a", "b", "aa"])
    assert result.negative_predictions == 1
    assert math.isfinite(result.perplexity)


def test_the_pautomac_score_refuses_a_negative_probability(coin):
    with pytest.raises(ew.InputError, match="2 probabilities"):
        learning.pautomac_score(coin, ["a", "aa"], [3, -2])
