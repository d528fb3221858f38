"""Short inputs that ask for too much are refused, and long ones are served, in a capped process."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from exactwfa import limits

resource = pytest.importorskip("resource", reason="caps need a Unix")

_SECONDS, _BYTES = 30, 3 * 2**30


def _cap():
    resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (_BYTES, _BYTES))


def capped(*arguments):
    line = [sys.executable, "-m", "exactwfa", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, preexec_fn=_cap)


def model(weight, **more):
    return json.dumps({"initial": [weight], "transitions": {}, "final": [1], **more})


def empty_chain(n, also=""):
    return "".join(f"{i} {i + 1} 0 0\n" + also.format(i, i + 1) for i in range(n)) + f"{n}\n"


_PQ = {"parameters": ["p", "q"]}
TOO_MUCH = {
    "states.json": model(1, states=10**12),
    "outputs.json": model(1, outputs=10**9),
    "exponent.json": model("1e-99999"),
    "nesting.json": "[" * 10**5,
    "brackets.json": model("(" * 10**4 + "p", **_PQ),
    "degree.json": model("(p^1000)^1000", **_PQ),
    "terms.json": model("(1 + p + q)^1000", **_PQ),
    "digits.json": model("((9^1000)^1000)^1000", **_PQ),
    "fractions.json": model("+".join(f"1/(p + {i}*q + 1)" for i in range(2000)), **_PQ),
    "power.expr": "((a{999}){999}){999}",
    "weight.expr": "(<1e9999>\\e){100000}",
    "shuffle.expr": ":".join("a" * 40),
    "hadamard.expr": "&".join(["(a+b)*a(a+b)*"] * 40),
    "stars.expr": "a" + "{+}" * 60,
    "classes.expr": "[\u4e00-\u9fff]" * 200,
    "nesting.expr": "(" * 10**4,
    "paths.att": empty_chain(20_000, "{} {} 1 1\n"),
    "state.pautomac": "I:\n(999999999999) 1\nF:\nS:\nT:\n",
    "classes.daut": 'context = "lal, qmp"\n' + "0 -> 0 [\u4e00-\u9fff]\n" * 1000,
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_file_that_asks_for_too_much(name, file):
    done = capped("rank", file(TOO_MUCH[name], name))
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(r"^error: .*(too many|nested)", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    "arguments",
    [
        ["hankel", "(a+b)*", "--length", 40],
        ["hankel", "(a+b)*", "--length", 14],
        ["eval", "(<1e9999>a)*", "a" * 100_000],
        ["draw", "a{1000}"],
        ["explain", "minimize", "a{1000}"],
        ["quantize", "(<1/2>a)*", "--bits", 10**9],
    ],
)
def test_a_command_that_asks_for_too_much(arguments):
    done = capped(*arguments)
    assert (done.returncode, "too many" in done.stderr) == (2, True)


ENOUGH = {
    "optional.expr": ("(a?){3000}", "aa", 3000 * 2999 // 2),
    "lexicon.expr": ("(" + "+".join(f"{i:b}c" for i in range(5000)) + ")*", "101c0c", 1),
    "chain.att": (empty_chain(50_000), "\\e", 1),
    "digits.json": (model("1" + "0" * 10**6), "\\e", "1" + "0" * 10**6),
}


@pytest.mark.parametrize("name", ENOUGH)
def test_a_long_input_below_the_limits(name, file):
    text, word, value = ENOUGH[name]
    assert capped("eval", file(text, name), word).stdout == f"{value}\n"


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = dict(re.findall(r"`(MAX_\w+)` \| ([\d,]+)", page))
    assert stated == {name: f"{x:,}" for name, x in vars(limits).items() if name.startswith("MAX_")}
