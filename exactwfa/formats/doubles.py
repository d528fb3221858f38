"""What the formats of float64 arrays share."""

from __future__ import annotations

import warnings
from typing import Any

from exactwfa.automata.representation import Representation
from exactwfa.automata.wfa import wrap
from exactwfa.errors import RoundingWarning
from exactwfa.linalg.weights import binary_value, to_float

ARRAYS = ("initial", "transitions", "final")


def rounded_arrays(f: Representation) -> tuple[Any, Any, Any]:
    arrays = wrap(f).to_numpy()
    if any(binary_value(to_float(x)) != x for part in f.parts for _, _, x in part.entries()):
        warnings.warn("the weights are rounded to float64", RoundingWarning, stacklevel=6)
    return arrays
