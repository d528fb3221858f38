"""Proven enclosures of the singular values of a rational matrix."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

from flint import acb_mat, arb_mat

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.limits import MAX_SINGULAR_VALUES, require_at_most
from exactwfa.linalg.closure.chooser import row_space
from exactwfa.linalg.matrix import Matrix


def nonzero_singular_values(matrix: Matrix) -> list[Enclosure]:
    """In descending order. With H = P S of rank r, their squares are the eigenvalues of the
    r x r matrix P'P S S', so a small one is as sharp as a large one."""
    space = row_space(matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T)
    require_at_most(MAX_SINGULAR_VALUES, space.dimension, "singular values to enclose")
    left, right = space.restricted()[0].dense, space.basis.dense

    @cache
    def at_precision(bits: int) -> list[Any]:
        with working_precision(bits):
            return _descending_roots(_eigenvalues(left, right))

    def singular_value(i: int) -> Any:
        return at_precision(working_bits())[i]

    return [Enclosure(partial(singular_value, i)) for i in range(space.dimension)]


def _eigenvalues(left: Any, right: Any) -> list[Any]:
    for extra in (32, working_bits(), 4 * working_bits() + 4 * left.ncols()):
        with working_precision(working_bits() + extra):
            p, s = arb_mat(left), arb_mat(right)
            found = acb_mat(p.transpose() * p * (s * s.transpose())).eig(
                multiple=True, nonstop=True
            )
        if all(value.is_finite() for value in found):
            return [value.real for value in found]
    # Repeated values can defeat the numerical method, but not the characteristic polynomial.
    polynomial = (left.transpose() * left * (right * right.transpose())).charpoly()
    return [root.real for root, count in polynomial.complex_roots() for _ in range(count)]


def _descending_roots(squares: list[Any]) -> list[Any]:
    """Balls may overlap, but the i-th largest value lies between the i-th largest ends."""
    lowers = sorted((ball.lower() for ball in squares), reverse=True)
    uppers = sorted((ball.upper() for ball in squares), reverse=True)
    return [a.union(b).nonnegative_part().sqrt() for a, b in zip(lowers, uppers, strict=True)]
