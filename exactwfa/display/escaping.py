"""Users' symbols stay text in every language that we write."""

import html
import re
import unicodedata

from exactwfa.display.latex_characters import code_points, latex_of

_LETTER_WITH_ACCENTS = re.compile(r".[\u0300-\u036f]*", re.DOTALL)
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
        return rf"\textrm{{{code_points(part) if part in '^~`' else part}}}"

    return "".join(map(piece, filter(None, re.split(r"([#$%&_{}<>|*\[\]\\^~`])", text))))


def for_latex(text: str) -> str:
    """A character that pdfLaTeX cannot set is shown as its code point."""
    return "".join(latex_of(letter) or code_points(letter) for letter in _letters(printable(text)))


def unset_characters(text: str) -> list[str]:
    """The characters that a PDF shows as codes, each once and in the order of the text.

    A letter counts as one character together with its accents.
    """
    return [letter for letter in dict.fromkeys(_letters(text)) if not _is_set(letter)]


def _is_set(letter: str) -> bool:
    return letter.isprintable() and latex_of(letter) is not None


def _letters(text: str) -> list[str]:
    return _LETTER_WITH_ACCENTS.findall(unicodedata.normalize("NFC", text))
