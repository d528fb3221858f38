"""The arrows of a state diagram with their labels, and the graph that Graphviz lays out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from exactwfa.arithmetic.weights import Scalar
from exactwfa.display.escaping import for_dot
from exactwfa.display.mathematics import Math, modulo, short_weight, symbol, vector
from exactwfa.errors import InputError
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import Matrix

if TYPE_CHECKING:
    import graphviz

_MOST_ARCS_PLACED_WELL = 200
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Arrow(NamedTuple):
    """State i is the node `qi`. The loose ends of its arrows are the nodes `ini` and `outi`."""

    source: str
    target: str
    lines: list[Math]


def arrows(f: Representation) -> list[Arrow]:
    """Every weight is written, even 1: a bare symbol such as 0 would be read as a weight."""
    arcs = defaultdict(list)
    for a, matrix in f.transitions.items():
        for i, j, x in matrix.entries():
            name = symbol(a)
            size = _weight(x)
            arcs[i, j].append(Math(f"{name.text} | {size.text}", rf"{name.tex} \mid {size.tex}"))
    starts = _ends(f.initial.T, as_tuples=f.initial.shape[0] > 1)
    stops = _ends(f.final, as_tuples=f.is_vector_valued)
    return [
        *(Arrow(f"in{i}", f"q{i}", [label]) for i, label in starts),
        *(Arrow(f"q{i}", f"q{j}", arcs[i, j]) for i, j in sorted(arcs)),
        *(Arrow(f"q{i}", f"out{i}", [label]) for i, label in stops),
    ]


def arrows_in_words(f: Representation) -> list[str]:
    """The diagram for a reader who cannot see it, with one line for each label."""

    def end(node: str) -> str:
        return f"q_{node[1:]}" if node.startswith("q") else ""

    return [
        f"{end(source)} --[{label.text}]--> {end(target)}".strip()
        for source, target, labels in arrows(f)
        for label in labels
    ]


def _weight(x: Scalar) -> Math:
    return short_weight(x, digits=3)


def _ends(weights: Matrix, *, as_tuples: bool) -> Iterator[tuple[int, Math]]:
    for state, row in enumerate(weights.lists()):
        if any(row):
            yield state, vector(map(_weight, row)) if as_tuples else _weight(row[0])


def graph(f: Representation) -> graphviz.Digraph:
    import graphviz

    result = graphviz.Digraph()
    labelled = arrows(f)
    # Graphviz leaves no room beside a state for the label of its loop. The gap is in inches.
    widths = [x.width for arrow in labelled if arrow.source == arrow.target for x in arrow.lines]
    gap = max(0.35, 0.09 * max(widths, default=0) - 0.3)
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
        weight = "10" if is_loose and f.n_states > 2 else None
        # A loop's tip would otherwise land where an arc leaves, and seem to be that arc's.
        port = "n" if source == target else None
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
