"""Exact sparse elimination over any field.

It wins on sparse matrices that stay sparse, and is the general way with symbolic
weights. On dense rational matrices its entries swell, and `lifting` wins.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from exactwfa import progress
from exactwfa.arithmetic.weights import ONE, Scalar
from exactwfa.limits import MAX_FILL, Room
from exactwfa.linalg import thresholds
from exactwfa.linalg.blocks import vstack
from exactwfa.linalg.closure.engine import Engine, GaveUp, Witness
from exactwfa.linalg.closure.subspace import ROOT, Step, Subspace
from exactwfa.linalg.graph import images, path_counts, rows_by_source
from exactwfa.linalg.matrix import Matrix, Rows, Vector, add_multiple, vector_times


def linear_budget(n: int, size: int) -> int:
    """The budget for n dimensions and this many entries that is enough if nothing fills in."""
    per_dimension, per_entry = thresholds.BUDGET_PER_DIMENSION, thresholds.BUDGET_PER_ENTRY
    return thresholds.BUDGET_BASE + per_dimension * n + per_entry * size


def last_budget(size: int) -> int:
    """The budget for matrices with this many entries, when no other method is left."""
    return thresholds.LAST_BUDGET_BASE + thresholds.LAST_BUDGET_PER_ENTRY * size


def operations(count: int, factor: Scalar) -> int:
    """The cost of so many products with this factor: 1 each, and 1 more for each 24 bits."""
    return count * (1 + int(factor.height_bits()) // 24)


class Echelon:
    """A growing basis in reduced echelon form, with pivots chosen to keep it sparse.

    `crowding` estimates how many vectors will meet each column. A pivot that no later vector
    meets causes no fill-in, so the least crowded column is taken.
    """

    def __init__(self, crowding: Mapping[int, float] | None = None) -> None:
        self.tails: Rows = {}  # pivot -> the rest of its row, which avoids all pivots
        self._holders: defaultdict[int, set[int]] = defaultdict(set)  # column -> pivots
        self._crowding = crowding or {}
        self.held = 0  # entries in the tails
        self.spent = 0  # operations
        self._room = Room("weights in the basis of a subspace")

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
            self._room.take(tail.values())
        for holder in holders.pop(pivot, ()):
            row = self.tails[holder]
            self.held -= len(row)
            if factor := row.pop(pivot, None):  # an entry may have cancelled since it was noted
                self._subtract(row, factor, tail)
                for j in tail:
                    holders[j].add(holder)
            self.held += len(row)
        for j in tail:
            holders[j].add(pivot)
        self.tails[pivot] = tail
        self.held += len(tail)
        return {pivot: ONE, **tail}

    def _subtract(self, target: Vector, factor: Scalar, tail: Vector) -> None:
        self.spent += operations(1 + len(tail), factor)
        add_multiple(target, -factor, tail)


class Elimination(Engine):
    """Breadth first. If it gives up, it can go on from there with a larger `budget`."""

    def __init__(self, start: Matrix, matrices: Sequence[Matrix], budget: float) -> None:
        super().__init__(start, matrices)
        n, crowding = start.shape[1], None
        if n > thresholds.ORDERED_SPACE:
            crowding = path_counts(start, matrices)
        elif n <= thresholds.TEXTBOOK_SPACE and not any(x.is_symbolic for x in (start, *matrices)):
            crowding = {j: j for j in range(n)}
        self.budget, self._leaving = budget, rows_by_source(matrices)
        self._echelon = Echelon(crowding)
        self._steps: list[Step] = []
        self._products = deque(((ROOT, i), row) for i, row in sorted(start.rows.items()))
        self._unmultiplied: deque[Vector] = deque()

    def space(self) -> Subspace:
        self._run()
        tails = self._echelon.tails
        pivots = sorted(tails)
        basis = Matrix.from_vectors([{j: ONE, **tails[j]} for j in pivots], self.start.shape[1])
        return Subspace(self.start, self.matrices, basis, pivots)

    def basis_steps(self, dimension: int, least: bool) -> list[Step]:
        self._run()
        return self._steps

    def witness(self, right: Matrix, least: bool) -> Witness | None:
        for vector in self._independent_products():
            if vector_times(vector, right.rows):
                return Witness(self._steps, True)
        return None

    def _run(self) -> None:
        for _ in self._independent_products():
            pass

    def _independent_products(self) -> Iterator[Vector]:
        """Note the step of each product that is independent of the earlier ones, and give a vector
        that equals a nonzero multiple of it modulo those."""
        echelon, steps, width = self._echelon, self._steps, self.start.shape[1]
        while len(steps) < width and (self._products or self._unmultiplied):
            if echelon.spent > self.budget or echelon.held > MAX_FILL:
                raise GaveUp
            if not self._products:
                parent = len(steps) - len(self._unmultiplied)
                products = sorted(images(self._unmultiplied.popleft(), self._leaving).items())
                self._products.extend([((parent, a), product) for a, product in products])
                continue
            step, product = self._products.popleft()
            if residual := echelon.residual(product):
                vector = min(echelon.add(residual), product, key=len)
                steps.append(step)
                self._unmultiplied.append(vector)
                if len(steps) % 1024 == 0:
                    progress.report(f"elimination: dimension {len(steps):,} of {width:,}")
                yield vector


class Differences(Engine):
    """For a long start row v that each matrix only scales, except in a few places, as in a chain
    with constant rates. The closure is spanned by v and that of the short rows v M - c v."""

    def space(self) -> Subspace:
        start, n, v = self.start, self.start.shape[1], self.start.row(0)
        samples, differences = sorted(v)[:: 1 + len(v) // 9], []  # nine are enough for a median
        for matrix in self.matrices:
            image = start @ matrix
            ratios = sorted(image[0, j] / v[j] for j in samples)
            differences.append(image - start.scaled(ratios[len(ratios) // 2]))
            if differences[-1].nnz > thresholds.FULL_SHARE * len(v):
                raise GaveUp
        size = sum(matrix.nnz for matrix in self.matrices)
        inner = Elimination(vstack(differences, n), self.matrices, linear_budget(n, size)).space()
        whole = Elimination(vstack([inner.basis, start], n), [], last_budget(size)).space()
        return Subspace(start, self.matrices, whole.basis, whole.pivots)
