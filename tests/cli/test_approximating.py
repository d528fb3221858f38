import json
import math
import re
from fractions import Fraction

import pytest

import exactwfa as ew
from tests.cases import SCALAR


def test_approximate_writes_a_model_at_the_distance_that_it_prints(run):
    ew.save(SCALAR, "f.json")
    status, printed, _ = run("approximate", "f.json", "--states", 2, "-o", "g.json", "--json")
    assert (status, ew.load("g.json").n_states) == (0, 2)
    distance = float(json.loads(run("distance", "f.json", "g.json", "--json")[1])["l2"])
    assert float(json.loads(printed)["rows"][0]["error"]) == pytest.approx(distance, rel=1e-5)


def test_approximate_tabulates_and_plots(run, tmp_path):
    ew.save(SCALAR, "f.json")
    status, printed, _ = run("approximate", "f.json", "--plot", "errors.png")
    assert (status, [line.split()[0] for line in printed.splitlines()[2:]]) == (0, list("01234"))
    assert (tmp_path / "errors.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("more", [["-o", "g.json"], ["--states", 1, "-o", "f.json"]])
def test_approximate_needs_a_size_and_keeps_its_input(run, more):
    ew.save(SCALAR, "f.json")
    assert run("approximate", "f.json", *more)[0] == 2
    assert ew.load("f.json") == SCALAR


COIN, MIXTURE = "(<1/2>a)*<1/2>", "(<1/4>a)*<3/8> + (<2/3>a)*<1/6>"


@pytest.mark.parametrize(
    ("models", "measure", "start"),
    [
        ((COIN, "(<1/4>a)*<1/2>"), "kl", "1\n"),
        ((COIN, COIN), "cross-entropy", "2\n"),
        ((COIN, "<1/2>(\\e + aa)"), "kl", "inf: the second model gives 0 to a\n"),
        (("a + b", "a + c"), "total-variation", "1/2\n"),
    ],
)
def test_the_distance_command_offers_the_divergences(run, models, measure, start):
    assert run("distance", *models, "--measure", measure)[:2] == (0, start)


def test_the_distance_command_shows_the_width_of_an_interval(run):
    arguments = "distance", MIXTURE, COIN, "--measure", "kl", "--work", 2
    assert re.fullmatch(r"between \S+ and \S+ \(width \S+\)\n", run(*arguments)[1])
    ends = json.loads(run(*arguments, "--json")[1])
    terms = ((3 / 8 * 0.25**n + (2 / 3) ** n / 6, 0.5 ** (n + 1)) for n in range(200))
    kl = sum(x * math.log2(x / y) for x, y in terms)
    assert Fraction(ends["lower"]) < kl < Fraction(ends["upper"])


def test_approximate_in_the_hankel_norm(run):
    model = "(<1/2>a)* + (<1/3>a)*"
    value = float(ew.WFA.from_expression(model).singular_values()[1])
    status, printed, _ = run("approximate", model, "--norm", "hankel", "--states", 1, "--json")
    data = json.loads(printed)
    assert (status, data["norm"]) == (0, "hankel")
    assert float(data["rows"][0]["error"]) == pytest.approx(value, rel=1e-5)
    assert "Hankel error" in run("approximate", model, "--norm", "hankel")[1]
    status, _, message = run("approximate", "(<1/3>a + <1/3>b)*", "--norm", "hankel")
    assert status and "one letter" in message


def test_the_singular_value_automaton_is_written(run, tmp_path):
    expression = "(<1/2>a + <1/4>b)* + (<1/3>a)*"
    run("approximate", expression, "--balanced", "-o", tmp_path / "balanced.json")
    expected = ew.WFA.from_expression(expression).balanced().automaton
    assert ew.load(tmp_path / "balanced.json").transitions == expected.transitions
