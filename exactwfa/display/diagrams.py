"""State diagrams, as DOT, SVG and TikZ."""

from __future__ import annotations

import shutil
import subprocess
from collections import Counter, deque
from contextlib import suppress
from typing import NamedTuple

from exactwfa.automata.wfa import WFA, record
from exactwfa.display.escaping import for_dot, for_latex
from exactwfa.display.views import automaton_view, short
from exactwfa.errors import InputError, require_choice
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_DRAWN_ARCS, require_at_most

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
    """The state diagram as "svg" (which needs Graphviz), "dot" or "tikz" (a whole LaTeX file).

    A weight of more than ten digits is shown rounded, after a ~.
    """
    require_choice(format, DIAGRAMS, "format of a diagram")
    require_at_most(MAX_DRAWN_ARCS, max(record(f).n_states, f.n_arcs), "states or arcs to draw")
    labels = _labels(record(f))
    if format == "tikz":
        return _tikz(f.n_states, labels)
    if format == "dot":
        return _dot(f.n_states, labels)
    if not (program := shutil.which("dot")):
        raise InputError("SVG needs the program dot of Graphviz; the formats dot and tikz do not")
    done = subprocess.run(
        [program, "-Tsvg"], input=_dot(f.n_states, labels), capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise InputError(f"Graphviz failed: {done.stderr.strip()}")
    return done.stdout


def _dot(n: int, labels: _Labels) -> str:
    lines = [
        "rankdir=LR",
        'node [shape=circle, fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=11, arrowsize=0.7]',
    ]
    lines += [f"q{i}" for i in range(n)]
    lines += [
        f"{side}{i} [shape=point, style=invis]"
        for side, ends in (("in", labels.initial), ("out", labels.final))
        for i in ends
    ]
    edges = [(f"in{i}", f"q{i}", [text]) for i, text in labels.initial.items()]
    edges += [(f"q{i}", f"q{j}", text) for (i, j), text in labels.arcs.items()]
    edges += [(f"q{i}", f"out{i}", [text]) for i, text in labels.final.items()]
    for source, target, texts in edges:
        label = r"\n".join(map(for_dot, texts))
        lines.append(f'{source} -> {target} [label=" {label} "]')
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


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
