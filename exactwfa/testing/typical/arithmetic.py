"""What a plain evaluator computes with.

An evaluator takes an `Arithmetic`, gets its inputs from it, and then uses NumPy as usual. Every
array has the trials as its first axis. The inputs move a little from trial to trial, so that the
roundings differ. Equal inputs move equally, so that repeated roundings stay repeated.

Each evaluator runs twice on the same inputs: in the user's precision, and as its twin in float64.
It must not mix in other arrays of floats, which would widen the first run to float64. It sums
along one axis at a time, and gives `matmul` matrices and not vectors.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.testing.bounds.scaled import Doubles
from exactwfa.testing.typical.emulation import SHORT_DOUBLE, Array, emulated, rounded
from exactwfa.testing.typical.precision import Precision

MOST_TRIALS = 8  # one for each byte of a hash

SIGNAL_MOVE = 1 / 61  # relative: a few ulps of bfloat16, and no round number in binary
_WEIGHT_MOVE = 4  # unit roundoffs; a pole near 1 must stay where it is
_LOG_MOVE = 1 / 31  # in nats, which leaves posterior probabilities about as they are
_MIXERS = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB  # those of SplitMix64


@dataclass(frozen=True)
class Arithmetic:
    """An input that `is_operand` is stored in the format of operands, and any other in that of
    sums. Rounding it counts as an error only if the true input is not a number of that format."""

    precision: Precision
    trials: int = MOST_TRIALS
    is_twin: bool = False

    def signals(self, array: Array, *, is_operand: bool = True) -> Array:
        """Inputs on which the size of the errors depends only mildly."""
        return self.inputs(array, array * (1 + SIGNAL_MOVE * self.noise(array)), is_operand)

    def logs(self, array: Array, *, is_operand: bool = True) -> Array:
        """Logarithms of weights."""
        return self.inputs(array, array + _LOG_MOVE * self.noise(array), is_operand)

    def weights(self, array: Array, *, is_operand: bool = True) -> Array:
        """Inputs on which much depends. They move only if they must be rounded anyway."""
        form = self._stored_as(is_operand)
        is_exact = rounded(array, form) == array
        if is_exact.all():
            once = self.inputs(array, array[None], is_operand)
            return np.broadcast_to(once, (self.trials, *array.shape), subok=True)
        move = _WEIGHT_MOVE * form.unit_roundoff * ~is_exact
        return self.inputs(array, array * (1 + move * self.noise(array)), is_operand)

    def inputs(self, true: Array, moved: Array, is_operand: bool = True) -> Array:
        """For inputs that move in a way of their own."""
        form = self._stored_as(is_operand)
        stored = rounded(moved, form)
        if self.is_twin:
            return np.where(rounded(true, form) == true, stored, moved)
        return self.constant(stored)

    def noise(self, array: Array) -> Doubles:
        """Between -1 and 1, and 0 in the first trial. It depends only on the absolute value."""
        bits = np.abs(array).astype(float).ravel().view(np.uint64)
        for mixer in _MIXERS:
            bits = (bits ^ (bits >> 31)) * np.uint64(mixer)
        levels = bits.view(np.int8).reshape(-1, MOST_TRIALS).T[: self.trials]
        noise = np.ascontiguousarray(levels) / 128
        noise[0] = 0
        return noise.reshape(self.trials, *np.shape(array))

    def constant(self, array: Array) -> Array:
        """An array that neither moves nor gets an axis for the trials, such as a mask."""
        is_double = self.is_twin or self.precision.accumulate == "float64"
        array = rounded(array, FLOAT_FORMATS["float64" if is_double else "float32"])
        if self.is_twin or self.precision.accumulate == "float32":
            return array
        form = SHORT_DOUBLE if is_double else FLOAT_FORMATS[self.precision.accumulate]
        return emulated(array, form)

    def zeros(self, *shape: int) -> Array:
        """One array of this shape for each trial."""
        return self.constant(np.zeros((self.trials, *shape)))

    def operand(self, array: Array) -> Array:
        """A computed array, as a matrix product reads it."""
        if self.is_twin or self.precision.operands == self.precision.accumulate:
            return array
        return self.constant(rounded(array, FLOAT_FORMATS[self.precision.operands]))

    def matmul(self, left: Array, right: Array) -> Array:
        return self.operand(left) @ self.operand(right)

    def _stored_as(self, is_operand: bool) -> FloatFormat:
        return FLOAT_FORMATS[self.precision.operands if is_operand else self.precision.accumulate]
