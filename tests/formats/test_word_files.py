import pytest

import exactwfa as ew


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


def test_a_list_of_tokens_may_hold_the_empty_word(file):
    assert ew.load_words(file("DET NOUN\n\n\\e\nINTJ\n")) == [("DET", "NOUN"), (), ("INTJ",)]


def test_a_format_or_an_alphabet_tells_characters_from_tokens(file):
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


def test_a_list_of_words_is_a_model_of_their_counts(file):
    assert ew.load(file("ab\nb\nab\n"), "characters") == ew.WFA.from_words({"ab": 2, "b": 1})


def test_digit_tokens_are_not_taken_for_a_sample(file):
    assert ew.load_words(file("0 1\n1 0\n1 1\n"), alphabet="01") == [(0, 1), (1, 0), (1, 1)]
    with pytest.raises(ew.FormatError, match="both"):
        ew.load_words(file("1 1\n1 0\n"), alphabet="01")
    with pytest.raises(ew.FormatError, match="line 1: the symbol 12"):
        ew.load_words(file("3 0 12\n"), alphabet="0123")


def test_accents_are_the_same_however_they_were_typed(file):
    assert ew.load_words(file("e\u0301a\n\xe9a\n"), "characters") == [("\xe9", "a")] * 2
    assert ew.load_words(file("e\u0301a\n"), alphabet="a\xe9") == [("\xe9", "a")]
    assert ew.load_words(file("e\u0301\n"), alphabet="e\u0301") == [("e", "\u0301")]


@pytest.mark.parametrize("format", ["tokens", "characters", "conllu", None])
def test_an_empty_file_is_a_failed_export_and_no_sample(file, format):
    with pytest.raises(ew.FormatError, match="empty"):
        ew.load_words(file("\n"), format)


def test_lists_that_are_no_tables(file):
    assert len(ew.load_words(file("so, he said\nwell, text, yes\nno, sir\n"), "tokens")) == 3
    assert ew.load_words(file("a,b,a\nb,a\n", "w.csv"), alphabet="ab") == [(*"aba",), (*"ba",)]
    with pytest.raises(ew.FormatError, match="--header"):
        ew.load_words(file("Satz\nder Hund\ndie Katze\n", "w.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "id,sentence\n1,we ate figs\n2,they ate limes\n",
        ",text,label\n0,we ate figs,1\n1,they ate limes,0\n",
        'Meals\n\nsource;text\nme;"we ate figs"\nyou;they ate limes\n',
        "id\tSatz\n1\twe ate figs\n2\tthey ate limes\n",
        "sentence\nwe ate figs\nthey ate limes\n",
    ],
)
def test_tables_of_words(file, text):
    words = [("we", "ate", "figs"), ("they", "ate", "limes")]
    assert ew.load_words(file(text, "meals.csv")) == words
    if text.startswith(("id,", ",")):
        assert ew.load_words(file(text)) == ew.load_words(file(text), "tokens") == words


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1,we ate\n2,they ate\n", {"columns": [2]}),
        ("sentence\nwe ate\nthey ate\n", {"header": True}),
        ("word,count\nwe ate,5\nthey ate,2\n", {"columns": ["word"]}),
        ("ID,Satz\n1,we ate\n2,they ate\n", {"columns": ["Satz"]}),
    ],
)
def test_a_list_that_may_be_a_table_names_the_option(file, text, options):
    with pytest.raises(ew.FormatError, match=f"--{next(iter(options))}"):
        ew.load_words(file(text))
    assert ew.load_words(file(text), **options) == [("we", "ate"), ("they", "ate")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('"x"\n"we ate"\n"figs"\n', "w.csv"),
        ('"x"\n"we ate"\n"figs"\n', "w.txt"),
        ("V1\nwe ate\nfigs\n", "w.csv"),
        ("phrase\nwe ate\nripe figs\n", "w.csv"),
    ],
)
def test_a_heading_in_lower_case_or_from_r_is_no_word(file, text, name):
    path = file(text, name)
    with pytest.raises(ew.FormatError, match=r"line 1: .* may be a header"):
        ew.load_words(path, "tokens")
    assert len(ew.load_words(path, "tokens", header=True)) == 2
    assert len(ew.load_words(path, "tokens", header=False)) == 3


def test_words_beside_the_row_names_of_r(file):
    path = file('"","x"\n"1","we ate"\n"2","ripe figs"\n', "w.csv")
    assert ew.load_words(path) == [("we", "ate"), ("ripe", "figs")]


def test_a_short_first_word_is_no_heading(file):
    assert len(ew.load_words(file("a\na b\nb a\n", "w.csv"))) == 3
