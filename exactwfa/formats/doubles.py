"""What the formats of float64 arrays share."""

import warnings

from exactwfa.arithmetic.weights import binary_value, to_float
from exactwfa.automata.wfa import WFA
from exactwfa.errors import RoundingWarning
from exactwfa.kernels.representation import Representation
from exactwfa.types import RoundedArray

ARRAYS = ("initial", "transitions", "final")


def rounded_arrays(f: Representation) -> tuple[RoundedArray, ...]:
    f.field.require_real("an array of floats")
    arrays = WFA.from_representation(f).to_numpy()
    if any(binary_value(to_float(x)) != x for x in f.weights()):
        warnings.warn("the weights are rounded to float64", RoundingWarning, stacklevel=5)
    return arrays
