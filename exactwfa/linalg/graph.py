"""Searches in the graph of a family of square matrices: i -> j where an entry is nonzero."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from exactwfa.linalg.matrix import Matrix

Graph = Mapping[int, Iterable[int]]


def successors(matrices: Iterable[Matrix]) -> dict[int, list[int]]:
    graph: dict[int, list[int]] = {}
    for matrix in matrices:
        for i, row in matrix.rows.items():
            graph.setdefault(i, []).extend(row)
    return graph


def postorder(graph: Graph, roots: Iterable[int], seen: set[int] | None = None) -> list[int]:
    """The nodes reachable from the roots, each after its successors unless a cycle forbids it."""
    seen = set() if seen is None else seen
    order: list[int] = []
    path = [(-1, iter(roots))]
    while path:
        for node in path[-1][1]:
            if node not in seen:
                seen.add(node)
                path.append((node, iter(graph.get(node, ()))))
                break
        else:
            order.append(path.pop()[0])
    return order[:-1]


def strong_components(matrix: Matrix) -> list[list[int]]:
    """The strongly connected components that hold a cycle (Kosaraju's algorithm)."""
    seen: set[int] = set()
    order = reversed(postorder(matrix.rows, matrix.rows))
    components = (postorder(matrix.T.rows, [node], seen) for node in order if node not in seen)
    return [nodes for nodes in components if len(nodes) > 1 or matrix[nodes[0], nodes[0]]]


def path_counts(start: Matrix, matrices: Sequence[Matrix]) -> dict[int, int]:
    """Roughly how many paths lead from the start rows to each node, not going round cycles."""
    graph = successors(matrices)
    counts = {j: len(column) for j, column in start.T.rows.items()}
    for node in reversed(postorder(graph, list(counts))):
        here = min(counts[node], 1 << 40)
        for target in graph.get(node, ()):
            counts[target] = counts.get(target, 0) + here
    return counts
