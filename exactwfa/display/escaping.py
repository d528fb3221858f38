"""Users' symbols stay text in every language that we write."""

import html
import re

_LATEX = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "[]*-`',!?"},  # so that they start no option and join no ligature
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
}


def printable(text: str) -> str:
    """Line breaks and other invisible characters, spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def for_html(text: str) -> str:
    """A dollar sign gets an element of its own, or a notebook would pair it with the next."""
    return (
        html.escape(printable(text)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    )


def for_dot(text: str) -> str:
    return re.sub(r'[\\"]', r"\\\g<0>", printable(text)).replace("&", "&amp;")


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", printable(text))


def for_latex(text: str) -> str:
    """Beyond Latin-1 letters, pdfLaTeX has no glyphs, so the code point is shown."""

    def character(c: str) -> str:
        is_known = c.isascii() or (c <= "\xff" and c >= "\xc0" and c.isalpha())
        return _LATEX.get(c, c) if is_known else f"{{[}}U+{ord(c):04X}{{]}}"

    return "".join(map(character, printable(text)))
