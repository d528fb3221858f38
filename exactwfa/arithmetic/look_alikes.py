"""Characters that pass for our syntax, as they come from a PDF, a word processor or a keyboard."""
# ruff: noqa: RUF001

import re
import unicodedata

# What to type, and the signs that look like it or mean it in textbooks.
_SIGNS = {
    "*": "∗⁎⋆★☆✱✲✳✻٭",
    "+": "∪∨⊕∣➕",
    "{+}": "⁺",
    "{T}": "ᵀ",
    "&": "∩∧⊙",
    ":": "∶꞉⧢",
    ".": "⋅∙•∘×",
    "-": "−‐‑‒–—―⁃˗➖",
    "/": "⁄∕÷",
    "\\": "∖⧵",
    "^": "ˆ",
    "<": "\u2329\u3008‹˂❬❮⟪《⧼",
    ">": "\u232a\u3009›˃❭❯⟫》⧽",
    "(": "❨❪⟮",
    ")": "❩❫⟯",
    "[": "⟦【〔",
    "]": "⟧】〕",
    "'": "‘’‚‛′´“”„",
    "\\e": "ϵ𝜀𝜖",
    "\\z": "⌀⦰",
}
_MEANT = {sign: meant for meant, signs in _SIGNS.items() for sign in signs}
# Unicode's own names for other forms of a character: full-width, small and mathematical ones.
_OTHER_FORMS = ("<wide>", "<small>", "<font>", "<fraction>")
# Python calls these printable: variation selectors, fillers and the blank of Braille.
_BLANK = re.compile("[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")


def disguise(text: str) -> str | None:
    """Say which character of the text is not what it seems to be, if there is one."""
    for c in re.findall("[^ -~]", text):
        meant = _meant(c)
        if meant:
            return f"{c} ({_name(c)}) is not {meant}"
        if _BLANK.match(c) or not (c.isprintable() or c.isspace()):
            return f"there is an unprintable character ({_name(c)})"
    return None


def _meant(c: str) -> str | None:
    if c in _MEANT:
        return _MEANT[c]
    plain = unicodedata.normalize("NFKC", c).replace("\N{FRACTION SLASH}", "/")
    is_other_form = unicodedata.decomposition(c).startswith(_OTHER_FORMS)
    has_operator = plain != c and re.search(r"[()+.?:;=]", plain)
    if (is_other_form or has_operator) and not c.isspace():
        return _MEANT.get(plain, plain)
    return None


def _name(c: str) -> str:
    return f"U+{ord(c):04X} {unicodedata.name(c, '')}".strip()
