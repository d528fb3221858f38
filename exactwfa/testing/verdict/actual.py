"""The results that are judged."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactwfa.errors import InputError, brief
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Indices, Scaled
from exactwfa.testing.verdict.reference import EXACT, Reference

Number: TypeAlias = float | fmpq


class Actual:
    """A flat array of floats. The subclasses hold exact results, each in a ball."""

    def __init__(self, floats: Doubles, dtype: str = "") -> None:
        self.center, self.radius = Scaled.of(floats), Scaled.zeros(len(floats))
        self.is_float = np.ones(len(floats), bool)
        self.dtype = dtype  # the name of the type that they came in, if it is known

    def precise(self, indices: Indices, exactly: bool) -> Sequence[Number]:
        floats: list[float] = self.center[indices].doubles().tolist()
        return floats

    def take(self, indices: Indices) -> Actual:
        return _Taken(self, indices)


class _Taken(Actual):
    def __init__(self, whole: Actual, indices: Indices) -> None:
        self._whole = whole
        self._indices = indices
        self.center = whole.center[indices]
        self.radius = whole.radius[indices]
        self.is_float = whole.is_float[indices]
        self.dtype = whole.dtype

    def precise(self, indices: Indices, exactly: bool) -> Sequence[Number]:
        return self._whole.precise(self._indices[indices], exactly)


class ActualNumbers(Actual):
    """Floats and rationals."""

    def __init__(self, values: Sequence[Number]) -> None:
        super().__init__(np.array([x if type(x) is float else 0.0 for x in values]))
        self._values = values
        self.is_float = np.array([type(x) is float for x in values], bool)
        rationals = [x for x in values if not isinstance(x, float)]
        self.center[~self.is_float] = Scaled.of_rationals(rationals)
        self.radius = (abs(self.center) * UNIT_ROUNDOFF).where(~self.is_float)

    def precise(self, indices: Indices, exactly: bool) -> Sequence[Number]:
        return [self._values[i] for i in indices.tolist()]


class ActualModel(Actual):
    """A model is judged by its weights, so its results are its true values."""

    def __init__(self, values: Reference) -> None:
        center, radius, _ = values.bound(EXACT).mapped(np.ravel)
        super().__init__(center.mantissa)
        self._values, self.center, self.radius = values, center, radius
        self.is_float[:] = False

    def precise(self, indices: Indices, exactly: bool) -> Sequence[Number]:
        return self._values.take(indices).precise(exactly)


def is_finite(value: Number) -> bool:
    return type(value) is not float or math.isfinite(value)


def as_array(value: object, name: str) -> NDArray[Any]:
    """An array or a tensor of any library at its binary values, as doubles or complex numbers."""
    try:
        array = np.asarray(_plain(value))
        if array.dtype.kind not in "SU":
            return array.astype(complex if array.dtype.kind == "c" else float)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        pass
    raise InputError(f"{name} is not an array of numbers: {brief(value)}")


def _plain(value: Any) -> Any:
    """`tolist` works for every dtype and device, and for tensors that record gradients."""
    if isinstance(value, list | tuple):
        return value if set(map(type, value)) <= {int, float} else list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") and type(value) is not np.ndarray else value
