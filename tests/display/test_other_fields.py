"""Automata over prime fields and number fields, shown and explained."""

import shutil
import subprocess

import pytest
import sympy

import exactwfa as ew
from tests.fields import LARGE_PRIME, MORE_FIELDS, example

WORDS = ["", "a", "b"]
needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")


@pytest.fixture(params=MORE_FIELDS)
def f(request):
    return example(request.param)


def test_the_repr_rebuilds_the_matrices(f):
    zero = ew.WFA.zero("ab", 2, modulus=f.modulus)
    chain = ew.WFA.from_expression("a{9}", modulus=f.modulus) * f.final[0]
    for g in (f, ew.stack([f, -f]), zero, chain):
        rebuilt = eval(repr(g), {"WFA": ew.WFA, "sympy": sympy})
        assert rebuilt == g
        assert (rebuilt.modulus, list(rebuilt.arcs())) == (g.modulus, list(g.arcs()))


def test_an_expression_is_read_back(f):
    for g in (f, -f, f - f, f.minimize()):
        assert ew.WFA.from_expression(g.to_expression(), "ab", modulus=f.modulus) == g


@pytest.mark.parametrize("name", ["I", "lambda", r"a \input b"])
def test_the_variable_of_an_indexed_root_is_not_written(name):
    y = sympy.Symbol(name)
    root = sympy.CRootOf(y**3 - y - 100 - len(name), 0)
    f = ew.WFA([root], {"a": [[sympy.sqrt(root + 1)]]}, [root**2])
    assert eval(repr(f), {"WFA": ew.WFA, "sympy": sympy}) == f
    assert ew.WFA.from_expression(f.to_expression()) == f
    assert name not in f.to_latex()


def test_every_view_names_the_modulus_and_rounds_nothing(f):
    large = sum([f] * 20)
    views = [str(f), str(large), f.to_latex(), ew.draw(f, "dot")]
    views += [ew.hankel(f, WORDS, WORDS)._repr_markdown_(), ew.explain(f).text()]
    for view in views:
        assert ("mod" in view) == bool(f.modulus)
        assert "\N{ALMOST EQUAL TO}" not in view and "approx" not in view
    assert f._repr_mimebundle_()


def test_the_text_of_weights():
    assert f"a | {LARGE_PRIME - 2}" in ew.draw(example("GF(2^127-1)"), "dot")
    assert r"\frac{1}{8} - \frac{\sqrt{5}}{8}" in example("Q(sqrt 5)").to_latex()
    assert repr(ew.WFA([-1], {"a": [["1/2"]]}, [1], modulus=5)) == (
        "WFA([4], {'a': [[3]]}, [1], modulus=5)"
    )
    assert "modulo 2" in repr(sum([example("GF(2)")] * 300))


def test_explanations_reach_the_result(f):
    minimal = ew.explain(f + f + f)
    assert minimal.result == 3 * f and minimal.result.n_states == 2
    assert ew.explain(f - f).result.n_states == 0
    same = ew.explain(f, f.minimize())
    assert same.result is None
    different = ew.explain(f, f + ew.WFA.from_expression("ab", modulus=f.modulus))
    assert different.result.word == ("a", "b")
    assert different.result._repr_markdown_()
    realized = ew.explain(ew.hankel(f, WORDS, WORDS))
    assert realized.result == f
    for document in (minimal, same, different, realized):
        for text in (document.text(), document.markdown(), document.latex(), document.html()):
            assert (f"All arithmetic is modulo {f.modulus}." in text) == bool(f.modulus)


def test_the_steps_are_those_of_the_field():
    """Over the rationals, (2, 1) is new after (1, 2)."""
    f = ew.WFA([1, 2], {"a": [[0, 1], [1, 0]]}, [1, 0], modulus=3)
    assert r"= 2 y(\e)" in ew.explain(f).text()


@needs_dot
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
@pytest.mark.parametrize("name", ["GF(2)", "Q(indexed root)"])
def test_tex_accepts_it_without_packages(name, tmp_path):
    f = example(name)
    picture = ew.draw(f, "tikz")
    assert ("mod}" in picture) == bool(f.modulus)
    source = picture.replace(r"\end{document}", rf"${f.to_latex()}$\end{{document}}")
    (tmp_path / "f.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "f.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)


def test_answers_are_marked_in_the_field(f):
    assert ew.check_answer(f, f.minimize())
    assert "fewer than 3 states" in ew.check_answer(f, f).message
    assert ew.check_answer(f, 0 * f).word == ()


@pytest.mark.parametrize("answer", [1j, sympy.sqrt(2), [1j] * 3, example("GF(2)")])
@pytest.mark.parametrize("kind", ["rank", "evaluate", "minimize", "equiv", "quantize"])
def test_an_answer_from_another_field_is_left_to_the_teacher(kind, answer):
    feedback = ew.exercise(kind).check(answer)
    assert not feedback and not feedback.is_understood
