"""Exact stability, and the Cayley transform that turns continuous time into discrete time."""

from __future__ import annotations

from flint import fmpq

from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.number_fields import distinct_roots
from exactwfa.arithmetic.precision import working_precision
from exactwfa.errors import DivergenceError, InputError
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import inverse
from exactwfa.linalg.solving.spectral_radius import has_radius_below_one


class Cayley:
    """s -> (c + s) / (c - s) maps the left half-plane onto the unit disc, for any c > 0.

    With R = (cI - A)^-1, the discrete system ((cI + A) R, sqrt(2c) R B, sqrt(2c) C R) has the
    Gramians of the continuous one. It raises DivergenceError if c is a pole.
    """

    def __init__(self, a: Matrix) -> None:
        """c is near the geometric mean of the poles, and 2c is a square."""
        n = a.shape[0]
        size = abs(a.dense.det())
        self._root = fmpq(2) ** ((floor_log2(size) // n + 1) // 2 if n and size else 0)

    def for_singular_values(self, f: Representation) -> Representation:
        initial, step, scaled_inverse = self._parts(f)
        return f.with_parts([initial, step, scaled_inverse @ f.final])

    def for_norm(self, f: Representation) -> Representation:
        """The H2 norm pairs the Gramian of the inputs with the original C."""
        initial, step, _ = self._parts(f)
        return f.with_parts([initial, step, f.final])

    def _parts(self, f: Representation) -> tuple[Matrix, Matrix, Matrix]:
        identity = Matrix.identity(f.n_states)
        root = self._root
        try:
            scaled_inverse = inverse(identity.scaled(root * root / 2) - f.matrices[0]).scaled(root)
        except InputError:
            raise DivergenceError("the system has a positive pole") from None
        return f.initial @ scaled_inverse, scaled_inverse.scaled(root) - identity, scaled_inverse


def is_stable(f: Representation, continuous: bool) -> bool:
    try:
        discrete = Cayley(f.matrices[0]).for_norm(f) if continuous else f
    except DivergenceError:
        return False
    return has_radius_below_one(discrete.matrices[0])


def instability(a: Matrix, continuous: bool) -> DivergenceError:
    """The error for a matrix that is known to be unstable. It names the worst pole."""
    polynomial = a.dense.charpoly()
    edge = "the imaginary axis" if continuous else "the unit circle"
    side = "to the right of" if continuous else "outside"
    for bits in 64, 512:
        with working_precision(bits):
            poles = distinct_roots(polynomial)
            excesses = [pole.real if continuous else abs(pole) - 1 for pole in poles]
            excess, pole = max(zip(excesses, poles, strict=True), key=lambda pair: pair[0].mid())
            if excess.rel_accuracy_bits() > 24 and excess > 0:
                place = f"{excess.str(6, radius=False)} {side} {edge}"
                break
    else:
        doubt = "" if excess.is_zero() else f", to within {float(abs(excess).upper()):.0e}"
        place = f"on {edge}{doubt}"
    where = f"{complex(pole):.6g}" if pole.imag != 0 else f"{float(pole.real):.6g}"
    return DivergenceError(f"the system is not stable: its pole at {where} lies {place}")
