import json
import re
import signal
import subprocess
import sys

import pytest

import exactwfa as ew
from tests.cases import sparse

TWICE = "(<1/2>a)* + (<1/2>a)*"


@pytest.fixture
def minimized(run):
    """Writes the files in.daut, out.json and proof.json."""
    run("convert", TWICE, "-o", "in.daut")
    run("minimize", "in.daut", "-o", "out.json", "--certificate", "proof.json")


def test_convert_and_minimize_report_the_numbers_of_states(run):
    assert run("convert", TWICE, "-o", "in.daut") == (0, "4 states\n", "")
    done = run("minimize", "in.daut", "-o", "out.json", "--certificate", "proof.json")
    assert done == (0, "4 states -> 1 states\n", "")


def test_verify_ties_a_certificate_to_its_files(run, minimized):
    status, out, _ = run("verify", "proof.json", "--input", "in.daut", "--output", "out.json")
    assert (status, out.count("exactly the matrices")) == (0, 2)
    assert run("verify", "proof.json", "--input", "out.json")[0] == 1


def test_equiv_accepts_a_model_and_its_minimization(run, minimized):
    assert run("equiv", "in.daut", "out.json") == (0, "equivalent\n", "")


def test_equiv_gives_a_word_on_which_two_models_differ(run, minimized):
    status, out, _ = run("equiv", "out.json", "<2>(<1/3>a)*", "--json")
    assert status == 1
    assert json.loads(out) == {"equivalent": False, "word": ["a"], "left": "1", "right": "2/3"}


def test_rank_prints_the_rank(run):
    assert run("rank", TWICE) == (0, "1\n", "")


def test_total_prints_the_sum_over_all_words(run):
    assert run("total", TWICE)[1] == "4\n"


def test_eval_takes_words_from_arguments_and_from_a_file(run, file):
    assert run("eval", TWICE, "\\e", "aaa", "a a", "--words", file("a\n"))[1] == "2\n1/4\n1/2\n1\n"


def test_eval_rounds_the_values_of_words_of_long_symbols(run):
    assert run("eval", "<1/3>'10' '2'", "10 2", "2,10", "--float")[1] == "0.33333333333333333\n0\n"


def test_eval_prints_every_digit_of_a_long_value(run):
    assert run("eval", "(<10>a)*", "a" * 5000)[1] == "1" + "0" * 5000 + "\n"


def test_hankel_prints_a_block_and_its_rank(run):
    assert run("hankel", "a*a*")[1] == "    \\e  a\n\\e   1  2\na    2  3\nrank 2\n"
    assert run("hankel", "a*a*", "--length", 2, "--suffix", "a")[1].endswith("aa  4\nrank 1\n")


def test_info_says_that_a_model_is_not_minimal(run):
    assert "minimal     no" in run("info", TWICE)[1]


def test_minimize_prints_the_canonical_form(run, file):
    assert ew.load(file(run("minimize", TWICE, "--canonical")[1])).final == (2,)


@pytest.mark.parametrize(
    "arguments",
    [
        ["info"],
        ["rank"],
        ["total"],
        ["hankel"],
        ["minimize"],
        ["eval", "a"],
        ["convert", "--to", "daut"],
    ],
)
def test_every_command_has_json(run, arguments):
    status, out, _ = run(arguments[0], TWICE, *arguments[1:], "--json")
    assert status == 0
    assert json.loads(out)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rank", "model.jsn"], "model.jsn: No such file"),
        (["rank", "model(1).json"], "No such file"),
        (["rank", "ab"], "write '(ab)'"),
        (["rank", "model[1]"], "add --format expression"),
        (["rank", "a*", "--fast"], "No such option"),
        (["minimize", "a*", "-o", "-"], "name a file"),
        (["learn", "--related", "old.json", "bad.json"], "TRAIN"),
        (["learn", "old.json", "-o", "new.att"], "convert --to-weights"),
        (["check", "a*", "a*", "--max-distance", "-1"], "negative"),
        (["check", "a*", "a*", "--max-distance", "1", "--log"], "--log does not go with"),
        (["vectors", "a*", "--cases", "3"], "--cases does not go with a model"),
        (["vectors", "a*", "--words", "old.json", "-o", "old.json"], "replace an input"),
        (["quantize", "(<1/2>a)*", "--sample", "old.json"], "--normalize"),
        (["rank", "."], "directory"),
        (["rank", "bad.json"], "bad.json, line 2: invalid JSON"),
        (["rank", "(a"], "column 3"),
        (["rank", "a*", "--format", "xml"], "one of 'json'"),
        (["total", "a*"], "diverges"),
        (["eval", "a*", "ab"], "'b'"),
        (["eval", "a*"], "give some words"),
        (["verify", "bad.json"], "bad.json"),
        (["minimize", "a*", "-o", "old.json", "--certificate", "no/proof.json"], "no/proof.json"),
        (["minimize", "a*", "-o", "old.json", "--certificate", "old.json"], "of its own"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(run, file, arguments, message):
    old = file("precious", "old.json")
    file("{\nnonsense", "bad.json")
    status, out, err = run(*arguments)
    assert (status, out, err.count("error: ")) == (2, "", 1)
    assert message in err
    assert old.read_text() == "precious"


def test_a_format_is_given_for_the_first_model_alone(run, file):
    run("convert", "ab+<2>b", "-o", "model.daut")
    assert run("equiv", file("ab\nb\nb\n"), "model.daut", "--format", "characters")[0] == 0


def test_the_result_to_check_may_be_an_expression(run):
    assert run("check", TWICE, "<2>(<1/2>a)*")[0] == 0


def test_a_word_may_begin_with_a_dash(run):
    assert run("eval", "<3>'-1'", "--", "-1")[1] == "3\n"


def test_quantize_normalizes_an_expression_on_request(run):
    assert json.loads(run("quantize", TWICE, "--normalize", "--json")[1])["measure"] == "KL bound"


def test_rounding_is_reported(run, file):
    status, _, err = run("rank", file("0 1 1 1 0.5\n1\n"), "--weights", "costs")
    assert (status, err.count("rounded")) == (0, 1)


def test_a_small_job_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "exactwfa", "rank", TWICE]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "flint" in imported
    assert not any(name in imported for name in ("sympy", "scipy", "matplotlib", "numpy"))


def test_ctrl_c_while_writing_leaves_the_old_files(run, file, tmp_path, monkeypatch):
    def interrupted(path, data):
        path.write_text("half")
        raise KeyboardInterrupt

    old = file("precious", "old.json")
    monkeypatch.setattr("pathlib.Path.write_bytes", interrupted)
    assert run("minimize", TWICE, "-o", old)[0] == 130
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "precious")


def test_long_work_shows_progress_and_stops_on_ctrl_c(file, tmp_path):
    old = file("precious", "old.json")
    f = sparse(4500, 0, arcs_per_state=2)
    ew.save(f + f.reverse() + f, tmp_path / "hard.json")  # not minimal, so it needs elimination
    command = [sys.executable, "-m", "exactwfa", "minimize", "hard.json", "-o", old]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert re.search("dimension|recurrence", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == -signal.SIGINT
    assert old.read_text() == "precious"
