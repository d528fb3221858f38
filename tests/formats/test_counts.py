import csv
import io
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew

HALVES = {"fig": Fraction(1, 2), "plum": Fraction(3, 8), "lime": Fraction(1, 8)}


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("Obst;Anteil\nfig;0,5\nplum;0,375\nlime;0,125\n", HALVES),
        ("p,word\n0.5,fig\n3/8,plum\n1.25e-1,lime\n", HALVES),
        ('word,p\nfig,"0,5"\nplum,"0,375"\nlime,"0,125"\n', HALVES),
        ("count,token\n340,9\n25,41\n6,2\n", {"9": 340, "41": 25, "2": 6}),
        ("Count,Token\n\n340,9\n25,41\n", {"9": 340, "41": 25}),
        ("09\t340\n41\t25\n", {"09": 340, "41": 25}),
        ('word,count\n" fig",4\n"fig",3\n"\n",2\n', {" fig": 4, "fig": 3, "\n": 2}),
        ('"\t1\nc d\t2\n\\e\t5\n"\t3\n', {'"': 4, "c d": 2, "": 5}),
        ('" 1\nc d   2\n', {'"': 1, "c d": 2}),
        ("p\t1\nq\t2\nr\t3\n", {"p": 1, "q": 2, "r": 3}),
        ("one\t1\ntwo\t2\nthree\t3\n", {"one": 1, "two": 2, "three": 3}),
        ("aa,50\nab,30\nba,20\n", {"aa": 50, "ab": 30, "ba": 20}),
        ("word 5\ntotal 3\nnan 1\n", {"word": 5, "total": 3, "nan": 1}),
        ("Fig 5\n\nPlum 30\n\nLime 1\n", {"Fig": 5, "Plum": 30, "Lime": 1}),
        ("      1 0\n     30 0101\n      2 11\n", {"0": 1, "0101": 30, "11": 2}),
        ("   1 yes\n   2 yes,\n   3 yes;\n", {"yes": 1, "yes,": 2, "yes;": 3}),
        ("  word  n\n0  a b  5\n1  c  3\n2  d  1\n", {"a b": 5, "c": 3, "d": 1}),
        ("\ufeffa 1\n\ufeffa 2\n", {"a": 3}),
    ],
)
def test_awkward_words_and_numbers(file, text, counts):
    assert ew.load_counts(file(text)) == counts


@given(
    st.dictionaries(st.text("ab1 ,;\"'#é", min_size=1), st.integers(1, 999), min_size=1),
    st.sampled_from(",;\t"),
    st.permutations(["word", "count", "note"]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path, counts, delimiter, names):
    stream = io.StringIO()
    writer = csv.DictWriter(stream, names, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({"word": word, "count": n, "note": "x"} for word, n in counts.items())
    (path := tmp_path / "t.csv").write_bytes(stream.getvalue().encode())
    assert ew.load_counts(path, total=False) == counts


def test_two_spellings_of_an_accent_are_counted_together(file):
    assert ew.load_counts(file("e\u0301 1\n\xe9 2\n")) == {"\xe9": 3}
