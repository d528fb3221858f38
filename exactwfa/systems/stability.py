"""Exact stability, and the message for a system that lacks it."""

from __future__ import annotations

from exactwfa.arithmetic.number_fields import distinct_roots
from exactwfa.arithmetic.precision import working_precision
from exactwfa.errors import DivergenceError
from exactwfa.linalg.gramians.cayley import discretized
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.spectral_radius import has_radius_below_one

_SMALL = 12  # states, up to which the exact transform is quicker than loading NumPy


def is_stable(a: Matrix, continuous: bool) -> bool:
    if not continuous:
        return has_radius_below_one(a)
    no_factor = Matrix.zeros(a.shape[0], 0)
    try:
        if a.shape[0] > _SMALL:
            from exactwfa.linalg.gramians.gramian import continuous_in_floats  # which imports NumPy

            if continuous_in_floats(a, no_factor):
                return True
        step, _ = discretized(a, no_factor)
    except DivergenceError:
        return False
    return has_radius_below_one(step)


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
