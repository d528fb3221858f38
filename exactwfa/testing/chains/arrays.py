"""Arrays and tensors of any library, at their binary values."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import LEAST_LOG, Doubles, Scaled
from exactwfa.testing.verdict.actual import as_array
from exactwfa.testing.verdict.expected import Expected


def to_array(value: object, name: str) -> NDArray[Any]:
    """Of doubles, or of complex numbers."""
    if _holds_a_reference(value):
        raise InputError(
            f"{name} is a reference of a chain, and the rounding allowed for that chain would be "
            "forgotten: give the array that your code computed"
        )
    return as_array(value, name)


def _holds_a_reference(value: object) -> bool:
    if isinstance(value, list | tuple):
        return not set(map(type, value)) <= {int, float} and any(map(_holds_a_reference, value))
    return isinstance(value, Expected)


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
    bad = np.argwhere(~(np.isfinite(array) | (log and array == -np.inf)))
    if len(bad):
        raise InputError(f"{name}{bad[0].tolist()} is {array[tuple(bad[0])]}")
    return array


def to_weights(array: Doubles, log: bool) -> Scaled:
    return Scaled.exp(array) if log else Scaled.of(array)


def to_probabilities(value: object, name: str, *shape: int | None) -> Doubles:
    return require_probabilities(to_floats(value, name, *shape), name)


def require_probabilities(array: Doubles, name: str) -> Doubles:
    if (array < 0).any():
        raise InputError(f"{name} has negative entries: give probabilities, and not logarithms")
    return array


def to_broadcastable(value: object, name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    """A finite array that can be broadcast to this shape."""
    array = require_finite(to_array(value, name), name)
    try:
        np.broadcast_to(array, shape)
    except ValueError:
        raise InputError(f"{name} has the shape {array.shape}, and does not fit {shape}") from None
    return array


def to_real_cotangent(value: object, shape: tuple[int, ...]) -> Doubles:
    array = np.broadcast_to(to_broadcastable(value, "cotangent", shape), shape)
    return to_floats(array, "cotangent", *shape)


def centered(logs: Doubles, axis: int | tuple[int, ...] | None = -1) -> Doubles:
    """Minus the largest entry along an axis, or of all."""
    largest = logs.max(axis=axis, keepdims=True, initial=-np.inf)
    shifted: Doubles = logs - np.where(largest > LEAST_LOG, largest, 0)
    return shifted
