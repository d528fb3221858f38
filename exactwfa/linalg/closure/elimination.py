"""Exact sparse elimination over any field.

It wins on sparse matrices that stay sparse, and is the general way with symbolic
weights. On dense rational matrices its entries swell, and `lifting` wins.
"""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from exactwfa import progress
from exactwfa.arithmetic.weights import ONE, Scalar
from exactwfa.limits import MAX_FILL
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.engine import Engine, GaveUp, Witness
from exactwfa.linalg.closure.subspace import ROOT, Step, Subspace
from exactwfa.linalg.graph import images, path_counts, rows_by_source
from exactwfa.linalg.matrix import Matrix, Rows, Vector, add_multiple, vector_times


def last_budget(size: int) -> int:
    """The budget for matrices with this many entries, when no other method is left."""
    return thresholds.LAST_BUDGET_BASE + thresholds.LAST_BUDGET_PER_ENTRY * size


class Echelon:
    """A growing basis in reduced echelon form, with pivots chosen to keep it sparse.

    `crowding` estimates how many vectors will meet each column. A pivot that no later vector
    meets causes no fill-in, so the least crowded column is taken. `budget` counts operations
    on small numbers.
    """

    def __init__(self, crowding: Mapping[int, float] | None = None, budget: float = math.inf):
        self.tails: Rows = {}  # pivot -> the rest of its row, which avoids all pivots
        self._holders: defaultdict[int, set[int]] = defaultdict(set)  # column -> pivots
        self._crowding = crowding or {}
        self._budget = budget
        self._held = 0

    def residual(self, vector: Vector) -> Vector:
        """What is left of a vector after the basis is taken out; empty if it is in the span."""
        tails = self.tails
        rest = {j: x for j, x in vector.items() if j not in tails}
        if len(rest) < len(vector):
            for j, x in vector.items():
                if tail := tails.get(j):
                    self._subtract(rest, x, tail)
        return rest

    def add(self, residual: Vector) -> Vector:
        """Extend the basis by a nonzero residual, and return that scaled to a unit pivot."""
        holders, crowding = self._holders, self._crowding
        if len(residual) == 1:
            (pivot,) = residual
            tail = {}
        else:
            pivot = min(residual, key=lambda j: (crowding.get(j, 0), len(holders.get(j, ())), j))
            scale = 1 / residual[pivot]
            tail = {j: scale * x for j, x in residual.items() if j != pivot}
        for holder in holders.pop(pivot, ()):
            row = self.tails[holder]
            self._held -= len(row)
            if factor := row.pop(pivot, None):  # an entry may have cancelled since it was noted
                self._subtract(row, factor, tail)
                for j in tail:
                    holders[j].add(holder)
            self._held += len(row)
        for j in tail:
            holders[j].add(pivot)
        self.tails[pivot] = tail
        self._held += len(tail)
        if self._held > MAX_FILL:
            raise GaveUp
        return {pivot: ONE, **tail}

    def _subtract(self, target: Vector, factor: Scalar, tail: Vector) -> None:
        self._budget -= (1 + len(tail)) * (1 + factor.height_bits() // 24)
        if self._budget < 0:
            raise GaveUp
        add_multiple(target, -factor, tail)


class Elimination(Engine):
    def __init__(self, start: Matrix, matrices: Sequence[Matrix], budget: float) -> None:
        super().__init__(start, matrices)
        n, crowding = start.shape[1], None
        if n > thresholds.ORDERED_SPACE:
            crowding = path_counts(start, matrices)
        elif n <= thresholds.TEXTBOOK_SPACE and not any(x.is_symbolic for x in (start, *matrices)):
            crowding = {j: j for j in range(n)}
        self._echelon = Echelon(crowding, budget)

    def space(self) -> Subspace:
        for _ in self._independent_products():
            pass
        tails = self._echelon.tails
        pivots = sorted(tails)
        basis = Matrix.from_vectors([{j: ONE, **tails[j]} for j in pivots], self.start.shape[1])
        return Subspace(self.start, self.matrices, basis, pivots)

    def basis_steps(self, dimension: int, least: bool) -> list[Step]:
        return [step for step, _ in self._independent_products()]

    def witness(self, right: Matrix, least: bool) -> Witness | None:
        steps = []
        for step, vector in self._independent_products():
            steps.append(step)
            if vector_times(vector, right.rows):
                return Witness(steps, True)
        return None

    def _independent_products(self) -> Iterator[tuple[Step, Vector]]:
        """Breadth first, each product that is independent of the earlier ones, with a vector
        that equals a nonzero multiple of it modulo those."""
        echelon, width, leaving = self._echelon, self.start.shape[1], rows_by_source(self.matrices)
        parent, products = ROOT, self.start.rows
        waiting: deque[Vector] = deque()
        while True:
            for a in sorted(products):
                if residual := echelon.residual(products[a]):
                    vector = min(echelon.add(residual), products[a], key=len)
                    yield (parent, a), vector
                    if len(echelon.tails) == width:
                        return
                    waiting.append(vector)
            if not waiting:
                return
            parent, products = parent + 1, images(waiting.popleft(), leaving)
            if parent % 1024 == 1023:
                progress.report(f"elimination: dimension {len(echelon.tails):,} of {width:,}")
