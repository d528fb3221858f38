"""The JSON of scikit-splearn.

Each number is read as the double that it denotes. An automaton of the type `prefix`, `suffix` or
`factor` is converted exactly to the function on whole words.
"""

import json
from contextlib import suppress

from exactwfa.arithmetic.weights import Scalar, binary_value
from exactwfa.errors import FormatError, InputError, brief, inside, require_choice
from exactwfa.formats import json_text
from exactwfa.formats.doubles import ARRAYS, rounded_arrays
from exactwfa.kernels.construct import from_arrays
from exactwfa.kernels.representation import Representation, require_scalar
from exactwfa.types import RoundedArray

_KEYS = ("nbL", "nbS", "type", *ARRAYS)


def read(text: str) -> Representation:
    """The types prefix, suffix and factor are converted, exactly, to the values of whole words."""
    document = json_text.parse(text)
    with json_text.locating(text), inside("automaton"):
        fields = type(document) is dict and len(document) == 1 and document.get("automaton")
        if type(fields) is not dict or set(fields) != set(_KEYS):
            raise InputError(f"expected this key alone, and in it the keys {', '.join(_KEYS)}")
        with inside("type"):
            require_choice(fields["type"], ("classic", "prefix", "suffix", "factor"), "type")
        if type(fields["transitions"]) is not list:
            raise InputError("the transitions are not a list")
        matrices = list(map(_values, fields["transitions"]))
        f = from_arrays(_values(fields["initial"]), matrices, _values(fields["final"]), _double)
        require_scalar(f, "scikit-splearn")
        if [fields["nbL"], fields["nbS"]] != [len(matrices), f.n_states]:
            raise InputError(f"nbL and nbS should be {len(matrices)} and {f.n_states}")
    if fields["type"] in ("prefix", "factor"):
        f = f._replace(final=f.final - f.transition_sum() @ f.final)
    if fields["type"] in ("suffix", "factor"):
        f = f._replace(initial=f.initial - f.initial @ f.transition_sum())
    return f


def _values(array: object) -> object:
    wrapped = array.get("numpy.ndarray") if type(array) is dict else None
    if type(wrapped) is not dict or wrapped.get("dtype") != "float64" or "values" not in wrapped:
        raise InputError('expected {"numpy.ndarray": {"values": [...], "dtype": "float64"}}')
    return wrapped["values"]


def _double(number: object) -> Scalar:
    with suppress(ValueError):
        return binary_value(float(str(number)))
    raise InputError(f"{brief(number)} is not a number that float64 can hold")


def write(f: Representation) -> str:
    if f.alphabet != tuple(range(len(f.alphabet))):
        raise FormatError("scikit-splearn's letters are 0, 1, 2, ...: rename the symbols first")
    initial, transitions, final = rounded_arrays(f._replace(value_axes=0))
    fields = {"nbL": len(f.alphabet), "nbS": f.n_states, "type": "classic"}
    fields |= {"initial": _wrapped(initial), "final": _wrapped(final)}
    fields["transitions"] = list(map(_wrapped, transitions))
    return json.dumps({"automaton": fields}) + "\n"


def _wrapped(array: RoundedArray) -> object:
    return {"numpy.ndarray": {"values": array.tolist(), "dtype": "float64"}}
