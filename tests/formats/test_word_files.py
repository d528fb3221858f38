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


def test_two_spellings_of_an_accent_are_counted_together(file):
    assert ew.load_counts(file("e\u0301 1\n\xe9 2\n")) == {"\xe9": 3}


@pytest.mark.parametrize("format", ["tokens", "characters", "conllu", None])
def test_an_empty_file_is_a_failed_export_and_no_sample(file, format):
    with pytest.raises(ew.FormatError, match="empty"):
        ew.load_words(file("\n"), format)
