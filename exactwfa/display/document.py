"""A short document of headings, paragraphs and tables, written as text, Markdown, LaTeX or HTML."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exactwfa.display.escaping import for_html, for_latex, for_markdown, printable

STYLES = ("text", "markdown", "latex", "html")
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{graphicx,longtable}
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
    is_prose: bool = False  # cells go to the left, and in LaTeX the last column wraps

    def cells(self, plain: Callable[[str], str], marked: Callable[[str], str]) -> list[list[str]]:
        return [
            [
                marked(plain(cell)) if (i, j) in self.marked else plain(cell)
                for j, cell in enumerate(row)
            ]
            for i, row in enumerate(self.rows)
        ]


Block = Heading | Table | str


@dataclass(frozen=True, repr=False)
class Document:
    """Prints as text and shows itself in a notebook. `result` is what its steps arrive at."""

    blocks: Sequence[Block]
    result: Any = None

    def text(self) -> str:
        def table(block: Table) -> str:
            return aligned(block.cells(printable, "[{}]".format), to_left=block.is_prose)

        return self._joined(printable, lambda x: f"{x}\n{'-' * len(x)}", str, table)

    def markdown(self) -> str:
        def table(block: Table) -> str:
            header, *rows = block.cells(for_markdown, "**{}**".format)
            rule = ["---", *["---" if block.is_prose else "--:"] * (len(header) - 1)]
            return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))

        return self._joined(for_markdown, "### {}".format, str, table)

    def latex(self, *, standalone: bool = True) -> str:
        """A whole file, or else its body, which needs T1 fonts, graphicx and longtable."""

        def table(block: Table) -> str:
            header, *rows = (
                " & ".join(row) + r" \\"
                for row in block.cells(_latex_cell, r"\textbf{{{}}}".format)
            )
            width = len(block.rows[0]) - 1
            lengths = [max(map(len, column)) + 3 for column in zip(*block.rows, strict=True)]
            if (
                sum(lengths[:-1]) + 40 if block.is_prose else sum(lengths)
            ) > 95:  # shrink it to fit
                opening = rf"\resizebox{{\linewidth}}{{!}}{{\begin{{tabular}}{{l|{'l' * width}}}"
                return "\n".join([opening, header + r" \hline", *rows, r"\end{tabular}}"])
            columns = "l" * (width - 1) + r"p{0.4\linewidth}" if block.is_prose else "r" * width
            return "\n".join(
                [
                    rf"\begin{{longtable}}[l]{{l|{columns}}}",
                    header + r" \hline",
                    *rows,
                    r"\end{longtable}",
                ]
            )

        body = self._joined(_latex_cell, r"\subsection*{{{}}}".format, str, table)
        return f"{_PREAMBLE}{body}\n\\end{{document}}" if standalone else body

    def html(self) -> str:
        def table(block: Table) -> str:
            style = ' style="text-align:left"' * block.is_prose
            rows = (
                "".join(
                    f"<td{style}>{x}</td>" if i and j else f"<th{style}>{x}</th>"
                    for j, x in enumerate(row)
                )
                for i, row in enumerate(block.cells(for_html, "<mark>{}</mark>".format))
            )
            return (
                '<table style="margin-bottom:1em">'
                + "".join(f"<tr>{row}</tr>" for row in rows)
                + "</table>"
            )

        return self._joined(for_html, "<h4>{}</h4>".format, "<p>{}</p>".format, table)

    def _joined(
        self,
        escape: Callable[[str], str],
        heading: Callable[[str], str],
        paragraph: Callable[[str], str],
        table: Callable[[Table], str],
    ) -> str:
        def written(block: Block) -> str:
            if isinstance(block, Table):
                return table(block)
            return (
                heading(escape(block.text))
                if isinstance(block, Heading)
                else paragraph(escape(block))
            )

        return "\n\n".join(map(written, self.blocks))

    __str__ = __repr__ = text
    _repr_html_ = html


def _latex_cell(text: str) -> str:
    """With true minus signs."""
    return re.sub(r"(?<= )\{-\}|\{-\}(?=\d)", "$-$", for_latex(text))


def aligned(rows: Iterable[Sequence[str]], *, to_left: bool = False) -> str:
    """The first column to the left, and by default the others to the right."""
    rows, pad = list(rows), str.ljust if to_left else str.rjust
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(pad, row[1:], widths[1:])]) for row in rows)
    return "\n".join(map(str.rstrip, lines))
