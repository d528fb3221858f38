"""What the plain evaluators of scans, filters and linear systems share.

Arrays have the trials as their first axis, and time as their second.
"""

from __future__ import annotations

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.testing.typical.arithmetic import SIGNAL_MOVE, Arithmetic
from exactwfa.testing.typical.emulation import SHORT_DOUBLE, Array

_ULPS_MOVED = 32  # enough to change how the product or the quotient of two weights rounds
_ROUNDOFFS = {
    "float32": FLOAT_FORMATS["float32"].unit_roundoff,
    "float64": SHORT_DOUBLE.unit_roundoff,
}


def is_power_of_two(array: Array) -> Array:
    """With either sign. Products and quotients with it are exact."""
    mantissas, _ = np.frexp(array.real)
    flags: Array = (abs(mantissas) == 0.5) & (array.imag == 0)
    return flags


def shaken_weights(arithmetic: Arithmetic, array: Array) -> Array:
    """Weights that take part in a rounding whose result code uses many times, such as a square.

    If they stood still, all trials would share one rounding, which may happen to be tiny. In a
    short format they must stand still, since a few ulps can make a stable system unstable.
    """
    roundoff = _ROUNDOFFS.get(arithmetic.precision.operands)
    if roundoff is None:
        return arithmetic.weights(array)
    can_round = ~is_power_of_two(array)
    move = _ULPS_MOVED * roundoff * can_round
    return arithmetic.inputs(array, array * (1 + move * arithmetic.noise(array)))


def moved_state(arithmetic: Arithmetic, state: Array) -> Array:
    """An initial state, whose entries all move by one factor.

    They often nearly cancel. Moving each on its own would start a transient that code never sees.
    """
    largest = np.full_like(state, abs(state).max(initial=0))
    return arithmetic.inputs(state, state * (1 + SIGNAL_MOVE * arithmetic.noise(largest)))


def delayed(signal: Array, first: Array | None = None) -> Array:
    """One step later, with `first` or else zero at the start."""
    start = np.zeros_like(signal[:, :1]) if first is None else first[:, None]
    return np.concatenate([start, signal[:, :-1]], axis=1)


def backwards(signal: Array) -> Array:
    return signal[:, ::-1]


def in_both_orders(terms: Array) -> Array:
    """Twice the trials, for a sum over time. A loop starts at the first term, autograd at the last.

    The order matters where the terms decay.
    """
    return np.concatenate([terms, backwards(terms)])


def accumulated(terms: Array) -> Array:
    """The sum over time, added one by one, `in_both_orders`."""
    return np.add.accumulate(in_both_orders(terms), axis=1)[:, -1]


def accumulated_outer(left: Array, right: Array) -> Array:
    """As `accumulated`, for outer products, which are too many to hold at once."""
    columns = in_both_orders(left)[..., :, None]
    rows = in_both_orders(right)[..., None, :]
    total: Array = columns[:, 0] * rows[:, 0]
    for t in range(1, left.shape[1]):
        total = total + columns[:, t] * rows[:, t]
    return total
