"""A document of prose, formulas and tables, and the files that it can become."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from exactwfa.display.blocks import Block
from exactwfa.display.latex_characters import LATEX_FONTS
from exactwfa.display.writers import HtmlWriter, LatexWriter, MarkdownWriter, TextWriter
from exactwfa.errors import InputError, LimitError

Result = TypeVar("Result", covariant=True)

STYLES = ("text", "markdown", "latex", "html", "pdf")
# How TeX says that a box is over 5.7 m wide, or that a line or a formula outgrew its memory.
_TOO_LARGE_FOR_TEX = ("Dimension too large", "Unable to read an entire line", "capacity exceeded")
_LATEX_OPENING = rf"""\documentclass{{article}}
{LATEX_FONTS}\usepackage[a4paper, margin=2cm]{{geometry}}
\usepackage{{graphicx}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{1ex}}
\makeatletter
\renewcommand{{\paragraph}}{{\@startsection{{paragraph}}{{4}}{{0pt}}{{0.5ex}}{{-0.7em}}{{\bfseries}}}}
\makeatother
\pagestyle{{empty}}
\raggedbottom
"""
_HTML_OPENING = """<!DOCTYPE html>
<meta charset="utf-8">
<style>
body { max-width: 48em; margin: 2em auto; padding: 0 1em; font-family: serif; line-height: 1.4 }
table { margin: 1em auto; border-collapse: collapse }
th, td { padding: 0.15em 0.7em; text-align: left; font-weight: normal }
th { border-bottom: 1px solid }
tr > :first-child { border-right: 1px solid }
/* Not every browser draws the lines that MathML asks for. */
mtable[columnlines^=solid] mtd:first-child { border-right: 1px solid }
mtable[columnlines^=solid] mtr:first-child > mtd { border-bottom: 1px solid }
h1, h2, h3 { break-after: avoid }
tr, p { break-inside: avoid }
h3 { font-size: 1em; margin: 1em 0 0 }
p { margin: 0.5em 0 }
@media print {
  body { max-width: none; margin: 0 2em; font-size: 10pt; line-height: 1.25 }
  table { margin: 0.5em auto }
  hr { border: none; margin: 0 }
}
</style>
"""


@dataclass(frozen=True, repr=False)
class Document(Generic[Result]):
    """A page of working. It prints as plain text, and is typeset in a notebook.

    A diagram is a list of arrows in plain text. Every other style draws it, and raises `InputError`
    if Graphviz is not installed. pdfLaTeX has fonts for the Latin, Greek and Cyrillic alphabets,
    and shows any other character as its code point, such as (U+738B).

    Attributes
    ----------
    result
        What the steps of the document arrive at.

    Examples
    --------
    >>> import exactwfa as ew
    >>> ew.explain(ew.WFA.from_expression("a* + a*")).result.n_states
    1
    """

    blocks: Sequence[Block]
    result: Result | None = None

    def text(self) -> str:
        """Write the document as plain text, for a terminal.

        Examples
        --------
        >>> import exactwfa as ew
        >>> page = ew.exercise("rank").problem
        >>> page.text() == str(page)
        True
        """
        return TextWriter().document(self.blocks)

    def markdown(self) -> str:
        """Write the document as Markdown, with its formulas between dollar signs.

        Examples
        --------
        >>> import exactwfa as ew
        >>> page = ew.exercise("rank").problem
        >>> page.markdown()[:20]
        'An automaton for $f$'
        """
        return MarkdownWriter().document(self.blocks)

    def latex(self, *, standalone: bool = True) -> str:
        r"""Write the document as LaTeX.

        Parameters
        ----------
        standalone : bool
            Whether to give a whole file. The body alone needs T1 fonts and the package graphicx,
            and the package tikz if it has a diagram.

        Examples
        --------
        >>> import exactwfa as ew
        >>> page = ew.exercise("rank").problem
        >>> print(page.latex().splitlines()[0])
        \documentclass{article}
        """
        body = LatexWriter().document(self.blocks)
        if not standalone:
            return body
        # TikZ is slow to load, and a small installation of TeX lacks it.
        packages = "\\usepackage{tikz}\n" if r"\begin{tikzpicture}" in body else ""
        return f"{_LATEX_OPENING}{packages}\\begin{{document}}\n{body}\n\\end{{document}}"

    def html(self, *, standalone: bool = False) -> str:
        """Write the document as HTML. Its formulas are MathML, which needs no script.

        Parameters
        ----------
        standalone : bool
            Whether to give a whole page, with a style sheet.

        Examples
        --------
        >>> import exactwfa as ew
        >>> page = ew.exercise("rank").problem
        >>> page.html()[:20]
        '<p>An automaton for '
        """
        body = HtmlWriter().document(self.blocks)
        return _HTML_OPENING + body if standalone else body

    def pdf(self) -> bytes:
        """Typeset the document with pdfLaTeX, and return the bytes of the file.

        Raises
        ------
        InputError
            If pdfLaTeX is not installed, or fails.
        LimitError
            If a formula or a table is too large for TeX, as a matrix of long fractions can be.
        """
        import subprocess
        from tempfile import TemporaryDirectory

        program = shutil.which("pdflatex")
        if not program:
            raise InputError("a PDF needs pdflatex; without it, write a .tex or an .html file")
        with TemporaryDirectory() as folder:
            source = Path(folder, "document.tex")
            source.write_text(self.latex(), encoding="utf-8")
            command = [program, "-interaction=nonstopmode", "-halt-on-error", source.name]
            done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
            said = done.stdout + done.stderr
            if done.returncode and any(sign in said for sign in _TOO_LARGE_FOR_TEX):
                widest = max(map(len, self.text().split("\n")))
                raise LimitError(
                    "a formula or a table is too large for a PDF: the widest has "
                    f"{widest:,} characters in a line. Write the document as HTML or as text, or "
                    "choose an example with fewer states or shorter weights"
                )
            if done.returncode:
                cause = done.stdout.partition("\n! ")[2].partition("\n")[0]
                raise InputError(f"pdflatex failed: {cause}")
            return source.with_suffix(".pdf").read_bytes()

    def _repr_markdown_(self) -> str | None:
        # Not HTML: Jupyter does not show the MathML of a notebook that it does not trust.
        try:
            return self.markdown()
        except InputError:  # without Graphviz, a notebook shows the text, which lists the arrows
            return None

    __str__ = __repr__ = text
