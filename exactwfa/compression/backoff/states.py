"""The states of a back-off model: their sums, and which of them a sentence can reach."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from exactwfa.compression.backoff.arcs import Arcs, DirectLeftovers
from exactwfa.compression.backoff.balls import Balls, Floats, Mask, Values, group_sums
from exactwfa.errors import LimitError
from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import END, ROOT, START, Nodes


class States:
    """A state is a context. Its sum is over all words but <s>, which is never predicted."""

    def __init__(self, tables: Tables) -> None:
        trie = tables.trie
        self.trie = trie
        self.start = trie.numbers[START] + 1 if START in trie.numbers and trie.order > 1 else ROOT
        with np.errstate(invalid="ignore", over="ignore"):
            self.log_backoffs = Balls.of_decimals(tables.log_backoffs.copy())
            self.logs = self._filled_in(tables)
            self.logs[self.ends_in(START)] = -np.inf
            self.logs.middle[ROOT] = -np.inf
            weights = self.logs.power_of_ten()
            backoffs = self.log_backoffs.power_of_ten()
            direct = DirectLeftovers.of(trie, weights.middle)
        self.is_positive = self.logs.middle > -np.inf
        self.backs_off = self.log_backoffs.middle > -np.inf
        self.arcs = Arcs(trie, weights.middle, backoffs.middle, direct)
        self.enclosed_arcs = Arcs(trie, weights, backoffs, direct)

    def _filled_in(self, tables: Tables) -> Balls:
        trie = self.trie
        logs = Balls.of_decimals(tables.log_probabilities.copy())
        for order in range(2, trie.order + 1):
            nodes = trie.starts[order] + (~tables.is_listed[trie.level(order)]).nonzero()[0]
            logs[nodes] = self.log_backoffs[trie.parent[nodes]] + logs[trie.suffix[nodes]]
        return logs

    def ends_in(self, word: str) -> Mask:
        """For each node, whether this is its last word."""
        if word not in self.trie.numbers:
            return np.zeros(self.trie.n_nodes, bool)
        return np.equal(self.trie.last_word, self.trie.numbers[word])

    @cached_property
    def sums(self) -> Floats:
        """In floating point."""
        own, backed_off = self.arcs.sums(self.arcs.weights)
        return own + backed_off

    @cached_property
    def log_sums(self) -> Floats:
        """To base 10, like the tables."""
        with np.errstate(divide="ignore"):
            return np.log10(self.sums)

    @cached_property
    def enclosed_sums(self) -> tuple[Balls, Balls]:
        """The sum of each state, and the part of it that comes from backing off."""
        own, backed_off = self.enclosed_arcs.sums(self.enclosed_arcs.weights)
        return own + backed_off, backed_off

    def positive_sums(self, needed: Mask) -> Balls:
        """The sums, which are proven to be positive and finite where they are needed."""
        sums, _ = self.enclosed_sums
        is_lost = needed & ~((sums.middle > 2 * sums.radius) & np.isfinite(sums.middle))
        if is_lost.any():
            cause = "are too large or too small for sums in double precision"
            raise LimitError(f"the weights after {self.name(int(is_lost.argmax()))} {cause}")
        return sums

    @cached_property
    def targets(self) -> Nodes:
        """The state after each node. After </s> it is `n_contexts`, which is no state."""
        count = self.trie.n_contexts
        targets = np.append(np.arange(count), self.trie.suffix[count:])
        targets[self.ends_in(END)] = count
        return targets

    def arrivals(self, flows: Values) -> Values:
        """The mass that these flows through the nodes bring to each state."""
        return group_sums(flows, self.targets, self.trie.n_contexts + 1)[:-1]

    @cached_property
    def support(self) -> Arcs[Floats]:
        """Each positive weight is made 1. Its sums count words, and so they are exact."""
        weights = self.is_positive.astype(np.float64)
        backoffs = self.backs_off.astype(np.float64)
        return Arcs(self.trie, weights, backoffs, self.arcs.direct)

    def has_word_in(self, nodes: Mask) -> Mask:
        """For each state, whether a word of positive probability goes through one of the nodes."""
        own, backed_off = self.support.sums(self.support.weights * nodes)
        return own + backed_off > 0

    def layers(self, state: int) -> Iterator[Mask]:
        """The states whose shortest way from this one has 0 words, 1 word, and so on."""
        layer = np.arange(self.trie.n_contexts) == state
        seen = layer
        while layer.any():
            yield layer
            layer = (self.arrivals(self.support.flows(layer.astype(np.float64))) > 0) & ~seen
            seen = seen | layer

    @cached_property
    def is_reachable(self) -> Mask:
        reached = np.zeros(self.trie.n_contexts, bool)
        for layer in self.layers(self.start):
            reached |= layer
        return reached

    def name(self, state: int) -> str:
        """For a message."""
        words = self.trie.ngram(state)
        return f"the context {' '.join(words)!r}" if words else "the empty context"
