import pytest

import exactwfa as ew
from exactwfa.formats.predictions import load_predictions, load_values
from exactwfa.formats.tables import Layout


@pytest.mark.parametrize(
    "text",
    [
        "01\t0.5\n1\t0.25\n",
        "0 1 0.5\n1 0.25\n",
        "input,output\n01,0.5\n1,0.25\n",
        ",word,value,seconds\n0,01,0.5,9\n1,1,0.25,8\n",
        "p;word\n0,5;01\n0,25;1\n",
        "0,1,0.5\n1,0.25\n",
        "w,y1\n01,0.5\n1,0.25\n",
        "word,p\n0,1,0x1p-1\n1,0.25\n",
    ],
)
def test_predictions(file, text):
    assert load_predictions(file(text), (0, 1), 1) == ([(0, 1), (1,)], [[0.5], [0.25]])


def test_values_alone_are_not_those_of_the_empty_word(file):
    with pytest.raises(ew.FormatError, match="needs its words from --words"):
        load_predictions(file("0.5\n0.25\n"), "ab", 1)
    assert load_values(file("1\n2 3\n4\n"), [1, 2, 1]) == [[1], [2, 3], [4]]


def test_decimal_commas_never_lengthen_a_predicted_word(file):
    path = file("1 1 0,5\n0 0,75\n")
    with pytest.raises(ew.FormatError, match="--delimiter"):
        load_predictions(path, (0, 1), 1)
    for layout in (Layout(delimiter=" "), Layout(decimal=",")):
        assert load_predictions(path, (0, 1), 1, layout) == ([(1, 1), (0,)], [[0.5], [0.75]])
    with pytest.raises(ew.FormatError, match="line 2: the table has 2 columns"):
        load_predictions(file("word,p\n1,0,5\n"), (0, 1), 1)


@pytest.mark.parametrize(
    "text",
    ["1.125\n3\n", "2\n1.125\n3\n", "0\n1.125\n3\n", "p\n1,125\n3\n", ",p\n0,1.125\n1,3\n"],
)
def test_values_alone(file, text):
    assert load_values(file(text), [1, 1]) == [[1.125], [3]]
