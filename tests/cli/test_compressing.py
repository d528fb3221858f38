import json
import math
import random
import re
from fractions import Fraction

import pytest

import exactwfa as ew
from exactwfa import compression as c


@pytest.fixture
def table(file):
    return file("un#do\t900\nun#tie\t310\nre#do\t290\nre#tie\t100\ndo$\t7\n")


def test_compress_reports_plots_and_writes_the_shortest_description(run, table, tmp_path):
    status, out, _ = run("compress", table, "--plot", "costs.svg", "-o", "best.json")
    assert (status, out.count("shortest")) == (0, 1)
    assert "under the noise" in out
    assert ew.load("best.json").total() == 1
    assert "<svg" in (tmp_path / "costs.svg").read_text()


def test_the_winner_has_the_least_total(run, table):
    result = json.loads(run("compress", table, "--json", "--no-search")[1])
    assert result["winner"]["total"] == min(row["total"] for row in result["rows"])


@pytest.fixture
def coin_file(run):
    ew.save(ew.WFA([1], {"a": [["3/7"]], "b": [["2/7"]]}, ["2/7"]), "coin.json")


def test_quantize_writes_the_model_with_the_fewest_bits_that_suffice(run, coin_file):
    status, out, _ = run(
        "quantize", "coin.json", "--max-error", "1e-5", "-o", "q.json", "--plot", "q.png", "--json"
    )
    assert (status, json.loads(out)["chosen"]) == (0, c.fewest_bits(ew.load("coin.json"), "1e-5"))
    assert ew.load("q.json").is_probabilistic()


def test_quantize_says_no_where_no_number_of_bits_suffices(run, coin_file):
    assert run("quantize", "coin.json", "--max-error", "1e-50")[0] == 1


def test_quantize_judges_signed_weights_in_l2(run):
    assert "l2" in run("quantize", "(<-1/3>a)*", "--quantizer", "uniform", "--bits", 8)[1]


def test_compress_writes_a_file_of_the_length_that_it_prints(run, file, tmp_path):
    rng = random.Random(0)
    words = {"".join(rng.choices("abcdefgh", k=6)): 5000 // rank for rank in range(1, 700)}
    table = file("".join(f"{word} {n}\n" for word, n in words.items()))
    result = json.loads(run("compress", table, "--max-bits", 8, "--json", "-o", "best.ewz")[1])
    winner, size = result["winner"], (tmp_path / "best.ewz").stat().st_size
    assert winner["model"] == "list"
    assert size == pytest.approx((winner["strings"] + winner["arcs"]) / 8, abs=24)
    assert float(c.kl(words, ew.load("best.ewz"))) == pytest.approx(winner["kl"])


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ([], "weighted by the number of tokens: 12."),
        (["--residual-weight", "words"], "weighted by the number of distinct words: 2."),
        (["--residual-weight", "1000"], "weighted by the given number: 1000."),
    ],
)
def test_compress_says_how_the_residual_is_weighted(run, file, options, line):
    assert line in run("compress", file("ab 9\nb 3\n"), "--max-bits", 2, *options)[1]


def test_quantize_writes_a_packed_file_that_other_commands_read(run, tmp_path):
    model = "(<1/3>a + <1/5>b)*<7/15>"
    [row] = json.loads(
        run("quantize", model, "--normalize", "--bits", 9, "--json", "-o", "q.ewz")[1]
    )["rows"]
    assert (tmp_path / "q.ewz").stat().st_size == pytest.approx(row["cost"] / 8, abs=24)
    assert run("total", "q.ewz")[:2] == (0, "1\n")


@pytest.mark.parametrize("command", ["convert", "minimize"])
def test_a_model_that_is_not_quantized_is_not_packed(run, tmp_path, command):
    status, _, error = run(command, "a+b", "-o", "q.ewz")
    assert (status, (tmp_path / "q.ewz").exists()) == (2, False)
    assert "quantize" in error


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
