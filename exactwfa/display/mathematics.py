"""Formulas, each as plain text and as TeX, from which every other style is derived."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from flint import fmpq, fmpz

from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import Scalar, rounded_text
from exactwfa.display.escaping import for_html, for_latex, for_markdown_math, printable
from exactwfa.kernels.words import is_spelled_by_characters, word_text
from exactwfa.types import Symbol, Word

if TYPE_CHECKING:
    from sympy import Expr

# Each style escapes a user's symbol in its own way, so the TeX holds it in hexadecimal until then.
_HIDDEN_SYMBOL = "@([0-9a-f]+)@"
_LONGEST_UNROUNDED_WEIGHT = 60


@dataclass(frozen=True)
class Math:
    """A formula. The text of a matrix has several lines."""

    text: str
    tex: str

    @property
    def width(self) -> int:
        return max(map(len, self.text.split("\n")))

    def latex(self) -> str:
        return _revealed(self.tex, _HIDDEN_SYMBOL, for_latex)

    def markdown(self) -> str:
        return _revealed(self.tex, rf"\\textrm\{{{_HIDDEN_SYMBOL}\}}", for_markdown_math)

    def mathml(self) -> str:
        from latex2mathml.converter import convert

        return _revealed(convert(self.tex), _HIDDEN_SYMBOL, for_html)


def _revealed(source: str, pattern: str, escape: Callable[[str], str]) -> str:
    return re.sub(pattern, lambda hidden: escape(bytes.fromhex(hidden[1]).decode()), source)


def formula(template: str, *parts: Math) -> Math:
    """Our own TeX, with the parts in the places marked @. It must hold no text of a user's."""
    texts = _interleaved(_plain_text(template).split("@"), [part.text for part in parts])
    tex = _interleaved(template.split("@"), [part.tex for part in parts])
    return Math(side_by_side(texts), "".join(tex))


def _interleaved(outer: Sequence[str], inner: Sequence[str]) -> list[str]:
    return [piece for pair in zip(outer, [*inner, ""], strict=True) for piece in pair]


@cache
def _plain_text(template: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    template = template.replace(r"\top", "T").replace(r"\varepsilon", r"\textbackslash{}e")
    template = re.sub(r"(\\[A-Za-z]+) ", r"\1{} ", template)  # or the space would be dropped
    return str(LatexNodes2Text().latex_to_text(template))


def side_by_side(texts: Sequence[str]) -> str:
    """Blocks of lines, centered on one another."""
    blocks = [text.split("\n") for text in texts]
    lines = [""] * max(map(len, blocks))
    for block in blocks:
        padded = [""] * ((len(lines) - len(block)) // 2) + block + [""] * len(lines)
        width = max(map(len, block))
        lines = [line + piece.ljust(width) for line, piece in zip(lines, padded, strict=False)]
    return "\n".join(lines)


def joined(parts: Iterable[Math], separator: str = ", ") -> Math:
    parts = list(parts)
    return Math(separator.join(x.text for x in parts), separator.join(x.tex for x in parts))


def symbol(a: Symbol) -> Math:
    text = printable(str(a))
    is_mathematical = isinstance(a, int) or re.fullmatch("[A-Za-z]", text)
    return Math(text, text if is_mathematical else rf"\textrm{{@{text.encode().hex()}@}}")


def word(w: Word, alphabet: Iterable[Symbol] = ()) -> Math:
    alphabet = list(alphabet)
    space = "" if is_spelled_by_characters([*w, *alphabet]) else r"\;"
    tex = space.join(symbol(a).tex for a in w) or r"\varepsilon"
    return Math(printable(word_text(w, alphabet)), f"{{{tex}}}")


def weight(x: Scalar) -> Math:
    if isinstance(x, RationalFunction | AlgebraicNumber):
        return Math(str(x), _tex(x.to_sympy()))
    if not isinstance(x, fmpq):  # a residue or a modulus
        return Math(str(x), str(x))
    sign = "-" if x < 0 else ""
    return Math(str(x), str(x) if x.q == 1 else rf"{sign}\frac{{{abs(x.p)}}}{{{x.q}}}")


def _tex(expression: Expr) -> str:
    """It needs no package, and each CRootOf is written in x, as in the plain text."""
    import sympy

    roots = (x for x in sympy.preorder_traversal(expression) if isinstance(x, sympy.CRootOf))
    tex: str = sympy.latex(expression, symbol_names={root.poly.gen: "x" for root in roots})
    return tex.replace(r"\operatorname", r"\mathrm")


def short_weight(x: Scalar, digits: int = 6) -> Math:
    """A long fraction is rounded to so many digits, and marked so. Other long weights are cut."""
    if not isinstance(x, fmpq):
        text = str(x)
        if len(text) <= _LONGEST_UNROUNDED_WEIGHT:
            return weight(x)
        return symbol(text[: _LONGEST_UNROUNDED_WEIGHT - 3] + "...")
    if max(abs(x.p), x.q) < 10 ** (digits + 1):
        return weight(x)
    return approximately(rounded_text(x, digits))


def modulo(prime: int, entry: Callable[[Scalar], Math] = short_weight) -> Math:
    digits = entry(fmpz(prime))
    return Math(f"(mod {digits.text})", rf"(\mathrm{{mod}}\;{digits.tex})")


def approximately(decimal: str) -> Math:
    tex = re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", decimal)
    return Math(f"\N{ALMOST EQUAL TO}{decimal}", rf"{{\approx}}{{{tex}}}")


def vector(entries: Iterable[Math]) -> Math:
    inside = joined(entries)
    return Math(f"({inside.text})", rf"\left({inside.tex}\right)")


def matrix(rows: Sequence[Sequence[Math]]) -> Math:
    """An array, because amsmath's pmatrix stops at ten columns."""
    if not (rows and rows[0]):
        return Math("[]", "()")
    text = "\n".join(f"[{line}]" for line in _text_rows(rows))
    return Math(text, rf"\left({_array('c' * len(rows[0]), _tex_rows(rows))}\right)")


def labelled_matrix(
    name: Math,
    rows: Sequence[Sequence[Math]],
    row_labels: Sequence[Math],
    column_labels: Sequence[Math],
) -> Math:
    """The name stands in the corner."""
    if not (rows and rows[0]):
        return formula("@ = @", name, matrix(rows))
    corner = f"{name.text}:"
    header, *lines = _text_rows([column_labels, *rows])
    margin = max(len(corner), *(label.width for label in row_labels))
    text = [f"{corner:{margin}}  {header}"]
    text += [f"{x.text:>{margin}} [{line}]" for x, line in zip(row_labels, lines, strict=True)]
    top = _tex_rows([[name, *column_labels]])
    body = _tex_rows([[label, *row] for label, row in zip(row_labels, rows, strict=True)])
    return Math("\n".join(text), _array("c|" + "c" * len(rows[0]), rf"{top} \\ \hline {body}"))


def _text_rows(rows: Sequence[Sequence[Math]]) -> list[str]:
    widths = [max(x.width for x in column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, (x.text for x in row), widths)) for row in rows]


def _tex_rows(rows: Sequence[Sequence[Math]]) -> str:
    cells = [" & ".join(x.tex for x in row) for row in rows]
    # Without the extra space, fractions in neighbouring rows touch.
    row_break = r" \\[2pt] " if any(r"\frac" in row for row in cells) else r" \\ "
    return row_break.join(cells)


def _array(columns: str, content: str) -> str:
    return rf"\begin{{array}}{{{columns}}} {content} \end{{array}}"
