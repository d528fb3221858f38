"""The user's own plain code as a reference, for whatever has no chain."""

from __future__ import annotations

import math
from collections.abc import Callable
from types import EllipsisType

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.errors import InputError, brief
from exactwfa.testing.bounds.scaled import Scaled, quietly
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import Typical, along_time
from exactwfa.testing.typical.precision import SINGLE_TO_DOUBLE, Precision, to_precision
from exactwfa.testing.typical.users_function import UsersFunction
from exactwfa.testing.verdict.actual import as_array
from exactwfa.testing.verdict.estimated import Evaluators
from exactwfa.testing.verdict.expected import Expected, References
from exactwfa.testing.verdict.policy import CROSSING
from exactwfa.testing.verdict.reference import EXACT, NOT_PROVEN, Bound, Reference

_METHOD = "steps"
_AROUND = 5  # places along each axis, from which a zero crossing takes its size
# From the errors of float32 to those of float64, which the reference makes once more.
_TO_DOUBLES = math.sqrt(2) * SINGLE_TO_DOUBLE


class Baseline(Expected):
    """The result of your own plain function, as the reference of `assert_close`.

    The function runs in float64 for the reference, and in the precision of the check for the
    typical error. That makes about twenty calls. The reference is floating point, so a value can
    be suspect, but is never proven wrong.

    The inputs move slightly between the calls, except for whole numbers. With a `Precision`, the
    rounding of the inputs stands for that of all operands.

    Parameters
    ----------
    function : callable
        It computes in the dtype of its inputs, and returns an array or a tuple of arrays. For a
        tuple, `assert_close` takes as many results, and `baseline[i]` is the reference of one.
    *inputs
        NumPy arrays and PyTorch tensors of floats are converted to each precision. Anything else
        is passed as it is.

    Raises
    ------
    InputError
        If the function does not keep the precision of its inputs, or returns NaN.

    Examples
    --------
    >>> from exactwfa.testing import Baseline, compare
    >>> x = np.random.default_rng(0).random(1000, "float32")
    >>> baseline = Baseline(np.cumsum, x)
    >>> compare(np.cumsum(x), baseline, dtype="float32").passed
    True
    >>> compare(np.cumsum(x) * 1.0001, baseline, dtype="float32").passed
    False
    """

    def __init__(self, function: Callable[..., object], *inputs: object) -> None:
        if not callable(function):
            raise InputError(f"a baseline takes a function first, not {brief(function)}")
        with quietly():
            plain = UsersFunction(function, inputs, as_array)
        pooling = {str(k): along_time for k, x in enumerate(plain.results) if x.ndim}
        evaluators = Evaluators({_METHOD: plain.evaluate}, _METHOD, pooling=pooling)
        parts = []
        for place, values in enumerate(plain.results):
            name = f"result[{place}]" if plain.has_parts else "result"
            parts.append(Expected(_Computed(name, values, evaluators, str(place))))
        self.references: References = tuple(parts) if plain.has_parts else parts[0]  # internal

    @property
    def reference(self) -> Reference:  # type: ignore[override]
        if isinstance(self.references, tuple):
            raise InputError(
                "the function returns several arrays, so choose one, as in baseline[0]"
            )
        return self.references.reference

    def __getitem__(self, index: int | slice | EllipsisType | tuple[object, ...]) -> Expected:
        if isinstance(self.references, tuple) and isinstance(index, int):
            part = self.references[index]
            assert isinstance(part, Expected)
            return part
        return super().__getitem__(index)

    def __repr__(self) -> str:
        return f"<Baseline, in floating point: {self.references!r}>"


class _Computed(Reference):
    is_proven = False
    methods = (_METHOD,)

    def __init__(self, name: str, values: Array, evaluators: Evaluators, key: str) -> None:
        self.name = name
        self.is_complex = values.dtype.kind == "c"
        self._values = values
        self._evaluators = evaluators
        self._key = key

    def center(self) -> Scaled:
        values = self._values
        return Scaled.of(np.stack([values.real, values.imag], -1) if self.is_complex else values)

    def bound(self, form: FloatFormat) -> Bound:
        """With rtol and atol, the values are taken as they are."""
        if form != EXACT:
            raise InputError(NOT_PROVEN)
        center = self.center()
        zeros = Scaled.zeros(*np.shape(center.mantissa))
        return Bound(center, zeros, zeros)

    def typical(self, precision: Precision, method: str) -> Typical:
        if precision.operands != "float64":
            return self._evaluators.typical(precision, method)[self._key]
        typical = self._evaluators.typical(to_precision("float32"), method)[self._key]
        return typical._replace(errors=typical.errors * _TO_DOUBLES)

    def sizes(self, form: FloatFormat) -> Scaled:
        from scipy.ndimage import maximum_filter

        sizes = np.nan_to_num(abs(self._values), posinf=0)
        if sizes.ndim:
            sizes = np.maximum(sizes, CROSSING * maximum_filter(sizes, _AROUND))
        sizes = np.maximum(sizes, sizes.max() * form.unit_roundoff**2)  # a signal may die away
        return Scaled.of(np.stack([sizes, sizes], -1) if self.is_complex else sizes)

    def underflow(self, form: FloatFormat) -> Scaled:
        """The trials underflow as the function does."""
        return Scaled.zeros(*np.shape(self.center().mantissa))
