"""What the judge needs to know about true values. Nothing here says what is good enough."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.scaled import Doubles, Flags, Indices, Scaled

Method = TypeVar("Method", bound=Callable[..., object])
Kind: TypeAlias = Literal["plain", "logarithm", "probability"]
Precise: TypeAlias = fmpq | Any  # or None, which stands for the logarithm of 0

EXACT = FloatFormat("exact", 900, 2**30)  # in this format only our own rounding is left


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
    has_precise_values = False
    has_masks = False  # whether its logarithms may be huge numbers that stand for -inf

    @abstractmethod
    def bound(self, form: FloatFormat) -> Bound:
        """Proven, for code that works step by step in this format."""

    def kind(self, form: FloatFormat) -> Kind:
        return "plain"

    def sizes(self, form: FloatFormat) -> Scaled:
        """The magnitude of each value, or that of its surroundings where its terms cancel."""
        return abs(self.bound(form).center)

    def may_overflow(self, form: FloatFormat) -> Flags:
        """Proven false where no value or partial product can be outside the range."""
        center = self.bound(EXACT).center
        return (Scaled.of(1.0, form.max_exponent) <= abs(center)) & np.isfinite(center.mantissa)

    def tree_errors(self, form: FloatFormat) -> Scaled:
        """To first order, for code that multiplies in a tree; zero if `bound` covers that too."""
        return Scaled.zeros(*np.shape(self.bound(form).center.mantissa))

    def tree_sizes(self, form: FloatFormat) -> Scaled:
        """As `sizes`. A tree needs them also for values whose stepwise bound is narrow."""
        return self.sizes(form)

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
        self.name, self.is_complex = whole.name, whole.is_complex
        self.has_masks = whole.has_masks

    @abstractmethod
    def _picked(self, array: Any) -> Any: ...

    def bound(self, form: FloatFormat) -> Bound:
        return self._whole.bound(form).mapped(self._picked)

    def kind(self, form: FloatFormat) -> Kind:
        return self._whole.kind(form)

    def sizes(self, form: FloatFormat) -> Scaled:
        return self._whole.sizes(form).rearranged(self._picked)

    def may_overflow(self, form: FloatFormat) -> Flags:
        return np.asarray(self._picked(self._whole.may_overflow(form)))

    def tree_errors(self, form: FloatFormat) -> Scaled:
        return self._whole.tree_errors(form).rearranged(self._picked)

    def tree_sizes(self, form: FloatFormat) -> Scaled:
        return self._whole.tree_sizes(form).rearranged(self._picked)


class _Taken(Rearranged):
    def __init__(self, whole: Reference, indices: Indices) -> None:
        super().__init__(whole)
        self._indices, self.is_complex = indices, False

    def _picked(self, array: Any) -> Any:
        return np.ravel(array)[self._indices]
