"""The largest singular value from two Gramians P and Q, which may be singular.

Its square is the largest eigenvalue of P Q. If Q is within e of L L', the eigenvalues of P Q are
within e |P| of those of the symmetric matrix M = L' P L (Weyl). Floating point encloses these to
about 13 digits of the largest. For a t just above that one, the largest eigenvalue of (t - M)^-1
gives as many digits again. No eigenvalue has to be told from its neighbours, so ties cost nothing.
"""

from __future__ import annotations

import numpy as np
from flint import arb, arb_mat

from exactwfa import progress
from exactwfa.arithmetic.precision import working_precision
from exactwfa.errors import UndecidedError
from exactwfa.linalg import balls
from exactwfa.linalg.gramians.singular_values import Enclosing

_GUARD_BITS = 48, 256, 2048  # for the conditioning of the equations of the Gramians
_FLOAT_CHECK_BITS = 64  # enough to measure the rounding errors of float64


class Squares:
    """The eigenvalues of P Q, to a tolerance that is absolute."""

    def __init__(self, p: Enclosing, q: Enclosing, tolerance: arb) -> None:
        self._tolerance = tolerance
        self._matrix, self._error = _symmetric(p, q, tolerance)
        with working_precision(_FLOAT_CHECK_BITS):
            self.rough = [x + arb(0, self._error) for x in _eigenvalues(self._matrix)]

    def largest(self) -> arb:
        found = self.rough[-1]
        with working_precision(_bits_between(found.upper(), self._tolerance) + _GUARD_BITS[0]):
            identity = balls.identity(self._matrix.nrows())
            while found.rad() > 4 * self._tolerance:
                progress.report("narrowing the largest singular value")
                above = (found.upper() + found.rad()).upper()
                inverse = (identity * above - self._matrix).solve(identity, nonstop=True)
                if not balls.norm_bound(inverse).is_finite():
                    break
                with working_precision(_FLOAT_CHECK_BITS):
                    nearest = _eigenvalues(inverse)[-1]
                narrower = above - 1 / nearest + arb(0, self._error)
                if not narrower.rad() < found.rad() / 2:
                    break
                found = narrower
        return found


def _bits_between(large: arb, small: arb) -> int:
    return max(balls.magnitude(large) - balls.magnitude(small), 0)


def _radius(matrix: arb_mat) -> arb:
    return balls.norm_bound(matrix - matrix.mid())


def _symmetric(p: Enclosing, q: Enclosing, tolerance: arb) -> tuple[arb_mat, arb]:
    """Symmetric points M, and a bound on how far its eigenvalues are from those of P Q."""
    p_size = _size(p)
    q_size = _size(q)
    for guard in _GUARD_BITS:
        with working_precision(_bits_between(p_size * q_size, tolerance) + guard):
            left = _enclosure(p, tolerance / q_size / 16)
            right = _enclosure(q, tolerance / p_size / 16 / left.nrows())
            shift = tolerance / p_size / 8 / left.nrows()  # which makes Q positive definite
            factor = balls.approximate_cholesky(right + balls.identity(left.nrows()) * shift)
            if factor is None:
                continue
            product = balls.congruence(factor.transpose(), left.mid())
            matrix = ((product + product.transpose()) / 2).mid()
            factoring = balls.norm_bound(right - factor * factor.transpose())
            error = factoring * balls.norm_bound(left)
            error += _radius(left) * (balls.norm_bound(right) + factoring)
            error += balls.norm_bound(product - matrix)
            if error < tolerance:
                return matrix, error.upper()
    raise _ill_conditioned()


def _size(gramian: Enclosing) -> arb:
    """About its norm."""

    def is_clear(x: arb_mat) -> bool:
        return bool(_radius(x) < balls.norm_bound(x.mid()))

    for guard in _GUARD_BITS:
        with working_precision(guard):
            found = gramian(is_clear)
            if is_clear(found):
                return balls.norm_bound(found)
    raise _ill_conditioned()


def _ill_conditioned() -> UndecidedError:
    return UndecidedError("the Hankel norm is too ill conditioned to enclose")


def _enclosure(gramian: Enclosing, radius: arb) -> arb_mat:
    return gramian(lambda x: bool(_radius(x) < radius))


def _eigenvalues(symmetric: arb_mat) -> list[arb]:
    """In ascending order. Those of V D V' are those of D, up to factors within |V'V - I| of 1."""
    scale = arb(2) ** balls.magnitude(balls.norm_bound(symmetric))
    scaled = symmetric / scale
    values, vectors = np.linalg.eigh(balls.to_floats(scaled))
    diagonal = [arb(x) for x in sorted(values.tolist())]
    v = arb_mat(vectors.tolist())
    residual = balls.norm_bound(balls.congruence(v, balls.diagonal_matrix(diagonal)) - scaled)
    skew = balls.norm_bound(v.transpose() * v - balls.identity(len(diagonal)))
    return [(x * arb(1, skew) + arb(0, residual)) * scale for x in diagonal]
