"""Short inputs that ask for too much are refused, and long ones are served, in a capped process."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

import exactwfa as ew
from exactwfa import limits, testing
from exactwfa.formats import native
from tests.cases import dense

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
def test_capped_a_file_that_asks_for_too_much(name, file):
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
def test_capped_a_command_that_asks_for_too_much(arguments):
    done = capped(*arguments)
    assert (done.returncode, "too many" in done.stderr) == (2, True)


ENOUGH = {
    "optional.expr": ("(a?){3000}", "aa", 3000 * 2999 // 2),
    "lexicon.expr": ("(" + "+".join(f"{i:b}c" for i in range(5000)) + ")*", "101c0c", 1),
    "chain.att": (empty_chain(50_000), "\\e", 1),
    "digits.json": (model("1" + "0" * 10**6), "\\e", "1" + "0" * 10**6),
}


@pytest.mark.parametrize("name", ENOUGH)
def test_capped_a_long_input_below_the_limits(name, file):
    text, word, value = ENOUGH[name]
    assert capped("eval", file(text, name), word).stdout == f"{value}\n"


def _chain(n, weight=1):
    return ew.WFA.from_arcs({0: 1}, [(i, "a", i + 1, weight) for i in range(n - 1)], {n - 1: 1})


def _full(n, weight):
    return ew.WFA([1] * n, {"a": [[weight] * n] * n}, [1] * n)


def _fan(n):
    """Every state leads to state 0 on a, and state 0 to every state on b."""
    arcs = [arc for i in range(n) for arc in ((i, "a", 0, 1), (0, "b", i, 1))]
    return ew.WFA.from_arcs({0: 1}, arcs, {0: 1})


def _cycle_on_the_circle(n):
    """Its powers neither shrink nor have a large trace soon."""
    arcs = [(i, "a", (i + 1) % n, 1 if i else -1) for i in range(n)]
    return ew.WFA.from_arcs({0: 1}, arcs, {0: 1})


def _total_or_divergence(f):
    with pytest.raises(ew.DivergenceError):
        f.total()


def _optional(n):
    arcs = [(i, a, i + 1, 1) for i in range(n) for a in ("a", None)]
    return ew.WFA.from_arcs({0: 1}, arcs, {n: 1})


def _reread(f):
    """What can be written can be read."""
    text = native.write(f.representation)
    try:
        assert ew.WFA.from_representation(native.read(text)) == f
    except ew.LimitError:
        pytest.fail("it was written, and cannot be read")


def _parse(text):
    return ew.WFA.from_expression(text, parameters=["p", "q"])


_P, _Q = sympy.symbols("p q")
_HALVES = ew.WFA([1], {"a": [["1/2"]]}, ["1/2"])
# A limit, a low value for it, a job by its size, a size that fits and one that does not.
LOWERED = [
    ("MAX_STATES", 100, _chain, 100, 101),
    ("MAX_STATES", 100, lambda n: _chain(10).hadamard(_chain(n)), 10, 11),
    ("MAX_ENTRIES", 100, lambda n: _chain(n).transitions, 10, 11),
    ("MAX_ENTRIES", 100, lambda n: _chain(n).to_numpy(), 10, 11),
    ("MAX_ENTRIES", 100, lambda n: _chain(n).initial, 100, 101),
    ("MAX_ENTRIES", 100, _HALVES.total_of_length, 100, 101),
    ("MAX_ENTRIES", 200, lambda n: _fan(5).hadamard(_fan(n)), 20, 21),
    ("MAX_ENTRIES", 199, lambda n: _chain(10).shuffle(_chain(n)), 11, 12),
    ("MAX_ENTRIES", 400, lambda n: ew.hankel(_HALVES, ["a"] * n, ["a"] * n).flatten(), 20, 21),
    ("MAX_BITS", 10**7, lambda n: _full(6, 2**n).hadamard(_full(6, 2**n)), 100, 5000),
    ("MAX_BITS", 10**7, lambda n: _chain(40, 2**n).hadamard(_chain(40, 2**n)), 100, 100_000),
    ("MAX_BITS", 10**7, lambda n: _chain(n, 3**50).total(), 100, 1000),
    ("MAX_BITS", 10**7, lambda n: _chain(n, 3**50).canonical(), 100, 1000),
    ("MAX_BITS", 10**7, lambda n: _full(10, 3**50)("a" * n), 100, 10_000),
    ("MAX_BITS", 10**7, lambda n: _full(10, 3**50).evaluate(["a" * 50] * n), 100, 10_000),
    ("MAX_BITS", 10**7, lambda n: _full(40, 3) * 2**n, 1000, 1_000_000),
    ("MAX_FILL", 3000, lambda n: _fan(40).hadamard(_fan(n)), 36, 40),
    ("MAX_FILL", 500, _optional, 30, 40),
    ("MAX_FILL", 500, lambda n: dense(2, 0).hadamard(dense(2, 0)).find_negative(n), 4, 7),
    ("MAX_SIGNED_CYCLE", 70, lambda n: _total_or_divergence(_cycle_on_the_circle(n)), 70, 71),
    ("MAX_WORDS", 15, lambda n: ew.words_up_to("ab", n), 3, 4),
    ("MAX_LETTERS", 34, lambda n: ew.words_up_to("ab", n), 3, 4),
    ("MAX_WORDS", 15, _HALVES.sample, 15, 16),
    ("MAX_LETTERS", 100, _HALVES.sample, 20, 200),
    ("MAX_VALUE_BITS", 400, lambda n: _HALVES("a" * n), 200, 402),
    ("MAX_EXPONENT", 5, lambda n: _HALVES * f"1e-{n}", 5, 6),
    ("MAX_EXPONENT", 5, lambda n: ew.Enclosure.of(sympy.Float(2) ** -n), 20, 21),
    ("MAX_DEGREE", 12, lambda n: _HALVES * (_P**3 + 1) ** n, 4, 5),
    ("MAX_DEGREE", 12, lambda n: _parse(f"<2^{n}>a"), 12, 13),
    ("MAX_DEGREE", 12, lambda n: _reread(_HALVES * _P**6 * _P ** (n - 6)), 12, 13),
    ("MAX_OUTPUTS", 3, lambda n: _reread(ew.stack([_HALVES] * n)), 3, 4),
    ("MAX_TERMS", 15, lambda n: _HALVES * (_P + _Q + 1) ** n, 4, 5),
    ("MAX_NESTING", 3, lambda n: _parse(("(" * n + "a" + ")" * n) * 2), 3, 4),
    ("MAX_RANGE", 3, lambda n: _parse(f"[a-{chr(96 + n)}]"), 3, 4),
    ("MAX_EXPANSION", 0, lambda n: _parse(f"a{{{n}}}"), 8, 99),
    ("MAX_EXPANSION", 0, lambda n: _parse(":".join("a" * n)), 4, 9),
    ("MAX_EXPANSION", 0, lambda n: _parse(f"[\u4e00-{chr(0x4E00 + n)}]"), 20, 99),
    ("MAX_EXPANSION", 0, lambda n: _parse(f"(<1e999>\\e){{{n}}}"), 2, 64),
    ("MAX_EXPANSION", 0, lambda n: _parse(f"<(1+p+q)^{n}>a"), 9, 50),
    ("MAX_EXPANSION", 0, lambda n: _parse(f"<1/(1+p+q)^12+1/(2+p+q)^{n}+1/(3+p+q)^{n}>a"), 2, 25),
    ("MAX_EXPANSION", 0, lambda n: _parse(f"<(9^999)^{n}>a"), 9, 999),
    (
        "MAX_DISTANCE_STATES",
        5,
        lambda n: ew.l2_distance(dense(n, 0), ew.WFA.zero(), max_length=1),
        5,
        6,
    ),
    ("MAX_SINGULAR_VALUES", 2, lambda n: testing.numerical_rank(sympy.eye(n)), 2, 3),
]


@pytest.mark.parametrize(("name", "value", "job", "fitting", "excessive"), LOWERED)
def test_a_lowered_limit(name, value, job, fitting, excessive, monkeypatch):
    for module in [x for key, x in sys.modules.items() if key.startswith("exactwfa.")]:
        if hasattr(module, name):
            monkeypatch.setattr(module, name, value)
    job(fitting)
    with pytest.raises(ew.LimitError):
        job(excessive)


def capped_code(code):
    line, root = [sys.executable, "-c", code], Path(__file__).parents[1]
    return subprocess.run(line, capture_output=True, text=True, preexec_fn=_cap, cwd=root)


def test_capped_an_inner_product_of_dense_models_is_refused_and_does_not_abort():
    done = capped_code(
        "import exactwfa as ew; from benchmarks.models import random_signed; "
        "f = ew.WFA.from_floats(*random_signed(50, 4)); f.inner(f)"
    )
    assert "LimitError: too many bits" in done.stderr


CHAINS = "import numpy as np, scipy.signal; from exactwfa.testing import Chain, compare; "


@pytest.mark.parametrize(
    "chain",
    [
        "Chain.ctc(np.zeros((40_000, 3)), [1, 2] * 10_000)",
        "Chain.hmm(np.ones(500), np.eye(500), np.ones((500, 2)), np.zeros(10**6))",
        "Chain.filter(np.ones(20_000), [1], np.ones(20_000))",
    ],
)
def test_capped_a_chain_past_the_limit_is_refused(chain):
    assert "LimitError: too many" in capped_code(CHAINS + chain).stderr


@pytest.mark.parametrize(
    "check",
    [
        "b, x = np.linspace(1, 2, 20_000), np.arange(1.0, 41); "
        "print(compare(scipy.signal.lfilter(b, [1], x), Chain.filter(b, [1], x).output).passed)",
        "print(float(Chain.ctc(np.zeros((20, 3)), [1, 2] * 10_000).value) == 0)",
    ],
)
def test_capped_a_wide_chain_below_the_limit_works(check):
    assert capped_code(CHAINS + check).stdout == "True\n"


def test_the_manual_states_limits_rightly():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = dict(re.findall(r"`(MAX_\w+)` \| ([\d,]+)", page))
    assert stated
    assert stated == {name: f"{getattr(limits, name):,}" for name in stated}


def test_every_limit_is_explained_beside_it_or_above_it():
    source = Path(limits.__file__).read_text(encoding="utf-8")
    beside = re.findall(r"^(MAX_\w+) = \S+  # \w", source, re.MULTILINE)
    above = re.findall(r"^# .*:\n(MAX_\w+) = ", source, re.MULTILINE)
    assert {*beside, *above} == {name for name in vars(limits) if name.startswith("MAX_")}
