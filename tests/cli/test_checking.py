import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import exactwfa as ew
from benchmarks.implementations import left_to_right
from tests.cli.helpers import TWICE

THIRDS = "(<1/3>a+<1/7>b)*"


def predictions(document, evaluator=left_to_right):
    return [
        (float(evaluator(*map(np.array, case["arrays"].values()), entry["word"])), entry)
        for case in document["cases"]
        for entry in case["words"]
    ]


def test_the_seed_fixes_the_golden_vectors(run):
    assert run("vectors", "--seed", 1) == run("vectors", "--seed", 1) != run("vectors")


def test_golden_vectors_serve_with_and_without_us(run, file):
    assert run("vectors", "-o", "golden.json")[0] == 0
    pairs = predictions(json.loads(Path("golden.json").read_text()))
    assert len(pairs) > 300
    for value, entry in pairs:
        assert abs(value - entry["double"]) <= entry["allowed_error"]
        assert len(entry["exact"]) > 4000 or float(Fraction(entry["exact"])) == entry["double"]
    assert run("check", "golden.json", file("\n".join(repr(x) for x, _ in pairs)))[0] == 0
    status, out, _ = run("check", "golden.json", file("\n".join(f"{x:.9g}" for x, _ in pairs)))
    assert (status, "ulps" in out) == (1, True)
    assert run("check", "golden.json", file("1.0"))[0] == 2


def test_vectors_of_version_1_still_open(run, file):
    path = Path(__file__).parents[1] / "formats" / "version_1" / "vectors.json"
    values = predictions(json.loads(path.read_text()))
    assert run("check", path, file("\n".join(repr(x) for x, _ in values)))[0] == 0


@pytest.mark.parametrize(
    "text",
    [
        "\\e\t1\nab\t0.047619047619047616\n",
        '\ufeffMy run 2026\r\n\r\nword;value;\r\n"a b";4.7619047619047616E-02;\r\n;;\r\n',
        "word,p\na,b,0x1.8618618618618p-5\n,1\n",
        "a b   0.047619047619047616",
    ],
)
def test_tables_of_predictions(run, file, text):
    assert run("check", THIRDS, file(text))[0] == 0
    assert run("check", "<2>" + THIRDS, file(text))[0] == 1


def test_a_dtype_or_a_tolerance_widens_what_check_allows(run, file):
    table = file("a\t0.33333334\n")
    assert [
        run("check", THIRDS, table, *more)[0]
        for more in ([], ["--dtype", "float32"], ["--rtol", "1e-6"])
    ] == [1, 0, 0]


def test_check_takes_logarithms_with_a_separate_file_of_words(run, file):
    assert (
        run(
            "check",
            THIRDS,
            file("1\n-1.0986122886681098\n"),
            "--words",
            file("a", "words"),
            "--log",
        )[0]
        == 0
    )


def test_check_counts_nan_as_a_failure(run, file):
    assert json.loads(run("check", THIRDS, file("a nan"), "--json")[1])["failed"] == 1


def test_check_names_the_line_of_a_damaged_row(run, file):
    assert "line 2" in run("check", THIRDS, file("a\t1\nb\t0,5,1"))[2]


def test_checking_another_model(run):
    assert "rounded" in run("convert", THIRDS, "-o", "floats.npz")[2]
    assert run("check", THIRDS, "floats.npz")[0] == 0
    assert run("check", THIRDS + "a?", "floats.npz")[0] == 1
    assert run("check", THIRDS, "floats.npz", "--max-distance", "1e-15")[0] == 0
    assert run("check", THIRDS, "floats.npz", "--max-distance", "1e-19")[0] == 1


@pytest.mark.parametrize(
    "first",
    ["a,#NUM!", "a,", "word,value\nzz,missing", "a,tensor(7.)", "a,-nan(ind)", "ab 999", "999"],
)
def test_a_damaged_first_row_is_not_taken_for_a_header(run, file, first):
    assert run("check", THIRDS, file(f"{first}\n\\e,1\n\\e,1\n"))[0] != 0


@pytest.mark.parametrize("other", ["(<1/2>a)* + <1000>aaaaa", "(<1/2>a)* + b", "(<1/2>a){0,900}"])
def test_two_models_are_probed_where_they_differ(run, other):
    assert run("check", "(<1/2>a)*", other)[0] == 1


def test_an_unchecked_prediction_fails_unless_it_is_excused(run, file):
    table = file(f"a 0.5\n{'a' * 200} 0\n")
    status, out, _ = run("check", "(<1/2>a)*", table, "--dtype", "float32")
    assert (status, "--allow-unchecked" in out) == (1, True)
    assert run("check", "(<1/2>a)*", table, "--dtype", "float32", "--allow-unchecked")[0] == 0


def test_golden_vectors_hold_only_words_that_can_show_a_fault(run, file):
    _, out, notes = run("vectors", THIRDS, "--dtype", "float32")
    entries = json.loads(out)["cases"][0]["words"]
    assert all(entry["allowed_error"] < entry["double"] / 4 for entry in entries)
    assert "left out" in notes
    assert run("check", file(out, "golden.json"), file("0\n" * len(entries)))[0] == 1
    assert "no test in float16" in run("vectors", "(<1/100>a){9}", "--dtype", "float16")[2]


def test_golden_vectors_reach_every_state(run):
    echo = "\\e + <1/2>a{100}"
    entries = json.loads(run("vectors", echo)[1])["cases"][0]["words"]
    assert [len(entry["word"]) for entry in entries if entry["double"]] == [0, 100]
    assert "reach and tell apart" in run("vectors", echo, "--max-length", 64)[2]


def test_golden_vectors_keep_the_words_that_were_given(run, file):
    command = "vectors", "(<1/2>a)*", "--words", file(f"a\n{'a' * 200}\n"), "--dtype", "float32"
    assert (run(*command)[0], run(*command, "--allow-unchecked")[0]) == (2, 0)


def test_a_narrower_dtype_cannot_pass_on_a_few_golden_cases(run, file):
    golden = file(run("vectors")[1], "golden.json")
    with np.errstate(over="ignore"):
        values = [np.float32(x) for x, _ in predictions(json.loads(golden.read_text()))]
    command = "check", golden, file("\n".join(map(str, values))), "--dtype", "float32"
    assert (run(*command)[0], run(*command, "--allow-unchecked")[0]) == (1, 0)


def test_a_model_with_several_inputs(run, file, tmp_path):
    f = ew.WFA([[1, 0], [0, 1]], {"a": [["1/3", 1], [0, "1/2"]]}, [[1, 2], [0, 1]])
    ew.save(f, tmp_path / "f.json")
    document = json.loads(text := run("vectors", "f.json")[1])
    rows = [np.ravel(entry["double"]) for entry in document["cases"][0]["words"]]
    assert (document["version"], len(rows[0])) == (2, 4)
    for change, status in (([1, 1, 1, 1], 0), ([1, 1, 1, 2], 1)):
        values = file("\n".join("\t".join(map(str, row * change)) for row in rows))
        assert run("check", file(text, "golden.json"), values)[0] == status
    assert [run("check", "f.json", file(f"\\e\t1\t2\t0\t{x}"))[0] for x in (1, 3)] == [0, 1]


def test_golden_vectors_take_no_limit_on_the_length(run, file):
    golden = file(run("vectors", "a+b")[1], "golden.json")
    status, _, message = run("check", golden, file("0"), "--max-length", 3)
    assert (status, "their own words" in message) == (2, True)


def test_the_result_to_check_may_be_an_expression(run):
    assert run("check", TWICE, "<2>(<1/2>a)*")[0] == 0
