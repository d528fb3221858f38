import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import exactwfa as ew
from exactwfa.compression import UniformQuantizer, binned_like_kenlm, fewest_bits, kl
from exactwfa.ngrams import BackoffModel

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
MANUAL = str(EXAMPLES / "manual.arpa.gz")
SENTENCES = str(EXAMPLES / "sentences.txt")
TINY = r"""\data\
ngram 1=3
ngram 2=2
\1-grams:
-99 <s> -0.25
-0.3 </s>
-0.3 yes 0.5
\2-grams:
-0.1 <s> yes
-0.5 yes yes
\end\
"""


@pytest.fixture
def tiny(tmp_path):
    path = tmp_path / "tiny.lm"
    path.write_text(TINY)
    return str(path)


def answer(run, *arguments):
    status, out, errors = run(*arguments, "--json")
    assert status == 0, errors
    return json.loads(out)


def test_info_names_the_state_whose_sum_is_worst(run, tiny):
    facts = answer(run, "info", tiny)
    assert (facts["ngrams"], facts["worst_context"]) == ([3, 2], ["yes"])
    assert facts["greatest_sum"] == pytest.approx(10**-0.5 + 10**0.2)
    assert facts["least_sum"] == pytest.approx(10**-0.1 + 10**-0.55)


def test_eval_takes_each_line_as_a_sentence(run, tiny, tmp_path):
    (tmp_path / "text").write_bytes(b"\xef\xbb\xbfyes yes\r\n\r\nno\r\n")
    found = answer(run, "eval", tiny, "yes", "--words", str(tmp_path / "text"))
    scores = [Fraction(row["log10"]) for row in found["sentences"]]
    assert scores == list(map(Fraction, ["0.1", "-0.4", "-0.55", "-100.55"]))
    assert [row["unknown"] for row in found["sentences"]] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("bits", "perplexity"), [(8, 207.584375), (4, 207.507584), (3, 205.531133), (2, 204.618899)]
)
def test_the_binning_gives_the_perplexities_that_kenlm_prints(bits, perplexity):
    """They are those of `query` in KenLM 0.3.0, after `build_binary -q BITS -b BITS trie`."""
    sentences = Path(SENTENCES).read_text().splitlines()
    binned = binned_like_kenlm(BackoffModel.load(MANUAL), bits)
    assert binned.perplexity(sentences) == pytest.approx(perplexity, rel=1e-6)


def test_quantize_convert_and_distance_agree(run, tmp_path):
    pytest.importorskip("constriction")
    packed, text, picture = (str(tmp_path / name) for name in ("m.ewz", "m.arpa.gz", "m.svg"))
    options = "--per", "token", "--max-error", "1e-3", "-o", packed, "--plot", picture
    table = answer(run, "quantize", MANUAL, *options)
    [chosen] = [row for row in table["rows"] if row["chosen"]]
    assert chosen["bytes"] == Path(packed).stat().st_size
    assert chosen["error"] <= 1e-3
    assert (np.diff([row["error"] for row in table["rows"]]) < 0).all()
    assert "KenLM -q 8" in Path(picture).read_text()
    assert answer(run, "convert", packed, "-o", text)["ngrams"] == 8144
    distance = answer(run, "distance", MANUAL, text, "--per", "token")
    assert float(distance["kl"]) == pytest.approx(chosen["error"], rel=1e-5)


def test_without_a_target_the_packed_rows_match_kenlm(run):
    pytest.importorskip("constriction")
    table = answer(run, "quantize", MANUAL)
    model = BackoffModel.load(MANUAL)
    for ours, theirs in zip(table["rows"], table["kenlm"], strict=True):
        assert ours["error"] <= theirs["error"]
        assert theirs["error"] == float(kl(model, binned_like_kenlm(model, theirs["bits"])))
    assert answer(run, "quantize", MANUAL, "--max-size", "11000")["rows"][0]["bytes"] <= 11000


def test_the_fewest_bits_of_kenlm_are_the_first_that_meet_the_error(run):
    pytest.importorskip("constriction")
    model = BackoffModel.load(MANUAL)
    errors = {bits: kl(model, binned_like_kenlm(model, bits), per="token") for bits in range(2, 8)}
    first = min(bits for bits, error in errors.items() if error <= 1e-3)
    table = answer(run, "quantize", MANUAL, "--max-error", "1e-3", "--per", "token")
    assert [row["bits"] for row in table["kenlm"] if row["fewest"]] == [first]
    assert fewest_bits(model, "1e-3", per="token") == first < fewest_bits(model, "1e-3")
    assert fewest_bits(model, "1e-3", per="token", max_bits=first - 1) is None
    with pytest.raises(ew.InputError, match="give max_error"):
        fewest_bits(model)
    with pytest.raises(ew.InputError, match="leave out the quantizer"):
        fewest_bits(model, "1e-3", quantizer=UniformQuantizer)


def test_a_small_model_converts_to_an_automaton(run, tiny, tmp_path):
    answer(run, "convert", tiny, "-o", str(tmp_path / "f.json"))
    assert float(ew.load(tmp_path / "f.json")(["yes", "yes"])) == pytest.approx(10**-0.4)


def test_another_vocabulary_gives_a_sentence(run, tiny):
    assert answer(run, "distance", tiny, MANUAL)["word"] == ["yes"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["quantize", MANUAL, "--bits", "8"], "--bits does not apply"),
        (["quantize", MANUAL, "-o", "m.ewz"], "--max-error or --max-size"),
        (["quantize", MANUAL, "--max-error", "1", "-o", "m.json"], ".ewz or .arpa"),
        (["quantize", MANUAL, "--max-error", "1", "--max-size", "9"], "does not go with"),
        (["quantize", "(a)", "--max-size", "9"], "does not apply to an automaton"),
        (["distance", MANUAL, MANUAL, "--measure", "l2"], "kl or cross-entropy"),
        (["distance", MANUAL, "(a)"], "only with another"),
        (["distance", "(a)", "(a)", "--per", "token"], "--per does not apply"),
        (["convert", "(a)", "-o", "m.arpa"], "not 'arpa'"),
    ],
)
def test_what_would_have_no_meaning_is_refused(run, arguments, cause):
    status, _, errors = run(*arguments)
    assert status == 2
    assert cause in errors


def test_a_result_does_not_replace_its_input(run, tmp_path):
    path = tmp_path / "tiny.arpa"
    path.write_text(TINY)
    assert run("quantize", str(path), "--max-error", "1", "-o", str(path))[0] == 2
    assert path.read_text() == TINY
