import json
import sys

import pytest

import exactwfa as ew
from exactwfa import compression as c
from tests.cli.helpers import TWICE
from tests.compression.helpers import HMM, needs_coder
from tests.formats.helpers import STORED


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
    status, out, errors = run("quantize", "coin.json", "--max-error", "1e-50")
    assert status == 1
    assert "KL per sequence" in out
    assert "the least error is" in errors


def test_quantize_judges_signed_weights_in_l2(run):
    assert "l2" in run("quantize", "(<-1/3>a)*", "--quantizer", "uniform", "--bits", 8)[1]


@needs_coder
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


def test_an_hmm_is_judged_per_token_and_stays_a_process(run):
    ew.save(HMM, "hmm.json")
    status, out, _ = run("quantize", "hmm.json", "--max-error", "1e-3", "-o", "q.json")
    assert status == 0
    assert "KL bound per token" in out
    assert sum(ew.load("q.json").evaluate(["aa", "ab", "ba", "bb"])) == 1
    assert json.loads(run("quantize", "hmm.json", "--json")[1])["per"] == "token"


@pytest.mark.parametrize("options", ["--normalize", "--per sequence", "--sample words.txt"])
def test_an_hmm_is_not_judged_per_sequence(run, file, options):
    ew.save(HMM, "hmm.json")
    file("a b\n" * 50, "words.txt")
    status, out, errors = run("quantize", "hmm.json", *options.split())
    assert (status, out) == (2, "")
    assert "sequence" in errors


def test_sentences_that_hardly_repeat_are_refused_with_the_reason(run, file, coin_file):
    sentences = [" ".join(word) for word in ew.words_up_to("ab", 7)[3:]]
    sample = file("\n".join(sentences + sentences[:20]), "words.txt")
    status, out, errors = run("quantize", "coin.json", "--sample", sample)
    assert (status, out) == (2, "")
    assert "whole sequences" in errors
    assert "--max-error" in errors


def test_without_the_coder_only_packed_files_are_refused(run, file, coin_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "constriction", None)
    old, counts = file("precious", "old.ewz"), file("ab 30\nb 10\n", "counts.txt")
    for command in (
        ["quantize", "absent.json", "--bits", 8, "-o", old],  # before the model is even read
        ["compress", counts, "-o", old],
        ["total", next(STORED.glob("*.ewz"))],
    ):
        status, out, errors = run(*command)
        assert (status, out) == (2, "")
        assert "constriction" in errors
    with pytest.raises(ew.FormatError, match="constriction"):
        ew.save(c.quantize(HMM, c.LogQuantizer(8)), old)
    assert old.read_text() == "precious"
    assert run("quantize", "coin.json", "--bits", 8, "-o", "q.json")[0] == 0
    assert run("compress", counts, "-o", "best.json")[0] == 0
