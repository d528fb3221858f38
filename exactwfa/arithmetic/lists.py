"""Anything that users give as a list: sequences, arrays, tensors and matrices of any library."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from exactwfa.arithmetic.foreign_arrays import as_numpy, is_sparse
from exactwfa.errors import InputError, brief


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
    is_short_float = str(getattr(value, "dtype", "")) in ("float32", "float16")
    if hasattr(value, "tolist") and not is_short_float:  # a float32 prints as its own decimal
        return value.tolist()  # type: ignore[no-any-return]
    return list(value)
