"""Running a user's own plain function as the evaluator, with NumPy or PyTorch."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.errors import InputError
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array, emulated, rounded
from exactwfa.testing.typical.precision import to_precision

# Relative. A large move changes the roundings of large sums too, but it may change the problem.
_MOVES = 2.0**-7, 2.0**-11, 2.0**-15, 2.0**-19
_MOST_CHANGE = 1 / 4  # of the size of the results, up to which the problem is still the same
_OF_DOUBLES = Arithmetic(to_precision("float64"))
_AS_INPUTS = "make every array in it with the dtype of its inputs"


def is_floating(value: Any) -> bool:
    """Whether it is an array of real or complex floats, in any library."""
    name = str(getattr(value, "dtype", ""))
    return "float" in name or "complex" in name


def _like(original: Any, numbers: Array, dtype: str) -> Any:
    """A fresh array in this format. A tensor stays a tensor, and still records its gradient."""
    is_complex = numbers.dtype.kind == "c"
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(original, torch.Tensor):
        array = rounded(numbers, FLOAT_FORMATS[dtype])
        return array if dtype in ("float64", "float32") else emulated(array, FLOAT_FORMATS[dtype])
    if is_complex:
        dtype = "complex128" if dtype == "float64" else "complex64"
    tensor = torch.tensor(numbers, dtype=getattr(torch, dtype), device=original.device)
    return tensor.requires_grad_(original.requires_grad)


def _fits(arrays: Sequence[Array], dtype: str) -> bool:
    form = FLOAT_FORMATS[dtype]
    return all(np.array_equal(rounded(x, form), x, equal_nan=True) for x in arrays)


class UsersFunction:
    """`read` turns what the user gives or returns into an array of doubles."""

    def __init__(
        self,
        function: Callable[..., object],
        inputs: Sequence[object],
        read: Callable[[object, str], Array],
    ) -> None:
        self._function = function
        self._inputs = inputs
        self._read = read
        self._floats = {i: read(x, f"input {i}") for i, x in enumerate(inputs) if is_floating(x)}
        if not self._floats:
            raise InputError("a baseline needs an input that is an array or a tensor of floats")
        returned = self._called(self._floats, "float64")
        self.has_parts = isinstance(returned, tuple)
        self.results = self._as_arrays(returned)
        if any(np.isnan(x).any() for x in self.results):
            raise InputError("the function returns NaN in float64, so it is no reference")
        self._require_doubles()

    def _called(self, floats: dict[int, Array], dtype: str) -> object:
        arguments = list(self._inputs)
        for i, numbers in floats.items():
            arguments[i] = _like(arguments[i], numbers, dtype)
        return self._function(*arguments)

    def _as_arrays(self, returned: object) -> list[Array]:
        parts = returned if isinstance(returned, tuple) else (returned,)
        return [self._read(x, "the result of the function") for x in parts]

    def _run(self, floats: dict[int, Array], dtype: str) -> list[Array]:
        return self._as_arrays(self._called(floats, dtype))

    @cached_property
    def _noise(self) -> dict[int, Array]:
        """Whole numbers stay, since they may be masks or the entries of an identity matrix."""
        can_move = {i: x != np.round(x) for i, x in self._floats.items()}
        if not any(flags.any() for flags in can_move.values()):
            can_move = {i: np.isfinite(x) for i, x in self._floats.items()}
        return {i: _OF_DOUBLES.noise(x) * can_move[i] for i, x in self._floats.items()}

    def _moved(self, move: float, trial: int) -> dict[int, Array]:
        return {i: x * (1 + move * self._noise[i][trial]) for i, x in self._floats.items()}

    def _require_doubles(self) -> None:
        """A function that rounds to float32 inside would be no better than the code under test."""
        moved = self._run(self._moved(_MOVES[1] / 3, 1), "float64")
        for result, other in zip(self.results, moved, strict=True):
            if _fits([other], "float32") and not np.array_equal(result, other):
                raise InputError(f"the function rounds float64 inputs to float32: {_AS_INPUTS}")

    @cached_property
    def _move(self) -> float:
        for move in _MOVES[:-1]:
            pairs = zip(self.results, self._run(self._moved(move, 1), "float64"), strict=True)
            if all(_is_alike(result, other) for result, other in pairs):
                return move
        return _MOVES[-1]

    def evaluate(self, arithmetic: Arithmetic) -> dict[str, Array]:
        """An `Evaluator` for any precision but float64. Its results are named by their places."""
        precision = arithmetic.precision
        dtype = "float32" if precision.accumulate == "tf32" else precision.accumulate
        trials = []
        for trial in range(arithmetic.trials):
            inputs = self._moved(self._move, trial)
            stored = {i: rounded(x, FLOAT_FORMATS[precision.operands]) for i, x in inputs.items()}
            if not arithmetic.is_twin:
                trials.append(self._run(stored, dtype))
                continue
            # We cannot round the operands inside the function, so their inputs always count as
            # rounded. Otherwise that is an error only if the true inputs must be rounded.
            for i, true in self._floats.items():
                if precision.operands == dtype and _fits([true], dtype):
                    inputs[i] = stored[i]
            trials.append(self._run(inputs, "float64"))
        if not arithmetic.is_twin and dtype != "float64" and not _fits(trials[-1], "float32"):
            raise InputError(f"the function computes in float64 on {dtype} inputs: {_AS_INPUTS}")
        return {str(k): np.array(part) for k, part in enumerate(zip(*trials, strict=True))}


def _is_alike(result: Array, other: Array) -> bool:
    is_finite = np.isfinite(result)
    change = np.linalg.norm(other[is_finite] - result[is_finite])
    return bool(change <= _MOST_CHANGE * np.linalg.norm(result[is_finite]))
