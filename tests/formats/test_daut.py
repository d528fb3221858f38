import pytest
from hypothesis import given, settings

import exactwfa as ew
from tests.cases import matrices_of, powers, scalar_automata
from tests.formats.helpers import relabelled

expression = ew.WFA.from_expression

DOT = r"""// printed by Vcsn
digraph
{
  vcsn_context = "CONTEXT"
  rankdir = LR
  edge [arrowhead = vee, arrowsize = .6]
  {
    node [shape = point, width = 0]
    I0
    F2
  }
  {
    node [shape = circle, style = rounded, width = 0.5]
    0 [label = "x*, <2>y", shape = box]
    1
    2
    3 [color = DimGray]
  }
  I0 -> 0 [label = "<5>"]
  0 -> 0 [label = "<1/3>[x-z]"]
  0 -> 1 [label = "<2>\\e, y"]
  1 -> 2 [label = z]
  1 -> 3 [label = "x", color = DimGray]
  2 -> F2
}
"""


@pytest.mark.parametrize(
    "context",
    ["nullableset<letterset<char_letters(xyz)>>, q", "lan_char(x-z)_q", "[xyz]? → \u211a"],
)
def test_the_dot_of_vcsn_is_read_in_each_spelling_of_its_context(file, context):
    f = ew.load(file(DOT.replace("CONTEXT", context), "f.gv"))
    assert (f, f.n_states) == (expression(r"<5>(<1/3>[xyz])*(<2>\e+y)z"), 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lan, q", "lan, zmin", "line 4: .* not numbers"),
        ("lan, q", "[xyz]? → \U0001d539", "Boolean"),
        ("vcsn_context", "label", "no vcsn_context"),
        ("F2\n}", "F2", "cut short"),
        ("3 [color", "3 [style = dashed, color", "line 17: .* lazy"),
        ("1 -> 2 [", "1 -> 2 -> 3 [", "line 22: expected a state or an arc"),
    ],
)
def test_dot_that_is_not_read(file, old, new, message):
    with pytest.raises(ew.FormatError, match=message):
        ew.load(file(DOT.replace("CONTEXT", "lan, q").replace(old, new)))


@pytest.mark.parametrize("letter", "\" ,'(-[#")
def test_alphabets_are_printed_without_escapes(file, letter):
    text = f"context = letterset<char_letters({letter}xy)>, q\n$ -> 0\n0 -> 1 x, \\{letter}\n1 -> $"
    f = ew.load(file(text))
    assert (f.alphabet, f.evaluate([letter, "x", "y"])) == ((letter, "x", "y"), [1, 1, 0])


def test_empty_loops_are_judged_with_their_signs(file):
    """The absolute values of this matrix have the eigenvalue 1, so Vcsn refuses it."""
    loops = "0 0 <1/2>\\e\n0 1 <1/2>\\e\n1 0 <-1/2>\\e\n1 1 <1/2>\\e\n"
    assert ew.load(file(f'context = "lan, q"\n$ 0\n{loops}0 $\n'))("") == 1


@settings(max_examples=200)
@given(relabelled(scalar_automata()))
def test_daut_round_trips(tmp_path, f):
    ew.save(f, tmp_path / "f.daut")
    assert matrices_of(ew.load(tmp_path / "f.daut")) == matrices_of(f)


def test_daut_as_vcsn_prints_it(file):
    text = r"""// a comment
        context = nullableset<letterset<char_letters(a-d\,)>>, q
        $ -> start <2>
        start->"the end" <1/2>[a-c], \,  // two terms
        start start <1/2>\e
        "the end" $ # final
    """
    f = ew.load(file(text))
    assert f.evaluate(["", "b", ",", "d"]) == [0, 2, 4, 0]


def test_a_label_may_be_a_word(file):
    assert ew.load(file('context = "law_char, z"\n$ 0\n0 0 <2>ab\n0 $'))("abab") == 4


def test_daut_without_a_context(file):
    assert ew.load(file("$ -> 0\n0 -> 0 <2>a\n0 -> $")) == powers(2)
    boolean = file("$ -> 0\n0 -> 0 a\n0 -> $")
    with pytest.raises(ew.FormatError, match="Boolean"):
        ew.load(boolean)
    assert ew.load(boolean, weights="plain") == powers(1)
