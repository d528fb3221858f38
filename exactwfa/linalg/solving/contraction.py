"""left * (I + M + M^2 + ...) * right, where the graph of M is like a chain or a cycle.

Each round removes nodes that are not neighbours, and joins the arcs through them. The weights
double in length as the nodes halve, so the time is nearly linear. From one end of a chain to the
other it would be quadratic, as is the length of the whole solution.
"""

from __future__ import annotations

from exactwfa.arithmetic.weights import ONE, ZERO, Scalar
from exactwfa.linalg import thresholds
from exactwfa.linalg.matrix import Matrix, common_field

_MOST_ARCS = 3  # that leave a node: a loop and one to each side
_FEW_NODES = 8  # that may be removed whatever their arcs
_LEAST_SHARE = 1 / 8  # of the nodes that a round must remove


def contracted_sum(left: Matrix, ratio: Matrix, right: Matrix) -> Matrix | None:
    """For an M whose powers tend to zero. None unless it suits, and the sum is one rational."""
    if (
        ratio.shape[0] <= thresholds.SHORT_CHAIN
        or (left.shape[0], right.shape[1]) != (1, 1)
        or ratio.is_full
    ):
        return None
    if any(len(row) > _MOST_ARCS for row in ratio.rows.values()):
        return None
    if not common_field([left, ratio, right]).is_rational:
        return None
    short = _from_left_to_right(left, ratio, right)
    if short is not None:
        return Matrix.column([short])
    graph = _Graph(left, ratio, right)
    while graph.arcs:
        before = len(graph.arcs)
        graph.thin_out()
        if before - len(graph.arcs) < _LEAST_SHARE * before:
            return None
    return Matrix.column([graph.total])


def _from_left_to_right(left: Matrix, ratio: Matrix, right: Matrix) -> Scalar | None:
    """In one sweep, if no arc leads back and the expected visits stay short."""
    arrivals = dict(left.row(0))
    total = ZERO
    rows = ratio.rows
    ends = right.rows
    for i in range(ratio.shape[0]):
        visits = arrivals.pop(i, None)
        if visits is None:
            continue
        row = rows.get(i, {})
        if i in row:
            pivot = ONE - row[i]
            if not pivot:
                return None
            visits /= pivot
        if visits.height_bits() > thresholds.SHORT_WEIGHT:
            return None
        if i in ends:
            total += visits * ends[i][0]
        for j, x in row.items():
            if j < i:
                return None
            if j > i:
                arrivals[j] = arrivals[j] + visits * x if j in arrivals else visits * x
    return total


class _Graph:
    """The sum is always `total` plus the weights of the paths through the nodes that are left."""

    def __init__(self, left: Matrix, ratio: Matrix, right: Matrix) -> None:
        nodes = range(ratio.shape[0])
        self.total: Scalar = ZERO
        self.arcs = {i: dict(ratio.row(i)) for i in nodes}
        self._diagonal = [ONE - self.arcs[i].pop(i, ZERO) for i in nodes]  # of I - M
        self._starts = dict(left.row(0))
        self._ends = [right[i, 0] for i in nodes]
        self._sources: list[set[int]] = [set() for _ in nodes]
        for i, row in self.arcs.items():
            for j in row:
                self._sources[j].add(i)

    def thin_out(self) -> None:
        """Remove nodes that leave no more arcs behind than they take away."""
        touched: set[int] = set()
        for node in list(self.arcs):
            if node in touched or not self._diagonal[node]:
                continue
            sources = self._sources[node]
            targets = self.arcs[node]
            is_thin = len(sources) * len(targets) <= 2 or len(sources.union(targets)) <= 2
            if is_thin or len(self.arcs) <= _FEW_NODES:
                touched.update(sources, targets)
                self._remove(node)

    def _remove(self, node: int) -> None:
        targets = self.arcs.pop(node)
        pivot = self._diagonal[node]
        end = self._ends[node]
        self._diagonal[node] = self._ends[node] = ZERO  # to free their memory
        for j in targets:
            self._sources[j].remove(node)
        if node in self._starts:
            visits = self._starts.pop(node) / pivot
            self.total += visits * end
            for j, x in targets.items():
                self._starts[j] = self._starts.get(j, ZERO) + visits * x
        for i in self._sources[node]:
            row = self.arcs[i]
            visits = row.pop(node) / pivot
            self._ends[i] += visits * end
            for j, x in targets.items():
                if j == i:
                    self._diagonal[i] -= visits * x
                elif j in row:
                    row[j] += visits * x
                else:
                    row[j] = visits * x
                    self._sources[j].add(i)
