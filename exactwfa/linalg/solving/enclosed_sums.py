"""(I + M + M^2 + ...) b in balls, where the powers of |M| are known to tend to zero.

Floating point guesses the sum x, and a vector v with (I - |M|) v >= d > 0 in each entry. The
inverse of I - |M| is nonnegative and bounds that of I - M, so x is within v max|r| / d of the sum,
where r = b - (I - M) x.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from flint import arb, fmpq

from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ONE
from exactwfa.errors import InputError
from exactwfa.linalg import thresholds
from exactwfa.linalg.balls import ball_sum
from exactwfa.linalg.export import flat_entries, sparse_array
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.geometric import (
    bound_on_geometric_sum,
    geometric_sum,
    short_geometric_sum,
)


class EnclosedSum:
    """The sum is `exact` where that is cheap. `balls` encloses it at the working precision."""

    def __init__(self, ratio: Matrix, right: Matrix) -> None:
        self._ratio = ratio
        self._right = right
        self._known: dict[int, list[arb]] = {}
        solve = geometric_sum if ratio.shape[0] <= thresholds.EXACT_SUM else short_geometric_sum
        solution = solve(ratio, right)
        self.exact: list[fmpq] | None = None if solution is None else flat_entries(solution)

    def balls(self) -> list[arb]:
        bits = working_bits()
        if bits not in self._known:
            with working_precision(bits + 32):
                balls = None if self.exact is not None else self._refined(bits)
                self._known[bits] = balls or list(map(arb, self.exact or self._long_solution))
        return self._known[bits]

    @cached_property
    def _long_solution(self) -> list[fmpq]:
        return flat_entries(geometric_sum(self._ratio, self._right))

    def _refined(self, bits: int) -> list[arb] | None:
        """None if floating point makes no progress."""
        import numpy as np

        from exactwfa.linalg.solving.float_solver import FloatSolver

        right = flat_entries(self._right)
        square = Matrix.identity(len(right)) - self._ratio
        rows = [[(j, arb(x)) for j, x in square.row(i).items()] for i in range(len(right))]
        try:
            solver = FloatSolver(sparse_array(square))
        except InputError:  # a weight is too large for a float
            return None

        def times(vector: Sequence[arb]) -> list[arb]:
            return [ball_sum(x * vector[j] for j, x in row) for row in rows]

        def guess(vector: Sequence[arb], size: arb) -> list[arb]:
            solution, _ = solver.solve(np.array([float(x / size) for x in vector]))
            return [(x * size).mid() for x in solution.tolist()]

        ones = Matrix.column([ONE] * len(right))
        if all(x > 0 for _, _, x in self._ratio.entries()):
            v = guess([arb(1)] * len(right), arb(1))
            if not all(y > 0.5 for y in times(v)):
                return None
        else:
            bound = bound_on_geometric_sum(self._ratio.map(abs), ones)
            if not bound:
                return None
            v = list(map(arb, bound))
        x = [arb(0)] * len(right)
        residual = list(map(arb, right))
        size = _largest(residual)
        enough = size * arb(2) ** -bits
        while size > enough:
            x = [(a + b).mid() for a, b in zip(x, guess(residual, size), strict=True)]
            residual = [b - y for b, y in zip(right, times(x), strict=True)]
            last = size
            size = _largest(residual)
            if not (all(y.is_finite() for y in residual) and 16 * size < last):
                return None
        return [a + arb(0, 1) * (2 * size * b) for a, b in zip(x, v, strict=True)]


def _largest(vector: Sequence[arb]) -> arb:
    return max(x.abs_upper() for x in vector)
