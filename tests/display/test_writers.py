import re

import pytest
import sympy

import exactwfa as ew
from exactwfa.compression import LogQuantizer
from tests.cases import dense, powers
from tests.pages import AWKWARD, AWKWARD_SMALL, SYMBOLS, compiled, needs


@pytest.mark.parametrize("style", ["latex", "markdown"])
def test_mathematics_is_typeset(style):
    source = getattr(ew.explain(ew.count("a", "ab") / 2), style)()
    assert all(x in source for x in (r"\varepsilon", "q_{0}", r"\frac{1}{2}", r"\begin{array}"))
    assert not re.search(r"\\e\b|q0", source)


def test_matrices_stand_side_by_side_in_text():
    assert str(ew.WFA([1, 0], {"a": [[1, -2], [0, 1]]}, [0, 1])).split("\n")[2:] == [
        "    \N{GREEK SMALL LETTER ALPHA}^T = [1  0]    A^a = [1  -2]    ω = [0]",
        "                          [0   1]        [1]",
    ]


@needs("pdflatex")
@pytest.mark.parametrize(
    "document",
    [
        lambda: ew.explain(AWKWARD + AWKWARD_SMALL),
        lambda: ew.explain(ew.hankel(AWKWARD, *ew.complete_basis(AWKWARD))),
        lambda: ew.explain(ew.WFA.zero(), AWKWARD),
        lambda: ew.explain(
            dict.fromkeys([*SYMBOLS, *map(chr, range(0xA0, 0x220))][:400], 1), LogQuantizer(4)
        ),
        lambda: ew.explain(dict.fromkeys(map(chr, range(0x380, 0x440)), 1), LogQuantizer(4)),
        lambda: ew.explain(ew.stack([dense(5, 0), ew.length("ab")])),
        lambda: ew.explain(powers(1 / (1 + sympy.Symbol("theta_1")))),
    ],
    ids=["minimize", "realize", "zero", "latin", "greek and cyrillic", "dense", "symbolic"],
)
def test_the_latex_compiles_and_fits_the_page(tmp_path, document):
    assert not re.search(r"Overfull .[hv]box \(\d{3}", compiled(document().latex(), tmp_path))


@needs("pdflatex")
@pytest.mark.parametrize("n", [20, 30])
def test_a_matrix_that_is_too_wide_for_tex_is_refused_by_name(n):
    f = dense(n, 0)
    document = ew.explain(ew.hankel(f, *ew.complete_basis(f)))
    with pytest.raises(ew.LimitError, match=r"too large for a PDF.* characters in a line.*HTML"):
        document.pdf()
