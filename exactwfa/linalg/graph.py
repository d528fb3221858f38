"""Searches in the graph of a family of square matrices: i -> j where an entry is nonzero."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from exactwfa.linalg import thresholds
from exactwfa.linalg.matrix import Matrix, Rows, Vector, add_multiple

Graph = Mapping[int, Iterable[int]]
Group = frozenset[int]

_MANY_PATHS = 1 << 40  # counts stop growing here, so that they stay short


def successors(matrices: Iterable[Matrix]) -> dict[int, list[int]]:
    graph: dict[int, list[int]] = {}
    for matrix in matrices:
        for i, row in matrix.rows.items():
            graph.setdefault(i, []).extend(row)
    return graph


def rows_by_source(matrices: Iterable[Matrix]) -> dict[int, Rows]:
    """For each node, its nonzero row in each matrix, so that the others cost it nothing."""
    leaving: dict[int, Rows] = {}
    for a, matrix in enumerate(matrices):
        for i, row in matrix.rows.items():
            leaving.setdefault(i, {})[a] = row
    return leaving


def images(vector: Vector, leaving: Mapping[int, Rows]) -> Rows:
    """The vector times each matrix that it meets. An image may still be zero."""
    products: Rows = {}
    for i, x in vector.items():
        if i in leaving:
            for a, row in leaving[i].items():
                add_multiple(products.setdefault(a, {}), x, row)
    return products


def reachable(graph: Graph, roots: Iterable[int]) -> set[int]:
    waiting = list(roots)
    seen = set(waiting)
    for node in waiting:  # the list grows
        for target in graph.get(node, ()):
            if target not in seen:
                seen.add(target)
                waiting.append(target)
    return seen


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


def heights(graph: Graph, nodes: Iterable[int]) -> dict[int, int] | None:
    """The longest path from each node, listed after its successors; None if there is a cycle."""
    found: dict[int, int] = {}
    try:
        for node in postorder(graph, nodes):
            found[node] = 1 + max(map(found.__getitem__, graph.get(node, ())), default=-1)
    except KeyError:
        return None
    return found


def words_lead_to_few(matrices: Sequence[Matrix], length: int, few: int) -> bool:
    """Whether each word of this length has a prefix that leads from all nodes to only a few.

    It may also say no because the search took long.
    """
    leaving = rows_by_source(matrices)
    budget = _search_budget(matrices, length)
    waiting = [(frozenset(leaving), 0)]
    while waiting:
        group, depth = waiting.pop()
        budget -= len(group)
        if depth == length or budget < 0:
            return False
        reached = _targets(group, leaving).values()
        waiting += [(x, depth + 1) for x in sorted(reached, key=len) if len(x) > few]
    return True


def _search_budget(matrices: Sequence[Matrix], length: int) -> int:
    """Enough to visit each arc twice for each letter of a word."""
    return 2 * length * sum(matrix.nnz for matrix in matrices)


def _targets(group: Group, leaving: Mapping[int, Rows]) -> dict[int, Group]:
    """The nodes to which each matrix leads from the group, if there are any."""
    reached = defaultdict[int, list[int]](list)
    for node in group:
        for a, row in leaving.get(node, {}).items():
            reached[a] += row
    return {a: frozenset(reached[a]) for a in sorted(reached)}


class Groups(NamedTuple):
    """Sets of nodes such that each word of length `memory` leads from all nodes into one set."""

    memory: int
    moves: dict[Group, dict[int, Group]]  # group -> matrix -> a group that holds its targets


def small_groups(matrices: Sequence[Matrix], length: int, few: int) -> Groups | None:
    """Groups of a few nodes, for words of at most this length, if a short search finds them."""
    if not words_lead_to_few(matrices, length, few):
        return None
    leaving = rows_by_source(matrices)
    budget = _search_budget(matrices, length)
    groups = list(_targets(frozenset(leaving), leaving).values())
    most_members = thresholds.GROUP_OVERLAP * len(leaving) + few
    for memory in range(1, length + 1):
        members = sum(map(len, groups))
        if members > most_members:
            if not words_lead_to_few(matrices, length, thresholds.FEW_SHARED_STATES):
                break
            most_members = budget
        budget -= members
        if budget < 0:
            break
        targets = {group: _targets(group, leaving) for group in groups}
        following = list(dict.fromkeys(x for row in targets.values() for x in row.values()))
        size = max(map(len, groups), default=0)
        next_size = max(map(len, following), default=0)
        if size <= few and (next_size == size or memory == length):
            # The word wa leads to no more nodes than it does without its first symbol.
            holder = _supersets(following, groups)
            moves = {x: {a: holder[y] for a, y in row.items()} for x, row in targets.items()}
            return Groups(memory, moves)
        groups = following
    return None


def _supersets(subsets: Iterable[Group], groups: Iterable[Group]) -> dict[Group, Group]:
    """For each of the subsets, the smallest of the groups that holds it."""
    holding = defaultdict[int, list[Group]](list)
    for group in sorted(groups, key=len):
        for node in group:
            holding[node].append(group)
    supersets = {}
    for subset in subsets:
        candidates = min(map(holding.__getitem__, subset), key=len)
        supersets[subset] = next(filter(subset.issubset, candidates))
    return supersets


def strong_components(matrix: Matrix) -> list[list[int]]:
    """The strongly connected components that hold a cycle (Kosaraju's algorithm)."""
    if all(i < min(row) for i, row in matrix.rows.items()):  # as in a prefix tree
        return []
    seen: set[int] = set()
    order = reversed(postorder(matrix.rows, matrix.rows))
    components = (postorder(matrix.T.rows, [node], seen) for node in order if node not in seen)
    return [nodes for nodes in components if len(nodes) > 1 or matrix[nodes[0], nodes[0]]]


def path_counts(start: Matrix, matrices: Sequence[Matrix]) -> dict[int, int]:
    """Roughly how many paths lead from the start rows to each node, not going round cycles."""
    graph = {node: sorted(targets) for node, targets in successors(matrices).items()}
    counts = {j: len(column) for j, column in start.T.rows.items()}
    for node in reversed(postorder(graph, sorted(counts))):
        here = min(counts[node], _MANY_PATHS)
        for target in graph.get(node, ()):
            counts[target] = counts.get(target, 0) + here
    return counts
