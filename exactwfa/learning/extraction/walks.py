"""Random words of given lengths on which a floating-point automaton has large values."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from exactwfa.learning.extraction.answers import Code
from exactwfa.learning.hankel.samples import Array
from exactwfa.learning.spectral.algorithm import Arrays

_MIXTURES = 4  # of the suffixes of one length; with several, they rarely all cancel
_FLATTENING = 0.6  # a power below 1 favours rare letters, and still not those of mere noise
_TINY = 1e-300  # in place of a zero that is divided by


def walks(arrays: Arrays, lengths: Sequence[int], generator: np.random.Generator) -> list[Code]:
    """Each letter is drawn by the size of the values that the remaining length can still reach."""
    initial, transitions, final = arrays
    longest = max(lengths, default=0)
    futures = []  # entry m: for each letter, random mixtures of the suffixes that it starts
    future = final
    for _ in range(longest):
        futures.append(transitions @ future)
        mixing = generator.normal(size=(len(transitions), future.shape[1], _MIXTURES))
        future = (futures[-1] @ mixing).sum(axis=0)
        future /= abs(future).max(initial=_TINY)
    states = _normalized(np.tile(initial, (len(lengths), 1)))
    letters = np.zeros((len(lengths), longest), int)
    for remaining in reversed(range(longest)):
        active = np.flatnonzero(np.array(lengths) > remaining)
        sizes = abs(states[active] @ futures[remaining]).max(axis=2).T
        cumulative = np.cumsum(sizes**_FLATTENING + _TINY, axis=1)
        points = generator.random((len(active), 1)) * cumulative[:, -1:]
        chosen = (cumulative < points).sum(axis=1)
        letters[active, remaining] = chosen
        for letter in np.unique(chosen):
            reading = active[chosen == letter]
            states[reading] = states[reading] @ transitions[letter]
        states = _normalized(states)
    rows = zip(letters.tolist(), lengths, strict=True)
    return ["".join(map(chr, reversed(row[:length]))) for row, length in rows]


def _normalized(states: Array) -> Array:
    return states / abs(states).max(axis=1, keepdims=True, initial=_TINY)
