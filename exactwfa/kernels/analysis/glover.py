"""A guess at the best approximation in the Hankel norm, by Glover's formulas. Nothing is proven.

Let (C, A, B) be balanced in continuous time, with the Gramians S, and let g be no singular value.
With G = S^2 - g^2, the system (C S, G^-1 (g^2 A' + S A S), G^-1 S B) is within g of it at every
frequency, and has one stable pole for each singular value above g. The Hankel norm does not see
the other poles, so the stable part is within g in that norm.

Taking g just above a singular value, and not equal to it, spares all cases for repeated values.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, arb_mat, fmpq

from exactwfa import progress
from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.precision import working_bits
from exactwfa.errors import UndecidedError
from exactwfa.linalg import balls
from exactwfa.linalg.matrix import Matrix

_MOST_NEWTON_STEPS = 200  # a pole at a relative distance of 2^-j from the axis may take j


class System(NamedTuple):
    """Points, with the transfer matrix initial (z - step)^-1 final."""

    initial: arb_mat
    step: arb_mat
    final: arb_mat

    def between(self, back: arb_mat, into: arb_mat) -> System:
        step = (back * self.step).mid() * into
        return System((self.initial * into).mid(), step.mid(), (back * self.final).mid())

    def first(self, states: int) -> System:
        kept = arb_mat(self.step.nrows(), states, 1)
        return self.between(kept.transpose(), kept)


def nearest(system: System, values: Sequence[arb], level: arb, continuous: bool) -> System:
    """A stable system with a state for each value above the level, and nearly balanced."""
    states = sum(value > level for value in values)
    if continuous:
        return _stable_part(_within(level, system, values), states)
    return _cayley(nearest(_cayley(system, 1), values, level, True), -1)


def _cayley(system: System, sign: int) -> System:
    """To continuous time for the sign 1, and back for -1. It keeps the Gramians."""
    identity = balls.identity(system.step.nrows())
    inverse = _inverse(identity + system.step * sign)
    root = arb(2).sqrt()
    step = (identity - inverse * 2) * sign
    return System(system.initial * inverse * root, step.mid(), inverse * system.final * root)


def _within(level: arb, system: System, values: Sequence[arb]) -> System:
    """The system of the formulas, in the basis that shares G evenly between the two sides."""
    gaps = [(value * value - level * level).mid() for value in values]
    into = [abs(gap).rsqrt().mid() for gap in gaps]
    back = [x if gap > 0 else -x for x, gap in zip(into, gaps, strict=True)]
    s = balls.diagonal_matrix(values)
    step = system.step.transpose() * (level * level).mid() + s * system.step * s
    unscaled = System(system.initial * s, step.mid(), s * system.final)
    return unscaled.between(balls.diagonal_matrix(back), balls.diagonal_matrix(into))


def _stable_part(system: System, states: int) -> System:
    """The stable subspace is a graph over the first states, so their projections span it."""
    n = system.step.nrows()
    projector = ((balls.identity(n) - _sign(system.step)) / 2).mid()
    kept = arb_mat(n, states, 1)
    rows = kept.transpose() * projector
    return system.between((_inverse(rows * kept) * rows).mid(), projector * kept)


def _sign(matrix: arb_mat) -> arb_mat:
    """Newton's iteration sends each eigenvalue to -1 or 1, by its side of the axis."""
    close = arb(2) ** -(working_bits() // 2 - 16)  # the error after a step is about its square
    for step in range(_MOST_NEWTON_STEPS):
        progress.report(f"parting the stable poles from the others: step {step + 1}")
        inverse = _inverse(matrix)
        size = balls.norm_bound(matrix)
        if balls.norm_bound(matrix - inverse) < close * size:
            return ((matrix + inverse) / 2).mid()
        scale = (balls.norm_bound(inverse) / size).sqrt().mid()
        matrix = ((matrix * scale + inverse / scale) / 2).mid()
    raise UndecidedError("the stable poles could not be parted from the others")


def _inverse(matrix: arb_mat) -> arb_mat:
    try:
        return matrix.solve(balls.identity(matrix.nrows()), algorithm="approx").mid()
    except ZeroDivisionError:
        raise UndecidedError("a matrix is singular at this precision") from None


def rounded(system: System, values: Sequence[arb], unit: arb, continuous: bool) -> list[Matrix]:
    """To decimals, so that each weight moves the function by roughly the unit.

    A state with a smaller singular value, or a faster one, bears a coarser rounding.
    """
    rows = system.step.tolist()
    rates = [balls.norm_bound(arb_mat([row])) if continuous else arb(1) for row in rows]
    coarseness = [_log10(rate / value) / 2 for rate, value in zip(rates, values, strict=False)]
    place = _log10(unit)

    def to_decimals(matrix: arb_mat, by_row: list[float], by_column: list[float]) -> Matrix:
        entries = [
            [_decimal(matrix[i, j], place + x + y) for j, y in enumerate(by_column)]
            for i, x in enumerate(by_row)
        ]
        return Matrix.from_lists(entries, len(by_column))

    return [
        to_decimals(system.initial, [0.0] * system.initial.nrows(), coarseness),
        to_decimals(system.step, coarseness, coarseness),
        to_decimals(system.final, coarseness, [0.0] * system.final.ncols()),
    ]


def _log10(x: arb) -> float:
    return float(x.log()) / math.log(10)


def _decimal(x: arb, place: float) -> fmpq:
    unit = fmpq(10) ** math.floor(place)
    return (dyadic(x.mid()) / unit + fmpq(1, 2)).floor() * unit
