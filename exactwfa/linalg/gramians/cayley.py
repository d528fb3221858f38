"""The exact Cayley transform, which turns continuous time into discrete time.

For any c > 0, s -> (c + s) / (c - s) maps the left half-plane onto the unit disc. With
R = (cI - A)^-1, the pair (cI + A) R and sqrt(2c) R F has the same Gramian as A and F.
The entries of R are about n times as long as those of a dense A, so floating point is tried first.
"""

from __future__ import annotations

from flint import fmpq

from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.errors import DivergenceError, InputError
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import inverse


def discretized(a: Matrix, factor: Matrix) -> tuple[Matrix, Matrix]:
    """c is near the geometric mean of the poles, and 2c is a square.

    It raises DivergenceError if c is a pole.
    """
    n = a.shape[0]
    size = abs(a.dense.det())
    root = fmpq(2) ** ((floor_log2(size) // n + 1) // 2 if n and size else 0)
    identity = Matrix.identity(n)
    try:
        scaled_inverse = inverse(identity.scaled(root * root / 2) - a).scaled(root)
    except InputError:
        raise DivergenceError("the system has a positive pole") from None
    return scaled_inverse.scaled(root) - identity, scaled_inverse @ factor
