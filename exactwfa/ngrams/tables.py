"""The numbers of a back-off model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from exactwfa.ngrams.trie import Trie


@dataclass(frozen=True, eq=False)
class Tables:
    """Logarithms to base 10. Each stands for the shortest decimal that gives its double.

    After the context h, a word w has the probability of the n-gram hw if that is listed. If not, it
    has the back-off weight of h times its probability after the suffix of h.
    """

    trie: Trie
    log_probabilities: NDArray[np.float64]  # of each node; NaN if it is not listed, as the root is
    log_backoffs: NDArray[np.float64]  # of each context; 0 if none is given

    @cached_property
    def is_listed(self) -> NDArray[np.bool_]:
        """The other nodes are only there as prefixes or suffixes. Every unigram is listed."""
        return ~np.isnan(self.log_probabilities)

    @cached_property
    def filled_in(self) -> NDArray[np.float64]:
        """The logarithm of each node. Where it is not listed, it is a sum that was rounded."""
        trie = self.trie
        logs = self.log_probabilities.copy()
        logs[0] = 0
        for order in range(2, trie.order + 1):
            nodes = trie.starts[order] + (~self.is_listed[trie.level(order)]).nonzero()[0]
            logs[nodes] = self.log_backoffs[trie.parent[nodes]] + logs[trie.suffix[nodes]]
        return logs
