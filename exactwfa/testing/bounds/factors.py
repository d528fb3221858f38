"""A numbered set of square matrices, by which many rows are multiplied at once."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from exactwfa.linalg.float_formats import FloatFormat
from exactwfa.testing.bounds.scaled import BAND_BITS, ZERO_EXPONENT, Floats, Indices, Scaled

_CALL_COST = 4000  # entries that NumPy copies in the time of one call
_SPARSE_RATIO = 30  # of all entries to the nonzero ones, from which sparse products win
_ALWAYS_DENSE_SIZE = 100


@dataclass(frozen=True)
class Factors:
    """Entry k is `weights[k]`, at (`rows[k]`, `columns[k]`) of the matrix `numbers[k]`.

    No entry is zero, and no place occurs twice. Smaller matrices are padded with zeros.
    """

    count: int
    size: int
    numbers: Indices
    rows: Indices
    columns: Indices
    weights: Scaled
    is_rounded: bool  # whether the weights are only the nearest to the true ones

    def with_weights(self, weights: Scaled) -> Factors:
        return replace(self, weights=weights)

    @cached_property
    def transposed(self) -> Factors:
        return replace(self, rows=self.columns, columns=self.rows)

    @cached_property
    def absolute(self) -> Factors:
        return self if self.is_nonnegative else self.with_weights(abs(self.weights))

    @cached_property
    def is_nonnegative(self) -> bool:
        return bool((self.weights.mantissa >= 0).all())

    @cached_property
    def most_terms(self) -> int:
        """The most nonzero entries in a row or a column. Adding a zero never rounds."""
        lines = (self.numbers * self.size + side for side in (self.rows, self.columns))
        return max(int(np.unique(x, return_counts=True)[1].max(initial=1)) for x in lines)

    @property
    def is_dense(self) -> bool:
        entries = self.count * self.size**2
        return entries <= _SPARSE_RATIO * len(self.numbers) or (
            self.size <= _ALWAYS_DENSE_SIZE and entries <= 10**7
        )

    def are_numbers_of(self, form: FloatFormat) -> bool:
        """Whether all weights are normal numbers of the format."""
        is_short = np.ldexp(self.weights.mantissa, form.digits) % 1 == 0
        is_normal = self.weights.exponent > form.least_normal_exponent
        return not self.is_rounded and bool((is_short & is_normal).all())

    def times(self, rows: Scaled, which: Indices) -> Scaled:
        """Row i times the matrix `which[i]`, rounded as by inner products of doubles."""
        parts = (
            Scaled.of(_products(band, matrices, which), exponent + exponents[which, None])
            for band, exponent in rows.bands()
            for matrices, exponents in self._bands
        )
        return reduce(operator.add, parts)

    @cached_property
    def normalized(self) -> tuple[Floats, Floats]:
        """Dense matrices with entries below 1, and an exponent for each. Entries may underflow."""
        exponents = self._largest_exponents(self.weights)
        return self._dense(self.weights.doubles(exponents[self.numbers])), exponents

    @cached_property
    def _bands(self) -> list[tuple[Floats | Sequence[Floats], Floats]]:
        """As `Scaled.bands`, with one exponent for each matrix."""
        bands: list[tuple[Floats | Sequence[Floats], Floats]] = []
        rest = self.weights
        while not (bands and rest.is_zero.all()):
            exponents = self._largest_exponents(rest)
            is_left = rest.exponent < exponents[self.numbers] - BAND_BITS
            entries = rest.where(~is_left).doubles(exponents[self.numbers])
            bands.append(((self._dense if self.is_dense else self._sparse)(entries), exponents))
            rest = rest.where(is_left)
        return bands

    def _largest_exponents(self, weights: Scaled) -> Floats:
        exponents = np.full(self.count, ZERO_EXPONENT)
        np.maximum.at(exponents, self.numbers, weights.exponent)
        return exponents

    def _dense(self, entries: Floats) -> Floats:
        matrices = np.zeros((self.count, self.size, self.size))
        matrices[self.numbers, self.rows, self.columns] = entries
        return matrices

    def _sparse(self, entries: Floats) -> Sequence[Floats]:
        from scipy.sparse import csc_array

        matrices = [csc_array((self.size, self.size))] * self.count
        for number, chosen in _groups(self.numbers):
            places = self.rows[chosen], self.columns[chosen]
            matrices[number] = csc_array((entries[chosen], places), (self.size, self.size))
        return matrices


def _products(rows: Floats, matrices: Floats | Sequence[Floats], which: Indices) -> Floats:
    calls = min(len(matrices), len(which))
    if isinstance(matrices, np.ndarray) and rows.size * rows.shape[1] <= _CALL_COST * calls:
        return np.asarray(np.matmul(rows[:, None], matrices[which])[:, 0])
    products = np.empty_like(rows)
    for number, chosen in _groups(which):
        products[chosen] = rows[chosen] @ matrices[number]
    return products


def _groups(numbers: Indices) -> list[tuple[int, Indices]]:
    """Each distinct number, with the places where it stands."""
    order = np.argsort(numbers, kind="stable")
    distinct, starts = np.unique(numbers[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(order, starts)[1:], strict=True))
