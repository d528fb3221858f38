"""The errors of floating-point automata on a list of words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import norm

from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.hankel.samples import Array
from exactwfa.learning.spectral.algorithm import Arrays

_SHORT_WORD = 8  # letters; growth beyond this length is evened out
_SHORT_TERM = 200  # the same on one letter, where a slow response starts from nearly zero


class Trials:
    """Words and their true values, arranged once for many automata."""

    def __init__(self, answers: Answers, words: Sequence[Code]) -> None:
        self.values = answers(words)
        self._answers = answers
        self._lengths = np.array([len(word) for word in words], int)
        self._steps = _steps(words) if len(answers.letters) > 1 else None

    @cached_property
    def weights(self) -> Array:
        """They undo growth, or the longest word would decide every comparison alone."""
        return self._unit / np.maximum(self._envelope[self._lengths, None], self._unit)

    @cached_property
    def _envelope(self) -> Array:
        return self._answers.envelope()

    @cached_property
    def _unit(self) -> float:
        """The largest value on a short word, or else on any."""
        short = _SHORT_WORD if len(self._answers.letters) > 1 else _SHORT_TERM
        return float(self._envelope[: short + 1].max() or self._envelope[-1] or 1)

    def errors(self, arrays: Arrays) -> Array:
        """A row for each word. An overflow gives infinity."""
        with np.errstate(all="ignore"):
            errors = abs(self._states(arrays) @ arrays.final - self.values)
        return np.where(np.isnan(errors), np.inf, errors)

    def weighted_errors(self, arrays: Arrays) -> Array:
        return self.errors(arrays) * self.weights

    def size(self) -> float:
        return l2(self.values * self.weights)

    def relative_error(self, arrays: Arrays) -> float:
        """Values that vanish beside the largest, even in float64, give no scale for an error."""
        size = self.size() or self._unit
        size = max(size, np.finfo(float).eps * self._unit)
        return float(l2(self.weighted_errors(arrays)) / size)

    def n_nonzero(self) -> int:
        return int(self.values.any(axis=1).sum())

    def _states(self, arrays: Arrays) -> Array:
        if self._steps is None:
            return _orbit(arrays, self._lengths.max(initial=0) + 1)[self._lengths]
        states = np.tile(arrays.initial, (len(self._lengths), 1))
        for letter, reading in self._steps:
            states[reading] = states[reading] @ arrays.transitions[letter]
        return states


def l2(values: Array) -> float:
    """SciPy's norm does not overflow in the squares."""
    return float(norm(values.ravel(), check_finite=False))


def _steps(words: Sequence[Code]) -> list[tuple[int, Array]]:
    """For each position in turn: each letter, with the words that have it there."""
    letters = np.full((len(words), max(map(len, words), default=0)), -1)
    for row, word in zip(letters, words, strict=True):
        row[: len(word)] = list(map(ord, word))
    return [
        (letter, np.flatnonzero(column == letter))
        for column in letters.T
        for letter in np.unique(column[column >= 0]).tolist()
    ]


def _orbit(arrays: Arrays, count: int) -> Array:
    """The states after 0, 1, 2, ... letters of a one-letter alphabet: at least `count`."""
    states = arrays.initial[None]
    power = arrays.transitions[0]
    while len(states) < count:
        states = np.vstack([states, states[: count - len(states)] @ power])
        power = power @ power
    return states
