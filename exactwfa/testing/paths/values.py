"""The values of words, or their logarithms, as a reference. A chain's value is that of one word."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from flint import arb

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.arithmetic.precision import working_precision
from exactwfa.errors import InputError
from exactwfa.kernels.words import Word, word_text
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Flags, Indices, Scaled, error_of_log
from exactwfa.testing.bounds.stepwise import Balls, may_overflow
from exactwfa.testing.paths.effects import effect_of_underflow
from exactwfa.testing.paths.model import PRECISE_BITS, Model, Place, pick
from exactwfa.testing.paths.sizes import sizes_of_cancelled
from exactwfa.testing.paths.stepwise_errors import (
    LOG_METHODS,
    PLAIN_METHODS,
    errors_of_logs,
    errors_of_values,
)
from exactwfa.testing.paths.tree_errors import errors_of_trees
from exactwfa.testing.typical.errors import Typical
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.reference import EXACT, Bound, Precise, Reference, remembered

_SHOWN_LETTERS = 60


class Values(Reference):
    """One for each place. A `name` stands for the words in reports."""

    has_precise_values = True
    methods: tuple[str, ...] = PLAIN_METHODS
    rare_methods: tuple[str, ...] = ("tree",)

    def __init__(
        self, model: Model, places: Sequence[Place], shape: tuple[int, ...], name: str = ""
    ) -> None:
        self.model, self.places, self._shape, self.name = model, places, shape, name
        self._only_batch: list[Products] = []

    def _batches(self) -> Iterator[Products]:
        """A batch of all places is kept, with its vectors. Several would fill the memory."""
        for products in self._only_batch or self.model.products(self.places):
            if len(products.lengths) == len(self.places):
                self._only_batch = [products]
            yield products

    @remembered
    def center(self) -> Scaled:
        values = [(x if x.factors.is_nonnegative else x.mirrored).values for x in self._batches()]
        return Scaled.joined(values).reshape(*self._shape)

    def typical(self, precision: Precision, method: str) -> Typical:
        if method == "tree":
            return self._joined(errors_of_trees(x, precision) for x in self._batches())
        return self._joined(x[method] for x in self._stepwise_errors(precision))

    @remembered
    def _stepwise_errors(self, precision: Precision) -> list[dict[str, Typical]]:
        """For each batch. The methods share most of the work."""
        estimate = errors_of_logs if self.is_logarithm else errors_of_values
        return [estimate(products, precision) for products in self._batches()]

    def _joined(self, parts: Iterable[Typical]) -> Typical:
        return Typical.joined(list(parts)).mapped(lambda array: array.reshape(self._shape))

    def underflow(self, form: FloatFormat) -> Scaled:
        found = [effect_of_underflow(products, form) for products in self._batches()]
        return Scaled.joined(found).reshape(*self._shape)

    @remembered
    def _balls(self, form: FloatFormat) -> Balls:
        return self.model.balls(self.places, None if form == EXACT else form)

    def bound(self, form: FloatFormat) -> Bound:
        center, radius, allowed, _ = self._balls(form)
        return self._shaped(Bound(center, radius, allowed))

    def _shaped(self, bound: Bound) -> Bound:
        return bound.mapped(lambda array: array.reshape(self._shape))

    def sizes(self, form: FloatFormat) -> Scaled:
        return sizes_of_cancelled(self.model, self.places, self._balls(EXACT)).reshape(*self._shape)

    def may_overflow(self, form: FloatFormat) -> Flags:
        found = [may_overflow(products, form) for products in self._batches()]
        return np.concatenate([np.zeros(0, bool), *found]).reshape(self._shape)

    def precise(self, exactly: bool) -> list[Precise]:
        return (self.model.exact if exactly else self.model.precise)(self.places)

    def take(self, indices: Indices) -> Reference:
        return type(self)(self.model, pick(self.places, indices), indices.shape, self.name)

    def label(self, index: int, shape: tuple[int, ...]) -> str:
        if self.name:
            return self.name
        word, entry = self.places[index]
        cut = "..." if len(word) > _SHOWN_LETTERS else ""
        details = ", ".join([f"length {len(word)}", *self.model.entry_names(entry)])
        return f"{word_text(word[:_SHOWN_LETTERS], self.model.alphabet)}{cut} ({details})"


class LogValues(Values):
    is_logarithm = True
    methods = LOG_METHODS
    rare_methods = "steps", "tree"

    def center(self) -> Scaled:
        if self.model.has_signs:
            return self.bound(EXACT).center
        return Scaled.of(super().center().log())

    def typical(self, precision: Precision, method: str) -> Typical:
        if method in LOG_METHODS:
            return super().typical(precision, method)
        plain = Values(self.model, self.places, self._shape).typical(precision, method)
        return plain._replace(errors=plain.errors / Scaled.exp(self.center().doubles()))

    @remembered
    def bound(self, form: FloatFormat) -> Bound:
        balls = self.model.balls(self.places, None if form == EXACT else form, log=True)
        center, radius = self.model.sharp(self.places, balls)
        negative = (center.mantissa < 0).nonzero()[0]
        if len(negative):
            where = "" if self.name else f" on {word_text(self.places[negative[0]][0])}"
            raise InputError(f"the reference is negative{where}, and has no logarithm")
        logs = center.log()
        ours = Scaled.of(2 * (radius / center).doubles() + error_of_log(logs)).where(
            ~center.is_zero
        )
        # Where terms cancel exactly, a rounded sum may have any sign, and so any logarithm.
        of_zeros = Scaled.of(np.where(balls.terms.is_zero, 0, np.inf))
        allowed = ours if form == EXACT else (balls.allowed + ours).where(~center.is_zero, of_zeros)
        return self._shaped(Bound(Scaled.of(logs), ours, allowed))

    def sizes(self, form: FloatFormat) -> Scaled:
        return abs(self.center())

    def may_overflow(self, form: FloatFormat) -> Flags:
        """Where terms cancel, a rounded sum may be zero or negative."""
        if not self.model.has_signs:
            return np.zeros(self._shape, bool)
        return ~np.isfinite(self.bound(form).allowed.mantissa)

    def precise(self, exactly: bool) -> list[Precise]:
        values = super().precise(exactly)
        with working_precision(PRECISE_BITS):
            logs = [arb(x - 1).log1p() if abs(x - 1) * 2 < 1 else arb(x).log() for x in values]
            return [dyadic(log.mid()) if x else None for x, log in zip(values, logs, strict=True)]


def word_values(model: Model, words: Sequence[Word], *, log: bool = False) -> Values:
    """With a row for each word."""
    shape = len(words), *model.f.value_shape
    return (LogValues if log else Values)(model, model.places(words), shape)
