import pytest
import sympy

import exactwfa as ew
from tests.pages import compiled, needs

AWKWARD = ew.WFA([1], {symbol: [[1]] for symbol in [r"\input{x}", "$", "%", "}", "_", "ő"]}, [1])


def test_rows_columns_and_signs():
    f = ew.WFA([1, 0], {"a": [["-1/2", 3], [0, 1]]}, [[0, 5], [1, -2]])
    assert f.to_latex().split(",\\quad\n") == [
        r"\alpha^\top = \left(\begin{array}{cc} 1 & 0 \end{array}\right)",
        r"A^{a} = \left(\begin{array}{cc} -\frac{1}{2} & 3 \\[2pt] 0 & 1 \end{array}\right)",
        r"\Omega = \left(\begin{array}{cc} 0 & 5 \\ 1 & -2 \end{array}\right)",
    ]


def test_symbols_stay_text():
    assert r"A^{\textrm{{\textbackslash}input\{x\}}}" in AWKWARD.to_latex()


def test_a_large_automaton_is_refused():
    with pytest.raises(ew.LimitError):
        ew.WFA.from_expression("a{2000}").to_latex()


@needs("pdflatex")
def test_it_compiles_without_packages(tmp_path):
    weights = [1 / (1 - x) for x in sympy.symbols("theta p_1 a_b_c _x x__y")]
    automata = [
        AWKWARD,
        ew.WFA.zero("a"),
        ew.WFA.from_expression("<1/3>a{12}"),
        ew.WFA(weights, {}, weights),
    ]
    body = "\n".join(rf"\[{f.to_latex()}\]" for f in automata)
    compiled(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", tmp_path)
