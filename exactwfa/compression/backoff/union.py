"""Two back-off models on one trie, so that they have the same states."""

from __future__ import annotations

import numpy as np

from exactwfa.ngrams.tables import Tables
from exactwfa.ngrams.trie import ABSENT, ROOT, Nodes, Trie


def on_one_trie(p: Tables, q: Tables) -> tuple[Tables, Tables]:
    """Each gives the scores that it gave. p itself is returned if it has all n-grams of q."""
    is_alike = p.trie.words == q.trie.words and p.trie.starts == q.trie.starts
    if is_alike and np.array_equal(p.trie.keys, q.trie.keys):
        return p, Tables(p.trie, q.log_probabilities, q.log_backoffs)
    places = _places(q.trie, p.trie)
    if places is not None:
        return p, _moved(q, p.trie, places)
    words = sorted({*p.trie.words, *q.trie.words})
    numbers = {word: number for number, word in enumerate(words)}
    ngrams = []
    for trie in p.trie, q.trie:
        renumbered = np.array([numbers[word] for word in trie.words])
        ngrams += [renumbered[trie.rows(order)] for order in range(1, trie.order + 1)]
    union, nodes = Trie.of(words, ngrams)
    ours = np.concatenate([[ROOT], *nodes[: p.trie.order]])
    theirs = np.concatenate([[ROOT], *nodes[p.trie.order :]])
    return _moved(p, union, ours), _moved(q, union, theirs)


def _places(part: Trie, whole: Trie) -> Nodes | None:
    """The node of `whole` for each node of `part`, if it has them all."""
    numbers = np.array([whole.numbers.get(word, ABSENT) for word in part.words])
    if part.order > whole.order or (numbers == ABSENT).any():
        return None
    places = np.full(part.n_nodes, ROOT)
    for order in range(1, part.order + 1):
        level = part.level(order)
        places[level] = whole.child(places[part.parent[level]], numbers[part.last_word[level]])
        if (places[level] == ABSENT).any():
            return None
    return places


def _moved(tables: Tables, trie: Trie, places: Nodes) -> Tables:
    """A new word has the probability 0. A new n-gram is not listed, and backs off with weight 1."""
    logs = np.full(trie.n_nodes, np.nan)
    logs[trie.level(1)] = -np.inf
    logs[places] = tables.log_probabilities
    backoffs = np.zeros(trie.n_contexts)
    backoffs[places[: tables.trie.n_contexts]] = tables.log_backoffs
    return Tables(trie, logs, backoffs)
