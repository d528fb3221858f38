import re
from fractions import Fraction

import pytest

import exactwfa as ew
from exactwfa.formats.files import WRITABLE_FORMATS
from tests.cases import dense, powers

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


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_recognized_however_it_was_saved(file, name, saving):
    f = ew.load(file(SAVINGS[saving](SAMPLES[name])), weights="plain")
    assert [f("1" * n) for n in range(4)] == [0, 1, 1, Fraction(3, 4)]


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        ("json", '"1/2"', "1/2", 3, "in quotes"),
        ("json", '"1/2"', '"x"', 3, "transitions[1][1][1]: 'x' is not a rational"),
        ("json", '"1/2"', "NaN", 3, "not a rational"),
        ("json", '"1/2"', "true", 3, "true is not a weight"),
        ("json", "[0, 1]}", "[0]}", 4, "expected 2 weights"),
        ("json", "[0, 1]}", '{"sparse": [[0, 1],\n[2, 1]]}}', 5, "outside"),
        ("json", '"final"', '"version": 4, "final"', 4, "versions 1, 2 and 3, not 4"),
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


@pytest.mark.parametrize("format", ["att", "npz", "splearn"])
def test_a_rounding_warning_points_at_the_caller(tmp_path, format):
    with pytest.warns(ew.RoundingWarning) as caught:
        ew.save(powers("1/3", 0), tmp_path / "f", format, weights="costs")
        ew.load(tmp_path / "f", format, weights="costs")
    assert {warning.filename for warning in caught} == {__file__}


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


@pytest.mark.parametrize("format", sorted(set(WRITABLE_FORMATS) - {"ewz"}))  # which is quantized
def test_each_format_keeps_the_function_and_an_unused_letter(tmp_path, format):
    f = ew.WFA([1, "1/2"], {0: [["1/4", 1], [0, -2]], 1: [[0, 0], [0, 0]]}, [3, "1/8"])
    ew.save(f, tmp_path / "model", format, weights="plain")
    loaded = ew.load(tmp_path / "model", format, weights="plain")
    assert (loaded, loaded.alphabet) == (f, f.alphabet)
