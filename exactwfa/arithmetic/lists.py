"""Anything that users give as a list: sequences, arrays, tensors and matrices of any library."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from exactwfa.arithmetic.foreign_arrays import as_numpy, is_sparse
from exactwfa.errors import InputError, brief

_SHORT_FLOATS = ("float16", "float32", "complex64")  # as doubles they would print other decimals


def is_listlike(value: object) -> bool:
    if isinstance(value, int | str | bytes | Set) or getattr(value, "ndim", None) == 0:
        return False
    if isinstance(value, Mapping):
        return is_sparse(value)  # SciPy's dictionary of keys
    return isinstance(value, Iterable) or hasattr(value, "tolist") or is_sparse(value)


def items(value: Any) -> Sequence[Any]:
    """The items of a list, a NumPy or PyTorch array, a sympy matrix or any other sequence."""
    if type(value) in (list, tuple):
        return value  # type: ignore[no-any-return]
    if not is_listlike(value):
        raise InputError(f"expected a list, got {brief(value)}")
    value = as_numpy(value)
    if getattr(getattr(value, "dtype", None), "name", None) in _SHORT_FLOATS:
        return list(getattr(value, "A", value))  # the rows of a numpy.matrix are matrices
    if hasattr(value, "tolist"):
        return value.tolist()  # type: ignore[no-any-return]
    return list(value)
