import pytest

import exactwfa as ew


def test_a_pautomac_sample_is_told_by_its_contents(file):
    assert ew.load_words(file("\ufeff3 12\r\n2 11 0 \r\n0\r\n\r\n1 3")) == [(11, 0), (), (3,)]


@pytest.mark.parametrize(
    "text",
    [
        "3 2\n1 2 1 0\n0 0\n1 3 0 0 1\n",
        "3:d/size 2:f/time\n1 2:7 1:0.5 0:1.5/x\n0 0:1\n1 3:2 0:1 0:2 1:3\n",
    ],
)
def test_abbadingo_and_flexfringe(file, text):
    path = file(text)
    assert ew.load_words(path) == ew.load_words(path, "abbadingo") == [(1, 0), (), (0, 0, 1)]
    assert ew.load_words(path, column="label") == [(1,), (0,), (1,)]
    assert ew.load(path, "abbadingo") == ew.WFA.from_words({"10": 1, "001": 1})


def test_flexfringe_with_named_symbols_and_one_label(file):
    path = file("2 2\n0 2 open close\n0 1 open\n")
    assert ew.load(path, "abbadingo") == ew.WFA.from_words({("open", "close"): 1, ("open",): 1})


def test_a_model_needs_the_labels_zero_and_one(file):
    with pytest.raises(ew.FormatError, match="labels are 0 and 1"):
        ew.load(file("2 1\nok 1 a\nbad 0\n"), "abbadingo")


def test_a_word_shorter_than_its_stated_length_is_refused(file):
    with pytest.raises(ew.FormatError, match="line 3: the word has 1 symbols"):
        ew.load_words(file("3 2\n1 2 0 1\n0 2 1\n1 3 1 1 1\n"))


def test_spice_with_and_without_a_header(file):
    text, words = "1 8\n3 2 0 6\n2 4 4\n", [(8,), (2, 0, 6), (4, 4)]
    assert ew.load_words(file(text, "3.spice.public.test")) == words
    assert ew.load_words(file("3 9\n" + text, "3.spice.train")) == words
    with pytest.raises(ew.FormatError, match="tokens and spice"):
        ew.load_words(file(text))
    assert ew.load_words(file(text), "spice") == words


def test_a_real_pautomac_sample(data):
    assert len(ew.load_words(data / "pautomac" / "24.pautomac.train")) == 20_000
