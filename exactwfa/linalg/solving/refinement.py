"""Exact solutions of large sparse systems, from floating point.

Each step solves for the exact residual in floating point, and so gains some forty bits of the
solution (Wan, J. Symbolic Comput. 41, 2006). From time to time the digits are rounded to
fractions, and those are checked exactly. So the time depends on the length of the solution, and
the floats can cost time but never cause a wrong result.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpz
from scipy.sparse import csr_array

from exactwfa import progress
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.halving import by_halves
from exactwfa.arithmetic.weights import Scalar
from exactwfa.limits import require_room
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.float_solver import FloatSolver

Integers: TypeAlias = Any  # a NumPy array of Python integers
Digits: TypeAlias = tuple[Integers, int]  # and how many binary places they take

_LEAST_GAIN, _MOST_GAIN = 6, 46  # bits in one step


class Refinement:
    """The system square * x = right, for a nonsingular rational matrix."""

    def __init__(self, square: Matrix, right: list[Scalar]) -> None:
        rows = [sorted(square.row(i).items()) for i in range(square.shape[0])]
        lengths = list(map(len, rows))
        self._starts = np.cumsum([0, *lengths[:-1]])
        self._columns = np.array([j for row in rows for j, _ in row])
        self._factor = fmpq(2) ** floor_log2(max(map(abs, right)) or fmpq(1))
        # Each equation is scaled to integers, and floats see it with a largest coefficient of 1.
        above, below = _terms([x for row in rows for _, x in row])
        right_above, right_below = _terms([x / self._factor for x in right])
        scales = np.lcm(np.lcm.reduceat(below, self._starts), right_below)
        self._integers = above * (np.repeat(scales, lengths) // below)
        self._target = right_above * (scales // right_below)
        self._units = np.maximum.reduceat(abs(self._integers), self._starts)
        entries = (self._integers / np.repeat(self._units, lengths)).astype(float)
        places = np.repeat(range(len(rows)), lengths), self._columns
        self._floats = FloatSolver(csr_array((entries, places), square.shape))

    def attempts(self) -> Iterator[list[Scalar] | None]:
        """None after each step that does not find the solution, and then the solution.

        It ends without one if floating point cannot solve the system.
        """
        residual = self._target
        n = len(self._target)
        places = 0
        next_rounding = 1
        found: list[Digits] = []
        largest = self._size(residual) + n
        # A residual that grows shows that the floats are less accurate than they seem.
        while self._size(residual) <= largest < 2**500:
            guess, accuracy = self._floats.solve((residual / self._units).astype(float))
            gain = min(accuracy - 2, _MOST_GAIN)
            if gain < _LEAST_GAIN:
                return
            count = len(found)
            if count == next_rounding:
                next_rounding += 1 + count // 4
                digits = by_halves(_joined, found)[0]
                solution = _fractions(digits, places, int(4 * abs(guess).max()) + 4)
                if solution and self._solves(solution):
                    yield [x * self._factor for x in solution]
                    return
                progress.report(f"solving {n:,} equations: {places:,} bits so far")
                require_room(n, 2 * places, "weights in the solution of a linear system")
            yield None
            digits = np.array(list(map(int, np.rint(np.ldexp(guess, gain)).tolist())), object)
            residual = (residual << gain) - self._times(digits)
            found.append((digits, gain))
            places += gain

    def _times(self, vector: Integers) -> Integers:
        return np.add.reduceat(self._integers * vector[self._columns], self._starts)

    def _size(self, residual: Integers) -> int:
        return int((abs(residual) // self._units).max())

    def _solves(self, solution: list[fmpq]) -> bool:
        common = by_halves(fmpz.lcm, list({x.q for x in solution}))
        numerators = np.array([int(x.p * (common // x.q)) for x in solution], object)
        return bool((self._times(numerators) == self._target * int(common)).all())


def _terms(values: list[fmpq]) -> tuple[Integers, Integers]:
    above = [int(x.p) for x in values]
    below = [int(x.q) for x in values]
    return np.array(above, object), np.array(below, object)


def _joined(high: Digits, low: Digits) -> Digits:
    return (high[0] << low[1]) + low[0], high[1] + low[1]


def _fractions(digits: Integers, places: int, error: int) -> list[fmpq] | None:
    """Short fractions within `error` of the digits, over 2^places. Most share a denominator."""
    one = fmpz(1) << places
    longest = int((one // (error << 8)).isqrt())
    denominator = fmpz(1)
    fractions = []
    for value in map(fmpz, digits):
        numerator = (value * denominator + one // 2) >> places
        if abs(value * denominator - (numerator << places)) <= error * denominator:
            fractions.append((numerator, denominator))
            continue
        nearest = Fraction(int(value), int(one)).limit_denominator(max(longest, 1))
        above = fmpz(nearest.numerator)
        below = fmpz(nearest.denominator)
        if abs(value * below - (above << places)) > error * below:
            return None
        fractions.append((above, below))
        common = denominator.lcm(below)
        denominator = common if common <= longest else below
    return [fmpq(*terms) for terms in fractions]
