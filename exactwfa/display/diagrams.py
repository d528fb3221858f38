"""State diagrams, as DOT, SVG and TikZ."""

from __future__ import annotations

from collections import Counter, deque
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from exactwfa.automata.wfa import WFA, checked
from exactwfa.display.escaping import for_dot, for_latex
from exactwfa.display.views import automaton_view, short
from exactwfa.errors import InputError, require_choice
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_DRAWN_ARCS, require_at_most

if TYPE_CHECKING:
    import graphviz

DIAGRAMS = ("svg", "dot", "tikz")
_MOST_STATES_INLINE, _MOST_ARCS_INLINE = 20, 40


class _Labels(NamedTuple):
    """Weights are left out where all on an arrow are 1."""

    initial: dict[int, str]
    arcs: dict[tuple[int, int], list[str]]  # lines of text
    final: dict[int, str]


def _labels(f: Representation) -> _Labels:
    terms: dict[tuple[int, int], dict[str, str]] = {}
    for symbol, matrix in f.transitions.items():
        for i, j, x in sorted(matrix.entries()):
            terms.setdefault((i, j), {})[str(symbol)] = short(x)
    final = {
        i: f"({', '.join(short(f.final[i, j]) for j in range(f.n_outputs))})"
        if f.is_vector_valued
        else short(row[0]) * (row[0] != 1)
        for i, row in sorted(f.final.rows.items())
    }
    initial = {j: short(x) * (x != 1) for j, x in sorted(f.initial.row(0).items())}
    arcs = {
        ends: [", ".join(listed)]
        if set(listed.values()) == {"1"}
        else [f"{a}: {x}" for a, x in listed.items()]
        for ends, listed in sorted(terms.items())
    }
    return _Labels(initial, arcs, final)


def draw(f: WFA, format: str = "svg") -> str:
    """Draw the state diagram of an automaton.

    Parameters
    ----------
    f : WFA
    format : {"svg", "dot", "tikz"}
        SVG needs Graphviz. TikZ comes as a whole LaTeX file.

    Returns
    -------
    str

    Raises
    ------
    LimitError
        If there are more than 500 states or arcs.

    Examples
    --------
    >>> draw(WFA.from_expression("a*"), "dot").startswith("digraph")
    True
    """
    require_choice(format, DIAGRAMS, "format of a diagram")
    require_at_most(MAX_DRAWN_ARCS, max(checked(f).n_states, f.n_arcs), "states or arcs to draw")
    labels = _labels(f.representation)
    if format == "tikz":
        return _tikz(f.n_states, labels)
    import graphviz

    graph = _graph(f.n_states, labels)
    try:
        return str(graph.source if format == "dot" else graph.pipe(format="svg", encoding="utf-8"))
    except (graphviz.ExecutableNotFound, graphviz.CalledProcessError) as error:
        raise InputError(f"SVG needs a working Graphviz: {error}") from None


def _graph(n: int, labels: _Labels) -> graphviz.Digraph:
    import graphviz

    graph = graphviz.Digraph(graph_attr={"rankdir": "LR"})
    graph.attr("node", shape="circle", fontname="Helvetica")
    graph.attr("edge", fontname="Helvetica", fontsize="11", arrowsize="0.7")
    for i in range(n):
        graph.node(f"q{i}")
    graph.attr("node", shape="point", style="invis")
    edges = [(f"in{i}", f"q{i}", [text]) for i, text in labels.initial.items()]
    edges += [(f"q{i}", f"q{j}", text) for (i, j), text in labels.arcs.items()]
    edges += [(f"q{i}", f"out{i}", [text]) for i, text in labels.final.items()]
    for source, target, texts in edges:
        graph.edge(source, target, " " + r"\n".join(map(for_dot, texts)) + " ")
    return graph


def _tikz(n: int, labels: _Labels) -> str:
    """States stand in columns by their distance from the start."""
    depth = dict.fromkeys(labels.initial, 0)
    waiting = deque(depth)
    while waiting:
        source = waiting.popleft()
        for target in (j for i, j in labels.arcs if i == source and j not in depth):
            depth[target] = depth[source] + 1
            waiting.append(target)
    filled: Counter[int] = Counter()
    lines = []
    for i in range(n):
        filled[column := depth.get(i, 0)] += 1
        place = (
            f"({4 * min(column, 140)}, {-3 * min(filled[column], 180)})"  # TeX has a largest length
        )
        lines.append(rf"\node[circle, draw] (q{i}) at {place} {{$q_{{{i}}}$}};")
    lines += [
        rf"\draw[<-] (q{i}) -- ++(-1, 0) node[left] {{{for_latex(text)}}};"
        for i, text in labels.initial.items()
    ]
    lines += [
        rf"\draw[->] (q{i}) -- ++(0.7, -0.7) node[below] {{{for_latex(text)}}};"
        for i, text in labels.final.items()
    ]
    for (i, j), texts in labels.arcs.items():
        text = r"\\ ".join(map(for_latex, texts))
        shape, label = (
            ("loop above", "")
            if i == j
            else ("bend left=20", "[sloped, fill=white, inner sep=1pt, pos=0.4]")
        )
        lines.append(rf"\draw[->] (q{i}) to[{shape}] node{label} {{{text}}} (q{j});")
    opening = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage{tikz}",
        r"\pagestyle{empty}",
        r"\begin{document}",
        r"\begin{tikzpicture}[>=stealth, font=\small, align=center]",
    ]
    return "\n".join(
        [*opening, *(f"  {line}" for line in lines), r"\end{tikzpicture}", r"\end{document}", ""]
    )


def notebook_html(f: WFA) -> str:
    """A diagram if the automaton is small and Graphviz is there; otherwise its matrices."""
    if 0 < f.n_states <= _MOST_STATES_INLINE and f.n_arcs <= _MOST_ARCS_INLINE:
        with suppress(InputError):
            svg = draw(f)
            return svg[svg.index("<svg") :]
    return automaton_view(f).html()
