"""The dialects of AT&T text. Tests with OpenFst, HFST and foma skip where those are absent."""

import math
import re
import shutil
import subprocess
import warnings
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactwfa as ew
from proofs_checks import naive
from tests.cases import powers, scalar_automata
from tests.formats.helpers import relabelled

rounds_costs = pytest.mark.filterwarnings("ignore::exactwfa.RoundingWarning")
expression = ew.WFA.from_expression

DIGITS = "0\t1\t1\t1\n1\t2\t0\t0\n2\n"
WEIGHTED = [
    "<1/2>(<1/3>a + <1/5>b)* + <3>ab",
    "(<1/3>0 + <1/4>1)*<2>0",
    "<1/7>'1' + <2>'2' '30'",
    "<1/2>'New York' ' ' + <1/8>\\e + <0>z",
    "<1/2>'-1' '1'",
    "<1/2>\\e",
    "<0>a",
]


@pytest.fixture
def tool(tmp_path):
    def call(*command, given=""):
        if not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not installed")
        done = subprocess.run(command, input=given.encode(), capture_output=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    return call


def assert_near(f, g, rel):
    words = ew.words_up_to(f.alphabet, 3)
    expected = list(map(float, f.evaluate(words)))
    assert list(map(float, g.evaluate(words))) == pytest.approx(expected, rel=rel, abs=0)


def test_the_label_zero_needs_a_dialect_unless_the_file_shows_it(file):
    for text in (DIGITS, DIGITS.replace("\n", "\t0.000000\n")):
        with pytest.raises(ew.FormatError, match=r"empty in OpenFst, and a letter.*--dialect"):
            ew.load(file(text))
        assert ew.load(file(text), dialect="foma") == expression("10")
        assert ew.load(file(text), dialect="openfst") == expression("1")
    assert ew.load(file(DIGITS + "2\t3\t@0@\t@0@\n")) == expression("10")
    assert ew.load(file(DIGITS.replace("\t", " "))) == expression("1")
    assert ew.load(file("0\t1\t1\n1\t2\t0\n2\n")) == expression("1")


def test_hfst_and_foma_start_at_state_zero(file):
    path = file("1\t2\tb\tb\n0\t1\ta\ta\n2\n")
    assert (ew.load(path), ew.load(path, dialect="hfst")) == (expression("b"), expression("ab"))


@pytest.mark.parametrize("label", ["San@_SPACE_@Remo", "San Remo"])
def test_a_space_inside_a_symbol(file, label):
    assert ew.load(file(f"0\t1\t{label}\t{label}\n1\n")) == expression("'San Remo'")


@rounds_costs
def test_hfst_without_weights_is_never_the_zero_function(file):
    path = file("0\t1\tx\tx\t0.000000\n1\t0.000000\n")
    assert ew.load(path) == ew.load(path, weights="costs") == expression("x")
    with pytest.raises(ew.FormatError, match="seem to be costs"):
        ew.load(path, weights="plain")


@rounds_costs
def test_a_weight_that_equals_its_label(file, run):
    path = file("0\t1\t4\t4\n1\n")
    with pytest.raises(ew.FormatError, match=r"--acceptor.*--transducer"):
        ew.load(path, weights="costs")
    assert float(ew.load(path, weights="costs", acceptor=True)("4")) == pytest.approx(math.exp(-4))
    assert run("eval", path, "4", "--weights", "costs", "--transducer")[1] == "1\n"


@rounds_costs
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("0\t1\t@U.CASE.NOM@\t@U.CASE.NOM@\n1\n", "line 1: .* flag diacritic"),
        ("0\t1\t@_IDENTITY_SYMBOL_@\t@_IDENTITY_SYMBOL_@\n1\n", "identity symbol"),
        ("0 1 a a\n1 0 #0 <eps> 0.5\n1\n", "line 2: .* back-off"),
        ("0 1 <phi>\n1\n", "back-off"),
        ("0 1 5 -0.5\n1 2 -1 0\n2\n", "k2's final label -1"),
        ("0\t1\tx\tx\n1\n--\n0\t1\ty\ty\n1\n", "line 3: the file holds two automata"),
        ("\n\\data\\\nngram 1=1\n\n\\1-grams:\n-0.3 a -0.1\n\\end\\\n", "ARPA"),
    ],
)
def test_what_is_not_modelled_is_refused_by_name(file, text, name):
    with pytest.raises(ew.FormatError, match=name):
        ew.load(file(text), weights="costs")


@rounds_costs
def test_a_tool_is_not_given_what_it_would_misread(run):
    assert "no weights" in run("convert", "<2>a", "--to", "att", "--to-dialect", "foma")[2]
    plain = "--to-weights", "plain", "--to-dialect", "hfst"
    assert "write costs" in run("convert", "<1/2>a", "--to", "att", *plain)[2]


@rounds_costs
@pytest.mark.parametrize("text", WEIGHTED)
def test_through_openfst(tool, tmp_path, file, text):
    f, table = expression(text), tmp_path / "f.syms"
    ew.save(f, tmp_path / "f.att", weights="costs", symbols=table)
    tables = "--isymbols=f.syms", "--osymbols=f.syms"
    tool("fstcompile", "--arc_type=log64", *tables, "f.att", "f.fst")
    for more in ([], ["--acceptor"], tables):
        printed = file(tool("fstprint", *more, "f.fst"), "printed.att")
        acceptor = "--acceptor" in more
        assert_near(f, ew.load(printed, weights="costs", symbols=table, acceptor=acceptor), 1e-5)
    sums = tool("fstshortestdistance", "--reverse", "--delta=1e-12", "f.fst").split()
    assert math.exp(-float(sums[1] if sums else "inf")) == pytest.approx(f.total(), rel=1e-5)


@rounds_costs
def test_openfst_needs_no_table_for_numbers(tool, tmp_path, file):
    ew.save(f := expression(WEIGHTED[2]), tmp_path / "f.att", weights="costs")
    tool("fstcompile", "f.att", "f.fst")
    assert_near(f, ew.load(file(tool("fstprint", "f.fst")), weights="costs", acceptor=False), 1e-5)


@rounds_costs
@pytest.mark.parametrize("dialect", [None, "hfst"])
@pytest.mark.parametrize("text", WEIGHTED)
def test_through_hfst(tool, tmp_path, file, text, dialect):
    ew.save(f := expression(text), tmp_path / "f.att", weights="costs", dialect=dialect)
    tool("hfst-txt2fst", "f.att", "-o", "f.hfst")
    printed = file(tool("hfst-fst2txt", "f.hfst"), "printed.att")
    assert_near(f, ew.load(printed, weights="costs", dialect="hfst"), 1e-5)


@rounds_costs
def test_hfst_agrees_on_the_words_and_their_costs(tool, tmp_path, file):
    ew.save(expression("<1/2>01 + <1/4>'a b'"), tmp_path / "f.att", weights="costs")
    tool("hfst-txt2fst", "f.att", "-o", "f.hfst")
    rows = (x.split("\t") for x in tool("hfst-fst2strings", "-w", "f.hfst").splitlines())
    values = {word: math.exp(-float(cost)) for word, cost in rows}
    assert values == pytest.approx({"01": 0.5, "a b": 0.25}, rel=1e-5)
    tool("hfst-regexp2fst", "-o", "g.hfst", given='[%0 "a b"]::2 | c')
    g = ew.load(file(tool("hfst-fst2txt", "g.hfst")), weights="costs")
    assert [float(g((0, "a b"))), g("c")] == pytest.approx([math.exp(-2), 1])


def test_both_ways_with_foma(tool, tmp_path):
    tool("foma", "-e", "regex %0 1 | 1 %0*;", "-e", "write att digits.att", "-s")
    assert ew.load(tmp_path / "digits.att", dialect="foma") == expression("01 + 10*")
    f = expression("01 + 'a b' ' ' c + \\e")
    ew.save(f, tmp_path / "f.att", dialect="foma")
    said = tool("foma", "-e", "read att f.att", "-e", "print words", "-e", "write att g.att", "-s")
    assert sorted(said.splitlines()[2:-1]) == ["", "01", "a b c"]
    assert ew.load(tmp_path / "g.att") == f


@pytest.mark.parametrize(("regex", "name"), [("? a", "identity"), ('"@P.X.ON@" a', "flag")])
def test_what_foma_writes_and_we_do_not_model(tool, tmp_path, regex, name):
    tool("foma", "-e", f"regex {regex};", "-e", "write att f.att", "-s")
    with pytest.raises(ew.FormatError, match=name):
        ew.load(tmp_path / "f.att")


@settings(max_examples=200)
@given(relabelled(scalar_automata()), st.booleans())
def test_att_round_trips_or_names_the_symbol(tmp_path, f, has_table):
    options = {"weights": "plain", "symbols": tmp_path / "f.syms" if has_table else None}
    if any(a in ("<eps>", "#0") or re.search(r"[^\S \t]|\0", str(a)) for a in f.alphabet):
        with pytest.raises(ew.FormatError, match="cannot hold the symbol"):
            ew.save(f, tmp_path / "f.att", **options)
        return
    ew.save(f, tmp_path / "f.att", **options)
    g = ew.load(tmp_path / "f.att", **options)
    assert (g, g.alphabet) == (f, f.alphabet)


def test_costs_that_are_read_are_rounded_and_say_so(file):
    with pytest.warns(ew.RoundingWarning):
        f = ew.load(file("7 7 1 0.693147\n7 1 2\n7 1 3 Infinity\n1 2000\n"), weights="costs")
    assert float(f("12") / f("2")) == pytest.approx(math.exp(-0.693147), rel=1e-15)
    assert f("3") == 0 < f("2") < Fraction(1, 10**868)


def test_costs_that_are_written_are_rounded_and_say_so(tmp_path):
    with pytest.warns(ew.RoundingWarning):
        ew.save(powers("1/3"), tmp_path / "f.att", weights="costs")
    assert "1.0986122886681097" in (tmp_path / "f.att").read_text()


def test_a_negative_weight_has_no_cost(tmp_path):
    with pytest.raises(ew.FormatError, match="negative"):
        ew.save(powers(-1), tmp_path / "f.att", weights="costs")


def test_real_openfst_files_without_weights(data):
    folder = data / "openfst"
    named = ew.load(folder / "p1-syms.txt")
    numbered = ew.load(folder / "p1.txt", dialect="openfst")
    assert named == ew.load(folder / "p1.txt", symbols=folder / "p1.map")
    assert named == numbered.rename(dict(enumerate(named.alphabet, 1)))
    assert named.evaluate(["abcd", "abcde", "abcdee"]) == [1, 2, 1]  # accepting paths
    assert ew.load(folder / "p2.txt")(["ერთი"]) == 1


def test_real_openfst_files_with_costs(data):
    folder = data / "openfst"
    with warnings.catch_warnings(action="ignore", category=ew.RoundingWarning):
        for names in (("m3", "weighted_acyclic_min"), ("m4", "weighted_cyclic_min")):
            f, g = (ew.load(folder / f"{name}.txt", weights="costs") for name in names)
            words = naive.words(f.alphabet, 4)
            expected = [float(x) for x in g.evaluate(words)]
            assert [float(x) for x in f.evaluate(words)] == pytest.approx(
                expected, rel=1e-15, abs=0
            )
            assert float(f("11")) == pytest.approx(math.exp(-0.5), rel=1e-15)
