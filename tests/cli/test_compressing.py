import json
import random

import pytest

import exactwfa as ew
from exactwfa import compression as c
from tests.compression.helpers import needs_coder


@pytest.fixture
def table(file):
    return file("un#do\t900\nun#tie\t310\nre#do\t290\nre#tie\t100\ndo$\t7\n")


def test_compress_reports_plots_and_writes_the_shortest_description(run, table, tmp_path):
    status, out, _ = run("compress", table, "--plot", "costs.svg", "-o", "best.json")
    assert (status, out.count("shortest")) == (0, 1)
    assert "under the noise" in out
    assert "Each KL is in bits per sequence" in out
    assert ew.load("best.json").total() == 1
    assert "<svg" in (tmp_path / "costs.svg").read_text()


def test_the_winner_has_the_least_total(run, table):
    result = json.loads(run("compress", table, "--json", "--no-search")[1])
    assert result["winner"]["total"] == min(row["total"] for row in result["rows"])


@needs_coder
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
