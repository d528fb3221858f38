import csv
import io
import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew

FRUIT = {"fig": 340, "plum": 25, "lime": 6}


HALVES = {"fig": Fraction(1, 2), "plum": Fraction(3, 8), "lime": Fraction(1, 8)}


@pytest.mark.parametrize(
    "text",
    [
        "fig\t340\nplum\t25\nlime\t6\n",
        "fig 300\n\nplum   25\nlime\t6\nfig 40",
        "fig, 340\nplum , 25\nlime, 6.0,\n,\n",
        "Part 2\n\nfig 340\nplum 25\nlime 6\n",
        "Fruit of the year 2025\n\nfig 340\nplum 25\nlime 6\n",
        "Fruit eaten\nfig\t340\nplum\t25\nlime\t6\n",
        "Fruit eaten at home\nword count\nfig 340\nplum 25\nlime 6\n",
        "\ufeffCounts for 2026\r\n\r\nObst;Anzahl\r\nfig;340;\r\n;\r\nplum;25\r\nlime; 6 \r\n",
        "Fruit,,\nExported on 3 May, by me,,,\n,,\n,word,n\n0,fig,340\n1,plum,25\n2,lime,6\n",
        ",word,n\n7,fig,340\n0,plum,25\n2,lime,6\n",
        ",0,1\n0,fig,340\n1,plum,25\n2,lime,6\n",
        ",count\nfig,340\nplum,25\nlime,6\n",
        "   word  count\n0   fig    340\n1  plum     25\n2  lime      6\n",
        '"word" "n"\n"1" "fig" 340\n"2" "plum" 25\n"3" "lime" 6\n',
        "word,count,remark\nfig,340,ripe\nplum,25,\nlime,6,sour\n",
        "year,count,colour,token\n2020,340,x,fig\n2020,25,y,plum\n2021,6,z,lime\n",
        "word pos freq\nfig N 340\nplum N 25\nlime N 6\n",
        "rank;Obst;Anzahl\n1;fig;340\n2;plum;25\n3;lime;6\n",
        "word,count_2023\nfig,340\nplum,25\nlime,6\n",
        "# Exported: 2026-05-01\n# by Anna\nfig\t340\nplum\t25\nlime\t6\n",
        "word count\n---- -----\nfig 340\nplum 25\nlime 6\n",
        "340 fig\n25 plum\n6 lime\n",
        "    340 fig\n     25 plum\n      6 lime\n",
    ],
)
def test_ordinary_tables_need_no_option(file, text):
    assert ew.load_counts(file(text)) == FRUIT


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


ROWS = "fig,340\nplum,25\nlime,6\n"


@pytest.mark.parametrize(
    ("text", "option", "readings"),
    [
        ("0,1\n" + ROWS, "header", {True: FRUIT, False: FRUIT | {"0": 1}}),
        (",0\n" + ROWS, "header", {True: FRUIT}),
        ("Obst,1998\n" + ROWS, "header", {True: FRUIT, False: FRUIT | {"Obst": 1998}}),
        ("Part 500\n\nfig 3\n", "header", {True: {"fig": 3}, False: {"Part": 500, "fig": 3}}),
        ("# run 3\nfig 340\nplum 25\nlime 6\n", "header", {True: FRUIT}),
        (ROWS + "Összesen,371\n", "total", {True: FRUIT, False: FRUIT | {"Összesen": 371}}),
        (ROWS + "合计,371\n", "total", {True: FRUIT}),
        ("a,1\nb,2\nTotals,3\n", "total", {True: {"a": 1, "b": 2}}),
        ("a,.5\nb,.499\nYhteensä,1\n", "total", {True: {"a": 0.5, "b": Fraction("0.499")}}),
        ("a\t1.750\nb\t12\n", "decimal", {".": {"a": 1.75, "b": 12}, ",": {"a": 1750, "b": 12}}),
        ("a;1,750\n", "decimal", {",": {"a": 1.75}, ".": {"a": 1750}}),
        ("a;1.200,5\n", "decimal", {",": {"a": 1200.5}}),
        ("a 0,5\nb 1,25\n", "delimiter", {" ": {"a": 0.5, "b": 1.25}, ",": {"a 0": 5, "b 1": 25}}),
        ("b 1 234\na 1\n", "delimiter", {" ": {"a": 1, "b 1": 234}}),
        ("1 a\n2 b\n3 c\n", "columns", {(2, 1): {"a": 1, "b": 2, "c": 3}}),
        ("a 0.5 50\nb 0.25 25\n", "columns", {(1, 3): {"a": 50, "b": 25}}),
        ("0 a 50\n1 b 25\n", "columns", {(2, 3): {"a": 50, "b": 25}}),
        ("word,may,june\na,1,2\n", "columns", {("word", "june"): {"a": 2}, (1, 2): {"a": 1}}),
        ("Anzahl,Zeichen\n50,7\n", "columns", {("Zeichen", "Anzahl"): {"7": 50}}),
        ("0 9 50\n1 8 25\n2 7 5\n", "columns", {(2, 3): {"9": 50, "8": 25, "7": 5}}),
        ("0,1 5\n1,1 3\n", "delimiter", {" ": {"0,1": 5, "1,1": 3}}),
        ("9\t34\n4\t25\n", "columns", {(1, 2): {"9": 34, "4": 25}, (2, 1): {"34": 9, "25": 4}}),
        ("0.75,1\n0.25,2\n", "columns", {(2, 1): {"1": 0.75, "2": 0.25}}),
        ("9 1 1\n4 2\n", "columns", {(1, 2): {"9 1": 1, "4": 2}, (2, 1): {"1 1": 9, "2": 4}}),
        ("1 1 5\n1 0 3\n", "columns", {(1, 2): {"1 1": 5, "1 0": 3}, (1, 3): {"1": 8}}),
        ("3 0101\n2 11\n", "columns", {(2, 1): {"0101": 3, "11": 2}}),
    ],
)
def test_a_table_with_two_readings_names_the_option_that_settles_it(file, text, option, readings):
    with pytest.raises(ew.FormatError, match=f"{option}=.*--(no-)?{option}"):
        ew.load_counts(file(text))
    for choice, counts in readings.items():
        assert ew.load_counts(file(text), **{option: choice}) == counts


@pytest.mark.parametrize(
    ("text", "line"),
    [
        *((f"fig\t{typo}\nplum\t3\nlime\t2\n", 1) for typo in ("O5", "", "N/A", "#N/A", "<5", "?")),
        *((f"word,n\nfig,{typo}\nplum,3\n", 2) for typo in ("O5", "", "many", "-2", "1,234")),
        ("a\t1\nb\n", 2),
        ("a,1\nb,1,234\n", 2),
        ("a,1\n,2\n", 2),
        ("San Remo,\nfig,3\nlime,1\n", 1),
        ("a;0.5\nb;0,5\n", 1),
        ("fig 6\nplum\t3\nlime\t9\n", 1),
        ("3 a\nb 2\nc 1\n", 1),
        ("Total,3\na,1\nb,2\n", 1),
        ("word,n\nfig,5\n fig,3\n", 3),
        ("fig,5\n\nplum,many\nlime,2\n", 3),
        ("word count\nfig five\nplum 2\nlime 1\n", 2),
    ],
)
def test_a_damaged_row_is_never_dropped(file, text, line):
    with pytest.raises(ew.FormatError) as error:
        ew.load_counts(file(text))
    assert error.value.line == line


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


def test_the_command_line_says_in_one_line_what_it_read(run, file):
    table = file("My words\n\nid;a;b\n1;x;xx\n2;x;\\e\n", "words.csv")
    assert run("eval", "(<2>x)*", "--words", table)[0] == 2
    assert run("eval", "(<2>x)*", "--words", table, "--columns", "b") == (
        0,
        "4\n1\n",
        "note: read 2 row(s) of column 'b'; passed over the title on line 1, "
        "the header on line 3, column 'id', column 'a'\n",
    )
    assert run("total", table, "--format", "characters", "--columns", "3")[1] == "2\n"


@pytest.mark.parametrize(
    "options", [{"columns": ["word"]}, {"columns": [1, 1]}, {"columns": [1, 9]}, {"decimal": ";"}]
)
def test_options_that_do_not_fit(file, options):
    with pytest.raises(ew.InputError, match=re.escape(next(iter(options)))):
        ew.load_counts(file("word,n\na,1\n"), **options)


def test_a_number_is_the_place_of_a_column_even_where_names_are_numbers(file):
    path = file("2,1\na,5\n")
    assert ew.load_counts(path, header=True, columns=[1, 2]) == {"a": 5}
    assert ew.load_counts(path, header=True, columns=["2", "1"]) == {"a": 5}
