import sys
import unicodedata

import pytest

import exactwfa as ew
from exactwfa.display.escaping import for_latex, unset_characters
from exactwfa.display.latex_characters import LATEX_FONTS
from tests.pages import compiled, needs

NAMES = ["O\u2019Brien", "Ștefan", "Nguyễn Thị Hường", "1\u20132", "Жуков", "Ọ̀ṣun", "Ħili", "ﬁ"]


def page(body, fonts=LATEX_FONTS):
    return rf"\documentclass{{article}}{fonts}\begin{{document}}{body}\end{{document}}"


@pytest.mark.parametrize("name", NAMES)
def test_names_are_set_however_their_accents_were_typed(name):
    decomposed = unicodedata.normalize("NFD", name)
    assert unset_characters(name) == unset_characters(decomposed) == []
    assert for_latex(name) == for_latex(decomposed)


def test_what_has_no_font_is_listed_once_and_shown_as_a_code():
    assert unset_characters("王 é ნ王\u200b") == ["王", "ნ", "\u200b"]
    assert for_latex("a王") == "a(U+738B)"


@needs("pdflatex")
def test_tex_puts_the_names_on_the_page(tmp_path):
    show = r"\showboxbreadth=999 \showboxdepth=9 \tracingonline=1 \tracingoutput=1 "
    log = compiled(page(show + for_latex(" ".join(NAMES))), tmp_path)
    assert r"\T5/lmr/m/n/10" in log
    assert r"\OT2/wncyr/m/n/10" in log
    assert "/10 +" not in log  # as in (U+1EC5)


@needs("pdflatex")
def test_every_character_that_counts_as_set_has_a_glyph(tmp_path):
    known = (c for c in map(chr, range(sys.maxunicode + 1)) if c.isprintable())
    latex = " ".join(for_latex(c) for c in known if not unset_characters(c))
    body = rf"\tracinglostchars=2 {latex}\par\textbf{{{latex}}}\par$x_{{\textrm{{{latex}}}}}$"
    log = compiled(page(body.replace("} ", "}\n")), tmp_path)
    assert "Missing character" not in log
    assert "invalid in math mode" not in log


@needs("pdflatex")
def test_a_formula_compiles_in_a_paper_without_our_fonts(tmp_path):
    formula = ew.WFA([1], {"ễ": [[2]], "ж": [[3]]}, [1]).to_latex()
    assert "Output written" in compiled(page(f"${formula}$", r"\usepackage{amsmath}"), tmp_path)
