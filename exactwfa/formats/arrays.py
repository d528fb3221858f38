"""Formats of float64 arrays: scikit-splearn's JSON and NumPy's .npz. Nothing is unpickled."""

from __future__ import annotations

import io
import json
import warnings
import zipfile
from typing import Any

from exactwfa.automata.construct import from_arrays
from exactwfa.automata.representation import Representation, require_scalar
from exactwfa.automata.wfa import wrap
from exactwfa.errors import FormatError, InputError, RoundingWarning, brief, inside, require_choice
from exactwfa.formats import json_text
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.weights import Scalar, binary_value, to_float

_ARRAYS = ("initial", "transitions", "final")
_SPLEARN_KEYS = ("nbL", "nbS", "type", *_ARRAYS)


def read_splearn(text: str) -> Representation:
    """The types prefix, suffix and factor are converted, exactly, to the values of whole words."""
    document = json_text.parse(text)
    with json_text.locating(text), inside("automaton"):
        fields = document.get("automaton") if type(document) is dict else None
        if type(fields) is not dict or set(fields) != set(_SPLEARN_KEYS):
            raise InputError(f"expected an object with the keys {', '.join(_SPLEARN_KEYS)}")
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
        f = f._replace(final=f.final - f.any_symbol() @ f.final)
    if fields["type"] in ("suffix", "factor"):
        f = f._replace(initial=f.initial - f.initial @ f.any_symbol())
    return f


def _values(array: Any) -> Any:
    wrapped = array.get("numpy.ndarray") if type(array) is dict else None
    if type(wrapped) is not dict or wrapped.get("dtype") != "float64" or "values" not in wrapped:
        raise InputError('expected {"numpy.ndarray": {"values": [...], "dtype": "float64"}}')
    return wrapped["values"]


def _double(number: Any) -> Scalar:
    try:
        nearest = float(str(number))
    except ValueError:
        raise InputError(f"{brief(number)} is not a number") from None
    return binary_value(nearest)


def write_splearn(f: Representation) -> str:
    if f.alphabet != tuple(range(len(f.alphabet))):
        raise FormatError("scikit-splearn's letters are 0, 1, 2, ...: rename the symbols first")

    def listed(array: Any) -> dict[str, Any]:
        return {"numpy.ndarray": {"values": array.tolist(), "dtype": "float64"}}

    initial, transitions, final = _rounded_arrays(f._replace(is_vector=False))
    fields = {"nbL": len(f.alphabet), "nbS": f.n_states, "type": "classic"}
    arrays = {
        "initial": listed(initial),
        "final": listed(final),
        "transitions": list(map(listed, transitions)),
    }
    return json.dumps({"automaton": fields | arrays}) + "\n"


def read_npz(path: Any) -> Representation:
    import numpy as np

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        require_at_most(16 * MAX_ENTRIES, size, "bytes in the arrays")
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
    except (InputError, OSError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy each raise several kinds
        raise FormatError(f"this is not an .npz file of plain arrays ({error})") from None
    if not set(_ARRAYS) <= set(arrays):
        raise FormatError(f"expected the arrays {', '.join(_ARRAYS)}; found {brief(list(arrays))}")
    for name, dimensions in zip(_ARRAYS, ([1], [3], [1, 2]), strict=True):
        if arrays[name].dtype.kind not in "biuf" or arrays[name].ndim not in dimensions:
            raise FormatError(f"{name} is not an array of real numbers with {dimensions[0]} axes")
        require_at_most(
            MAX_ENTRIES, max(arrays[name].size, *arrays[name].shape), f"entries in {name}"
        )
    transitions = arrays["transitions"]
    if "alphabet" in arrays:
        symbols = arrays["alphabet"].ravel().tolist()
        if len(set(symbols)) != len(symbols) or len(symbols) != len(transitions):
            raise FormatError("the alphabet does not have one symbol for each matrix")
        transitions = dict(zip(symbols, transitions, strict=True))  # type: ignore[assignment]
    return from_arrays(arrays["initial"], transitions, arrays["final"], binary_value)


def write_npz(f: Representation) -> bytes:
    import numpy as np

    alphabet = np.array(list(map(str, f.alphabet)), dtype=str)
    if alphabet.tolist() != list(map(str, f.alphabet)):
        raise FormatError("NumPy cannot hold a symbol that ends in NUL: rename it")
    stream = io.BytesIO()
    np.savez_compressed(
        stream, alphabet=alphabet, **dict(zip(_ARRAYS, _rounded_arrays(f), strict=True))
    )
    return stream.getvalue()


def _rounded_arrays(f: Representation) -> tuple[Any, Any, Any]:
    arrays = wrap(f).to_numpy()
    if any(binary_value(to_float(x)) != x for part in f.parts for _, _, x in part.entries()):
        warnings.warn("the weights are rounded to float64", RoundingWarning, stacklevel=5)
    return arrays
