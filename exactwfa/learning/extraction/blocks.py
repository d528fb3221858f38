"""Hankel blocks of noisy floats: their scaling, their rank, and the automata that they give."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.hankel.samples import Array
from exactwfa.learning.spectral.algorithm import Arrays, float_truncation, joint_automaton

CLEAR_GAP = 30  # the least ratio of two neighbouring singular values that counts as a gap
_LEAST_GAP = 2  # the same above a flat floor
_LEAST_LATE_GAP = 8  # the same in the lower half of the values, where a floor is ragged
_FLAT_FALL = 5  # at most, from the top of a flat floor to its middle
_LEAST_FLOOR = 8  # singular values; fewer may be flat by chance
_WIDE_FLOOR = 20  # so many are taken for noise without a test
_ROUNDINGS = 4  # an answer comes from many operations, so it errs by more than one rounding
_NOISE_DOUBT = 30  # how far the real noise may exceed its estimate, as after exp(log p)
_SWEEPS = 3  # of scaling; on a sparse block the scales need not converge
_LEAST_SIZE = 1e-140  # relative to the largest entry, so that squares do not underflow


class Basis(NamedTuple):
    """Both lists start with the empty word."""

    prefixes: list[Code]
    suffixes: list[Code]

    def shifted_prefixes(self, letters: Sequence[Code]) -> list[Code]:
        return [prefix + letter for letter in letters for prefix in self.prefixes]

    def words(self, letters: Sequence[Code]) -> set[Code]:
        """All that an automaton on this basis is fitted to."""
        rows = self.prefixes + self.shifted_prefixes(letters)
        return {u + v for u in rows for v in self.suffixes}

    def leading_words(self, letters: Sequence[Code]) -> list[Code]:
        """The fitted words that are worth trying: on one letter, all of them."""
        if len(letters) == 1:
            return [letters[0] * n for n in range(self.fitted_length() + 1)]
        return list(dict.fromkeys(self.prefixes + self.suffixes))

    def fitted_length(self) -> int:
        return max(map(len, self.prefixes)) + 1 + max(map(len, self.suffixes))

    def fits(self, words: Sequence[Code], letters: Sequence[Code]) -> Array:
        """For each word, whether an automaton on this basis is fitted to it."""
        if len(letters) == 1:
            longest = self.fitted_length()
            return np.array([len(word) <= longest for word in words], bool)
        fitted = self.words(letters)
        return np.array([word in fitted for word in words], bool)


class Block:
    """A Hankel block with scaled rows and columns, which changes no rank and no function.

    Rounding errors are relative. With an `evenness` of 1 all rows and columns get about the same
    norm, so that a state of small values stands as far above the noise as any other. With 0 the
    block is left as it is, and a truncation serves the large values.
    """

    def __init__(self, answers: Answers, basis: Basis, evenness: float = 1) -> None:
        self.basis = basis
        self._answers = answers
        values = answers.block(*basis)
        precision = answers.precision()
        unit = abs(values).max() or 1.0
        # Below the least normal number, the errors are absolute.
        floor = max(2.0**precision.least_normal_exponent / unit, _LEAST_SIZE)
        sizes = np.where(values != 0, np.maximum(abs(values) / unit, floor), 0)
        down, across = _even_scales(sizes, floor)
        self._down = down[:, None] ** evenness
        self._across = across**evenness / unit
        self.matrix = self._down * (values * self._across)
        self.truncation = float_truncation(self.matrix, min(self.matrix.shape))
        self.singular_values = self.truncation.singular_values
        # Independent errors have a spectral norm near that of a row plus that of a column.
        scaled_sizes = self._down * sizes * across**evenness
        spread = sum(np.linalg.norm(scaled_sizes, axis=axis).max() for axis in (0, 1))
        of_svd = self.singular_values[0] * max(values.shape) * np.finfo(float).eps
        self.noise = float(max(_ROUNDINGS * precision.unit_roundoff * spread, of_svd))

    def n_above_noise(self) -> int:
        return int((self.singular_values > self.noise).sum())

    def gaps(self) -> Array:
        """Entry r - 1 is singular value r over the next, or over the noise if that is larger."""
        values = np.maximum(self.singular_values, self.noise / _ROUNDINGS)
        return (values[:-1] / values[1:])[: self.n_above_noise()] if self.noise else np.empty(0)

    def rank(self) -> int:
        """At the last clear gap that leads down to the noise, or else at the noise itself."""
        gaps = self.gaps()
        # Cancellation adds noise too. The wider a gap, the surer it is that only noise follows.
        doubt = np.maximum(_NOISE_DOUBT, gaps / _ROUNDINGS)
        reaches_noise = self.singular_values[1 : len(gaps) + 1] <= doubt * self.noise
        places = np.flatnonzero(reaches_noise & (gaps >= CLEAR_GAP))
        return int(places[-1]) + 1 if len(places) else self.n_above_noise()

    def n_sure(self) -> int:
        """The states that noise cannot explain, even if it is larger than estimated."""
        rank = self.rank()
        if self.has_gap_at(rank):
            return rank
        return int((self.singular_values > _NOISE_DOUBT * self.noise).sum())

    def rank_above_floor(self) -> int | None:
        """At the last gap above a floor, which noise that the bits do not show would leave.

        The floor holds many singular values. The gap is clear, or wider than the floor's own fall.
        """
        count = self.n_above_noise()
        gaps = self.gaps()[: max(count // 2, count - _WIDE_FLOOR)]
        ranks = np.arange(len(gaps)) + 1
        least = np.where(ranks <= count // 2, _LEAST_GAP, _LEAST_LATE_GAP)
        places = np.flatnonzero(gaps >= np.clip(self._fall_after(ranks), least, CLEAR_GAP))
        return int(places[-1]) + 1 if len(places) else None

    def rank_above_median(self) -> int:
        """The values that stand out of a floor which is flat, even if no gap parts them; or 0."""
        count = self.n_above_noise()
        if count < _WIDE_FLOOR or self._fall_after(count // 4) > _FLAT_FALL / 2:
            return 0
        return int((self.singular_values > _FLAT_FALL * self.singular_values[count // 2]).sum())

    def is_white_after(self, rank: int) -> bool:
        """Whether a clear gap leads to a floor as flat as that of independent errors."""
        is_wide = self.n_above_noise() - rank >= _WIDE_FLOOR
        return is_wide and self.has_gap_at(rank) and self.is_flat_after(rank)

    def is_flat_after(self, rank: int) -> bool:
        has_floor = self.n_above_noise() - rank >= _LEAST_FLOOR
        return has_floor and bool(self._fall_after(rank) <= _FLAT_FALL)

    def _fall_after(self, rank: int | Array) -> Array:
        """The first singular value that is dropped, over the median of those above the noise."""
        middle = (rank + self.n_above_noise()) // 2
        return self.singular_values[rank] / self.singular_values[middle]

    def has_gap_at(self, rank: int) -> bool:
        gaps = self.gaps()
        return 0 < rank <= len(gaps) and bool(gaps[rank - 1] >= CLEAR_GAP)

    def shifted(self) -> Array:
        """The block of each letter, in the same scaling."""
        rows = self.basis.shifted_prefixes(self._answers.letters)
        values = self._answers.block(rows, self.basis.suffixes) * self._across
        return self._down * values.reshape(-1, *self.matrix.shape)

    def zero_share(self) -> float:
        return float((self.shifted() == 0).mean())

    def arrays(self, rank: int) -> Arrays:
        ends = self._down * self._answers(self.basis.prefixes)
        shifted = self.shifted().reshape(-1, self.matrix.shape[1])
        joint = joint_automaton(self.truncation.leading(rank), shifted, ends)
        # The initial vector is the row of the empty prefix, whose scale is undone here.
        return joint._replace(initial=joint.initial / self._down[0])


def _even_scales(sizes: Array, floor: float) -> tuple[Array, Array]:
    """Factors for the rows and the columns. A line of zeros keeps its size."""
    sizes = np.where(sizes > 0, sizes, floor * sizes.any(axis=0) * sizes.any(axis=1)[:, None])
    down = np.ones(sizes.shape[0])
    across = np.ones(sizes.shape[1])
    for _ in range(_SWEEPS):
        down /= _norms(down[:, None] * sizes * across, axis=1)
        across /= _norms(down[:, None] * sizes * across, axis=0)
    return down, across


def _norms(matrix: Array, axis: int) -> Array:
    norms = np.linalg.norm(matrix, axis=axis)
    return np.where(norms > 0, norms, 1)
