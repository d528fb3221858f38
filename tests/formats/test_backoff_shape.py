from fractions import Fraction

import pytest

import exactwfa as ew

# State 0 is the empty context, 1 is <s>, and 2 is "a". With back-off, each state sums to 1.
BIGRAM = """1 0 <eps> <eps> 1/2
1 2 a a 3/4
0 2 a a 1/2
0 0 b b 1/4
0 1/4
2 0 <eps> <eps> 2/3
2 0 b b 1/2
"""
WITH_SENTENCE_MARKS = "3 1 <s> <s>\n" + BIGRAM.replace("0 1/4\n", "0 4 </s> </s> 1/4\n4\n")
NUMBERED = BIGRAM.replace("<eps>", "0").replace("a", "1").replace("b", "2")


@pytest.mark.parametrize("text", [BIGRAM, WITH_SENTENCE_MARKS, NUMBERED])
def test_a_backoff_model_is_not_read_as_another_model(file, text):
    with pytest.raises(ew.FormatError, match=r"back-off.*empty_arcs=True"):
        ew.load(file(text), weights="plain")


def test_the_user_may_say_that_the_arcs_are_empty(file, run):
    path = file(BIGRAM)
    both_paths = (Fraction(3, 4) + Fraction(1, 4)) * Fraction(2, 3) / 4
    assert ew.load(path, weights="plain", empty_arcs=True)("a") == both_paths
    assert run("rank", path, "--weights", "plain")[0] == 2
    assert run("rank", path, "--weights", "plain", "--empty-arcs")[0] == 0


@pytest.mark.parametrize(
    ("text", "expression"),
    [
        ("0 0 a 1/2\n0 1 <eps>\n1 1 a\n1 1 b\n1", "(<1/2>a)*(a+b)*"),
        ("0 1 a 1/2\n0 1 b\n1 0 <eps>\n0", "(<1/2>a+b)*"),
        ("0 1 a 1/2\n0 1 b\n1 1 a\n1 0 <eps>\n1", "((<1/2>a+b)a*){+}"),
        ("0 1 a 1/2\n0 1 b\n1 1 c\n1 0 <eps>\n0", "((<1/2>a+b)c*)*"),
        ("0 1 a\n0 1 b\n1 1 a\n1 0 <eps>\n0", "((a+b)a*)*"),
        ("0 1 <eps> 1/2\n0 2 <eps>\n1 1 a\n2 2 a\n1\n2", "<3/2>a*"),
    ],
)
def test_ordinary_empty_arcs_need_no_option(file, text, expression):
    assert ew.load(file(text), weights="plain") == ew.WFA.from_expression(expression)
