"""The words and n-grams of a packed back-off model.

The suffix of a node's child is a child of the node's suffix. So the children of a node are a subset
of those candidates, and are written as the gaps between their places. Candidates that have many
children themselves come first, since they are the likely ones.

The n-grams include all prefixes and suffixes, whether they are listed or not. After the order of
the model, each order from 2 up has the number of children of each shorter n-gram, and then their
last words, as those gaps. The list of candidates starts with </s>, and goes on with the n-grams
that have most children.
"""

from __future__ import annotations

import lzma
import re
from itertools import pairwise

import numpy as np

from exactwfa.compression.packing.array_coding import (
    ArrayReader,
    ArrayWriter,
    Integers,
    bit_lengths,
)
from exactwfa.compression.packing.coding import require
from exactwfa.limits import MAX_NGRAM_ORDER, require_at_most
from exactwfa.ngrams.trie import ABSENT, END, ROOT, START, Trie

_FILTERS = [{"id": lzma.FILTER_LZMA2, "dict_size": 1 << 22, "lc": 4, "pb": 0}]
_SEPARATOR = re.compile(rb"[ \t\r\0]")  # ARPA text cannot hold a word with one of these


def packed_words(words: tuple[str, ...]) -> bytes:
    return lzma.compress("\n".join(words).encode(), lzma.FORMAT_RAW, filters=_FILTERS)


def unpacked_words(data: bytes, limit: int) -> tuple[str, ...]:
    decompressor = lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=_FILTERS)
    try:
        text = decompressor.decompress(data, limit + 1)
        require_at_most(limit, len(text), "bytes of words for a packed file of this size")
        words = tuple(text.decode().split("\n"))
    except (lzma.LZMAError, UnicodeDecodeError):
        require(False)
    require(decompressor.eof and not decompressor.unused_data)
    require(all(words) and not _SEPARATOR.search(text) and START in words and END in words)
    require(all(first < second for first, second in pairwise(words)))
    return words


def places_in_groups(sizes: Integers) -> Integers:
    """0, 1, ... within each of the consecutive groups that have these sizes."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


class _Growth:
    """What both sides know while the trie grows by one order at a time."""

    def __init__(self, words: tuple[str, ...]) -> None:
        self._is_end = np.array([word == END for word in words])
        # These describe the nodes of the highest order so far. Nodes are numbered in their order.
        self.parent = np.zeros(len(words), np.int64)
        self.suffix = np.zeros(len(words), np.int64)
        self.last_word = np.arange(len(words))
        self._family_sizes = np.array([len(words)])  # the children of each node one order lower
        self._word_counts: Integers | None = None  # the children of each unigram

    @property
    def n_candidates(self) -> Integers:
        return self._family_sizes[self.suffix]

    def count_contexts(self) -> Integers:
        siblings = self._family_sizes[self.parent]
        return 32 * bit_lengths(self.n_candidates) + bit_lengths(siblings) // 2

    def gap_contexts(self, counts: Integers) -> Integers:
        """How sparse the children are, how many there are, and how far along them a gap is."""
        sparseness = bit_lengths(self.n_candidates // np.maximum(counts, 1))
        family = 8 * sparseness + np.minimum(bit_lengths(counts) // 2, 7)
        eighth = 8 * places_in_groups(counts) // np.repeat(counts, counts)
        return 8 * np.repeat(family, counts) + eighth

    def ranked(self, counts: Integers) -> Integers:
        """The nodes, with the likeliest of each family first."""
        if self._word_counts is None:
            self._word_counts = counts
        is_end = self._is_end[self.last_word]
        return np.lexsort((-self._word_counts[self.last_word], -counts, ~is_end, self.parent))

    def first_candidates(self, counts: Integers) -> Integers:
        """For each child, where its candidates start among the ranked nodes."""
        starts = np.cumsum(self._family_sizes) - self._family_sizes
        return np.repeat(starts[self.suffix], counts)

    def grow(self, counts: Integers, suffix: Integers) -> None:
        self.parent = np.repeat(np.arange(len(counts)), counts)
        self.suffix = suffix
        self.last_word = self.last_word[suffix]
        self._family_sizes = counts


def _sorted_in_families(values: Integers, counts: Integers) -> Integers:
    """The values are nodes of the same order as those whose children are counted."""
    offsets = np.repeat(np.arange(len(counts)) * len(counts), counts)
    return np.sort(offsets + values) - offsets


def packed_ngrams(trie: Trie) -> bytes:
    writer = ArrayWriter()
    writer.number(trie.order)
    growth = _Growth(trie.words)
    for order in range(2, trie.order + 1):
        first = trie.starts[order - 1]
        suffix = trie.suffix[trie.level(order)] - first
        counts = np.bincount(trie.parent[trie.level(order)] - first, minlength=len(growth.parent))
        writer.numbers(counts, growth.count_contexts())
        ranks = np.argsort(growth.ranked(counts))
        places = _sorted_in_families(ranks[suffix], counts) - growth.first_candidates(counts)
        gaps = np.where(places_in_groups(counts) == 0, places, places - np.roll(places, 1) - 1)
        writer.numbers(gaps, growth.gap_contexts(counts))
        growth.grow(counts, suffix)
    return writer.encoded()


def unpacked_ngrams(data: bytes, words: tuple[str, ...], limit: int) -> Trie:
    reader = ArrayReader(data)
    highest = reader.number()
    require(1 <= highest <= MAX_NGRAM_ORDER)
    growth = _Growth(words)
    keys = [np.array([ABSENT]), np.arange(len(words))]
    starts = [ROOT, 1, 1 + len(words)]
    for _ in range(2, highest + 1):
        counts = reader.numbers(growth.count_contexts())
        require(bool(np.all(counts <= growth.n_candidates)))
        n_nodes = starts[-1] + int(counts.sum())
        require_at_most(limit, n_nodes, "n-grams for a packed file of this size")
        passed = np.append(0, np.cumsum(reader.numbers(growth.gap_contexts(counts)) + 1))
        places = passed[1:] - np.repeat(passed[np.cumsum(counts) - counts], counts) - 1
        require(bool(np.all(places < np.repeat(growth.n_candidates, counts))))
        suffix = growth.ranked(counts)[growth.first_candidates(counts) + places]
        growth.grow(counts, _sorted_in_families(suffix, counts))
        keys.append((starts[-2] + growth.parent) * len(words) + growth.last_word)
        starts.append(n_nodes)
    reader.require_end()
    return Trie(words, np.concatenate(keys), tuple(starts))
