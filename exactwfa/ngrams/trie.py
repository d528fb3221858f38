"""A set of n-grams, held in arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactwfa import limits

Nodes: TypeAlias = NDArray[np.int64]

START = "<s>"
END = "</s>"
ROOT = 0  # the node of the empty n-gram
ABSENT = -1


@dataclass(frozen=True, eq=False)
class Trie:
    """It holds every word, and with each n-gram its prefix and its suffix.

    The nodes are numbered by order, then by their parent, and then by their last word. So the
    children of a node are consecutive, and the unigram of word w is the node w + 1.
    """

    words: tuple[str, ...]  # sorted
    keys: Nodes  # parent * len(words) + last word, which increase; ABSENT for the root
    starts: tuple[int, ...]  # the first node of each order from 0 up, and the number of nodes

    @staticmethod
    def of(words: Sequence[str], ngrams: Sequence[Nodes]) -> tuple[Trie, list[Nodes]]:
        """The smallest trie with these n-grams, and the node of each.

        Each array of `ngrams` has a row of word numbers for each n-gram.
        """
        keys = [np.array([ABSENT]), np.arange(len(words))]
        starts = [ROOT, 1, 1 + len(words)]
        # Entry (i, j) is the node of the piece of n-gram i, of the current order, that starts at j.
        pieces = [np.add(rows, 1, dtype=np.int64) for rows in ngrams]
        for order in range(2, max(rows.shape[1] for rows in ngrams) + 1):
            longer = [k for k, rows in enumerate(ngrams) if rows.shape[1] >= order]
            for k in longer:  # first to the keys of the longer pieces, and then to their nodes
                pieces[k] = pieces[k][:, :-1] * len(words)
                pieces[k] += ngrams[k][:, order - 1 :]
            distinct = _distinct([pieces[k] for k in longer])
            for k in longer:
                pieces[k] = distinct.searchsorted(pieces[k])
                pieces[k] += starts[-1]
            keys.append(distinct)
            starts.append(starts[-1] + len(distinct))
            what = "n-grams, with their prefixes and suffixes"
            limits.require_at_most(limits.MAX_NGRAMS, starts[-1] - 1, what)
        return Trie(tuple(words), np.concatenate(keys), tuple(starts)), [x[:, 0] for x in pieces]

    @property
    def order(self) -> int:
        return len(self.starts) - 2

    @property
    def n_nodes(self) -> int:
        return self.starts[-1]

    @property
    def n_contexts(self) -> int:
        """The nodes below the highest order, which come first."""
        return self.starts[-2]

    def level(self, order: int) -> slice:
        return slice(self.starts[order], self.starts[order + 1])

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def parent(self) -> Nodes:
        """Each n-gram without its last word. The root has itself."""
        return np.maximum(self.keys // len(self.words), ROOT)

    @cached_property
    def last_word(self) -> Nodes:
        return np.append(ABSENT, self.keys[1:] % len(self.words))

    @cached_property
    def suffix(self) -> Nodes:
        """Each n-gram without its first word. The root has itself."""
        suffix = np.full(self.n_nodes, ROOT)
        for order in range(2, self.order + 1):
            level = self.level(order)
            suffix[level] = self.child(suffix[self.parent[level]], self.last_word[level])
        return suffix

    def child(self, nodes: Nodes, words: Nodes) -> Nodes:
        """Each n-gram followed by a word, or ABSENT."""
        wanted = nodes * len(self.words) + words
        places = np.minimum(self.keys.searchsorted(wanted), self.n_nodes - 1)
        return np.where(self.keys[places] == wanted, places, ABSENT)

    def rows(self, order: int) -> Nodes:
        """The word numbers of all n-grams of an order."""
        nodes = np.arange(self.starts[order], self.starts[order + 1])
        columns = []
        for _ in range(order):
            columns.append(self.last_word[nodes])
            nodes = self.parent[nodes]
        return np.stack(columns[::-1], axis=1)

    def ngram(self, node: int) -> tuple[str, ...]:
        if node == ROOT:
            return ()
        return (*self.ngram(int(self.parent[node])), self.words[self.last_word[node]])


def _distinct(arrays: Sequence[Nodes]) -> Nodes:
    """In increasing order. It sorts in place, and so takes far less memory than np.unique."""
    values = np.concatenate(arrays, axis=None)
    values.sort()
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return values[is_first]
