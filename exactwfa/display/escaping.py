"""Users' symbols stay text in every language that we write."""

import html
import re

# pylatexenc leaves these as they are, but they can start an option or join a ligature.
_LATEX_PUNCTUATION = {c: f"{{{c}}}" for c in "[]*-`',!?"} | {'"': r"\textquotedbl{}"}
# Its commands for most other characters need further packages or fonts.
_IN_STANDARD_FONTS = re.compile(r"[ -~\xc0-\u0148\u014a-\u017e\u0391-\u03c9]")
# MathJax and KaTeX agree on few commands inside \textrm, and Markdown would act on these signs.
_MARKDOWN_MATH = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "<": r"\lt",
    ">": r"\gt",
    "|": r"\vert",
    "*": r"\ast",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "\\": r"\backslash",
}


def printable(text: str) -> str:
    """Line breaks and other invisible characters, spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def for_html(text: str) -> str:
    return html.escape(printable(text))


def for_dot(text: str) -> str:
    """Graphviz reads HTML entities even in plain labels."""
    import graphviz

    return str(graphviz.escape(printable(text).replace("&", "&amp;")))


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", printable(text))


def for_markdown_math(text: str) -> str:
    def piece(part: str) -> str:
        if part in _MARKDOWN_MATH:
            return f"{{{_MARKDOWN_MATH[part]}}}"
        return rf"\textrm{{{_code_point(part) if part in '^~`' else part}}}"

    return "".join(map(piece, filter(None, re.split(r"([#$%&_{}<>|*\[\]\\^~`])", text))))


def _code_point(c: str) -> str:
    return f"(U+{ord(c):04X})"


def for_latex(text: str) -> str:
    """A character that pdfLaTeX cannot set is shown as its code point."""
    return "".join(map(_latex_character, printable(text)))


def _latex_character(c: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    if _IN_STANDARD_FONTS.match(c):
        latex = _LATEX_PUNCTUATION.get(c) or unicode_to_latex(c, unknown_char_warning=False)
        if latex.isascii():
            return str(latex)
    return _code_point(c)
