"""Arrays and tensors of any library, at their binary values."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.errors import InputError, brief
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.verdict.expected import Expected


def to_array(value: object, name: str) -> NDArray[Any]:
    """Of doubles, or of complex numbers."""
    if _holds_a_reference(value):
        raise InputError(
            f"{name} is a reference of a chain, and the rounding allowed for that chain would be "
            "forgotten: give the array that your code computed"
        )
    try:
        array = np.asarray(_plain(value))
        if array.dtype.kind not in "SU":
            return array.astype(complex if array.dtype.kind == "c" else float)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        pass
    raise InputError(f"{name} is not an array of numbers: {brief(value)}")


def _holds_a_reference(value: object) -> bool:
    if isinstance(value, list | tuple):
        return not set(map(type, value)) <= {int, float} and any(map(_holds_a_reference, value))
    return isinstance(value, Expected)


def _plain(value: Any) -> Any:
    """`tolist` works for every dtype and device, and for tensors that record gradients."""
    if isinstance(value, list | tuple):
        return value if set(map(type, value)) <= {int, float} else list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") and type(value) is not np.ndarray else value


def to_floats(value: object, name: str, *shape: int | None, log: bool = False) -> Doubles:
    """Real and finite, or -inf if `log`. In `shape`, None stands for any size but 0."""
    array = to_array(value, name)
    require_shape(array.shape, name, shape)
    if array.dtype.kind == "c":
        raise InputError(f"{name} must be real")
    return require_finite(array, name, log=log)


def require_shape(found: tuple[int, ...], name: str, shape: tuple[int | None, ...]) -> None:
    fits = (x > 0 if y is None else x == y for x, y in zip(found, shape, strict=True))
    if len(found) != len(shape) or not all(fits):
        wanted = ", ".join("any" if size is None else str(size) for size in shape)
        raise InputError(f"{name} has the shape {found}, but it should be ({wanted})")


def require_finite(array: NDArray[Any], name: str, *, log: bool = False) -> NDArray[Any]:
    if len(bad := np.argwhere(~(np.isfinite(array) | (log and array == -np.inf)))):
        raise InputError(f"{name}{bad[0].tolist()} is {array[tuple(bad[0])]}")
    return array


def to_labels(value: object, name: str, count: int) -> Indices:
    """Whole numbers below `count`. A column, as hmmlearn takes it, will do."""
    array = to_array(value, name)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.ndim != 1 or not np.isin(array, range(count)).all():
        raise InputError(f"{name} must be a list of whole numbers from 0 to {count - 1}")
    return array.astype(np.intp)


def to_weights(array: Doubles, log: bool) -> Scaled:
    return Scaled.exp(array) if log else Scaled.of(array)
