import json
import math
import re
import warnings
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import verifier
from proofs_checks import naive
from tests.cases import automata, dense, matrices_of, powers, scalar_automata

RANKS = [63, 19, 25, 10, 9, 18, 12, 49, 38, 49, 47, 12, 60, 7, 26, 49, 22, 24, 55, 9, 50, 55, 32, 5]

# Each file holds n / 2^(n - 1) on the n-th power of the symbol 1.
SAMPLES = {
    "json": (
        '{"initial": [1, 0],\n"transitions": {"1": [[0.5, 1],\n[0, "1/2"]]},\n"final": [0, 1]}\n'
    ),
    "daut": (
        'context = "lal_char(1), qmp"\n$ -> 0\n0 -> 0 <1/2>1\n0 -> 1 1\n1 -> 1 <1/2>1\n1 -> $\n'
    ),
    "att": "0 0 1 1 1/2\n0 1 1 1\n1 1 1 1 0.5\n1\n",
    "walnut": (
        "v := Vector[row]([1,0]);\nM_n_1 := Matrix([[0.5,1],\n[0,0.5]]);\n"
        "w := Vector[column]([0,1]);\n"
    ),
    "pautomac": (
        "I: (state)\n\t(0) 2\nF: (state)\n\t(1) 0.5\nS: (state,symbol) \n\t(0,1) 1.5\n\t(1,1) 1\n"
        "T: (state,symbol,state) \n\t(0,1,0) 1/3\n\t(0,1,1) 2/3\n\t(1,1,1) 1e0\n"
    ),
}
SAVINGS = {
    "clean": lambda text: text,
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "spaces and blank lines": lambda text: "\n" + text.replace("\n", "  \n\n "),
    "no last newline": str.rstrip,
}

awkward = st.one_of(
    st.integers(-2, 11),
    st.sampled_from(
        ["\\e", "e", "$", "<eps>", "a b", "//", "#", "'", '"', "\\", "->", "-", "^", "01"]
    ),
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=2),
)


@st.composite
def relabelled(draw, source):
    f = draw(source)
    return f.rename({symbol: draw(awkward) for symbol in f.alphabet})


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_recognized_however_it_was_saved(file, name, saving):
    f = ew.load(file(SAVINGS[saving](SAMPLES[name])), weights="plain")
    assert [f("1" * n) for n in range(4)] == [0, 1, 1, Fraction(3, 4)]


@given(relabelled(automata(max_states=10)))
def test_json_round_trips(tmp_path, f):
    ew.save(f, tmp_path / "f.json")
    g = ew.load(tmp_path / "f.json")
    assert (matrices_of(g), g.n_outputs, g.is_vector_valued) == (
        matrices_of(f),
        f.n_outputs,
        f.is_vector_valued,
    )


@settings(max_examples=200)
@given(relabelled(scalar_automata()))
def test_daut_round_trips(tmp_path, f):
    ew.save(f, tmp_path / "f.daut")
    assert matrices_of(ew.load(tmp_path / "f.daut")) == matrices_of(f)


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


def test_json_holds_symbolic_long_and_sparse_weights(tmp_path):
    p, q = sympy.symbols("p q")
    chain = ew.WFA.from_words({"ab" * 50: Fraction(1, 3**20_000)})
    for f in (powers((1 - p) ** 2 / (2 * q - 3)) + powers(-p / 2), powers(2**53 + 1), chain):
        ew.save(f, tmp_path / "f.json")
        assert matrices_of(ew.load(tmp_path / "f.json")) == matrices_of(f)
    assert "sparse" in json.loads((tmp_path / "f.json").read_text())["transitions"]["a"]


def test_json_keeps_the_conditions_of_a_star(tmp_path):
    ew.save(ew.WFA.from_expression(r"(<p>\e + <1/2>a)*", parameters=["p"]), tmp_path / "f.json")
    assert ew.load(tmp_path / "f.json").subs(p="1/2")("") == 2
    with pytest.raises(ew.DivergenceError):
        ew.load(tmp_path / "f.json").subs(p=2)


def test_files_of_version_1_still_open():
    folder = Path(__file__).parent / "version_1"
    f = ew.load(folder / "model.json")
    assert f.evaluate(["", "ab", "abab"]) == [(1, 0), (0, Fraction(1, 3)), (0, 2**70)]
    assert verifier.verify(
        *(verifier.read_json(folder / x) for x in ("certificate.json", "model.json"))
    )
    assert ew.load(folder / "symbolic.json")("a") == -1 / (sympy.Symbol("p") - 1)


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        ("json", '"1/2"', "1/2", 3, "in quotes"),
        ("json", '"1/2"', '"x"', 3, "transitions[1][1][1]: 'x' is not a rational"),
        ("json", '"1/2"', "NaN", 3, "not a rational"),
        ("json", '"1/2"', "true", 3, "true is not a weight"),
        ("json", "[0, 1]}", "[0]}", 4, "expected 2 weights"),
        ("json", "[0, 1]}", '{"sparse": [[0, 1],\n[2, 1]]}}', 5, "outside"),
        ("json", '"final"', '"version": 3, "final"', 4, "versions 1 and 2, not 3"),
        ("json", '"final"', '"finals"', 4, "unknown key"),
        ("json", '"final"', '"states": 99999999999, "final"', 4, "too many"),
        ("json", '"final"', '"initial": [], "final"', 4, "twice"),
        ("daut", "qmp", "zmin", 1, "not numbers"),
        ("daut", "qmp", "b", 1, "Boolean"),
        ("daut", "0 -> 1 1", "0 -> 1 z", 4, "'z' is not in the alphabet"),
        ("daut", "0 -> 1 1", "0 -> 1", 4, "no label"),
        ("daut", "0 -> 1 1", "0 -> 1 11", 4, "not one letter"),
        ("daut", "1 -> $", "1 -> $ 1", 6, "only a weight"),
        ("walnut", "[0,0.5]", "[0]", 2, "expected 2 weights"),
        ("walnut", "w :=", "system(x); w :=", 4, "not a statement"),
        ("pautomac", "(1,1) 1", "(1,1) one", 7, "not a rational"),
        ("pautomac", "(1,1) 1", "(0,1) 1", 7, "twice"),
        ("pautomac", "(1,1) 1", "(1) 1", 7, "2 indices"),
        ("pautomac", "(1,1,1) 1e0", "", None, "cut short"),
        ("pautomac", "(1,1,1) 1e0", "(1,1,1) 0.7", None, "cut short"),
        ("daut", "0 -> 1 1", "0 -> 1 \\z", 4, "expected labels"),
        ("att", "1 1 1 1 0.5", "1 1 1", 3, "others seem to have two"),
        ("att", "", "", 1, "costs (-ln p) or plain"),
        ("att", "0 0 1 1 1/2", "0 0 1 2", 1, "--acceptor"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(file, name, old, new, line, cause):
    path = file(SAMPLES[name].replace(old, new))
    with pytest.raises(ew.FormatError, match=re.escape(cause)) as error:
        ew.load(path)
    assert str(error.value).startswith(f"{path}, line {line}: " if line else f"{path}: ")


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe{\0", b"caf\xe9", b"some prose", b"{" + b'"a":{' * 9999]
)
def test_files_that_hold_no_model(file, content):
    with pytest.raises(ew.FormatError):
        ew.load(file(content))


def test_symbolic_weights_are_never_evaluated(file, tmp_path):
    weight = f"__import__('os').mkdir('{tmp_path}/made')"
    document = {"parameters": ["p"], "initial": [weight], "transitions": {}, "final": [1]}
    with pytest.raises(ew.FormatError):
        ew.load(file(json.dumps(document)))
    assert not (tmp_path / "made").exists()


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


@pytest.mark.parametrize("format", ["att", "npz", "splearn"])
def test_a_rounding_warning_points_at_the_caller(tmp_path, format):
    with pytest.warns(ew.RoundingWarning) as caught:
        ew.save(powers("1/3", 0), tmp_path / "f", format, weights="costs")
        ew.load(tmp_path / "f", format, weights="costs")
    assert {warning.filename for warning in caught} == {__file__}


def test_walnut_for_sage_with_two_variables_and_its_last_line(file):
    text = """# SageMath output
v = matrix(ZZ, 1, 2, [1,0])
M_x_1_y_0_0 = matrix(ZZ, 2, 2, [[1,1],[0,1]])
M_x_1_y_0_1 = matrix(ZZ, 2, 2, [[3,0],[0,3]])
M_x_1_y_1_1 = matrix(ZZ, 2, 2, [[1,0],[0,1]])
w = matrix(ZZ, 2, 1, [0,1])
for _ in range(v.ncols()):
    v = v * M_x_1_y_0_0
"""
    assert ew.load(file(text, "f.sage")).evaluate([(), ("0_1",)]) == [2, 6]


def test_a_failed_save_loses_nothing(file, tmp_path):
    path = file("precious", "f.daut")
    for f, options in (
        (dense(2, 0, outputs=2), {}),
        (powers(2), {"symbols": tmp_path / "no" / "x"}),
        (powers(2), {"symbols": str(path)}),
    ):
        with pytest.raises(ew.FormatError):
            ew.save(f, path, **options)
    assert path.read_text() == "precious"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("number", range(1, 25))
def test_pautomac_targets(data, number):
    stem = data / "pautomac" / f"{number}.pautomac"
    f = ew.load(f"{stem}_model.txt")
    assert f.rank() == RANKS[number - 1]
    assert verifier.verify(ew.certificate(f))
    values = [float(x) for x in f.minimize().evaluate(ew.load_words(f"{stem}.test"))]
    solution = [float(x) for x in Path(f"{stem}_solution.txt").read_text().split()[1:]]
    mass = math.fsum(values)
    assert [x / mass for x in values] == pytest.approx(solution, rel=1e-9, abs=0)


@pytest.mark.parametrize(("number", "states", "rank"), [(377, 10, 6), (378, 27, 20)])
def test_real_walnut_files(data, number, states, rank):
    f = ew.load(data / "walnut" / f"automaton{number}.mpl")
    assert (f.n_states, f.rank()) == (states, rank)
    entries = json.loads((data / "linreps" / "linreps.json").read_text())["representations"]
    [entry] = [e for e in entries if f"automaton{number}" in e["source"]]
    assert f == ew.WFA(entry["left"], entry["mu"], entry["right"])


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
