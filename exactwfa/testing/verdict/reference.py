"""What the judge needs to know about true values. Nothing here says what is good enough."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.scaled import Doubles, Flags, Indices, Scaled
from exactwfa.testing.typical.errors import Typical
from exactwfa.testing.typical.precision import Precision

Method = TypeVar("Method", bound=Callable[..., object])
Precise: TypeAlias = fmpq | Any  # or None, which stands for the logarithm of 0

EXACT = FloatFormat("exact", 900, 2**30)  # in this format only our own rounding is left
NOT_PROVEN = "a baseline is computed in floating point, so it has no proven bound"


class Bound(NamedTuple):
    """Each true value is within `radius` of `center`, and correct code within `allowed` of it."""

    center: Scaled
    radius: Scaled
    allowed: Scaled

    def mapped(self, function: Callable[[Doubles], Doubles]) -> Bound:
        """Rearrange the entries."""
        return Bound(*(x.rearranged(function) for x in self))


def remembered(method: Method) -> Method:
    """A cache inside the object, which dies with it and does not hinder pickling."""

    @wraps(method)
    def with_memory(self: object, *arguments: Hashable) -> object:
        memory = vars(self).setdefault(f"_results_of_{method.__name__}", {})
        if arguments not in memory:
            memory[arguments] = method(self, *arguments)
        return memory[arguments]

    return cast(Method, with_memory)


class Reference(ABC):
    """An array of true values. A complex one has a further axis, for its two parts."""

    name = "value"
    is_complex = False
    is_logarithm = False
    is_proven = True  # whether `bound` is; otherwise no result is ever called wrong
    has_precise_values = False
    has_masks = False  # whether its logarithms may be huge numbers that stand for -inf
    has_steps = False  # whether its first axis is known to be time
    possible = -math.inf, math.inf  # the range of such values, whatever the inputs
    methods: tuple[str, ...] = ()  # the usual ways to compute it
    rare_methods: tuple[str, ...] = ()

    @abstractmethod
    def bound(self, form: FloatFormat) -> Bound:
        """Proven, for code that works step by step in this format."""

    def center(self) -> Scaled:
        """The values as a pass in doubles gives them. It may spare the work of a bound."""
        return self.bound(EXACT).center

    def typical(self, precision: Precision, method: str) -> Typical:
        """The errors that a plain evaluator makes. `Estimated` adds them to a proven reference."""
        raise NotImplementedError

    def sizes(self, form: FloatFormat) -> Scaled:
        """The magnitude of each value, or that of its surroundings where its terms cancel."""
        return abs(self.center())

    def may_overflow(self, form: FloatFormat) -> Flags:
        """Proven false where no value or partial product can be outside the range."""
        center = self.center()
        return (Scaled.of(1.0, form.max_exponent) <= abs(center)) & np.isfinite(center.mantissa)

    def underflow(self, form: FloatFormat) -> Scaled:
        """The part of the bound that is due to the small numbers that the format cannot hold."""
        unlimited = form._replace(max_exponent=EXACT.max_exponent)
        gap = self.bound(form).allowed - self.bound(unlimited).allowed
        return gap.where(np.isfinite(gap.mantissa) & (gap.mantissa > 0))

    def precise(self, exactly: bool) -> list[Precise]:
        """If it `has_precise_values`: to 128 bits or exactly, as a flat list."""
        raise NotImplementedError

    def take(self, indices: Indices) -> Reference:
        """A flat array of some of its entries, by their places in the flattened array."""
        return _Taken(self, indices)

    def label(self, index: int, shape: tuple[int, ...]) -> str:
        """What a report calls an entry, given the shape of the flattened array."""
        places = [int(i) for i in np.unravel_index(index, shape)]
        part = (".real", ".imag")[places.pop()] if self.is_complex else ""
        return f"{self.name}{places or ''}{part}"


class Rearranged(Reference):
    """The entries of another reference, picked or put in another order."""

    def __init__(self, whole: Reference) -> None:
        self._whole = whole
        self.name = whole.name
        self.is_complex = whole.is_complex
        self.is_logarithm = whole.is_logarithm
        self.is_proven = whole.is_proven
        self.has_masks = whole.has_masks
        self.possible = whole.possible
        self.methods = whole.methods
        self.rare_methods = whole.rare_methods

    @abstractmethod
    def _picked(self, array: Any) -> Any: ...

    def bound(self, form: FloatFormat) -> Bound:
        return self._whole.bound(form).mapped(self._picked)

    def center(self) -> Scaled:
        return self._whole.center().rearranged(self._picked)

    def typical(self, precision: Precision, method: str) -> Typical:
        return self._whole.typical(precision, method).mapped(self._picked)

    def sizes(self, form: FloatFormat) -> Scaled:
        return self._whole.sizes(form).rearranged(self._picked)

    def may_overflow(self, form: FloatFormat) -> Flags:
        return np.asarray(self._picked(self._whole.may_overflow(form)))

    def underflow(self, form: FloatFormat) -> Scaled:
        return self._whole.underflow(form).rearranged(self._picked)


class _Taken(Rearranged):
    def __init__(self, whole: Reference, indices: Indices) -> None:
        super().__init__(whole)
        self._indices = indices
        self.is_complex = False

    def _picked(self, array: Any) -> Any:
        return np.ravel(array)[self._indices]
