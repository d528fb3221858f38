"""One class for each style in which a document can be written."""

from __future__ import annotations

import re
import textwrap
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from exactwfa.display.arrows import arrows_in_words
from exactwfa.display.blocks import (
    Block,
    Diagram,
    Footer,
    Formulas,
    Heading,
    Line,
    PageBreak,
    Prose,
    Table,
    Together,
)
from exactwfa.display.escaping import for_html, for_latex, for_markdown, printable
from exactwfa.display.layout import clearest_graph, rendered
from exactwfa.display.mathematics import Math, formula, side_by_side
from exactwfa.display.tikz import picture
from exactwfa.kernels.representation import Representation

_Item = TypeVar("_Item")

_LINE_WIDTH = 88  # in characters of plain text
_LINES_ON_A_PAGE = 30  # of a table
_CELL_WIDTH = 80  # in characters; LaTeX wraps a longer text
# A browser would start a line with the comma that follows a formula.
_FORMULA_WITH_PUNCTUATION = re.compile(r"<math(?:(?!</math>).)*</math>[.,:;]")
_IN_A_ROW = "display:flex; flex-wrap:wrap; gap:1em 2em; place-content:center; place-items:center"


def aligned(rows: Iterable[Sequence[str]], style: str = "plain", *, to_left: bool = False) -> str:
    """A table with the first column to the left, and by default the others to the right."""
    from tabulate import tabulate

    rows = list(rows)
    sides = ["left"] + ["left" if to_left else "right"] * (len(rows[0]) - 1)
    header = () if style == "plain" else "firstrow"  # tabulate pads the columns under a header
    return tabulate(rows, header, style, disable_numparse=True, colalign=sides)


def _in_groups(items: Sequence[_Item], sizes: Sequence[int], room: int) -> Iterator[list[_Item]]:
    """Each group takes the next items that fit in the room, and at least one."""
    group: list[_Item] = []
    used = 0
    for item, size in zip(items, sizes, strict=True):
        if group and used + size > room:
            yield group
            group = []
            used = 0
        group.append(item)
        used += size
    yield group


def _in_lines(items: Sequence[Math]) -> Iterator[list[Math]]:
    return _in_groups(items, [item.width + 4 for item in items], _LINE_WIDTH)


def _lines_of_cell(cell: Line) -> int:
    """About how many it takes in LaTeX. A formula is never wrapped."""
    return 1 + len(cell) // _CELL_WIDTH if isinstance(cell, str) else 1


def _embedded(f: Representation, format: str, media_type: str) -> str:
    """The diagram as an address that holds the picture itself, so a document stays one file."""
    return f"data:{media_type};base64,{b64encode(rendered(clearest_graph(f), format)).decode()}"


class Writer(ABC):
    page_break: str

    def document(self, blocks: Iterable[Block]) -> str:
        return "\n\n".join(filter(None, map(self.block, blocks)))

    def block(self, block: Block) -> str:
        match block:
            case Heading():
                return self.heading(self.plain(block.text), block.level)
            case Formulas():
                return self.formulas(block.items)
            case Table():
                cells = [list(map(self.line, row)) for row in block.rows]
                for i, j in block.marked:
                    cells[i][j] = self.marked(block.rows[i][j])
                return self.table(cells, block)
            case Diagram():
                return self.diagram(block.automaton)
            case Together():
                return self.together(self.document(block.blocks))
            case Footer():
                return self.footer(self.plain(block.text))
            case PageBreak():
                return self.page_break
        return self.paragraph(self.line(block))

    def line(self, line: Line) -> str:
        if isinstance(line, Prose):
            return "".join(map(self.line, line.pieces))
        return self.math(line) if isinstance(line, Math) else self.plain(line)

    def paragraph(self, text: str) -> str:
        return text

    def together(self, content: str) -> str:
        return content

    def footer(self, text: str) -> str:
        return ""

    @abstractmethod
    def diagram(self, f: Representation) -> str: ...

    @abstractmethod
    def plain(self, text: str) -> str: ...

    @abstractmethod
    def math(self, math: Math) -> str: ...

    @abstractmethod
    def marked(self, cell: Line) -> str: ...

    @abstractmethod
    def heading(self, text: str, level: int) -> str: ...

    @abstractmethod
    def formulas(self, items: Sequence[Math]) -> str: ...

    @abstractmethod
    def table(self, cells: list[list[str]], table: Table) -> str:
        """`cells` are those of the table, already written in this style."""


class TextWriter(Writer):
    page_break = "\f"

    def plain(self, text: str) -> str:
        return printable(text)

    def math(self, math: Math) -> str:
        return math.text

    def marked(self, cell: Line) -> str:
        return f"[{self.line(cell)}]"

    def paragraph(self, text: str) -> str:
        return textwrap.fill(text, _LINE_WIDTH, break_long_words=False, break_on_hyphens=False)

    def heading(self, text: str, level: int) -> str:
        return f"{text}\n{'#=-'[level - 1] * len(text)}"

    def formulas(self, items: Sequence[Math]) -> str:
        indented = ([y for x in line for y in ("    ", x.text)] for line in _in_lines(items))
        return "\n".join(map(str.rstrip, "\n\n".join(map(side_by_side, indented)).split("\n")))

    def table(self, cells: list[list[str]], table: Table) -> str:
        return aligned(cells, to_left=table.is_prose)

    def diagram(self, f: Representation) -> str:
        return "\n".join(f"    {line}" for line in arrows_in_words(f))


class MarkdownWriter(Writer):
    page_break = "---"

    def plain(self, text: str) -> str:
        return for_markdown(text)

    def math(self, math: Math) -> str:
        return f"${math.markdown()}$"

    def marked(self, cell: Line) -> str:
        if isinstance(cell, Math):
            return self.math(formula(r"\boxed{@}", cell))
        return f"**{self.line(cell)}**"

    def heading(self, text: str, level: int) -> str:
        return f"{'#' * level} {text}" if level < 3 else f"**{text}**"

    def formulas(self, items: Sequence[Math]) -> str:
        lines = (r" \qquad ".join(map(Math.markdown, line)) for line in _in_lines(items))
        return "\n\n".join(f"$$\n{line}\n$$" for line in lines)

    def table(self, cells: list[list[str]], table: Table) -> str:
        return aligned(cells, "pipe", to_left=table.is_prose)

    def diagram(self, f: Representation) -> str:
        # Several readers of Markdown refuse an embedded SVG.
        description = self.plain("; ".join(arrows_in_words(f)))
        return f"![{description}]({_embedded(f, 'png', 'image/png')})"


class LatexWriter(Writer):
    page_break = r"\clearpage"

    def plain(self, text: str) -> str:
        return for_latex(text)

    def math(self, math: Math) -> str:
        return f"${math.latex()}$"

    def marked(self, cell: Line) -> str:
        return rf"\fbox{{{self.line(cell)}}}"

    def heading(self, text: str, level: int) -> str:
        return rf"\{('section', 'subsection', 'paragraph')[level - 1]}*{{{text}}}"

    def formulas(self, items: Sequence[Math]) -> str:
        boxes = (self._fitted(self.math(item)) for item in items)
        return self._centered("\\hskip 2em\n".join(boxes))

    def table(self, cells: list[list[str]], table: Table) -> str:
        wrapped = (map(self._wrapped, *pair) for pair in zip(cells, table.rows, strict=True))
        header, *rows = (" & ".join(row) + r" \\" for row in wrapped)
        columns = "l|" + ("l" if table.is_prose else "r") * (len(cells[0]) - 1)
        stretch = 1.4 if any(r"\frac" in row for row in rows) else 1.2  # or fractions touch
        opening = rf"\def\arraystretch{{{stretch}}}\begin{{tabular}}{{{columns}}}"
        heights = [max(map(_lines_of_cell, row)) for row in table.rows[1:]]
        pages = (
            [opening, header + r" \hline", *page, r"\end{tabular}"]
            for page in _in_groups(rows, heights, _LINES_ON_A_PAGE)
        )
        return self._centered("\n\n".join(self._fitted("\n".join(page)) for page in pages))

    @staticmethod
    def _wrapped(written: str, cell: Line) -> str:
        if _lines_of_cell(cell) == 1:
            return written
        return rf"\parbox[t]{{0.85\linewidth}}{{\raggedright {written}\strut}}"

    def diagram(self, f: Representation) -> str:
        drawing, _ = picture(f)
        return self._centered(self._fitted(drawing))

    def together(self, content: str) -> str:
        """A box is never split. One that is higher than a page is unpacked on a new page."""
        placed = r"\ifdim\dimexpr\ht0+\dp0\relax>\textheight\newpage\unvbox0\else\box0\fi"
        return f"\\setbox0=\\vbox{{\n{content}\\par}}\n{placed}"

    def footer(self, text: str) -> str:
        line = self._fitted(rf"{text}, page \thepage")
        definition = rf"\expandafter\def\csname @oddfoot\endcsname{{\hfil{line}\hfil}}"
        return rf"\setcounter{{page}}{{1}}{definition}"

    @staticmethod
    def _fitted(content: str) -> str:
        """Shrunk if it is wider than the page."""
        return rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{{content}}}"

    @staticmethod
    def _centered(content: str) -> str:
        return f"\\nopagebreak{{\\centering\\lineskip=1ex\\lineskiplimit=1ex\n{content}\\par}}"


class HtmlWriter(Writer):
    page_break = '<hr style="break-after: page">'

    def plain(self, text: str) -> str:
        return for_html(text)

    def math(self, math: Math) -> str:
        return math.mathml()

    def marked(self, cell: Line) -> str:
        return f"<mark>{self.line(cell)}</mark>"

    def paragraph(self, text: str) -> str:
        unbroken = _FORMULA_WITH_PUNCTUATION.sub(
            r'<span style="white-space:nowrap">\g<0></span>', text
        )
        return f"<p>{unbroken}</p>"

    def heading(self, text: str, level: int) -> str:
        return f"<h{level}>{text}</h{level}>"

    def formulas(self, items: Sequence[Math]) -> str:
        return f'<p style="{_IN_A_ROW}">{"".join(map(self.math, items))}</p>'

    def table(self, cells: list[list[str]], table: Table) -> str:
        return aligned(cells, "unsafehtml", to_left=table.is_prose)

    def diagram(self, f: Representation) -> str:
        source = _embedded(f, "svg", "image/svg+xml")
        description = self.plain("; ".join(arrows_in_words(f)))
        image = f'<img src="{source}" alt="{description}" style="max-width:100%">'
        return f'<p style="text-align:center">{image}</p>'

    def together(self, content: str) -> str:
        return f'<section style="break-inside: avoid">\n{content}\n</section>'
