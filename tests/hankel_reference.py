"""Hankel singular values by mpmath, from sums of powers, with none of our kernels."""

from fractions import Fraction

import mpmath

_DIGITS = 200


def _matrix(matrix):
    found = mpmath.zeros(*matrix.shape)
    for i, j, x in matrix.entries():
        found[i, j] = mpmath.mpf(int(x.p)) / int(x.q)
    return found


def _gramian(step, factor):
    total = factor * factor.T
    while mpmath.mnorm(step, 1) > mpmath.eps:
        total += step * total * step.T
        step = step * step
        assert mpmath.mnorm(step, 1) < 10**_DIGITS, "it is not stable"
    return total


def singular_values(initial, step, final, continuous=False):
    """Of a minimal automaton, as fractions, in descending order."""
    with mpmath.workdps(_DIGITS):
        c, a, b = map(_matrix, (initial, step, final))
        if continuous:
            inverse = (mpmath.eye(a.rows) - a) ** -1
            root = mpmath.sqrt(2)
            c, a, b = c * inverse * root, inverse * (mpmath.eye(a.rows) + a), inverse * b * root
        factor = mpmath.cholesky(_gramian(a, b))
        squares = mpmath.eigsy(factor.T * _gramian(a.T, c.T) * factor, eigvals_only=True)
        return sorted((Fraction(str(mpmath.sqrt(x))) for x in squares), reverse=True)
