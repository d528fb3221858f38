"""Where a message gives advice, following it works."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import exactwfa as ew
from exactwfa import compression, learning
from tests.cases import on_the_edge_of_divergence

F = ew.WFA.from_expression("<1/2>(<1/2>a)*")
SYMBOLIC, PAIR = F * sympy.Symbol("z"), ew.stack([F, F])
LONG = ["ab" * 3 + "c" * i for i in range(30)]
SIGNED = on_the_edge_of_divergence()


def spectral(**settings):
    return learning.SpectralLearner(1, **settings).fit(LONG)


@pytest.mark.parametrize(
    ("attempt", "advice", "remedy"),
    [
        (lambda: F * 0.1, 'write "0.1"', lambda: F * "0.1"),
        (lambda: SYMBOLIC.subs(z=0.1), "a Fraction", lambda: SYMBOLIC.subs(z=Fraction(0.1))),
        (lambda: F * F, "f.hadamard(g)", lambda: F.hadamard(F)),
        (SYMBOLIC.total, "subs", lambda: SYMBOLIC.subs(z=1).total()),
        (SYMBOLIC.total, "generating_function", lambda: SYMBOLIC.generating_function("t")),
        (SYMBOLIC.generating_function, "another", lambda: SYMBOLIC.generating_function("t")),
        (SYMBOLIC.to_numpy, "subs", lambda: SYMBOLIC.subs(z=1).to_numpy()),
        (PAIR.normalize, "component", lambda: PAIR.component(0).normalize()),
        (lambda: ew.hankel(len, [""], [""]), "alphabet=", lambda: ew.hankel(len, [""], [""], "a")),
        (
            lambda: ew.hankel({"ab": 1}, ["a"], [""], "ab"),
            "WFA.from_words(table)",
            lambda: ew.hankel(ew.WFA.from_words({"ab": 1}), ["a"], [""]),
        ),
        (
            lambda: ew.learn_from_queries(len, "a", max_states=1),
            "raise max_states",
            lambda: ew.learn_from_queries(len, "a", max_states=2),
        ),
        (
            lambda: ew.l2_distance(SIGNED, F),
            "give max_length",
            lambda: float(ew.l2_distance(SIGNED, F, max_length=9)),
        ),
        (
            lambda: compression.entropy({"a": 0.3}),
            "Distribution.from_floats",
            lambda: compression.entropy(compression.Distribution.from_floats({"a": 0.3})),
        ),
        (
            lambda: compression.kl([1, 1], [0.3, 0.9]),
            "Distribution.from_floats(q)",
            lambda: compression.kl([1, 1], compression.Distribution.from_floats([0.3, 0.9])),
        ),
        (
            lambda: compression.kl({"a": 1}, 2 * F),
            "q.normalize()",
            lambda: compression.kl({"a": 1}, (2 * F).normalize()),
        ),
        (lambda: compression.fewest_bits(F), "max_error", lambda: compression.fewest_bits(F, 0.1)),
        (lambda: spectral(statistic="string", max_length=2), "use substring", spectral),
        (
            lambda: spectral(statistic="string", max_length=2),
            "raise basis_size and max_length",
            lambda: spectral(statistic="string", max_length=40, basis_size=400),
        ),
        (
            lambda: learning.MultitaskSpectralLearner(1).fit(["a"], [["a"]]),
            "related=",
            lambda: learning.MultitaskSpectralLearner(1).fit(["a"], related=[["a"]]),
        ),
    ],
)
def test_in_python(attempt, advice, remedy):
    with pytest.raises(ew.ExactWFAError, match=re.escape(advice)):
        attempt()
    assert remedy() is not None


@pytest.mark.parametrize(
    ("attempt", "advice", "remedies"),
    [
        ("rank ab", "write '(ab)'", ["rank (ab)"]),
        ("rank a.b", "--format expression", ["rank a.b --format expression"]),
        ("eval a*", "--words", ["eval (a+b)* --words w.txt"]),
        ("convert a* --to npz", "-o", ["convert a* --to npz -o m.npz"]),
        (
            "convert <-1>a -o m.att --weights costs",
            "--weights plain",
            ["convert <-1>a -o m.att --weights plain"],
        ),
        ("minimize a* --canonical --certificate c", "leave out", ["minimize a* --certificate c"]),
        ("minimize a* --to npz --certificate c", "daut", ["minimize a* --to daut --certificate c"]),
        ("quantize (a) -o q.json", "--max-error", ["quantize (a) -o q.json --max-error 1"]),
        (
            "quantize (a+b){2} --sample w.txt",
            "--normalize",
            ["quantize (a+b){2} --sample w.txt --normalize"],
        ),
        (
            "learn w.txt -o m.att",
            "convert --to-weights",
            ["learn w.txt -o m.json", "convert m.json -o m.att --to-weights plain"],
        ),
        ("exercise rank -o p.docx", ".tex", ["exercise rank -o p.tex"]),
    ],
)
def test_on_the_command_line(run, attempt, advice, remedies):
    Path("w.txt").write_text("a b\nb a\nb b\n" * 9)
    status, _, errors = run(*attempt.split())
    assert status == 2
    assert advice in errors
    assert [run(*remedy.split())[0] for remedy in remedies] == [0] * len(remedies)


@pytest.mark.parametrize(("model", "cause"), [("a*", "diverges"), ("a+<-1>b", "nonnegative")])
def test_normalizing_is_not_advised_where_it_fails(run, model, cause):
    errors = run("quantize", model, "--bits", 4)[2]
    assert cause in errors
    assert "--normalize" not in errors
