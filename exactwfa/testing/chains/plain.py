"""References for code with plain weights. The section "Chains" of docs/rounding.md proves them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Flags, Scaled
from exactwfa.testing.bounds.stepwise import MARGIN, gamma
from exactwfa.testing.chains.trellis import Trellis
from exactwfa.testing.verdict.reference import Bound, Reference, remembered

# It picks entries from an array (sequences, positions, states).
Selection: TypeAlias = Callable[[Doubles], Doubles]
# It takes the forward and backward vectors, and a function to apply to each coefficient that may
# be negative.
Sign: TypeAlias = Callable[[Scaled], Scaled]
Formula: TypeAlias = Callable[[Scaled, Scaled, Sign], Scaled]


class _Plain(Reference):
    def _by_modulus(self, sizes: Scaled) -> Scaled:
        """A complex product errs in proportion to the modulus, in either part."""
        return sizes.sum()[..., None] * np.ones(2) if self.is_complex else sizes

    def _around(self, center: Scaled, distance: Scaled) -> Bound:
        """The true values are those of one code that the bound covers."""
        allowed = self._by_modulus(distance * MARGIN)
        return Bound(center, allowed, allowed)


class States(_Plain):
    """Entries of the forward vectors. They are allowed the drift."""

    def __init__(
        self,
        name: str,
        trellis: Trellis,
        select: Selection,
        *,
        is_complex: bool = False,
    ) -> None:
        self.name, self.is_complex = name, is_complex
        self._trellis = trellis
        self._select = select

    @remembered
    def center(self) -> Scaled:
        return self._trellis.forward(self._trellis.products.vectors).rearranged(self._select)

    @remembered
    def bound(self, form: FloatFormat) -> Bound:
        return self._around(self.center(), self._trellis.drift(form).rearranged(self._select))

    def sizes(self, form: FloatFormat) -> Scaled:
        return self._by_modulus(self._trellis.sizes(form).rearranged(self._select))

    def may_overflow(self, form: FloatFormat) -> Flags:
        return self._select(self._trellis.may_overflow(form)).astype(bool)


class Polynomial(_Plain):
    """Sums of at most so many `terms`, each a product of a forward and a backward entry.

    With the absolute values of its coefficients, it errs by at most its value at the largest
    vectors that code can have, minus its value at ours.
    """

    def __init__(
        self, name: str, trellis: Trellis, formula: Formula, terms: int, *, is_complex: bool = False
    ) -> None:
        self.name, self.is_complex = name, is_complex
        self._trellis, self._formula, self._terms = trellis, formula, terms

    @remembered
    def center(self) -> Scaled:
        return self._formula(*self._trellis.vectors, _unchanged)

    @remembered
    def bound(self, form: FloatFormat) -> Bound:
        trellis, formula, terms = self._trellis, self._formula, self._terms
        forward, backward = trellis.vectors
        largest = abs(forward) + trellis.drift(form), abs(backward) + trellis.drift(form, True)
        upper = formula(*largest, partial(_largest_stored, form))
        theirs, ours = gamma(terms + 3, form.unit_roundoff), gamma(4 * terms + 12, UNIT_ROUNDOFF)
        underflow = Scaled.of(float(terms), form.least_exponent).where(~upper.is_zero)
        distance = upper * (1 + theirs + ours) - formula(abs(forward), abs(backward), abs)
        return self._around(self.center(), distance + underflow)

    def sizes(self, form: FloatFormat) -> Scaled:
        sizes = self._trellis.sizes(form), self._trellis.sizes(form, True)
        return self._by_modulus(self._formula(*sizes, abs))

    def may_overflow(self, form: FloatFormat) -> Flags:
        flags = Scaled.of(self._trellis.may_overflow(form))
        return ~self._formula(flags, flags, abs).is_zero | super().may_overflow(form)


class Total(Polynomial):
    """A sum over time. It is no signal, so large terms do not make a small value a crossing."""

    def sizes(self, form: FloatFormat) -> Scaled:
        return self._by_modulus(abs(self.center()))


def _largest_stored(form: FloatFormat, coefficients: Scaled) -> Scaled:
    """A subnormal coefficient may grow by more than a relative rounding error when it is stored."""
    return abs(coefficients) + Scaled.of(1.0, form.least_exponent).where(~coefficients.is_zero)


def _unchanged(coefficients: Scaled) -> Scaled:
    return coefficients
