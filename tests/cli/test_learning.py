import json

import pytest

import exactwfa as ew
from exactwfa import learning
from tests.learning.helpers import TARGET


@pytest.fixture
def samples(file):
    return [
        file("\n".join(" ".join(w) or "\\e" for w in TARGET.sample(400, seed=i)), f"{i}.txt")
        for i in range(3)
    ]


def test_learn_writes_the_model_whose_perplexity_it_prints(run, samples):
    a, b, c = samples
    status, out, _ = run("learn", a, "--related", b, c, "--test", b, "--json")
    result = json.loads(out)
    assert status == 0
    assert learning.measure(ew.load("0.wfa.json"), ew.load_words(b)).perplexity == pytest.approx(
        result["test"]["perplexity"]
    )


def test_learn_replaces_neither_an_earlier_model_nor_its_input(run, samples):
    a = samples[0]
    run("learn", a)
    assert "exists" in run("learn", a)[2]
    assert "replace an input" in run("learn", a, "-o", a)[2]
