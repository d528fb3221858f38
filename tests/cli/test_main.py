import json
import subprocess
import sys

import pytest

import exactwfa as ew
from exactwfa.cli.main import program
from tests.cli.helpers import TWICE

# For each command: its arguments, and a command that must first write a file for it.
USES = {
    **{name: ([TWICE], []) for name in ("info", "rank", "total", "hankel", "minimize", "vectors")},
    **{name: ([TWICE, TWICE], []) for name in ("equiv", "check", "distance")},
    "eval": ([TWICE, "a"], []),
    "realize": ([TWICE], []),
    "convert": ([TWICE, "--to", "daut"], []),
    "verify": (["proof.json"], ["minimize", TWICE, "--certificate", "proof.json"]),
    "approximate": ([TWICE, "--states", 1], []),
    "quantize": ([TWICE, "--normalize", "--bits", 4], []),
    "compress": (["counts.txt", "--max-bits", 2], []),
    "learn": (["words.txt"], []),
    "draw": ([TWICE, "--to", "dot"], []),
    "explain": (["minimize", TWICE], []),
    "exercise": (["rank"], []),
    "sheet": (["-o", "s.txt", "--kinds", "rank"], []),
    "mark": (["s-marking.json", "answers.csv"], ["sheet", "-o", "s.txt", "--kinds", "rank"]),
}


@pytest.mark.parametrize("name", program.commands)
def test_every_command_has_json(run, file, name):
    file("ab 9\nb 3\n", "counts.txt")
    file("a b\nb b a\n" * 5, "words.txt")
    file("name,1\nAl,2\n", "answers.csv")
    arguments, earlier = USES[name]
    if earlier:
        run(*earlier)
    status, out, _ = run(name, *arguments, "--json")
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


def test_rounding_is_reported(run, file):
    status, _, err = run("rank", file("0 1 1 1 0.5\n1\n"), "--weights", "costs")
    assert (status, err.count("rounded")) == (0, 1)


def test_a_small_job_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "exactwfa", "rank", TWICE]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "flint" in modules
    assert modules.isdisjoint(["sympy", "scipy", "matplotlib", "numpy"])


def test_the_oracle_and_the_quantizers_load_without_scipy():
    check = "import sys, exactwfa.testing, exactwfa.compression; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_the_version_is_printed(run):
    assert run("--version")[1] == f"exactwfa {ew.__version__}\n"


@pytest.mark.parametrize("name", program.commands)
def test_no_parameter_of_a_command_has_the_name_of_a_shared_option(name):
    names = [parameter.name for parameter in program.commands[name].params]
    assert len(set(names)) == len(names)
