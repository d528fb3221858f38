"""(I + M + M^2 + ...) b in balls, for a nonnegative M whose powers are known to tend to zero.

Floating point guesses the sum x, and a vector v with (I - M) v >= d > 0 in each entry. The inverse
of I - M is nonnegative, so x is within v max|r| / d of the sum, where r = b - (I - M) x.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from flint import arb, fmpq

from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.linalg.geometric import geometric_sum, short_geometric_sum
from exactwfa.linalg.matrix import Matrix

if TYPE_CHECKING:
    from exactwfa.linalg.float_solver import FloatSolver

_FEW_STATES = 8  # an exact solution is then quicker than loading SciPy


class EnclosedSum:
    """The sum is `exact` where that is cheap. `balls` encloses it at the working precision."""

    def __init__(self, ratio: Matrix, right: Matrix) -> None:
        self._ratio, self._right, self._known = ratio, right, dict[int, list[arb]]()
        solve = geometric_sum if ratio.shape[0] <= _FEW_STATES else short_geometric_sum
        solution = solve(ratio, right)
        self.exact: list[fmpq] | None = None if solution is None else solution.T.lists()[0]

    def balls(self) -> list[arb]:
        if (bits := working_bits()) not in self._known:
            with working_precision(bits + 32):
                balls = None if self.exact is not None else self._refined(bits)
                self._known[bits] = balls or list(map(arb, self.exact or self._long_solution))
        return self._known[bits]

    @cached_property
    def _long_solution(self) -> list[fmpq]:
        return geometric_sum(self._ratio, self._right).T.lists()[0]

    @cached_property
    def _square(self) -> Matrix:
        return Matrix.identity(self._ratio.shape[0]) - self._ratio

    def _solver(self) -> FloatSolver:
        import numpy as np

        from exactwfa.linalg.float_solver import FloatSolver

        rows = [self._square.row(i) for i in range(self._square.shape[0])]
        entries = np.array([float(arb(x)) for row in rows for x in row.values()])
        starts = np.cumsum([0, *map(len, rows[:-1])])
        return FloatSolver(entries, np.array([j for row in rows for j in row]), starts)

    def _refined(self, bits: int) -> list[arb] | None:
        """None if floating point makes no progress."""
        import numpy as np

        [right], solver = self._right.T.lists(), self._solver()
        rows = [[(j, arb(x)) for j, x in self._square.row(i).items()] for i in range(len(right))]

        def times(vector: Sequence[arb]) -> list[arb]:
            return [sum(x * vector[j] for j, x in row) for row in rows]

        def guess(vector: Sequence[arb], size: arb) -> list[arb]:
            solution, _ = solver.solve(np.array([float(x / size) for x in vector]))
            return [(x * size).mid() for x in solution.tolist()]

        v = guess([arb(1)] * len(right), arb(1))
        if not all(y > 0.5 for y in times(v)):
            return None
        x, residual = [arb(0)] * len(right), list(map(arb, right))
        enough = (size := _largest(residual)) * arb(2) ** -bits
        while size > enough:
            x = [(a + b).mid() for a, b in zip(x, guess(residual, size), strict=True)]
            residual = [b - y for b, y in zip(right, times(x), strict=True)]
            last, size = size, _largest(residual)
            if not (all(y.is_finite() for y in residual) and 16 * size < last):
                return None
        return [a + arb(0, 1) * (2 * size * b) for a, b in zip(x, v, strict=True)]


def _largest(vector: Sequence[arb]) -> arb:
    return max(x.abs_upper() for x in vector)
