"""A short document of headings, paragraphs and tables, written as text, Markdown, LaTeX or HTML."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from exactwfa.display.escaping import for_html, for_latex, for_markdown, printable

Result = TypeVar("Result", covariant=True)

STYLES = ("text", "markdown", "latex", "html")
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{adjustbox}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
"""


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    """Row 0 and column 0 are labels. `marked` cells are highlighted."""

    rows: Sequence[Sequence[str]]
    marked: frozenset[tuple[int, int]] = frozenset()
    is_prose: bool = False  # cells go to the left

    def written(self, style: str, escape: Callable[[str], str], mark: str) -> str:
        """In one of tabulate's styles. `mark` is a format string for the marked cells."""
        cells = [list(map(escape, row)) for row in self.rows]
        for i, j in self.marked:
            cells[i][j] = mark.format(cells[i][j])
        return aligned(cells, style, to_left=self.is_prose)


Block = Heading | Table | str


@dataclass(frozen=True, repr=False)
class Document(Generic[Result]):
    """A page of working that prints as text and shows itself in a notebook.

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
        """Write the document as plain text."""
        return self._written(printable, _underlined, "{}", "plain", "{}", "[{}]")

    def markdown(self) -> str:
        """Write the document as Markdown."""
        return self._written(for_markdown, "### {}".format, "{}", "pipe", "{}", "**{}**")

    def latex(self, *, standalone: bool = True) -> str:
        """Write a whole LaTeX file, or else its body, which needs T1 fonts and adjustbox."""
        heading, table = r"\subsection*{{{}}}", r"\adjustbox{{max width=\linewidth}}{{{}}}"
        body = self._written(for_latex, heading.format, "{}", "latex_raw", table, r"\textbf{{{}}}")
        return f"{_PREAMBLE}{body}\n\\end{{document}}" if standalone else body

    def html(self) -> str:
        """Write the document as HTML."""
        return self._written(
            for_html, "<h4>{}</h4>".format, "<p>{}</p>", "unsafehtml", "{}", "<mark>{}</mark>"
        )

    def _written(
        self,
        escape: Callable[[str], str],
        heading: Callable[[str], str],
        paragraph: str,
        table_style: str,
        table: str,
        mark: str,
    ) -> str:
        def written(block: Block) -> str:
            if isinstance(block, Table):
                return table.format(block.written(table_style, escape, mark))
            if isinstance(block, Heading):
                return heading(escape(block.text))
            return paragraph.format(escape(block))

        return "\n\n".join(map(written, self.blocks))

    __str__ = __repr__ = text
    _repr_html_ = html


def _underlined(text: str) -> str:
    return f"{text}\n{'-' * len(text)}"


def aligned(rows: Iterable[Sequence[str]], style: str = "plain", *, to_left: bool = False) -> str:
    """A table with the first column to the left, and by default the others to the right."""
    from tabulate import tabulate

    rows = list(rows)
    sides = ["left"] + ["left" if to_left else "right"] * (len(rows[0]) - 1)
    header = () if style == "plain" else "firstrow"  # tabulate pads the columns under a header
    return tabulate(rows, header, style, disable_numparse=True, colalign=sides)
