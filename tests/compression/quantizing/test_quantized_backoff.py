import contextlib
import itertools
import math
import random
import zlib
from fractions import Fraction

import numpy as np
import pytest

import exactwfa as ew
from exactwfa import compression as c
from exactwfa.compression.packing import backoff_ngrams, binned_backoff
from exactwfa.compression.quantizing import backoff
from exactwfa.formats import packed
from exactwfa.ngrams import BackoffModel
from tests.compression.helpers import needs_coder
from tests.formats.helpers import STORED
from tests.ngrams import naive
from tests.test_misuse import ODD

pytestmark = needs_coder

FIXTURE = STORED.parent / "version_2" / "backoff"


def random_model(seed):
    """Of order 1 to 4, far from normalized, with zeros and with prefixes and suffixes missing."""
    draw = random.Random(seed)
    model = {}
    for ngram, (_, weight) in naive.random_model(5 * seed + seed % 4).items():
        log = f"{draw.uniform(-2, 0):.5f}"
        if len(ngram) > 1 and "</s>" not in ngram and draw.random() < 0.15:
            log = draw.choice(["-inf", "-99"])
        model[ngram] = (log, weight)
    return model


def as_dictionary(path):
    rows = [line.split("\t") for line in path.read_text("utf-8").split("\n") if "\t" in line]
    return {tuple(row[1].split(" ")): (row[0], "".join(row[2:])) for row in rows}


def weight(model, ngram):
    if ngram in model:
        return 10 ** float(model[ngram][0])
    return 10 ** float(model.get(ngram[:-1], ("", ""))[1] or 0) * weight(model, ngram[1:])


def states(model):
    """Every history, the words, and the weight of each word after each history."""
    words = sorted(x[0] for x in model if len(x) == 1 and x != ("<s>",))
    lengths = range(max(map(len, model)))
    histories = [x for n in lengths for x in itertools.product([*words, "<s>"], repeat=n)]
    return histories, words, np.array([[weight(model, (*h, w)) for w in words] for h in histories])


def naive_kl(model, other):
    histories, words, p = states(model)
    q = states(other)[2]
    p /= p.sum(axis=1, keepdims=True)
    q /= q.sum(axis=1, keepdims=True)
    longest = len(histories[-1])
    numbers = {history: i for i, history in enumerate(histories)}
    steps = np.zeros((len(p), len(p)))
    for (i, history), (j, word) in itertools.product(enumerate(histories), enumerate(words)):
        if word != "</s>":
            steps[i, numbers[(*history, word)[-longest:] if longest else ()]] += p[i, j]
    ratios = np.divide(p, q, out=np.ones_like(p), where=p > 0)
    remaining = np.linalg.solve(np.eye(len(p)) - steps, (p * np.log2(ratios)).sum(axis=1))
    return remaining[numbers[("<s>",) if longest else ()]]


def check(model, file, tmp_path, max_error):
    original = BackoffModel.load(file(naive.as_arpa(model)))
    result = c.quantize(original, max_error=max_error)
    assert result.original is original
    assert result.per == "sequence"
    assert result.error.upper <= Fraction(max_error)
    assert result.model.counts == original.counts

    ew.save(result, tmp_path / "lm.ewz")
    assert (tmp_path / "lm.ewz").stat().st_size == result.size
    ew.save(result, tmp_path / "result.arpa")
    BackoffModel.load(tmp_path / "lm.ewz").save(tmp_path / "unpacked.arpa")
    assert (tmp_path / "unpacked.arpa").read_bytes() == (tmp_path / "result.arpa").read_bytes()

    unpacked = as_dictionary(tmp_path / "unpacked.arpa")
    assert np.abs(states(unpacked)[2].sum(axis=1) - 1).max() < 1.2e-7
    assert float(result.error.upper) == pytest.approx(naive_kl(model, unpacked), 1e-4, 1e-11)
    return unpacked


@pytest.mark.parametrize("seed", range(16))
def test_the_packed_model_is_a_distribution_with_the_stated_error(file, tmp_path, seed):
    model = random_model(seed)
    unpacked = check(model, file, tmp_path, ["1e-2", "1e-4", "1e-7"][seed % 3])
    for ngram, (log, _) in model.items():
        if log in ("-inf", "-99"):
            assert float(unpacked[ngram][0]) == float(log)


def test_a_huge_backoff_weight_that_meets_a_tiny_probability(file, tmp_path):
    model = {("<s>",): ("-99", "-0.2"), ("</s>",): ("-0.4", ""), ("rare",): ("-99", "")}
    model |= {("a",): ("-0.5", "99.999"), ("b",): ("-0.6", "99.999"), ("<s>", "a"): ("-0.1", "")}
    model |= {(x, y): ("-0.5", "") for x in "ab" for y in ("a", "b", "</s>")}
    model |= {("b", "rare"): ("-1", "")}
    unpacked = check(model, file, tmp_path, "1e-6")
    assert weight(unpacked, ("a", "rare")) == pytest.approx(9.977 / (9.977 + 0.9487), 1e-2)


@pytest.fixture
def model(file):
    return BackoffModel.load(file(naive.as_arpa(random_model(3))))


def test_a_size_is_met_or_the_least_is_named(model):
    least = backoff.BackoffQuantizing(model).at(0).size
    small, large = (c.quantize(model, max_size=least + x, per="token") for x in (0, 100))
    assert small.size <= least < large.size <= least + 100
    assert large.error.upper < small.error.lower / 100
    assert c.quantize(model, max_size=10**400).error.upper < 1e-9
    with pytest.raises(ew.InputError, match=f"take {least} bytes"):
        c.quantize(model, max_size=least - 1)


def test_a_wrong_estimate_is_mended_by_the_proof(model, monkeypatch):
    monkeypatch.setattr(backoff._Estimate, "__call__", lambda self, tables: 1e-20)
    assert c.quantize(model, max_error="1e-5").error.upper <= Fraction("1e-5")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either max_error or max_size"),
        ({"max_error": 1, "max_size": 1000}, "either max_error or max_size"),
        ({"max_error": 1, "quantizer": c.LogQuantizer(8)}, "no quantizer"),
        ({"max_error": 0}, "above 0"),
        ({"max_error": "1e-400"}, "the finest bins prove a KL of"),
        ({"max_error": 1, "per": "word"}, "unit of a KL"),
        ({"max_error": 1, "measure": "l2"}, "measure"),
    ],
)
def test_what_cannot_be_done_is_refused(model, options, cause):
    with pytest.raises(ew.InputError, match=cause):
        c.quantize(model, **options)


@pytest.mark.parametrize(
    ("end", "cause"), [(("-inf", ""), "never end|does not end|cannot end"), (("-1", "-inf"), "'a'")]
)
def test_a_model_that_is_no_distribution_is_refused(file, end, cause):
    model = {("<s>",): ("-99", ""), ("</s>",): (end[0], ""), ("a",): ("-1", end[1])}
    model |= {("<s>", "a"): ("-1", "")}
    with pytest.raises(ew.ExactWFAError, match=cause):
        c.quantize(BackoffModel.load(file(naive.as_arpa(model))), max_error="1e-3")


@pytest.mark.parametrize("name", ["max_error", "max_size"])
def test_an_odd_target_gives_a_result_or_our_own_error(file, name):
    tiny = BackoffModel.load(file(naive.TINY))
    for odd in ODD:
        with contextlib.suppress(ew.ExactWFAError):
            assert c.quantize(tiny, **{name: odd}).model.counts == tiny.counts


def test_an_automaton_gets_the_fewest_bits_that_meet_an_error():
    f = ew.WFA([1], {"a": [["3/7"]], "b": [["1/7"]]}, ["3/7"])
    fewest = c.quantize(f, c.LogQuantizer(c.fewest_bits(f, "1e-4")))
    assert c.quantize(f, max_error="1e-4").automaton == fewest.automaton
    for options in {}, {"max_size": 100}, {"max_error": 0}:
        with pytest.raises(ew.InputError, match="max_error"):
            c.quantize(f, **options)


def test_a_stored_file_decodes_to_the_same_values(tmp_path):
    BackoffModel.load(FIXTURE / "model.ewz").save(tmp_path / "model.arpa")
    assert as_dictionary(tmp_path / "model.arpa") == as_dictionary(FIXTURE / "model.arpa")


def test_each_loader_points_to_the_other():
    with pytest.raises(ew.FormatError, match=r"BackoffModel\.load"):
        ew.load(FIXTURE / "model.ewz")
    with pytest.raises(ew.FormatError, match="holds an automaton"):
        BackoffModel.load(FIXTURE.parent / "process.ewz")


def test_a_damaged_file_is_refused(file):
    data = (FIXTURE / "model.ewz").read_bytes()
    for damaged in data[:-1], data[:50] + bytes([data[50] ^ 1]) + data[51:]:
        with pytest.raises(ew.FormatError, match="damaged"):
            BackoffModel.load(file(damaged))


def test_changed_bytes_with_a_right_checksum_give_a_model_or_an_error(model):
    data = packed.write(c.quantize(model, max_error="1e-3"))
    draw = random.Random(0)
    refused = 0
    for _ in range(200):
        body = bytearray(data[:-4])
        body[draw.randrange(6, len(body))] ^= 1 << draw.randrange(8)
        try:
            tables = packed.read_backoff(bytes(body) + zlib.crc32(body).to_bytes(4, "little"))
        except ew.InputError:
            refused += 1
        else:
            assert np.nanmax(tables.log_probabilities) <= 0
            assert np.all(tables.log_backoffs < math.inf)
    assert refused > 150


def test_a_short_file_cannot_claim_many_ngrams_or_long_words():
    words = ("</s>", "<s>", *(f"w{i:04}" for i in range(4000)))
    writer = binned_backoff.ArrayWriter()
    writer.number(2)
    writer.numbers(np.full(len(words), len(words)), np.zeros(len(words), np.int64))
    for vocabulary, cause in (words, "n-grams"), (("a" * 5_000_000,), "bytes of words"):
        parts = [backoff_ngrams.packed_words(vocabulary), writer.encoded()]
        data = binned_backoff._HEAD.pack(0, *map(len, parts)) + b"".join(parts)
        with pytest.raises(ew.LimitError, match=cause):
            binned_backoff.unpacked(data)


@pytest.mark.parametrize("name", ["phone", "small.irstlm-pruned", "small.lmplz"])
def test_real_models(data, tmp_path, name):
    original = BackoffModel.load(data / "arpa" / f"{name}.arpa.gz")
    result = c.quantize(original, max_error="1e-3", per="token")
    assert 5e-4 < result.error.lower <= result.error.upper <= Fraction("1e-3")
    ew.save(result, tmp_path / "lm.ewz")
    assert BackoffModel.load(tmp_path / "lm.ewz").counts == original.counts
