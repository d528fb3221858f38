"""The probabilities of a packed back-off model.

Each logarithm is predicted from what is already decoded. The error of the prediction is put in a
coarse bin, which tells how often the value is used, and then in a part of that bin whose width is
in proportion to the inverse root of those uses. The encoder runs the decoder, with a `Source` that
answers from the original model, so the two cannot differ.

The values come order by order. Each order has the kinds of its n-grams (in a bin, not listed, or a
logarithm of -inf, 0 or -99), then the kinds and bins of its *escapes*, and then the bins of its
n-grams. The escape of a context is its back-off weight times the probability that its suffix gives
to the words that the context does not list. A logarithm in a bin is the sum of three terms.

1. A linear prediction from what is already decoded, such as the logarithm of the suffix and the
   number of children. Its coefficients are stored in units of 1/256, for each of four sizes of
   context.
2. A whole multiple of 1/2.
3. A whole multiple of 1/(2m), where m is the odd number nearest to sqrt(u) 10^(fineness / 200), and
   at most 5,000,001. Here u estimates the uses of the value per token. It is the probability by the
   first two terms, times the decoded probability of the context.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from exactwfa.compression.packing.array_coding import (
    ArrayReader,
    Integers,
    bit_lengths,
    classes_of,
)
from exactwfa.compression.packing.backoff_choices import Layer, Level, Shorter, log_totals
from exactwfa.compression.packing.coding import require
from exactwfa.compression.packing.portable_logs import Floats, exp10, log10
from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import END, START

# The kinds of values. Beside -inf, ARPA files write -99 for a probability of zero.
BINNED, UNLISTED, _ZERO, _ONE, _KEPT_ZERO = range(5)
VALUE_OF_KIND = np.array([0, np.nan, -np.inf, 0, -99])
LARGEST_BINNED = 250  # a logarithm is brought within this of zero
COEFFICIENT_UNIT = 256
FINENESS_PER_DECADE = 200  # so much more makes the steps a tenth as wide
FINEST = 3000  # here any value with a use in 10^16 tokens has the narrowest bins

_COARSE_STEP = 0.5
_DECIMALS = 1e7  # the decoded logarithms are whole multiples of the inverse
_MOST_PARTS = 5_000_001  # of a coarse bin; narrower ones would be lost in those decimals
# Contexts with 1, 2 to 3, 4 to 15, and more words have separate predictions. These are bit lengths.
_GROUP_STARTS = np.array([2, 3, 5])
_LEAST_FEATURE = -12.0  # so that a probability of zero does not spoil a prediction
_LEAST_UNLISTED = 1e-12
_LEAST_SPARE = 0.01


class Source(Protocol):
    """Where the decoder gets the integers for some values."""

    def kinds(self, contexts: Integers) -> Integers:
        """The kind of each value."""

    def coefficients(self, places: Integers, features: Sequence[Floats]) -> Integers:
        """For the prediction of these values."""

    def bins(
        self, places: Integers, centres: Floats, steps: Floats, contexts: Integers
    ) -> Integers:
        """How many steps these values are from their centres."""


class Sources(Protocol):
    def ngrams(self, order: int) -> Source: ...

    def escapes(self, order: int, contexts: Integers) -> Source: ...


@dataclass(frozen=True)
class Stored:
    """A file is the source of all values, which it holds in the order in which they are needed."""

    reader: ArrayReader

    def ngrams(self, order: int) -> Source:
        return self

    def escapes(self, order: int, contexts: Integers) -> Source:
        return self

    def kinds(self, contexts: Integers) -> Integers:
        kinds = self.reader.numbers(contexts)
        require(bool(np.all(kinds < len(VALUE_OF_KIND))))
        return kinds

    def coefficients(self, places: Integers, features: Sequence[Floats]) -> Integers:
        return self.reader.signed(np.zeros(len(features), np.int64))

    def bins(
        self, places: Integers, centres: Floats, steps: Floats, contexts: Integers
    ) -> Integers:
        return self.reader.signed(contexts)


def decoded(levels: Sequence[Level], fineness: int, sources: Sources) -> Tables:
    """The model, with each state divided by its sum."""
    trie = levels[0].trie
    logs = np.full(trie.n_nodes, np.nan)
    log_backoffs = np.zeros(trie.n_contexts)
    below = None
    log_visits = np.zeros(1)  # an estimate for each context, per token
    for level in levels:
        is_highest = level.order == trie.order
        children = np.zeros_like(level.parent) if is_highest else levels[level.order].counts
        listed, backoffs, layer = _states(level, below, log_visits, children, sources, fineness)
        logs[trie.level(level.order)] = listed
        log_backoffs[trie.level(level.order - 1)] = backoffs
        log_visits = log_visits[level.parent] + np.maximum(layer.logs, _LEAST_FEATURE)
        if below is None:  # there are as many starts as ends
            log_visits[trie.numbers[START]] = log_visits[trie.numbers[END]]
        below = layer
    return Tables(trie, logs, log_backoffs)


def _rounded(logs: Floats) -> Floats:
    return np.rint(logs * _DECIMALS) / _DECIMALS + 0.0  # adding 0 turns -0 into 0


def _feature(values: Floats | Integers) -> Floats:
    return np.maximum(log10(values.astype(np.float64)), _LEAST_FEATURE)


def _states(
    level: Level,
    below: Layer | None,
    log_visits: Floats,
    children: Integers,
    sources: Sources,
    fineness: int,
) -> tuple[Floats, Floats, Layer]:
    """The logarithms of a level's n-grams and back-off weights, and the states that they make."""
    parent = level.parent
    ngrams = _Values(sources.ngrams(level.order), level.is_predicted.astype(np.int64), fineness)
    require(below is not None or bool(ngrams.is_listed.all()))
    shorter = Shorter.of(level, below, ngrams.is_listed)
    counts = level.sums(1.0 * (ngrams.is_listed & level.is_predicted)).astype(np.int64)
    covered = level.sums(shorter.probabilities * ngrams.is_listed)
    of_contexts = [log_visits, _feature(counts), _feature(covered)]

    # A context that lists nothing, or everything, has no use for a back-off weight.
    escaping = np.flatnonzero((counts > 0) & (shorter.unlisted > 0))
    escapes = _Values(sources.escapes(level.order, escaping), np.zeros_like(escaping), fineness)
    require(bool(escapes.is_listed.all()))
    unlisted = shorter.unlisted[escaping]
    features = [*(x[escaping] for x in of_contexts), _feature(unlisted)]
    log_escapes = np.full(level.n_contexts, -np.inf)
    log_escapes[escaping] = escapes.logs(features, counts[escaping], log_visits[escaping])

    # An interpolated model gives each word its backed-off share, and a part of what is spare.
    escape = exp10(log_escapes)
    backoff = np.minimum(escape / np.maximum(shorter.unlisted, _LEAST_UNLISTED), 1)
    spare = np.maximum(1 - escape - backoff * covered, _LEAST_SPARE) / np.maximum(counts, 1)
    of_contexts += [_feature(backoff), _feature(level.sums(children.astype(np.float64) + 1))]
    features = [
        *(x[parent] for x in of_contexts),
        _feature(backoff[parent] * shorter.probabilities + spare[parent]),
        np.maximum(shorter.logs, _LEAST_FEATURE),
        _feature(children + 1),
    ]
    logs = ngrams.logs(features, counts[parent], log_visits[parent])

    totals = log_totals(level, logs, log_escapes)
    is_divided = level.is_predicted & (ngrams.kinds != _KEPT_ZERO)
    logs = _rounded(np.minimum(logs - totals[parent] * is_divided, 0))
    backoffs = np.zeros(level.n_contexts)
    backoffs[escaping] = _rounded(log_escapes[escaping] - totals[escaping] - log10(unlisted))
    return logs, backoffs, shorter.layer(logs, backoffs)


class _Values:
    """The n-grams of a level, or the escapes of its contexts."""

    def __init__(self, source: Source, contexts: Integers, fineness: int) -> None:
        self._source = source
        self._fineness = fineness
        self.kinds = source.kinds(contexts)
        self.is_listed = self.kinds != UNLISTED

    def logs(self, features: list[Floats], counts: Integers, log_visits: Floats) -> Floats:
        """The counts of listed words, and the visits, are those of each value's context."""
        places = np.flatnonzero(self.kinds == BINNED)
        sizes = bit_lengths(counts[places])
        centres = self._predicted(places, features, _GROUP_STARTS.searchsorted(sizes, "right"))

        steps = np.full(len(places), _COARSE_STEP)
        rarity = np.clip(-(centres + log_visits[places]), 0, 15).astype(np.int64)
        coarse = self._source.bins(places, centres, steps, 16 * np.minimum(sizes, 6) + rarity)
        centres += coarse * _COARSE_STEP

        log_uses = log_visits[places] + np.minimum(centres, 0)
        wanted = exp10(log_uses / 2 + self._fineness / FINENESS_PER_DECADE)
        # An odd number of parts keeps a bin around the prediction itself.
        parts = 2 * (np.minimum(wanted, _MOST_PARTS) / 2).astype(np.int64) + 1
        split = np.flatnonzero(parts > 1)
        steps = _COARSE_STEP / parts[split]
        side = np.where(coarse == 0, np.minimum(sizes, 3), 4 + (coarse > 0))[split]
        contexts = 8 * classes_of(parts[split] // 2) + side
        centres[split] += steps * self._source.bins(places[split], centres[split], steps, contexts)

        require(bool(np.all(np.abs(centres) <= LARGEST_BINNED + 1)))
        logs = VALUE_OF_KIND[self.kinds]
        logs[places] = centres
        return logs

    def _predicted(self, places: Integers, features: list[Floats], groups: Integers) -> Floats:
        predictions = np.zeros(len(places))
        for group in np.flatnonzero(np.bincount(groups)):
            members = places[groups == group]
            columns = [np.ones(len(members)), *(feature[members] for feature in features)]
            coefficients = self._source.coefficients(members, columns) / COEFFICIENT_UNIT
            total = np.zeros(len(members))
            for column, coefficient in zip(columns, coefficients, strict=True):
                total += column * coefficient
            predictions[groups == group] = total
        return np.clip(predictions, -LARGEST_BINNED, 0)
