import pytest

import exactwfa as ew

SQUARES = ew.count("a", "ab").hadamard(ew.count("a", "ab")) - ew.WFA.from_expression("<1/3>(a+b)*")


def table(f, length, separator=""):
    words = ew.words_up_to(f.alphabet, length)
    rows = [(separator.join(word), f(word)) for word in words]
    return "".join(
        f"{word},{','.join(map(str, x)) if f.is_vector_valued else x}\n" for word, x in rows
    )


@pytest.mark.parametrize("empty", ["", "\\e", "\N{GREEK SMALL LETTER EPSILON}"])
@pytest.mark.parametrize("separator", ["", " "])
def test_a_table_of_values_is_realized(run, file, empty, separator):
    path = file("word,value\n" + empty + table(SQUARES, 6, separator), "values.csv")
    status, out, errors = run("realize", path, "-o", "f.json")
    assert (status, out) == (0, "3 states\n") and "all 127 values" in errors
    assert ew.load("f.json") == SQUARES


def test_several_outputs_are_named_by_their_columns(run, file):
    f = ew.stack([SQUARES, ew.length("ab")])
    path = file("word,f,g\n" + table(f, 6), "values.csv")
    assert run("realize", path)[0] == 2
    assert run("realize", path, "--columns", "word,f,g", "-o", "f.json")[0] == 0
    assert ew.load("f.json") == f


@pytest.mark.parametrize(
    ("more", "length", "cause"),
    [
        ("", 2, "may need longer words"),
        ("ab,7\n", 6, "already has another value"),
        ("ab,x\n", 6, "line"),
    ],
)
def test_a_table_that_is_too_short_or_faulty_is_refused(run, file, more, length, cause):
    status, _, errors = run(
        "realize", file("word,value\n" + table(SQUARES, length) + more, "t.csv")
    )
    assert status == 2 and cause in errors


def test_a_model_is_realized_on_a_complete_block_or_on_the_given_one(run):
    assert run("realize", "a*a* + a*", "-o", "f.json")[:2] == (0, "2 states\n")
    assert ew.load("f.json") == ew.WFA.from_expression("a*a* + a*")
    status, _, errors = run("realize", "a*a* + a*", "--length", 0)
    assert status == 2 and "too small" in errors
