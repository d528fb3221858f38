"""The characters that pdfLaTeX can set with LaTeX's base packages and Latin Modern."""

import re
import unicodedata

# Vietnamese (T5) and Cyrillic (OT2) have fonts in a basic TeX, but no package that declares them.
LATEX_FONTS = r"""\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}
  \DeclareFontEncoding{T5}{}{}\DeclareFontSubstitution{T5}{lmr}{m}{n}}{}
\DeclareFontEncoding{OT2}{}{}\DeclareFontSubstitution{OT2}{wncyr}{m}{n}
\DeclareFontFamily{OT2}{wncyr}{}
\DeclareFontShape{OT2}{wncyr}{m}{n}{<->wncyr10}{}
\DeclareFontShape{OT2}{wncyr}{bx}{n}{<->wncyb10}{}
"""

# Runs of letters, by the place in the font at which each run starts.
_VIETNAMESE = {
    26: "ỶỷỴỵ",
    128: "ÀÁÃẢẠÂẦẤẪẨẬĂẰẮẴẲẶÈÉẼẺẸÊỀẾỄỂỆÌÍĨỈàáãảạâầấẫẩậăằắẵẳặèéẽẻẹêềếễểệìíĩỉ",
    192: "ỊÒÓÕỎỌÔỒỐỖỔỘƠỜỚỠỞỢÙÚŨỦỤƯỪỨỮỬỰỲÝỸịòóõỏọôồốỗổộơờớỡởợùúũủụưừứữửựỳýỹ",
}
_CYRILLIC = {
    0: "ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя",
    65: "АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ",
    94: "ЬЪ",
    97: "абцдефгхијклмнопчрстувщшыз",
    126: "ьъ",
}
_ACCENTS_ABOVE = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
}
_ACCENTS_BELOW = {
    "\N{COMBINING DOT BELOW}": "d",
    "\N{COMBINING COMMA BELOW}": "textcommabelow",
    "\N{COMBINING CEDILLA}": "c",
    "\N{COMBINING OGONEK}": "k",
    "\N{COMBINING MACRON BELOW}": "b",
}
_DOTLESS = {"i": r"\i", "j": r"\j"}

# For most other characters, pylatexenc gives a command of a further package, or another letter.
_LEFT_TO_PYLATEXENC = re.compile(
    "[ -~¡-ž\u0386-ώϑϕϖϱϵ–—‘’‚“”„†‡•…‰‹›€№™ℓ←↑→↓↔↦⇐⇒⇔∀∂∃∇∈∉∏∑−∗∘∞∧∨∩∪∼≈≠≡≤≥⊂⊃⊆⊇⊕⊗⊤⊥⋅⟨⟩]"  # noqa: RUF001
)
_STROKE = r"\leavevmode\rlap{{\kern{}em\rule[{}ex]{{{}em}}{{0.04em}}}}{}"
_OUR_OWN = {c: f"{{{c}}}" for c in "[]*-`',!?"} | {  # these could start an option or a ligature
    '"': r"\textquotedbl{}",
    "\N{HYPHEN}": "{-}",
    "\N{NON-BREAKING HYPHEN}": r"\mbox{-}",
    "\N{FIGURE DASH}": r"{\textendash}",
    "\N{HORIZONTAL BAR}": r"{\textemdash}",
    "\N{MINUS SIGN}": r"\ensuremath{-}",
    "\N{MODIFIER LETTER APOSTROPHE}": r"{\textquoteright}",
    "\N{MODIFIER LETTER TURNED COMMA}": r"{\textquoteleft}",
    "\N{CEDILLA}": r"\c{}",
    "\N{EMPTY SET}": r"\ensuremath{\emptyset}",
    "\N{GREEK SMALL LETTER IOTA WITH DIALYTIKA AND TONOS}": r"\ensuremath{\acute{\ddot\iota}}",
    "ẞ": r"{\SS}",
    "ŉ": r"{\textquoteright}n",
    "Ŀ": r"L\llap{\textperiodcentered\kern0.1em}",
    "ŀ": r"l{\textperiodcentered}",
    "Ħ": _STROKE.format(0.03, 1.15, 0.69, "H"),
    "ħ": _STROKE.format(0.02, 1.2, 0.3, "h"),
    "Ŧ": _STROKE.format(0.2, 0.7, 0.33, "T"),
    "ŧ": _STROKE.format(0.02, 0.5, 0.3, "t"),
    "\N{CYRILLIC CAPITAL LETTER YI}": r"\"{I}",
    "\N{CYRILLIC SMALL LETTER YI}": r"\"{\i}",
}


def code_points(text: str) -> str:
    return "".join(f"(U+{ord(c):04X})" for c in text)


def latex_of(letter: str) -> str | None:
    """One composed character and the accents that follow it, or None if there is no font for it."""
    if letter in _OUR_OWN:
        return _OUR_OWN[letter]
    if _LEFT_TO_PYLATEXENC.fullmatch(letter):
        from pylatexenc.latexencode import unicode_to_latex

        latex = str(unicode_to_latex(letter, unknown_char_warning=False))
        return latex if latex.isascii() else None
    return (
        _from_font(letter, "T5", "lmr", _VIETNAMESE)
        or _from_font(letter, "OT2", "wncyr", _CYRILLIC)
        or _accented(letter)
        or _ligature(letter)
    )


def _from_font(letter: str, encoding: str, family: str, runs: dict[int, str]) -> str | None:
    """A formula may be pasted into a paper that lacks the encoding, and must compile there too."""
    for start, run in runs.items():
        if len(letter) == 1 and letter in run:
            font = rf"\fontencoding{{{encoding}}}\fontfamily{{{family}}}\selectfont"
            glyph = rf"{font}\symbol{{{start + run.index(letter)}}}"
            return rf"{{\ifcsname T@{encoding}\endcsname{glyph}\else{code_points(letter)}\fi}}"
    return None


def _accented(letter: str) -> str | None:
    """A Latin letter with at most one accent above it and one below."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    above = [_ACCENTS_ABOVE[mark] for mark in marks if mark in _ACCENTS_ABOVE]
    below = [_ACCENTS_BELOW[mark] for mark in marks if mark in _ACCENTS_BELOW]
    if not (base.isascii() and base.isalpha()) or len(above) + len(below) < len(marks):
        return None
    if len(above) > 1 or len(below) > 1:
        return None
    latex = _DOTLESS.get(base, base) if above else base
    for accent in above + below:
        latex = rf"\{accent}{{{latex}}}"
    return latex


def _ligature(letter: str) -> str | None:
    """Text that is copied from a PDF has one character for "fi"."""
    return unicodedata.normalize("NFKC", letter) if re.fullmatch("[ﬀ-ﬆ]", letter) else None
