"""The graph that Graphviz lays out, and the choice among its layouts of one that can be read.

Graphviz may run an arrow through a label, or crowd the ends of arrows at one point of a state.
A student who has only the picture could then not tell the weights.
"""

from __future__ import annotations

import json
import math
import re
from itertools import permutations, product
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from exactwfa.display.arrows import arrows
from exactwfa.display.escaping import for_dot
from exactwfa.display.mathematics import modulo
from exactwfa.errors import InputError
from exactwfa.kernels.representation import Representation

if TYPE_CHECKING:
    import graphviz

Layout: TypeAlias = dict[str, Any]  # as Graphviz writes it in JSON

_MOST_ARCS_PLACED_WELL = 200
_MOST_ARCS_TO_COMPARE = 40  # no layout of more is clear, and each takes longer
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# In points: the room for one character and one line of a label, and between two ends of arrows.
_CHARACTER = 4.5
_LINE = 10
_APART = 4
_TIPS_PER_LABEL = 3  # a crossed label is as bad as so many crowded tips
_SAMPLES = 16  # points on each piece of a curve


class Choice(NamedTuple):
    gap: float  # between two columns of states, in inches
    has_level_ends: bool  # whether the arrows of initial and final weights are kept level
    loop_side: str  # a point of the compass


_CHOICES = [Choice(*x) for x in product([0.35, 0.8, 1.4], [True, False], "ns")]


class LaidOut(NamedTuple):
    graph: graphviz.Digraph
    layout: Layout


def clearest(f: Representation) -> LaidOut:
    """The first layout with no clutter, or else the one with least."""
    if not _is_worth_comparing(f):
        return _laid_out(f, _CHOICES[0])
    tried = []
    for choice in _CHOICES:
        laid_out = _laid_out(f, choice)
        tried.append((clutter(laid_out.layout), laid_out))
        if not tried[-1][0]:
            break
    return min(tried, key=lambda pair: pair[0])[1]


def clearest_graph(f: Representation) -> graphviz.Digraph:
    return clearest(f).graph if _is_worth_comparing(f) else graph(f)


def _is_worth_comparing(f: Representation) -> bool:
    """Initial and final weights have arrows too."""
    return f.n_arcs <= _MOST_ARCS_TO_COMPARE and len(arrows(f)) <= 2 * _MOST_ARCS_TO_COMPARE


def _laid_out(f: Representation, choice: Choice) -> LaidOut:
    diagram = graph(f, choice)
    return LaidOut(diagram, json.loads(rendered(diagram, "json0")))


def clutter(layout: Layout) -> int:
    """The labels that another arrow crosses, and the tips that touch the start of another arrow."""
    edges = layout.get("edges", [])
    curves = [_curve(edge["pos"]) for edge in edges]
    crossed = sum(
        _covers(edge, curve)
        for edge, own in zip(edges, curves, strict=True)
        for curve in curves
        if curve is not own
    )
    touching = sum(
        abs(arriving[-1] - leaving[0]) < _APART for arriving, leaving in permutations(curves, 2)
    )
    return _TIPS_PER_LABEL * crossed + touching


def _point(text: str) -> complex:
    return complex(*map(float, text.split(",")))


def _curve(spline: str) -> list[complex]:
    """Points from its start to its tip."""
    tip, *points = map(_point, spline_points(spline))
    curve = []
    for i in range(0, len(points) - 1, 3):
        for t in (k / _SAMPLES for k in range(_SAMPLES)):
            weights = (math.comb(3, k) * t**k * (1 - t) ** (3 - k) for k in range(4))
            curve.append(sum(w * point for w, point in zip(weights, points[i:], strict=False)))
    return [*curve, points[-1], tip]


def spline_points(spline: str) -> list[str]:
    """The tip of the arrow, its start, and three points for each Bezier curve."""
    return re.findall(r"[-\d.e+]+,[-\d.e+]+", spline.removeprefix("e,"))


def _covers(edge: Layout, curve: list[complex]) -> bool:
    """Whether the label of the edge covers a point of the curve."""
    lines = [line.strip() for line in edge["label"].split(r"\n")]
    half_width = _CHARACTER * max(map(len, lines)) / 2
    half_height = _LINE * len(lines) / 2
    offsets = (point - _point(edge["lp"]) for point in curve)
    return any(abs(z.real) < half_width and abs(z.imag) < half_height for z in offsets)


def graph(f: Representation, choice: Choice = _CHOICES[0]) -> graphviz.Digraph:
    import graphviz

    result = graphviz.Digraph()
    labelled = arrows(f)
    # Graphviz leaves no room beside a state for the label of its loop. The gap is in inches.
    widths = [x.width for arrow in labelled if arrow.source == arrow.target for x in arrow.lines]
    gap = max(choice.gap, 0.09 * max(widths, default=0) - 0.3)
    result.attr(rankdir="LR", ranksep=f"{gap:.2f}", nodesep="0.35", pad="0.1")
    if f.field.modulus:
        result.attr(label=modulo(f.field.modulus).text, fontname="Helvetica", fontsize="11")
    if f.n_arcs > _MOST_ARCS_PLACED_WELL:
        result.attr(nslimit="2")  # the curves are less smooth, and come five times sooner
    result.attr("node", shape="circle", fontname="Helvetica", fontsize="13", margin="0.02")
    result.attr("edge", fontname="Helvetica", fontsize="11", arrowsize="0.7")
    starts = {j for _, j, _ in f.initial.entries()}
    for i in sorted(range(f.n_states), key=lambda i: i not in starts):  # the first go to the left
        result.node(f"q{i}", "q" + str(i).translate(_SUBSCRIPTS))
    result.attr("node", shape="point", style="invis")
    for source, target, lines in labelled:
        label = r"\n".join(f" {for_dot(line.text)} " for line in lines)
        # A heavy edge stays level, and clear of its state's loop. Two states do better without.
        is_loose = source.startswith("in") or target.startswith("out")
        weight = "10" if is_loose and f.n_states > 2 and choice.has_level_ends else None
        # A loop's tip would otherwise land where an arc leaves, and seem to be that arc's.
        port = choice.loop_side if source == target else None
        result.edge(source, target, label, weight=weight, tailport=port, headport=port)
    return result


def rendered(diagram: graphviz.Digraph, format: str) -> bytes:
    import graphviz

    try:
        return bytes(diagram.pipe(format=format, quiet=True))
    except graphviz.ExecutableNotFound:
        raise InputError(
            "a diagram needs the program dot: install Graphviz. Without it, you can draw in the "
            "format dot, or write a problem or a sheet as .txt, which lists the arrows"
        ) from None
    except graphviz.CalledProcessError as error:
        raise InputError(f"Graphviz failed: {error.stderr.decode(errors='replace')}") from None
