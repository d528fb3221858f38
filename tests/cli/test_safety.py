"""No command loses a file, and no accident looks like a verdict."""

import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

import exactwfa as ew

COIN = "<1/2>(<1/4>a + <1/4>b)* + <0>a"
on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs the files and pipes of POSIX")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture
def inputs(run):
    ew.save(ew.count("a", "ab") + ew.length("ab"), "m.json")
    ew.save(ew.WFA.from_expression(COIN), "m.att", weights="plain", symbols="m.syms")
    Path("words.txt").write_text("a b\nb b a\n" * 5)
    Path("counts.txt").write_text("ab\t5\nb\t3\n")
    for name in ("model.svg", "model.tex", "model.txt"):
        Path(name).write_bytes(Path("m.json").read_bytes())
    os.link("m.json", "alias.txt")
    return contents()


@pytest.mark.parametrize(
    "command",
    [
        "explain minimize m.json -o m.json --style text",
        "explain minimize model.txt -o ./model.txt",
        "explain minimize m.json -o alias.txt",
        "explain equiv a* model.txt -o model.txt",
        "explain quantize counts.txt -o counts.txt",
        "draw model.tex -o model.tex",
        "vectors m.json -o m.json",
        "quantize model.svg --bits 2 --plot model.svg",
        "quantize m.json --bits 2 -o m.json",
        "compress counts.txt -o counts.txt",
        "learn counts.txt --related words.txt -o words.txt",
        "convert words.txt --format tokens -o words.txt",
        "convert m.json --to daut -o m.json",
        "convert m.json -o new.json --to-symbols m.json",
        "convert m.att --weights plain --symbols m.syms -o m.syms",
        "minimize m.json --certificate alias.txt",
    ],
)
def test_no_result_replaces_an_input(run, inputs, command):
    status, _, errors = run(*command.split())
    assert (status, contents()) == (2, inputs)
    assert "a file of its own" in errors


def test_a_model_can_be_minimized_in_place(run, inputs):
    for name in ("m.json", "model.txt"):
        assert run("minimize", name, "-o", name)[0] == 0
        assert ew.load(name).n_states == 2


@pytest.mark.parametrize(
    "command",
    [
        "exercise rank -o p.docx",
        "exercise rank --style latex -o p.PDF",
        "explain minimize m.json -o m.json",
        "draw m.json --to dot -o p.png",
        "draw m.json --to pdf -o p.png",
        "exercise rank --style pdf -o p.tex",
        "minimize m.json -o p.xlsx",
    ],
)
def test_a_name_does_not_promise_another_format(run, inputs, command):
    assert (run(*command.split())[0], contents()) == (2, inputs)


def test_a_read_only_file_is_kept_and_so_is_its_companion(run, inputs):
    Path("words.txt").chmod(0o444)
    status, _, errors = run("minimize", "m.json", "-o", "m.json", "--certificate", "words.txt")
    assert (status, contents()) == (2, inputs)
    assert "words.txt: the file is read-only" in errors


@on_posix
@pytest.mark.parametrize(
    "command",
    [
        "convert a* -o",
        "minimize a* --certificate",
        "vectors a* -o",
        "quantize a --bits 2 -o",
        "rank",
        "learn",
    ],
)
def test_a_loop_of_links_is_bad_input(run, command):
    Path("loop").symlink_to("loop")
    status, _, errors = run(*command.replace(" a ", " (a) ").split(), "loop")
    assert status == 2
    assert "symbolic links" in errors


def started(*arguments, **streams):
    root = str(Path(ew.__file__).parents[1])
    command = [sys.executable, "-m", "exactwfa", *arguments]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": root}, **streams)


@on_posix
def test_standard_output_by_name_is_appended_to(file):
    log = file("earlier\n", "log")
    with log.open("a") as stream:
        started("draw", "a*", "--to", "dot", "-o", "/dev/stdout", stdout=stream, check=True)
    assert log.read_text().startswith("earlier\ndigraph")


@on_posix
@pytest.mark.parametrize("command", ["equiv a* a*", "--help", "convert a* -o /dev/stdout"])
def test_a_closed_pipe_is_no_verdict(command):
    reader, writer = os.pipe()
    os.close(reader)
    result = started(*command.split(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_an_internal_error_is_no_verdict(run, monkeypatch):
    monkeypatch.setattr(ew, "counterexample", lambda f, g: 1 / 0)
    status, _, errors = run("equiv", "a*", "a*")
    assert status == 70
    assert "ZeroDivisionError" in errors


def test_windows_does_not_take_an_expression_for_a_pattern(run, monkeypatch, capsys):
    from exactwfa.cli.main import main

    ew.save(ew.length("ab"), "automaton.json")
    monkeypatch.setattr(click.core, "os", type(os)("os"))
    vars(click.core.os).update(vars(os), name="nt")
    monkeypatch.setattr(sys, "argv", ["exactwfa", "rank", "a*"])
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().out == "1\n"


def test_related_samples_may_be_a_pattern(run, inputs):
    assert "related tasks" in run("learn", "words.txt", "--related", "wo*.txt")[1]
