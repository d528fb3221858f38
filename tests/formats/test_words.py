import pytest

import exactwfa as ew


def test_a_pautomac_sample_is_told_by_its_contents(file):
    assert ew.load_words(file("\ufeff3 12\r\n2 11 0 \r\n0\r\n\r\n1 3")) == [(11, 0), (), (3,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 4\n1 0\n1 1\n", "line 1: the header promises 3"),
        ("3 4\n1 0\n1 1\n2 1\n", "line 4: the word has 1 symbols"),
        ("1 4\n1 4\n", "line 2: the symbol 4 is outside"),
        ("0 1\t3\n1 0\t4\n0 0 1\t2\n", "tabs and spaces"),
        ('"a b"\n"b a a"\n', "in quotes"),
        ("a, b, a\nb, a\n", "comma after"),
        ("abba\nab\n", "line 1: 'abba' could be one token or 4 characters"),
        ("the\t12\nof\t7\nto\t3\n", "table of counts"),
        (
            "1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n3\ta\ta\tX\t_\t_\t0\troot\t_\t_\n",
            "line 2: the word number",
        ),
        ("1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n2\ta\n", "line 2: expected 10 fields"),
    ],
)
def test_faulty_and_ambiguous_files(file, text, message):
    with pytest.raises(ew.FormatError, match=message):
        ew.load_words(file(text))


def test_word_lists(file):
    assert ew.load_words(file("DET NOUN\n\n\\e\nINTJ\n")) == [("DET", "NOUN"), (), ("INTJ",)]
    path = file("ab\n10\n")
    assert (
        ew.load_words(path, "characters")
        == ew.load_words(path, alphabet="ab01")
        == [("a", "b"), (1, 0)]
    )
    assert (
        ew.load_words(path, "tokens")
        == ew.load_words(path, alphabet=["ab", 10])
        == [("ab",), (10,)]
    )
    assert ew.load(file("ab\nb\nab\n"), "characters") == ew.WFA.from_words({"ab": 2, "b": 1})


def test_real_treebanks(data):
    folder = data / "ud-upos"
    english, french = (ew.load_words(folder / f"{name}.upos.txt") for name in ("en_ewt", "fr_gsd"))
    assert (len(english), sum(map(len, english))) == (4078, 50_241)
    excerpt = ew.load_words(folder / "en_ewt-ud-dev.excerpt.conllu")
    assert excerpt == [*english[:20], english[58], english[1190]]
    assert ew.load_words(folder / "fr_gsd-ud-test.excerpt.conllu") == french[1476:1496]
    assert len(ew.load_words(data / "pautomac" / "24.pautomac.train")) == 20_000


def test_digit_tokens_are_not_taken_for_a_sample(file):
    assert ew.load_words(file("0 1\n1 0\n1 1\n"), alphabet="01") == [(0, 1), (1, 0), (1, 1)]
    with pytest.raises(ew.FormatError, match="both"):
        ew.load_words(file("1 1\n1 0\n"), alphabet="01")
    with pytest.raises(ew.FormatError, match="line 1: the symbol 12"):
        ew.load_words(file("3 0 12\n"), alphabet="0123")


def test_accents_are_the_same_however_they_were_typed(file):
    assert ew.load_words(file("e\u0301a\n\xe9a\n"), "characters") == [("\xe9", "a")] * 2
    assert ew.load_counts(file("e\u0301 1\n\xe9 2\n")) == {"\xe9": 3}
    assert ew.load_words(file("e\u0301a\n"), alphabet="a\xe9") == [("\xe9", "a")]
    assert ew.load_words(file("e\u0301\n"), alphabet="e\u0301") == [("e", "\u0301")]


@pytest.mark.parametrize("format", ["tokens", "characters", "conllu", None])
def test_an_empty_file_is_a_failed_export_and_no_sample(file, format):
    with pytest.raises(ew.FormatError, match="empty"):
        ew.load_words(file("\n"), format)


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
    with pytest.raises(ew.FormatError, match="labels are 0 and 1"):
        ew.load(file("2 1\nok 1 a\nbad 0\n"), "abbadingo")
    with pytest.raises(ew.FormatError, match="line 3: the word has 1 symbols"):
        ew.load_words(file("3 2\n1 2 0 1\n0 2 1\n1 3 1 1 1\n"))


def test_spice_with_and_without_a_header(file):
    text, words = "1 8\n3 2 0 6\n2 4 4\n", [(8,), (2, 0, 6), (4, 4)]
    assert ew.load_words(file(text, "3.spice.public.test")) == words
    assert ew.load_words(file("3 9\n" + text, "3.spice.train")) == words
    with pytest.raises(ew.FormatError, match="tokens and spice"):
        ew.load_words(file(text))
    assert ew.load_words(file(text), "spice") == words


@pytest.mark.parametrize(
    "text",
    [
        "# global.columns = ID UPOS FORM MY:TAG\n1\tVERB\tran\tx\n\n1\tNOUN\tfigs\ty\n",
        "# global.columns = FORM MY:TAG UPOS\n# text = ran\nran\tx\tVERB\n\nfigs\ty\tNOUN\n",
    ],
)
def test_conllu_plus_names_its_columns(file, text):
    assert ew.load_words(file(text)) == [("VERB",), ("NOUN",)]
    assert ew.load_words(file(text), column="MY:TAG") == [("x",), ("y",)]
    with pytest.raises(ew.FormatError, match="not 'lemma'"):
        ew.load_words(file(text), column="lemma")
