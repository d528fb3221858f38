"""Exact sparse elimination over any field.

It wins on sparse matrices that stay sparse, and is the general way with weights that are not
rational. On dense rational matrices its entries swell, and `lifting` wins.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from exactwfa import progress
from exactwfa.arithmetic.weights import Scalar
from exactwfa.limits import MAX_FILL, Room
from exactwfa.linalg import thresholds
from exactwfa.linalg.blocks import vstack
from exactwfa.linalg.closure.engine import Engine, GaveUp, Witness
from exactwfa.linalg.closure.subspace import ROOT, Step, Subspace
from exactwfa.linalg.field import DEFAULT_FIELD, Field
from exactwfa.linalg.graph import images, path_counts, rows_by_source
from exactwfa.linalg.matrix import Matrix, Rows, Vector, add_multiple, vector_times

_BITS_PER_OPERATION = 24  # of a factor, which cost as much as one product of short numbers
_STEPS_PER_REPORT = 1024
_SAMPLED_RATIOS = 9  # enough for a median


def linear_budget(n: int, size: int) -> int:
    """The budget for n dimensions and this many entries that is enough if nothing fills in."""
    for_dimensions = thresholds.BUDGET_PER_DIMENSION * n
    return thresholds.BUDGET_BASE + for_dimensions + thresholds.BUDGET_PER_ENTRY * size


def last_budget(size: int) -> int:
    """The budget for matrices with this many entries, when no other method is left."""
    return thresholds.LAST_BUDGET_BASE + thresholds.LAST_BUDGET_PER_ENTRY * size


def operations(count: int, bits: int) -> int:
    """The cost of so many products with a factor of this size."""
    return count * (1 + bits // _BITS_PER_OPERATION)


class Echelon:
    """A growing basis in reduced echelon form, with pivots chosen to keep it sparse.

    `crowding` estimates how many vectors will meet each column. A pivot that no later vector
    meets causes no fill-in, so the least crowded column is taken.
    """

    def __init__(
        self, crowding: Mapping[int, float] | None = None, field: Field = DEFAULT_FIELD
    ) -> None:
        self._field = field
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
                tail = tails.get(j)
                if tail:
                    self._subtract(rest, x, tail)
        return rest

    def add(self, residual: Vector) -> Vector:
        """Extend the basis by a nonzero residual, and return that scaled to a unit pivot."""
        holders = self._holders
        crowding = self._crowding
        if len(residual) == 1:
            (pivot,) = residual
            tail = {}
        else:
            pivot = min(residual, key=lambda j: (crowding.get(j, 0), len(holders.get(j, ())), j))
            scale = self._field.one / residual[pivot]
            tail = {j: scale * x for j, x in residual.items() if j != pivot}
            self._room.take(self._field.measured(tail.values()))
        # The basis stays reduced: the new pivot is cleared from each row that holds it.
        for holder in holders.pop(pivot, ()):
            row = self.tails[holder]
            self.held -= len(row)
            factor = row.pop(pivot, None)
            if factor is not None:  # an entry may have cancelled since it was noted
                self._subtract(row, factor, tail)
                for j in tail:
                    holders[j].add(holder)
            self.held += len(row)
        for j in tail:
            holders[j].add(pivot)
        self.tails[pivot] = tail
        self.held += len(tail)
        return {pivot: self._field.one, **tail}

    def _subtract(self, target: Vector, factor: Scalar, tail: Vector) -> None:
        self.spent += operations(1 + len(tail), self._field.size(factor))
        add_multiple(target, -factor, tail)


class Elimination(Engine):
    """Breadth first. If it gives up, it can go on from there with a larger `budget`."""

    def __init__(self, start: Matrix, matrices: Sequence[Matrix], budget: float) -> None:
        super().__init__(start, matrices)
        n = start.shape[1]
        crowding = None
        if n > thresholds.ORDERED_SPACE:
            crowding = path_counts(start, matrices)
        elif n <= thresholds.TEXTBOOK_SPACE and not self.field.has_parameters:
            crowding = {j: j for j in range(n)}
        self.budget = budget
        self._leaving = rows_by_source(matrices)
        self._echelon = Echelon(crowding, self.field)
        self._steps: list[Step] = []
        self._products = deque(((ROOT, i), row) for i, row in sorted(start.rows.items()))
        self._unmultiplied: deque[Vector] = deque()

    def space(self) -> Subspace:
        self._run()
        tails = self._echelon.tails
        pivots = sorted(tails)
        rows = [{j: self.field.one, **tails[j]} for j in pivots]
        basis = Matrix.from_vectors(rows, self.start.shape[1], self.field)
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
        echelon = self._echelon
        steps = self._steps
        width = self.start.shape[1]
        while len(steps) < width and (self._products or self._unmultiplied):
            if echelon.spent > self.budget or echelon.held > MAX_FILL:
                raise GaveUp
            if not self._products:
                parent = len(steps) - len(self._unmultiplied)
                products = sorted(images(self._unmultiplied.popleft(), self._leaving).items())
                self._products.extend([((parent, a), product) for a, product in products])
                continue
            step, product = self._products.popleft()
            residual = echelon.residual(product)
            if residual:
                # Either one extends the span in the same way, so the sparser is multiplied on.
                vector = min(echelon.add(residual), product, key=len)
                steps.append(step)
                self._unmultiplied.append(vector)
                if len(steps) % _STEPS_PER_REPORT == 0:
                    progress.report(f"elimination: dimension {len(steps):,} of {width:,}")
                yield vector


class Differences(Engine):
    """For a long start row v that each matrix only scales, except in a few places, as in a chain
    with constant rates. The closure is spanned by v and that of the short rows v M - c v."""

    def space(self) -> Subspace:
        start = self.start
        n = start.shape[1]
        v = start.row(0)
        stride = 1 + len(v) // _SAMPLED_RATIOS
        samples = sorted(v)[::stride]
        differences = []
        for matrix in self.matrices:
            image = start @ matrix
            ratios = sorted(image[0, j] / v[j] for j in samples)
            median = ratios[len(ratios) // 2]
            differences.append(image - start.scaled(median))
            if differences[-1].nnz > thresholds.FULL_SHARE * len(v):
                raise GaveUp
        size = sum(matrix.nnz for matrix in self.matrices)
        inner = Elimination(vstack(differences, n), self.matrices, linear_budget(n, size)).space()
        whole = Elimination(vstack([inner.basis, start], n), [], last_budget(size)).space()
        return Subspace(start, self.matrices, whole.basis, whole.pivots)
