"""What the formats of float64 arrays share."""

import warnings
from typing import TYPE_CHECKING

from exactwfa.arithmetic.weights import binary_value, to_float
from exactwfa.automata.wfa import WFA
from exactwfa.errors import RoundingWarning
from exactwfa.kernels.representation import Representation

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

ARRAYS = ("initial", "transitions", "final")


def rounded_arrays(f: Representation) -> "tuple[NDArray[float64], ...]":
    arrays = WFA.from_representation(f).to_numpy()
    if any(binary_value(to_float(x)) != x for part in f.parts for _, _, x in part.entries()):
        warnings.warn("the weights are rounded to float64", RoundingWarning, stacklevel=6)
    return arrays
