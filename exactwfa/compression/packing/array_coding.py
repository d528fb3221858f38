"""An adaptive entropy code for whole arrays of numbers.

It is the idea of `coding.py`, for millions of numbers: the counts of a context are brought up to
date after each batch, and not after each number, so that the range coder takes a batch in one call.

The numbers are below 2^33. One of 128 classes gives the bit length of a number and its three
leading bits. The classes of an array are coded context by context, with the prior count 1/64. A
batch has 4 numbers and a quarter of those before it. The other bits follow as they are, fifteen at
a time.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactwfa.compression.packing.coding import range_coder, require

Integers: TypeAlias = NDArray[np.int64]

_CLASSES = 128  # four for each bit length, which is enough for numbers below 2^33
_PRIOR = 1 / 64  # few classes occur in one context
_FIRST_BATCH = 4
_GROWTH = 4  # a later batch adds one part in so many to what was coded before
_PLAIN_BITS = 15  # at a time; two such pieces hold the rest of any number


def bit_lengths(values: Integers) -> Integers:
    return np.frexp(values)[1].astype(np.int64)


def classes_of(values: Integers) -> Integers:
    """A class holds the bit length of a number and its three leading bits."""
    rest = np.maximum(bit_lengths(values) - 3, 0)
    classes: Integers = 4 * rest + (values >> rest)
    return classes


def _batches(contexts: Integers) -> Iterator[tuple[Integers, NDArray[np.float64]]]:
    """The places of each batch, and the counts of its context, which the caller adds to."""
    places = np.argsort(contexts.astype(np.uint16), kind="stable")
    for group in np.split(places, np.flatnonzero(np.diff(contexts[places])) + 1):
        counts = np.full(_CLASSES, _PRIOR)
        start = 0
        while start < len(group):
            end = start + _FIRST_BATCH + start // _GROWTH
            yield group[start:end], counts
            start = end


def _rest_bits(classes: Integers) -> Integers:
    return np.maximum(classes // 4 - 1, 0)


def _pieces(rest: Integers) -> Iterator[tuple[int, Integers, NDArray[np.int32]]]:
    """The lowest bit of each piece, the numbers that have it, and how many values it takes."""
    for lowest in (0, _PLAIN_BITS):
        places = np.flatnonzero(rest > lowest)
        sizes = 1 << np.minimum(rest[places] - lowest, _PLAIN_BITS)
        yield lowest, places, sizes.astype(np.int32)


class ArrayWriter:
    """Each call starts with fresh counts. A context is a number below 2^16."""

    def __init__(self) -> None:
        stream = range_coder()
        self._models = stream.model
        self._encoder = stream.queue.RangeEncoder()

    def numbers(self, values: Integers, contexts: Integers) -> None:
        classes = classes_of(values)
        for places, counts in _batches(contexts):
            batch = classes[places].astype(np.int32)
            self._encoder.encode(batch, self._models.Categorical(counts, perfect=False))
            counts += np.bincount(batch, minlength=_CLASSES)
        for lowest, places, sizes in _pieces(_rest_bits(classes)):
            piece = (values[places] >> lowest) % sizes
            self._encoder.encode(piece.astype(np.int32), self._models.Uniform(), sizes)

    def signed(self, values: Integers, contexts: Integers) -> None:
        # 0, -1, 1, -2, ... are numbered 0, 1, 2, 3, ...
        self.numbers(np.where(values < 0, -2 * values - 1, 2 * values), contexts)

    def number(self, value: int) -> None:
        self.numbers(np.array([value]), np.array([0]))

    def encoded(self) -> bytes:
        return bytes(self._encoder.get_compressed().astype("<u4").tobytes())


class ArrayReader:
    """Its methods read what those of `ArrayWriter` write: a number for each context given."""

    def __init__(self, data: bytes) -> None:
        require(len(data) % 4 == 0)
        stream = range_coder()
        self._models = stream.model
        self._decoder = stream.queue.RangeDecoder(np.frombuffer(data, "<u4").astype(np.uint32))

    def _decoded(self, model: object, amount: int | NDArray[np.int32]) -> Integers:
        try:
            digits: Integers = self._decoder.decode(model, amount).astype(np.int64)
        except AssertionError:  # the library's word for data that no encoder writes
            require(False)
        return digits

    def numbers(self, contexts: Integers) -> Integers:
        classes = np.zeros(len(contexts), np.int64)
        for places, counts in _batches(contexts):
            batch = self._decoded(self._models.Categorical(counts, perfect=False), len(places))
            counts += np.bincount(batch, minlength=_CLASSES)
            classes[places] = batch
        rest = _rest_bits(classes)
        values = (classes - 4 * rest) << rest
        for lowest, places, sizes in _pieces(rest):
            values[places] |= self._decoded(self._models.Uniform(), sizes) << lowest
        return values

    def signed(self, contexts: Integers) -> Integers:
        values = self.numbers(contexts)
        return np.where(values % 2 == 1, -(values // 2) - 1, values // 2)

    def number(self) -> int:
        return int(self.numbers(np.array([0]))[0])

    def require_end(self) -> None:
        require(self._decoder.maybe_exhausted())
