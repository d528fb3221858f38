"""Arrays of other libraries, such as PyTorch, JAX and pandas, as NumPy sees them."""

import math
import re
from typing import Any

from exactwfa.errors import InputError
from exactwfa.limits import MAX_ENTRIES, require_at_most

# The types of numbers that NumPy lacks, and a type that holds each of them exactly.
_WIDER_TYPES = {"bfloat16": "float32", r"float[468]_\w+": "float64", "u?int[124]": "int64"}


def as_numpy(value: Any) -> Any:
    """A tensor or a column as a NumPy array, or as a NumPy number if it has no axes.

    Anything else is returned as it is.
    """
    if not (is_sparse(value) or (hasattr(value, "ndim") and hasattr(value, "__array__"))):
        return value
    import numpy as np

    wider = _wider_type(value)
    try:
        full = _full(value) if is_sparse(value) else value
        array = _from_torch(full, wider) if hasattr(full, "detach") else full
        return np.asanyarray(array, wider)[()]
    except (TypeError, RuntimeError) as error:  # it is traced, nested, packed, or has no data
        cause = str(error).partition("\n")[0]
        advice = "give an ordinary array of real numbers"
        raise InputError(
            f"this {type(value).__name__} cannot be read ({cause}): {advice}"
        ) from None


def is_sparse(value: object) -> bool:
    """Whether it is a sparse array of SciPy, JAX or PyTorch."""
    layout = str(getattr(value, "layout", ""))
    return hasattr(value, "todense") or layout.startswith(("torch.sparse", "torch._mkldnn"))


def _full(sparse: Any) -> Any:
    require_at_most(MAX_ENTRIES, math.prod(sparse.shape), "entries in a full matrix")
    if hasattr(sparse, "toarray"):  # SciPy's todense may give a numpy.matrix
        return sparse.toarray()
    return sparse.todense() if hasattr(sparse, "todense") else sparse.to_dense()


def _from_torch(tensor: Any, wider: str | None) -> Any:
    tensor = tensor.detach().cpu()
    if hasattr(tensor, "resolve_conj"):  # a view may hold a conjugation or a sign as a flag
        tensor = tensor.resolve_conj().resolve_neg()
    return (tensor.double() if wider else tensor).numpy()


def _wider_type(value: object) -> str | None:
    name = str(getattr(value, "dtype", "")).rpartition(".")[2]
    return next((wide for narrow, wide in _WIDER_TYPES.items() if re.fullmatch(narrow, name)), None)


def is_narrow_number(value: object) -> bool:
    """Whether it is one number of a type from ml_dtypes, such as bfloat16."""
    is_number = getattr(value, "ndim", None) == 0 and hasattr(value, "__array__")
    return is_number and _wider_type(value) is not None


def is_zero_dimensional(value: object) -> bool:
    """Whether it is an array of one item and no axes. NumPy's own numbers have no length."""
    return getattr(value, "ndim", None) == 0 and hasattr(value, "__len__")
