"""Approximate solutions of one sparse system for many right sides. Nothing here is proven."""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np
from flint import fmpq
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, gmres, spilu

from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import InputError
from exactwfa.linalg.export import float_array, sparse_array
from exactwfa.linalg.matrix import Matrix
from exactwfa.types import FloatArray

_ENOUGH_BITS = 30
_SOLVES_BEFORE_FACTORING = 16
_QUICK_TO_FACTOR = 10_000  # equations, even where the factors fill in
_MOST_FILL = 50  # entries in the factors for each entry of the matrix


class FloatSolver:
    """GMRES alone suits graphs that mix quickly, such as those of n-grams, whose factors fill in.
    On others, and where many solves follow, an incomplete LU factorization helps it."""

    def __init__(self, matrix: csr_array) -> None:
        self._matrix = matrix
        self._solves = 0
        self._inverse: LinearOperator | None = None

    def solve(self, right: FloatArray) -> tuple[FloatArray, int]:
        """A solution, and by how many bits its residual is smaller than the right side."""
        self._solves += 1
        factoring_pays = self._solves > _SOLVES_BEFORE_FACTORING and len(right) <= _QUICK_TO_FACTOR
        if self._inverse is None and not factoring_pays:
            solution, bits = self._iterated(right, None)
            if bits >= _ENOUGH_BITS:
                return solution, bits
        if self._inverse is None:
            self._inverse = self._factored()
        direct = self._inverse @ right
        bits = self._accuracy(direct, right)
        return (direct, bits) if bits >= _ENOUGH_BITS else self._iterated(right, self._inverse)

    def _iterated(
        self, right: FloatArray, inverse: LinearOperator | None
    ) -> tuple[FloatArray, int]:
        with np.errstate(all="ignore"):
            solution, _ = gmres(self._matrix, right, rtol=1e-13, restart=40, maxiter=3, M=inverse)
        return solution, self._accuracy(solution, right)

    def _factored(self) -> LinearOperator:
        solve = np.asarray
        with suppress(RuntimeError):  # singular in floating point
            solve = spilu(self._matrix.tocsc(), drop_tol=1e-14, fill_factor=_MOST_FILL).solve
        return LinearOperator(self._matrix.shape, solve, dtype=float)

    def _accuracy(self, solution: FloatArray, right: FloatArray) -> int:
        with np.errstate(all="ignore"):
            # The second term is the rounding error of the first.
            error = abs(right - self._matrix @ solution).max() + abs(solution).max() * 2.0**-52
            share = error / abs(right).max() if error else 2.0**-53
        return -math.ceil(math.log2(share)) if 0 < share < 1 else 0


def inflated_solution(square: Matrix, right: Matrix) -> list[Scalar] | None:
    """Short positive rationals near the h with square * h = right + x / 2^26, where x solves the
    system itself. So each equation has room for rounding, in proportion to its unknown."""
    try:
        solver = FloatSolver(sparse_array(square))
        side = float_array(right)[:, 0]
    except InputError:  # too large for a float
        return None
    solution = solver.solve(side)[0]
    inflated = solution + solver.solve(solution)[0] * 2.0**-26
    if not ((inflated > 0) & (inflated < math.inf)).all():
        return None
    # Odd numerators, so that the denominators do not depend on the last bits of a float.
    parts = map(math.frexp, inflated.tolist())
    return [(int(mantissa * 2**44) | 1) * fmpq(2) ** (power - 44) for mantissa, power in parts]
