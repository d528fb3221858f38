"""References for code in logarithms. The section "Chains" of docs/rounding.md proves them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.errors import InputError
from exactwfa.testing.bounds.logarithms import FUNCTION_ROUNDINGS, enclose_logs, upper_vectors
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Scaled, error_of_log, finite_logs
from exactwfa.testing.bounds.stepwise import MARGIN, enclose
from exactwfa.testing.chains.plain import Selection
from exactwfa.testing.chains.trellis import Trellis
from exactwfa.testing.verdict.reference import EXACT, Bound, Reference, remembered

_ABSOLUTE_ROUNDINGS = 20  # of a probability that is found as a difference, as in a softmax gradient
_MOST_OWN_ERROR = 1 / 16  # in a probability that we still give
_TINY_ERROR = 2.0**-24  # of our own in a probability, below which centring the scores gains nothing
_LARGE_JUMP = 2**10  # bits between two positions, as when a whole position is masked
_HUGE_JUMP = 2**24  # beyond it, only a bound can tell whether doubles keep any digits


class _Logarithms(Reference):
    """`select` picks them from an array whose first axis is the sequences."""

    is_logarithm = True
    has_masks = True

    def __init__(self, name: str, trellis: Trellis, select: Selection) -> None:
        self.name, self._trellis, self._select = name, trellis, select

    def _of(self, values: Scaled, nats: Doubles) -> Bound:
        ours = np.where(values.is_zero, 0, error_of_log(abs(finite_logs(values))))
        allowed = Scaled.of(np.nan_to_num((nats + ours) * MARGIN, nan=np.inf, posinf=np.inf))
        return Bound(Scaled.of(values.log()), allowed, allowed).mapped(self._select)


class LogValue(_Logarithms):
    @remembered
    def center(self) -> Scaled:
        return Scaled.of(self._trellis.products.values.log()).rearranged(self._select)

    @remembered
    def bound(self, form: FloatFormat) -> Bound:
        center, radius, allowed, _ = enclose_logs(self._trellis.products, form)
        nats = allowed.doubles() + 2 * (radius / center).doubles()
        return self._of(center, np.where(center.is_zero & radius.is_zero, 0, nats))

    def plain_errors(self, form: FloatFormat) -> Scaled:
        return enclose(self._trellis.products, form)[0].allowed.rearranged(self._select)


class LogStates(_Logarithms):
    @remembered
    def center(self) -> Scaled:
        self._trellis.require_nonnegative()
        vectors = self._trellis.forward(self._trellis.products.vectors)
        return Scaled.of(vectors.log()).rearranged(self._select)

    @remembered
    def bound(self, form: FloatFormat) -> Bound:
        trellis = self._trellis
        vectors, raised = (
            trellis.forward(trellis.products.vectors),
            trellis.forward(trellis.raised(form)[0]),
        )
        return self._of(vectors, np.where(vectors.is_zero, 0, (raised / vectors).log()))

    def plain_errors(self, form: FloatFormat) -> Scaled:
        return self._trellis.drift(form).rearranged(self._select) * MARGIN


class Exponential(Reference):
    """The code may exponentiate logarithms, or use plain weights and underflow at every step."""

    def __init__(self, name: str, logs: LogValue | LogStates) -> None:
        self.name, self._logs = name, logs

    @remembered
    def center(self) -> Scaled:
        return Scaled.exp(self._logs.center().doubles())

    @remembered
    def bound(self, form: FloatFormat) -> Bound:
        logs, _, nats = self._logs.bound(form)
        values = Scaled.exp(logs.doubles())
        rounding = FUNCTION_ROUNDINGS * form.unit_roundoff + error_of_log(abs(finite_logs(values)))
        underflow = Scaled.of(1.0, form.least_normal_exponent).where(~values.is_zero)
        allowed = values * np.expm1(nats.doubles() + rounding) + underflow
        if form != EXACT:
            allowed = allowed.maximum(self._logs.plain_errors(form) + values * rounding)
        return Bound(values, allowed, allowed)


class Weighted(Protocol):
    @property
    def trellis(self) -> Trellis: ...

    @property
    def centered(self) -> Weighted:
        """The same chain, with the largest log weight of each matrix subtracted from it."""


# A method of the chain. It takes the forward vectors, and the backward ones over the value.
PosteriorFormula: TypeAlias = Callable[[Any, Scaled, Scaled], Scaled]


class Posterior(Reference):
    """Sums of at most so many `terms`, each a forward times a backward entry over the value.

    If it `skips_zeros`, a sequence whose value is zero adds nothing, and is no error.
    """

    possible = 0.0, math.inf

    def __init__(
        self,
        name: str,
        chain: Weighted,
        formula: PosteriorFormula,
        terms: int,
        *,
        skips_zeros: bool = False,
    ) -> None:
        self._skips_zeros = skips_zeros
        self.name, self._chain, self._formula, self._terms = name, chain, formula, terms

    def sizes(self, form: FloatFormat) -> Scaled:
        return self.center() + Scaled.of(8 * _ABSOLUTE_ROUNDINGS * form.unit_roundoff)

    def underflow(self, form: FloatFormat) -> Scaled:
        """A forward entry may underflow although the backward one that it meets is large."""
        lost = min(2.0 ** (form.least_normal_exponent / 2), form.unit_roundoff)
        return Scaled.of(np.where(self.center().is_zero, 0, lost))

    @remembered
    def center(self) -> Scaled:
        self._require_a_value()
        forward, backward = self._chain.trellis.vectors
        jump = max(_largest_jump(forward), _largest_jump(backward[:, ::-1]))
        if jump > _HUGE_JUMP:
            return self.bound(EXACT).center
        return self._center_of(self._chain.centered if jump > _LARGE_JUMP else self._chain)

    def _center_of(self, chain: Weighted) -> Scaled:
        forward, backward = chain.trellis.vectors
        values = chain.trellis.products.values
        return self._formula(chain, forward, _over(backward, values[:, None, None]))

    def _require_a_value(self) -> None:
        self._chain.trellis.require_nonnegative()
        if not self._skips_zeros and self._chain.trellis.products.values.is_zero.any():
            raise InputError(f"the value of the chain is zero, so it has no {self.name}")

    @remembered
    def bound(self, form: FloatFormat) -> Bound:
        self._require_a_value()
        center, allowed = self._enclosed(self._chain, form)
        scale = center + Scaled.of(1.0)
        if not (
            allowed * (UNIT_ROUNDOFF / max(form.unit_roundoff, UNIT_ROUNDOFF))
            <= scale * _TINY_ERROR
        ).all():
            # Beside a score such as -1e30, doubles lose all the other scores. If a whole position
            # is masked so, the centred chain has the same posteriors and keeps their digits.
            sharp, radius = self._enclosed(self._chain.centered, EXACT)
            allowed = radius if form == EXACT else allowed + abs(sharp - center)
            is_known = radius <= (sharp + Scaled.of(1.0)) * _MOST_OWN_ERROR
            center = sharp.where(is_known, Scaled.of(np.nan))
            allowed = allowed.where(is_known, Scaled.of(np.inf))
        return Bound(center, allowed, allowed)

    def _enclosed(self, chain: Weighted, form: FloatFormat) -> tuple[Scaled, Scaled]:
        trellis, products = chain.trellis, chain.trellis.products
        values, u = products.values, form.unit_roundoff + UNIT_ROUNDOFF
        forward, added = trellis.raised(form)
        # Automatic differentiation takes the forward pass's errors into the backward vectors.
        at_least = np.zeros_like(products.mirrored.vectors.mantissa)
        np.maximum.at(at_least, products.suffix_after, added[products.node_at])
        backward = upper_vectors(products.mirrored, form, at_least)[0]
        # The divisor errs too, and the last steps add, subtract and exponentiate logarithms.
        of_divisor = (backward[products.mirrored.ends, 0] / values).log() + 2 * added[
            products.ends, 0
        ]
        last_steps = u * (self._terms + 4) * (abs(values.log()) + 4 * FUNCTION_ROUNDINGS)
        forward, backward = (
            x * Scaled.exp(4 * u * abs(finite_logs(x))) for x in (forward, backward)
        )
        factors = _over(Scaled.exp(of_divisor + last_steps), values)[:, None, None]
        upper = self._formula(chain, trellis.forward(forward), trellis.backward(backward) * factors)
        center = self._center_of(chain)
        return center, (upper - center) * MARGIN + Scaled.of(
            _ABSOLUTE_ROUNDINGS * form.unit_roundoff
        )


def _over(numbers: Scaled, values: Scaled) -> Scaled:
    return (numbers / values).where(~values.is_zero)


def _largest_jump(vectors: Scaled) -> float:
    """In bits, from the largest entry at one position to that at the next."""
    is_used = np.asarray(~vectors.is_zero.all(axis=-1))
    jumps = abs(np.diff(vectors.exponent.max(axis=-1), prepend=0))
    follows_used = np.insert(is_used[:, :-1], 0, True, axis=1)
    return float(jumps[is_used & follows_used].max(initial=0))
