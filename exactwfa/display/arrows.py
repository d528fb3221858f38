"""The arrows of a state diagram with their labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from exactwfa.arithmetic.weights import Scalar
from exactwfa.display.mathematics import Math, short_weight, symbol, vector
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import Matrix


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
