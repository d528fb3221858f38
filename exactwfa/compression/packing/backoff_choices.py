"""A back-off model as choices: each context picks a word that it lists, or else escapes.

The escape is the back-off weight times the probability that the suffix gives to all other words. A
state sums to 1 if its choices do. All arithmetic here has the same bits on every machine, since
`bincount` adds in the order of its input.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from exactwfa.compression.packing.array_coding import Integers
from exactwfa.compression.packing.backoff_ngrams import places_in_groups
from exactwfa.compression.packing.portable_logs import Floats, exp10, log10
from exactwfa.limits import MAX_LEFTOVERS, require_at_most
from exactwfa.ngrams.trie import ABSENT, START, Trie

# A difference that is less than this share of its terms has lost too many digits.
_CANCELLED = 1e-4


@dataclass(frozen=True, eq=False)
class Level:
    """The n-grams of one order, and their contexts. Nodes are numbered within their order."""

    trie: Trie
    order: int

    @property
    def n_contexts(self) -> int:
        return self.trie.starts[self.order] - self.trie.starts[self.order - 1]

    @cached_property
    def parent(self) -> Integers:
        return self.trie.parent[self.trie.level(self.order)] - self.trie.starts[self.order - 1]

    @cached_property
    def suffix(self) -> Integers:
        return self.trie.suffix[self.trie.level(self.order)] - self.trie.starts[self.order - 1]

    @cached_property
    def counts(self) -> Integers:
        """The children of each context."""
        return np.bincount(self.parent, minlength=self.n_contexts)

    @cached_property
    def is_predicted(self) -> NDArray[np.bool_]:
        start = self.trie.numbers.get(START, ABSENT)
        return np.not_equal(self.trie.last_word[self.trie.level(self.order)], start)

    def sums(self, values: Floats) -> Floats:
        """Over the children of each context."""
        return np.bincount(self.parent, values, self.n_contexts).astype(np.float64)


def levels_of(trie: Trie) -> list[Level]:
    return [Level(trie, order) for order in range(1, trie.order + 1)]


@dataclass(frozen=True, eq=False)
class Layer:
    """The states of one level, each of which sums to 1."""

    level: Level
    logs: Floats  # of each n-gram, listed or not
    outside: Floats  # for each context, the probability of the words that are not its children

    @cached_property
    def probabilities(self) -> Floats:
        return exp10(self.logs) * self.level.is_predicted

    def left_by(self, above: Level) -> Floats:
        """For each context above, the probability after its suffix of all but its children."""
        level = self.level
        whole = level.sums(self.probabilities)[level.suffix]
        left = whole - above.sums(self.probabilities[above.suffix])
        has_all = above.counts == level.counts[level.suffix]
        left[has_all] = 0
        outside = self.outside[level.suffix]
        doubtful = np.flatnonzero(~has_all & (left + outside < _CANCELLED * whole))
        left[doubtful] = self._added_up(above, doubtful)
        return left + outside

    def _added_up(self, above: Level, contexts: Integers) -> Floats:
        """The probabilities of the children of each suffix that the context itself lacks."""
        level = self.level
        suffixes = level.suffix[contexts]
        sizes = level.counts[suffixes]
        require_at_most(
            MAX_LEFTOVERS, int(sizes.sum()), "terms in the sums of nearly full contexts"
        )
        owners = np.repeat(np.arange(len(contexts)), sizes)
        nodes = (np.cumsum(level.counts) - level.counts)[suffixes][owners] + places_in_groups(sizes)
        first = level.trie.starts[level.order]
        children = level.trie.child(first + contexts[owners], level.trie.last_word[first + nodes])
        terms = self.probabilities[nodes] * (children == ABSENT)
        return np.bincount(owners, terms, len(contexts)).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Shorter:
    """What the next shorter contexts give to the n-grams and contexts of a level."""

    level: Level
    logs: Floats  # of the suffix of each n-gram
    probabilities: Floats
    outside: Floats  # for each context, to the words that are not its children
    unlisted: Floats  # for each context, to the words that it does not list

    @staticmethod
    def of(level: Level, below: Layer | None, is_listed: NDArray[np.bool_]) -> Shorter:
        if below is None:
            zeros = np.zeros(len(level.parent))
            return Shorter(level, zeros, zeros, np.zeros(1), np.zeros(1))
        probabilities = below.probabilities[level.suffix]
        outside = below.left_by(level)
        unlisted = outside + level.sums(probabilities * ~is_listed)
        return Shorter(level, below.logs[level.suffix], probabilities, outside, unlisted)

    def layer(self, logs: Floats, log_backoffs: Floats) -> Layer:
        """The states with these weights. An n-gram that is not listed has NaN."""
        filled_in = np.where(np.isnan(logs), log_backoffs[self.level.parent] + self.logs, logs)
        outside = exp10(log_backoffs + log10(self.outside))
        return Layer(self.level, filled_in, outside)


def log_totals(level: Level, logs: Floats, log_escapes: Floats) -> Floats:
    """The logarithm of the sum of each context's choices, or 0 where it has none."""
    listed = exp10(np.where(np.isnan(logs), -np.inf, logs)) * level.is_predicted
    totals = level.sums(listed) + exp10(log_escapes)
    return log10(np.where(totals > 0, totals, 1))
