"""How often a sentence is expected to use each part of a back-off model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from exactwfa.compression.backoff.balls import Floats, group_sums
from exactwfa.compression.backoff.chain import Chain
from exactwfa.compression.backoff.sentences import require_distribution
from exactwfa.compression.backoff.states import States
from exactwfa.ngrams.tables import Tables


@dataclass(frozen=True, eq=False)
class Uses:
    """Means per sentence, in floating point, with each state divided by its sum."""

    visits: Floats  # of each context; they add up to the tokens of a sentence, with its end
    ngrams: Floats  # of each node; 0 if it is not listed
    backoffs: Floats  # of each context


def expected_uses(tables: Tables) -> Uses:
    states = States(tables)
    require_distribution(states)
    visits = Chain(states).visits()
    trie = tables.trie
    arcs = states.arcs
    masses = np.divide(visits, states.sums, out=np.zeros(len(visits)), where=states.is_reachable)
    ngrams = np.maximum(arcs.flows(masses), 0)
    passed, _ = arcs.passed_on(masses)
    _, backed_off = arcs.sums(arcs.weights)
    backoffs = np.zeros(len(visits))
    np.divide(passed * backed_off, arcs.backoffs, out=backoffs, where=arcs.backoffs > 0)
    # A node that is not listed stands for a back-off weight and its suffix.
    for order in range(trie.order, 1, -1):
        nodes = trie.starts[order] + (~tables.is_listed[trie.level(order)]).nonzero()[0]
        backoffs += group_sums(ngrams[nodes], trie.parent[nodes], trie.n_contexts)
        ngrams += group_sums(ngrams[nodes], trie.suffix[nodes], trie.n_nodes)
        ngrams[nodes] = 0
    return Uses(visits, ngrams, np.maximum(backoffs, 0))
