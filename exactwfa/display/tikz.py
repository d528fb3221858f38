"""A state diagram in TikZ, with every state, curve and label where Graphviz puts it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from exactwfa.display.arrows import arrows
from exactwfa.display.latex_characters import LATEX_FONTS
from exactwfa.display.layout import clearest, spline_points
from exactwfa.display.mathematics import modulo
from exactwfa.display.notation import FIRST
from exactwfa.kernels.representation import Representation

_LARGEST_PAGE = 5_000  # points; TeX cannot compute with much more
_MARGIN = 10
_POINTS_PER_INCH = 72  # Graphviz gives sizes in inches, and positions in points


def tikz(f: Representation) -> str:
    """A whole LaTeX file, with a page that fits the picture."""
    drawing, sides = picture(f)
    page = ",".join(f"{max(side, _MARGIN) + 2 * _MARGIN:.0f}bp" for side in sides)
    return "\n".join(
        [
            r"\documentclass{article}",
            LATEX_FONTS + r"\usepackage{tikz}",
            rf"\usepackage[papersize={{{page}}}, margin={_MARGIN - 2}bp]{{geometry}}",
            r"\pagestyle{empty}",
            r"\begin{document}",
            rf"\noindent{drawing}",
            r"\end{document}",
            "",
        ]
    )


def picture(f: Representation) -> tuple[str, tuple[float, float]]:
    """The environment alone, and its width and height in points."""
    layout = clearest(f).layout
    _, _, width, height = map(float, layout["bb"].split(","))
    scale = _LARGEST_PAGE / max(width, height, _LARGEST_PAGE)
    nodes = layout.get("objects", [])
    labels = {(arrow.source, arrow.target): arrow.lines for arrow in arrows(f)}
    body = [rf"\useasboundingbox (0,0) rectangle ({width},{height});"]
    for node in nodes[: f.n_states]:
        radius = float(node["width"]) * _POINTS_PER_INCH / 2
        name = FIRST.state(int(node["name"][1:])).latex()
        body.append(rf"\draw ({node['pos']}) circle[radius={radius:.1f}] node {{${name}$}};")
    for edge in layout.get("edges", []):
        lines = labels[nodes[edge["tail"]]["name"], nodes[edge["head"]]["name"]]
        text = r" \\ ".join(f"${_flat(line.latex())}$" for line in lines)
        body.append(rf"\draw[->] {' '.join(_path(edge['pos']))};")
        body.append(rf"\node at ({edge['lp']}) {{{text}}};")
    if f.field.modulus:
        body.append(rf"\node at ({layout['lp']}) {{${modulo(f.field.modulus).latex()}$}};")
    units = f"x={scale:.4f}bp, y={scale:.4f}bp, every node/.style={{scale={scale:.4f}}}"
    environment = [
        rf"\begin{{tikzpicture}}[>=stealth, align=center, {units}]",
        *(f"  {line}" for line in body),
        r"\end{tikzpicture}",
    ]
    return "\n".join(environment), (width * scale, height * scale)


def _flat(latex: str) -> str:
    """Graphviz left room for one line of text, and not for a stacked fraction."""
    return re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", latex)


def _path(spline: str) -> Iterator[str]:
    tip, start, *points = spline_points(spline)
    yield f"({start})"
    for i in range(0, len(points), 3):
        yield ".. controls ({}) and ({}) .. ({})".format(*points[i : i + 3])
    yield f"-- ({tip})"
