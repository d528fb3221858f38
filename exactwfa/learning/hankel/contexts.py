"""One side of an empirical Hankel block: which of its words stand next to each place of a sample.

An anchored context is all that lies between the place and the edge of its word. A free context is
any part of that which touches the place. Both kinds are trees, read one letter at a time: free
contexts from the place outwards, anchored ones from the edge inwards.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from exactwfa.learning.hankel.samples import Array, Sample
from exactwfa.types import Symbol, Word

Letters = tuple[int, ...]


class Side(NamedTuple):
    is_left: bool
    is_anchored: bool

    @property
    def step(self) -> int:
        return 1 if self.is_left == self.is_anchored else -1

    def origins(self, sample: Sample) -> Array:
        if not self.is_anchored:
            return np.arange(len(sample.weights))
        return sample.starts if self.is_left else sample.ends

    def letters(self, sample: Sample, places: Array) -> Array:
        """The next letters in the direction of reading."""
        return sample.letters[places + (self.step > 0)]


@dataclass(frozen=True)
class Contexts:
    """`paths` are the contexts in the order of reading. A free one may end in the mark k."""

    side: Side
    k: int
    paths: Sequence[Letters]

    @cached_property
    def _tree(self) -> tuple[Array, csr_array]:
        """The children of each node, and which contexts a place has if it stops at that node."""
        nodes: dict[Letters, int] = {(): 0}
        for path in self.paths:
            for length in range(1, len(path) + 1):
                nodes.setdefault(path[:length], len(nodes))
        children = np.full((len(nodes), self.k + 2), -1, np.int32)
        column = {path: j for j, path in enumerate(self.paths)}
        pairs = []
        for path, node in nodes.items():
            if path:
                children[nodes[path[:-1]], path[-1]] = node
            # A place with a free context also has each shorter one.
            held = [path] if self.side.is_anchored else (path[:i] for i in range(len(path) + 1))
            pairs += [(node, column[part]) for part in held if part in column]
        down, across = np.array(pairs, np.intp).reshape(-1, 2).T
        shape = (len(nodes) + 1, len(self.paths))  # the last node stands for no context
        return children, csr_array((np.ones(len(pairs), np.int64), (down, across)), shape)

    def of_places(self, sample: Sample) -> tuple[Array, csr_array]:
        """A node for each place, and the 0/1 matrix from nodes to contexts."""
        children, contexts = self._tree
        side = self.side
        found = np.full(len(sample.weights), len(children), np.int32)
        origins = places = side.origins(sample)
        nodes = np.zeros(len(places), np.int32)
        # All places walk down the tree together. Each keeps the last node that it reached.
        while len(places):
            found[places if side.is_anchored else origins] = nodes
            is_inside = (places >= 0) & (places < len(found))
            nodes = children[nodes, side.letters(sample, places * is_inside)]
            alive = ((nodes >= 0) & is_inside).nonzero()[0]
            origins = origins[alive]
            places = places[alive] + side.step
            nodes = nodes[alive]
        return found, contexts

    def words(self, alphabet: Sequence[Symbol]) -> tuple[Word, ...]:
        """From left to right, for contexts without a mark."""
        return tuple(tuple(alphabet[a] for a in path[:: self.side.step]) for path in self.paths)


def with_whole_words(contexts: Contexts, words: Iterable[Letters]) -> Contexts:
    """Add, for each place of these words, all that lies between it and the edge of the word."""
    side = contexts.side
    mark = () if side.is_anchored else (contexts.k,)
    parts = (w[:i] if side.is_left else w[i:] for w in words for i in range(len(w) + 1))
    paths = [*contexts.paths, *(part[:: side.step] + mark for part in parts)]
    return Contexts(side, contexts.k, list(dict.fromkeys(paths)))


def frequent_contexts(
    sample: Sample, side: Side, size: int, max_length: int, *, with_marks: bool
) -> Contexts:
    """The commonest, shorter ones first among equals. Context 0 is the whole-word one for the
    empty word: the root if anchored, and with marks the mark alone."""
    with_marks = with_marks and not side.is_anchored
    levels = list(_levels(sample, side, size, max_length, with_marks))
    weights = np.concatenate([weights for _, weights in levels])
    paths = [path for level, _ in levels for path in level]
    chosen = [paths[i] for i in np.sort(np.argsort(-weights, kind="stable")[:size])]
    first: list[Letters] = [(sample.k,)] if with_marks else []
    return Contexts(side, sample.k, list(dict.fromkeys(first + chosen)))


def _levels(
    sample: Sample, side: Side, size: int, max_length: int, with_marks: bool
) -> Iterator[tuple[list[Letters], Array]]:
    """Only what is among the commonest so far can have extensions among the commonest."""
    width = sample.k + 2
    places = side.origins(sample)
    weights = sample.weights[places]
    nodes = np.zeros(len(places), np.intp)
    paths: list[Letters] = [()]
    best = np.array([np.inf])
    yield paths, best
    for _ in range(max_length):
        letters = side.letters(sample, places)
        # One integer stands for a context and the letter that extends it.
        keys = nodes * width + letters
        counts = np.bincount(keys, weights, len(paths) * width)
        # No context has an unknown symbol, nor the mark unless that is asked for.
        first_barred = sample.k + 1 if with_marks else sample.k
        counts.reshape(-1, width)[:, first_barred:] = 0
        best = np.sort(np.concatenate([best, counts[counts > 0]]))[::-1][:size]
        kept = ((counts > 0) & (counts >= best[-1])).nonzero()[0]
        # Ties at the threshold may leave too many, and then the first ones stay.
        kept = np.sort(kept[np.argsort(-counts[kept], kind="stable")[:size]])
        if not len(kept):
            return
        paths = [(*paths[key // width], key % width) for key in kept.tolist()]
        yield paths, counts[kept]
        node_of = np.full(len(counts), -1)
        node_of[kept] = np.arange(len(kept))
        nodes = node_of[keys]
        alive = np.flatnonzero((nodes >= 0) & (letters != sample.k))
        places = places[alive] + side.step
        weights = weights[alive]
        nodes = nodes[alive]
