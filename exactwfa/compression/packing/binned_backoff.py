"""A back-off model in bins, and the bytes that hold it.

The data start with three little-endian 32-bit numbers: the *fineness*, from 0 to 3000, and the
bytes of the first two of the three parts that follow.

1. The words are sorted, joined by line feeds, and compressed as raw LZMA2 with a dictionary of 4
   MiB.
2. The n-grams are specified in `backoff_ngrams.py`.
3. The values are specified in `backoff_values.py`, with the escapes of `backoff_choices.py`.

The last two parts are each the words of a range coder, and hold arrays in the code of
`array_coding.py`. The decoder uses only integers and the operations that IEEE 754 defines exactly,
in a fixed order, with its own series for powers and logarithms (`portable_logs.py`). So it gives
the same bits on every machine.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exactwfa.compression.packing import backoff_ngrams, backoff_values
from exactwfa.compression.packing.array_coding import ArrayReader, ArrayWriter, Integers
from exactwfa.compression.packing.backoff_choices import Shorter, levels_of, log_totals
from exactwfa.compression.packing.backoff_values import (
    BINNED,
    COEFFICIENT_UNIT,
    FINEST,
    LARGEST_BINNED,
    UNLISTED,
    VALUE_OF_KIND,
    Source,
)
from exactwfa.compression.packing.coding import require
from exactwfa.compression.packing.portable_logs import Floats, log10
from exactwfa.limits import MAX_NGRAMS, MAX_PACKED_NUMBERS, MAX_PACKED_NUMBERS_PER_BYTE
from exactwfa.ngrams.tables import Tables

_HEAD = struct.Struct("<III")  # the fineness, and the bytes of the words and of the n-grams
_FRAME = 10  # bytes that every packed file has around its data
_FITTED = 20_000  # values are enough to fit a prediction
_OUTLIER = -20  # a logarithm below this would spoil the fit
_RIDGE = 1e-3  # keeps the coefficients small where features agree


@dataclass(frozen=True, eq=False)
class BinnedBackoff:
    tables: Tables  # as they are decoded
    fineness: int
    data: bytes

    @property
    def size(self) -> int:
        """The bytes of the whole file."""
        return len(self.data) + _FRAME

    def is_decoded_as(self, tables: Tables) -> bool:
        ours = self.tables
        return (
            (ours.trie.words, ours.trie.starts) == (tables.trie.words, tables.trie.starts)
            and np.array_equal(ours.trie.keys, tables.trie.keys)
            and np.array_equal(ours.log_probabilities, tables.log_probabilities, equal_nan=True)
            and np.array_equal(ours.log_backoffs, tables.log_backoffs)
        )


@dataclass(frozen=True, eq=False)
class _Original:
    """The source that answers from true logarithms, and writes its answers down."""

    logs: Floats
    writer: ArrayWriter

    def kinds(self, contexts: Integers) -> Integers:
        kinds = np.where(np.isnan(self.logs), UNLISTED, BINNED)
        for kind in range(UNLISTED + 1, len(VALUE_OF_KIND)):
            kinds[self.logs == VALUE_OF_KIND[kind]] = kind
        self.writer.numbers(kinds, contexts)
        return kinds

    def coefficients(self, places: Integers, features: Sequence[Floats]) -> Integers:
        sample = slice(None, None, 1 + len(places) // _FITTED)
        logs = self.logs[places[sample]]
        rows = np.stack([feature[sample] for feature in features], axis=1)[logs > _OUTLIER]
        gram = rows.T @ rows + _RIDGE * np.eye(len(features))
        fitted = np.linalg.solve(gram, rows.T @ np.minimum(logs[logs > _OUTLIER], 0))
        coefficients: Integers = np.rint(fitted * COEFFICIENT_UNIT).astype(np.int64)
        self.writer.signed(coefficients, np.zeros_like(coefficients))
        return coefficients

    def bins(
        self, places: Integers, centres: Floats, steps: Floats, contexts: Integers
    ) -> Integers:
        logs = np.clip(self.logs[places], -LARGEST_BINNED, LARGEST_BINNED)
        bins: Integers = np.rint((logs - centres) / steps).astype(np.int64)
        self.writer.signed(bins, contexts)
        return bins


@dataclass(frozen=True, eq=False)
class _Originals:
    logs: list[Floats]  # by order, from 1
    log_escapes: list[Floats]
    writer: ArrayWriter

    def ngrams(self, order: int) -> Source:
        return _Original(self.logs[order - 1], self.writer)

    def escapes(self, order: int, contexts: Integers) -> Source:
        return _Original(self.log_escapes[order - 1][contexts], self.writer)


class Binning:
    """One model at any fineness. The work that does not depend on the fineness is done once."""

    def __init__(self, tables: Tables) -> None:
        self._trie = tables.trie
        self._levels = levels_of(tables.trie)
        self._logs: list[Floats] = []
        self._log_escapes: list[Floats] = []
        below = None
        totals = np.zeros(1)
        for level in self._levels:
            logs = tables.log_probabilities[tables.trie.level(level.order)]
            shorter = Shorter.of(level, below, ~np.isnan(logs))
            backoffs = tables.log_backoffs[tables.trie.level(level.order - 1)]
            if below is not None:  # whose states were divided by their sums
                backoffs = backoffs + totals[below.level.suffix]
            log_escapes = backoffs + log10(shorter.unlisted)
            totals = log_totals(level, logs, log_escapes)
            divided = logs - totals[level.parent] * level.is_predicted
            below = shorter.layer(divided, backoffs - totals)
            # A -99 is kept, unless its whole state is so small that it is no zero.
            is_kept = (logs == VALUE_OF_KIND[-1]) & (divided < _OUTLIER)
            self._logs.append(np.where(is_kept, logs, divided))
            self._log_escapes.append(log_escapes - totals)

    @cached_property
    def _structure(self) -> tuple[bytes, bytes]:
        words = backoff_ngrams.packed_words(self._trie.words)
        return words, backoff_ngrams.packed_ngrams(self._trie)

    def at(self, fineness: int) -> BinnedBackoff:
        writer = ArrayWriter()
        originals = _Originals(self._logs, self._log_escapes, writer)
        tables = backoff_values.decoded(self._levels, fineness, originals)
        words, ngrams = self._structure
        head = _HEAD.pack(fineness, len(words), len(ngrams))
        return BinnedBackoff(tables, fineness, head + words + ngrams + writer.encoded())


def unpacked(data: bytes) -> Tables:
    require(len(data) >= _HEAD.size)
    fineness, word_bytes, ngram_bytes = _HEAD.unpack_from(data)
    ngrams_start = _HEAD.size + word_bytes
    values_start = ngrams_start + ngram_bytes
    require(fineness <= FINEST and values_start <= len(data))
    limit = min(MAX_PACKED_NUMBERS + MAX_PACKED_NUMBERS_PER_BYTE * len(data), MAX_NGRAMS)
    words = backoff_ngrams.unpacked_words(data[_HEAD.size : ngrams_start], limit)
    trie = backoff_ngrams.unpacked_ngrams(data[ngrams_start:values_start], words, limit)
    reader = ArrayReader(data[values_start:])
    tables = backoff_values.decoded(levels_of(trie), fineness, backoff_values.Stored(reader))
    reader.require_end()
    return tables
