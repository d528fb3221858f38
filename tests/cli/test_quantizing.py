import json

import pytest

import exactwfa as ew
from exactwfa import compression as c
from tests.cli.helpers import TWICE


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


def test_quantize_writes_a_packed_file_that_other_commands_read(run, tmp_path):
    model = "(<1/3>a + <1/5>b)*<7/15>"
    [row] = json.loads(
        run("quantize", model, "--normalize", "--bits", 9, "--json", "-o", "q.ewz")[1]
    )["rows"]
    assert (tmp_path / "q.ewz").stat().st_size == pytest.approx(row["cost"] / 8, abs=24)
    assert run("total", "q.ewz")[:2] == (0, "1\n")


def test_quantize_normalizes_an_expression_on_request(run):
    assert json.loads(run("quantize", TWICE, "--normalize", "--json")[1])["measure"] == "KL bound"


def test_a_tiny_error_is_not_printed_as_zero(run):
    arguments = "quantize", "<2/3>(<1/3>a)*", "--normalize", "--bits", 600
    assert "e-36" in run(*arguments)[1]
    assert "e-36" in json.loads(run(*arguments, "--json")[1])["rows"][0]["error"]
