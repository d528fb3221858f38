import json

import pytest


@pytest.mark.parametrize(
    ("model", "verdict", "total"),
    [
        ("(<1/2>a)*<1/2>", "yes", "1"),
        ("(<1/2>a)*<0.5000000001>", "yes, up to rounding", "1.0000000002"),
        ("a + b", "no: the total is not 1", "2"),
        ("a*", "no: the sum diverges", "diverges"),
        ("<2>a + <-1>bb", "no: some values are negative", "1"),
        ("<2>a + <-1>b{13}", "unknown: no word of up to 12 symbols is negative", "1"),
    ],
)
def test_info_says_whether_a_model_is_a_distribution(run, model, verdict, total):
    facts = json.loads(run("info", model, "--json")[1])
    assert (facts["distribution"].startswith(verdict), facts["total"]) == (True, total)


def test_info_gives_the_shortest_negative_word_and_the_negative_mass(run):
    model = "<2>a + <-1/4>ba + <-1/8>bbb + <-1/2>aaaa"
    assert run("info", model, "--length", 3)[1].splitlines()[-2:] == [
        "The shortest word with a negative value is ba.",
        "The negative values up to length 3 add up to -0.375.",
    ]
