"""Sums over every word after every context, in time that is linear in the number of n-grams.

A word after the context h is a child of h in the trie, or else a child of a suffix of h. The
children of the suffix s whose words h lacks are the *leftovers* of h. Since the trie is closed
under suffixes, the words that h backs off for are its leftovers and those that s backs off for.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic

import numpy as np

from exactwfa.compression.backoff.balls import Floats, Values, group_sums
from exactwfa.limits import MAX_LEFTOVERS, require_at_most
from exactwfa.ngrams.trie import ABSENT, ROOT, Nodes, Trie

# Leftovers are summed as all children of the suffix, less those that the context has too. Below
# this share the difference loses too many digits, which a large back-off weight would then show.
_LEAST_SHARE = 2.0**-10


@dataclass(frozen=True, eq=False)
class DirectLeftovers:
    """The contexts whose leftovers are summed one by one. The root, which has none, is one."""

    contexts: Nodes
    owners: Nodes  # for each leftover, a place in `contexts`
    nodes: Nodes

    @staticmethod
    def of(trie: Trie, weights: Floats) -> DirectLeftovers:
        count = trie.n_contexts
        whole = group_sums(weights, trie.parent, count)[trie.suffix[:count]]
        shared = group_sums(weights[trie.suffix], trie.parent, count)
        is_direct = whole - shared < _LEAST_SHARE * whole
        is_direct[ROOT] = True
        contexts = is_direct.nonzero()[0]
        suffixes = trie.suffix[contexts]
        first = trie.keys.searchsorted(suffixes * len(trie.words))
        sizes = trie.keys.searchsorted((suffixes + 1) * len(trie.words)) - first
        require_at_most(MAX_LEFTOVERS, int(sizes.sum()), "backed-off words to add up one by one")
        owners = np.repeat(np.arange(len(contexts)), sizes)
        nodes = np.arange(len(owners)) + (first - (sizes.cumsum() - sizes))[owners]
        is_left = trie.child(contexts[owners], trie.last_word[nodes]) == ABSENT
        return DirectLeftovers(contexts, owners[is_left], nodes[is_left])


@dataclass(frozen=True, eq=False)
class Arcs(Generic[Values]):
    """The weights of a model, as floats or as balls. They are not divided by the states' sums."""

    trie: Trie
    weights: Values  # of each node; 0 for the root and for <s>
    backoffs: Values  # of each context
    direct: DirectLeftovers

    def sums(self, terms: Values, extra: Values | None = None) -> tuple[Values, Values]:
        """For each context, the sum over its children, and that over the words it backs off for.

        A word counts with the term of its node, times the back-off weights on the way there.
        `extra` is added to the second sum of each context, and longer contexts inherit it.
        """
        trie = self.trie
        direct = self.direct
        count = trie.n_contexts
        own = group_sums(terms, trie.parent, count)
        leftovers = own[trie.suffix[:count]] - group_sums(terms[trie.suffix], trie.parent, count)
        leftovers[direct.contexts] = group_sums(
            terms[direct.nodes], direct.owners, len(direct.contexts)
        )
        backed_off = self.backoffs * leftovers
        return own, self.from_suffixes(backed_off if extra is None else backed_off + extra)

    def from_suffixes(self, values: Values) -> Values:
        """Solve x(h) = values(h) + backoff(h) x(suffix of h), in place."""
        for order in range(2, self.trie.order):  # the root backs off for no word
            level = self.trie.level(order)
            values[level] = values[level] + self.backoffs[level] * values[self.trie.suffix[level]]
        return values

    def passed_on(self, masses: Values) -> tuple[Values, Values]:
        """What each context passes to its leftovers; and the same with 0 where they are direct."""
        trie = self.trie
        passed = self.backoffs * masses
        for order in range(trie.order - 1, 1, -1):
            level = trie.level(order)
            below = trie.level(order - 1)
            arriving = group_sums(passed[level], trie.suffix[level], below.stop)
            passed[below] = passed[below] + self.backoffs[below] * arriving[below]
        subtracting = passed.copy()
        subtracting[self.direct.contexts] = 0
        return passed, subtracting

    def flows(self, masses: Values) -> Values:
        """The mass through each node, if each context sends its mass times each word's weight."""
        trie = self.trie
        direct = self.direct
        count = trie.n_contexts
        passed, subtracting = self.passed_on(masses)
        offered = masses + group_sums(subtracting, trie.suffix[:count], count)
        flows = offered[trie.parent]
        # Only a node below the highest order is a suffix or a leftover.
        taken = group_sums(subtracting[trie.parent], trie.suffix, count)
        given = group_sums(passed[direct.contexts[direct.owners]], direct.nodes, count)
        flows[:count] = flows[:count] - taken + given
        return flows * self.weights
