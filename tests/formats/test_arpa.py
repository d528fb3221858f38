import bz2
import gzip
import lzma
import random
import re
from fractions import Fraction

import numpy as np
import pytest

import exactwfa as ew
from exactwfa import limits
from exactwfa.formats import arpa, arpa_reading
from exactwfa.formats.arpa_fields import Fields, Lexicon, numbers
from exactwfa.ngrams import BackoffModel
from tests.ngrams import naive
from tests.ngrams.naive import TINY


@pytest.fixture(params=[7, 400_000])
def any_blocks(request, monkeypatch):
    """With short blocks, nearly every line lies across two of them."""
    monkeypatch.setattr(arpa_reading, "_BLOCK_CHARACTERS", request.param)
    monkeypatch.setattr(arpa, "_TELLING_CHARACTERS", max(request.param, 25))


def contents(model):
    tables = model.tables
    logs = np.nan_to_num(tables.log_probabilities, nan=1234)
    return model.vocabulary, list(tables.trie.keys), list(logs), list(tables.log_backoffs)


def fields_of(strings):
    return Fields.split(" ".join([*strings, "\n"]).encode())[0]


@pytest.mark.parametrize(
    "content",
    [
        TINY.replace("\n", "\r\n"),
        TINY.replace("\n", "\r"),
        TINY.replace("\n", " \t\n\n  "),
        TINY.replace("\n\n", "\n").rstrip(),
        TINY.replace("\t", "  "),
        TINY.replace(" ", "\t"),
        TINY.replace("=", "=   "),
        TINY.replace("-0.25", "-25E-2").replace("-0.7", "-.70"),
        TINY.replace("a b\n", "a b\t0\n"),
        "\ufeff" + TINY,
        "\na comment\n" + TINY,
        *(library.compress(TINY.encode()) for library in (gzip, lzma, bz2)),
    ],
    ids=lambda _: "",
)
def test_other_spellings_give_the_same_model(file, any_blocks, content):
    assert contents(BackoffModel.load(file(content))) == contents(BackoffModel.load(file(TINY)))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("2=3", "2=4", 16, "promises 4 2-grams, but they end here after 3"),
        ("2=3", "2=2", 14, "one more"),
        ("2=3", "3=3", 3, "expected 'ngram 2='"),
        ("2=3", "2=-3", 3, "whole number"),
        ("2=3", "2=99999999999", 3, "too many n-grams"),
        ("ngram 2=3\n", "ngram 2=3\nngram 3=0\n", 17, "\\3-grams: comes here"),
        ("\\2-grams:", "\\3-grams:", 11, "\\2-grams: comes here"),
        ("b </s>", "<s> a", 14, "'<s> a' is already listed on line 12"),
        ("a b", "a c", 13, "'c' is not among the 1-grams"),
        ("a b", "a\xa0b", 13, "number of fields here is 2"),
        ("a b", "a\x0cb", 13, "number of fields here is 2"),
        ("a b", "a b a b", 13, "number of fields here is 5"),
        ("a b", "a b -1", 13, "highest order"),
        ("a b", "a \0", 13, "UTF-8"),
        ("a b", "a \udce9", 13, "UTF-8"),
        ("a b", "a " + "b" * 10_001, 13, "bytes in a word"),
        ("</s>", "end", 5, "lack </s>"),
        ("-0.25", "nan", 8, "a back-off weight is a number"),
        *(("-0.2\t", f"{x}\t", 13, repr(x)) for x in ["NaN", "inf", "-0,2", "1_0", "-1e999", "-"]),
        ("\\end\\\n", "\\end\\\n\nmore", 18, "after \\end\\"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_fault_is_named_with_its_line(file, any_blocks, old, new, line, cause):
    path = file(TINY.replace(old, new).encode(errors="surrogateescape"))
    with pytest.raises(ew.FormatError, match=re.escape(cause)) as caught:
        BackoffModel.load(path)
    assert (caught.value.line, caught.value.path) == (line, str(path))


def test_a_repeated_word_is_refused(file):
    text = TINY.replace("1=4", "1=5").replace("-0.6\tb", "-0.6\tb\n-1\ta")
    with pytest.raises(ew.FormatError, match="line 10: 'a' is already listed on line 8"):
        BackoffModel.load(file(text))


def test_a_file_that_is_cut_anywhere_is_refused(file):
    for end in range(len(TINY) - 1):
        in_ngrams = TINY.index("-99") <= end <= TINY.index("\\end")
        with pytest.raises(ew.FormatError, match="line .*cut short" if in_ngrams else None):
            BackoffModel.load(file(TINY[:end]))
    for library in gzip, lzma, bz2:
        with pytest.raises(ew.FormatError, match="cut short"):
            BackoffModel.load(file(library.compress(TINY.encode())[:-3]))


def test_a_damaged_file_gives_a_model_or_our_error(file):
    draw = random.Random(0)
    refused = 0
    for pack in [bytes, gzip.compress, lzma.compress, bz2.compress] * 60:
        data = bytearray(pack(TINY.encode()))
        data[draw.randrange(len(data))] = draw.choice(b"\0\n \\-.e19a\xff")
        try:
            assert BackoffModel.load(file(bytes(data))).counts == (4, 3)
        except ew.FormatError:
            refused += 1
    assert refused > 150


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"mmap lm http\n\0\0", "KenLM's binary"),
        (b"Trie Language Model\3\0", "Sphinx's binary"),
        (b"\x11\0\0\0Darpa Trigram LM\0", "Sphinx's binary"),
        (b"\xd6\xfd\xb2\x7e\6\0", "OpenFst's binary"),
        ("qARPA 2 256 256\n" + TINY, "qARPA"),
        ("iARPA\n" + TINY, "iARPA"),
        ("0 1 a a 0.5\n1\n", "AT&T"),
        (TINY.encode("utf-16"), "UTF-8"),
        ("some words\n", "not an ARPA file"),
    ],
    ids=lambda _: "",
)
def test_another_format_is_named(file, content, name):
    with pytest.raises(ew.FormatError, match=f"line 1: .*{name}"):
        BackoffModel.load(file(content))


@pytest.mark.parametrize("filler", ["\n", " ", "x"])
@pytest.mark.parametrize("before", ["\\1-grams:", "-0.2\t"])
def test_a_small_file_cannot_unpack_without_end(file, monkeypatch, filler, before):
    monkeypatch.setattr(limits, "MAX_ARPA_SPARE_BYTES", 600_000)
    text = TINY.replace(before, filler * 2_000_000 + before)
    with pytest.raises(ew.LimitError, match="bytes of text"):
        BackoffModel.load(file(gzip.compress(text.encode())))


def test_missing_prefixes_and_suffixes_count_towards_the_limit(file, monkeypatch):
    table = naive.random_model(4)
    monkeypatch.setattr(limits, "MAX_NGRAMS", len(table))
    with pytest.raises(ew.LimitError, match="prefixes and suffixes"):
        BackoffModel.load(file(naive.as_arpa(table)))


def test_numbers_are_rounded_as_python_rounds_them():
    draw = random.Random(0)
    texts = [
        f"{draw.uniform(-12, 3):.{draw.randrange(20)}{draw.choice('fffe')}}" for _ in range(5000)
    ]
    assert list(numbers(fields_of(texts))) == list(map(float, texts))
    faulty = ["-1.2:", "-1./", "1.123456789x", "1.é", ":.5", "1.2.3", "--1", "1e", "1" * 65]
    assert np.isnan(numbers(fields_of(faulty))).all()


def test_words_are_told_apart_by_every_byte():
    draw = random.Random(0)
    stem = "abcdefghijklmnopqrstuvwxyz"
    candidates = [stem[:i] + x + stem[i:j] for j in range(26) for i in range(j + 1) for x in "é\1"]
    candidates += [stem[:i] for i in range(1, 27)]
    words = draw.sample(candidates, len(candidates) // 2)
    candidates += [word + "z" * 30 for word in words]
    expected = [words.index(word) if word in words else -1 for word in candidates]
    assert list(Lexicon(words).numbers(fields_of(candidates))) == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_saved_model_lists_its_prefixes_and_keeps_its_scores(file, tmp_path, seed):
    table = naive.random_model(seed)
    BackoffModel.load(file(naive.as_arpa(table))).save(tmp_path / "saved.arpa")
    lines = (tmp_path / "saved.arpa").read_text(encoding="utf-8").split("\n")
    rows = [[*line.split("\t"), ""] for line in lines if "\t" in line]
    saved = {tuple(row[1].split(" ")): (row[0], row[2]) for row in rows}
    assert set(saved) == {ngram[: i + 1] for ngram in table for i in range(len(ngram))}
    assert sum(BackoffModel.load(tmp_path / "saved.arpa").counts) == len(saved)
    for sentence in naive.random_sentences(table) + [list(ngram) for ngram in saved]:
        assert naive.log10_probability(saved, sentence) == naive.log10_probability(table, sentence)


@pytest.mark.parametrize(
    ("suffix", "unpack"), [("", bytes), (".gz", gzip.decompress), (".xz", lzma.decompress)]
)
def test_saving_loses_no_digit(file, tmp_path, suffix, unpack):
    text = TINY.replace("-0.7", "-0.30000000000000004").replace("-0.6", "-inf")
    model = BackoffModel.load(file(text))
    path = tmp_path / f"saved.arpa{suffix}"
    ew.save(model, path)
    assert unpack(path.read_bytes()).startswith(b"\\data\\\nngram 1=4\n")
    assert contents(BackoffModel.load(path)) == contents(model)


@pytest.mark.parametrize(("old", "new"), [("-0.7", "0.7"), ("-0.25", "-inf")])
def test_what_kenlm_refuses_is_written_unchanged_with_a_warning(file, tmp_path, old, new):
    model = BackoffModel.load(file(TINY.replace(old, new)))
    with pytest.warns(UserWarning, match="KenLM will refuse"):
        model.save(tmp_path / "saved.arpa")
    assert contents(BackoffModel.load(tmp_path / "saved.arpa")) == contents(model)


def test_a_prefix_that_no_double_holds_is_rounded_with_a_warning(file, tmp_path):
    table = {("<s>",): ("-99", "-1e-30"), ("</s>",): ("-1", ""), ("a",): ("-1", "")}
    model = BackoffModel.load(file(naive.as_arpa(table | {("<s>", "a", "a"): ("-1", "")})))
    assert model.log10_probability("a") == -2 - Fraction("1e-30")
    with pytest.warns(ew.RoundingWarning):
        model.save(tmp_path / "saved.arpa")


@pytest.mark.parametrize("name", ["model.json", "model.att", "model.ewz"])
def test_a_model_is_not_saved_under_the_suffix_of_another_format(file, tmp_path, name):
    with pytest.raises(ew.InputError, match=r"to_wfa|quantize"):
        BackoffModel.load(file(TINY)).save(tmp_path / name)
    assert not (tmp_path / name).exists()


def test_an_arpa_file_is_recognized_and_not_loaded_as_an_automaton(file):
    for path in file("", "a.ARPA.xz"), file(TINY, "b.lm"), file(gzip.compress(TINY.encode())):
        assert arpa.looks_like(path)
        with pytest.raises(ew.FormatError, match=r"BackoffModel\.load.*to_wfa"):
            ew.load(path)
    assert not arpa.looks_like(file("0 1 a\n1\n"))
    assert not arpa.looks_like(file(b"\x1f\x8b broken"))


def test_an_automaton_is_not_saved_under_the_name_of_an_arpa_file(tmp_path):
    with pytest.raises(ew.FormatError, match="only back-off models"):
        ew.save(ew.WFA.from_expression("a"), tmp_path / "model.arpa")
