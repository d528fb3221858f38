import re
from fractions import Fraction

import pytest

import exactwfa as ew

FRUIT = {"fig": 340, "plum": 25, "lime": 6}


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
