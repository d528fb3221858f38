"""Arrays that round after every operation, for formats in which NumPy cannot run a trial."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat

Array: TypeAlias = NDArray[Any]

# No format is wider than float64 on every machine. So its trials keep fewer digits, which leaves
# float64 to measure their errors, and those errors are then scaled down.
SHORT_DOUBLE = FloatFormat("short double", 40, 1023)

_RUNS = 4  # of the terms of a long sum, whose roundings stand for those of all its terms
_TERMS_FOR_RUNS = 8  # a sum of so many terms errs about as much as its runs do


def rounded(array: Array, form: FloatFormat) -> Array:
    """To nearest with ties to even. Short formats are held in float32."""
    array = np.asarray(array)
    if array.dtype.kind == "c":
        real = rounded(array.real, form)
        result = real.astype(np.result_type(real, np.complex64))
        result.imag = rounded(array.imag, form)
        return result
    if form.name == "float16":
        return array.astype(np.float16).astype(np.float32)
    is_single = form.max_exponent == FLOAT_FORMATS["float32"].max_exponent
    result = array.astype(np.float32 if is_single else np.float64)
    dropped = np.finfo(result.dtype).nmant + 1 - form.digits
    if dropped:
        bits: Array = result.view(np.int32 if is_single else np.int64)
        is_odd = (bits >> dropped) & 1
        bits += is_odd + ((1 << dropped - 1) - 1)
        bits &= -1 << dropped
    return result


class Emulated(np.ndarray[Any, Any]):
    """Sums and matrix products of 16-bit numbers round once, as libraries compute them."""

    form: FloatFormat

    def __array_finalize__(self, source: Any) -> None:
        self.form = getattr(source, "form", SHORT_DOUBLE)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = [np.asarray(x) if isinstance(x, Emulated) else x for x in inputs]
        targets = options.pop("out", None)
        result = _applied(self.form, ufunc, method, arrays, options)
        if targets:
            targets[0][...] = result
            return targets[0]
        return emulated(result, self.form)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        """Functions such as `where` and `stack` would return arrays that no longer round."""
        result = super().__array_function__(function, types, args, kwargs)
        return emulated(result, self.form) if type(result) is np.ndarray else result


def emulated(array: Array, form: FloatFormat) -> Array:
    """The same numbers. Arithmetic on them rounds to the format."""
    array = np.asarray(array)
    if array.dtype.kind not in "fc":
        return array
    view = array.view(Emulated)
    view.form = form
    return view


def _applied(
    form: FloatFormat, ufunc: np.ufunc, method: str, arrays: list[Any], options: dict[str, Any]
) -> Array:
    if method == "accumulate":
        return _running(form, ufunc, arrays[0], options.get("axis", 0))
    if method == "reduce" and ufunc is np.logaddexp:
        steps = _running(form, ufunc, arrays[0], options["axis"])
        return np.asarray(steps.take(-1, options["axis"]))
    if form is SHORT_DOUBLE and ufunc is np.matmul:
        left, right = arrays
        return _long_sum(lambda run: left[..., run] @ right[..., run, :], left.shape[-1])
    if form is SHORT_DOUBLE and ufunc is np.add and method == "reduce":
        axis = options["axis"]
        terms = np.moveaxis(arrays[0], axis, 0)
        total = _long_sum(lambda run: terms[run].sum(axis=0), len(terms))
        return np.expand_dims(total, axis) if options.get("keepdims") else total
    result: Array = getattr(ufunc, method)(*arrays, **options)
    is_exact = ufunc in (np.maximum, np.minimum, np.negative) or result.dtype.kind not in "fc"
    return result if is_exact else rounded(result, form)


def _running(form: FloatFormat, ufunc: np.ufunc, array: Array, axis: int) -> Array:
    results = np.moveaxis(array, axis, 0).copy()
    for t in range(1, len(results)):
        results[t] = rounded(ufunc(results[t - 1], results[t]), form)
    return np.moveaxis(results, 0, axis)


def _long_sum(sum_of_run: Callable[[slice], Array], terms: int) -> Array:
    """Rounding every term would take a call for each. We round a few runs, and scale the error."""
    count = max(min(terms, _RUNS), 1)
    cuts = [terms * k // count for k in range(count + 1)]
    runs = np.array([sum_of_run(slice(*ends)) for ends in pairwise(cuts)])
    totals = runs.cumsum(axis=0)
    steps = np.concatenate([runs, totals[1:-1]])
    errors = np.nan_to_num(rounded(steps, SHORT_DOUBLE) - steps).sum(axis=0)
    growth = math.sqrt(max(terms / _TERMS_FOR_RUNS, 1))
    return rounded(totals[-1] + growth * errors, SHORT_DOUBLE)
