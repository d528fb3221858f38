"""A numbered set of square matrices, by which many rows are multiplied at once."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.scaled import BAND_BITS, ZERO_EXPONENT, Doubles, Flags, Indices, Scaled

_CALL_COST = 4000  # entries that NumPy copies in the time of one call
_SPARSE_RATIO = 30  # of all entries to the nonzero ones, from which sparse products win
_ALWAYS_DENSE_SIZE = 256
_MOST_BANDS = 3  # of the matrices, each of which is a dense copy of them all
_ARCS_FOR_A_CALL = 2000  # that take as long as the calls for one pair of bands
_BLOCK_ARCS = 50_000  # stay in the processor's cache


class Arcs(NamedTuple):
    """The terms of some rows times a matrix each, in runs that add up to one entry of an image."""

    owners: Indices  # the row of each term
    entries: Indices  # its weight
    starts: Indices  # of the runs


@dataclass(frozen=True)
class Factors:
    """Entry k is `weights[k]`, at (`rows[k]`, `columns[k]`) of the matrix `numbers[k]`.

    No place occurs twice. Smaller matrices are padded with zeros.
    """

    count: int
    size: int
    numbers: Indices
    rows: Indices
    columns: Indices
    weights: Scaled
    is_rounded: bool = True  # whether the weights are only the nearest to the true ones
    is_copy: Flags | bool = False  # entries that only move a number, and so never round it
    parts: int = 2  # in which code may apply a weight, such as a transition and an emission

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
    def terms(self) -> Indices:
        """For each matrix, the most nonzero entries in a row or a column. Zeros never round."""
        most = np.ones(self.count, np.intp)
        for side in (self.rows, self.columns):
            lines, counts = np.unique(self.numbers * self.size + side, return_counts=True)
            np.maximum.at(most, lines // self.size, counts)
        return most

    @cached_property
    def most_terms(self) -> int:
        return int(self.terms.max())

    @property
    def is_dense(self) -> bool:
        entries = self.count * self.size**2
        is_small = self.size <= _ALWAYS_DENSE_SIZE and entries <= 10**7
        return is_small or entries <= _SPARSE_RATIO * len(self.numbers)

    @property
    def needs_partial_products(self) -> bool:
        """Whether terms may cancel, and the true partial products are cheap enough to show it."""
        return self.is_dense and not self.is_nonnegative

    def are_numbers_of(self, form: FloatFormat) -> bool:
        """Whether all weights are normal numbers of the format."""
        is_short = np.ldexp(self.weights.mantissa, form.digits) % 1 == 0
        is_normal = self.weights.exponent > form.least_normal_exponent
        return not self.is_rounded and bool((is_short & is_normal).all())

    def times(self, rows: Scaled, which: Indices) -> Scaled:
        """Row i times the matrix `which[i]`, rounded as by inner products of doubles."""
        bands = rows.bands(self._affordable_bands(which))
        if not bands:
            return self._times_by_arcs(rows, which)
        parts = (
            Scaled.of(_products(band, matrices, which), exponent + exponents[which, None])
            for band, exponent in bands
            for matrices, exponents in self._bands
        )
        return reduce(operator.add, parts)

    def plainly_times(self, stack: Doubles, which: Indices, entries: Doubles) -> Doubles:
        """As `times`, for a stack of arrays of rows and other weights, in their own float type."""
        if self.is_dense:
            matrices = self._dense(entries)
            return np.array([_products(rows, matrices, which) for rows in stack])
        other = self.with_weights(Scaled.of(entries.astype(float)))
        images = [other.times(Scaled.of(rows.astype(float)), which).doubles() for rows in stack]
        return np.array(images, stack.dtype)

    def _affordable_bands(self, which: Indices) -> int:
        """Of the rows. Each pair of bands costs a product, but arcs cost the same at any range."""
        if not (self.is_dense and self._bands):
            return 0
        arcs = len(which) * len(self.numbers) // self.count
        pairs = 1 + arcs // (_ARCS_FOR_A_CALL + 2 * len(which) * self.size)
        return pairs // len(self._bands)

    def _times_by_arcs(self, rows: Scaled, which: Indices) -> Scaled:
        images = Scaled.zeros(*rows.mantissa.shape)
        for owners, entries, starts in self.arcs(which):
            terms = rows[owners, self.rows[entries]] * self.weights[entries]
            images[owners[starts], self.columns[entries[starts]]] = terms.run_sums(starts)
        return images

    def arcs(self, which: Indices) -> Iterator[Arcs]:
        """For row i times the matrix `which[i]`, a few rows at a time."""
        order, firsts, is_first = self._by_column
        if len(which) == 1:
            span = slice(firsts[which[0]], firsts[which[0] + 1])
            if span.start < span.stop:
                yield Arcs(np.zeros_like(order[span]), order[span], is_first[span].nonzero()[0])
            return
        begins = firsts[which]
        counts = firsts[which + 1] - begins
        step = _BLOCK_ARCS // int(counts.max(initial=1)) + 1
        for i in range(0, len(which), step):
            sizes = counts[i : i + step]
            owners = np.arange(i, i + len(sizes)).repeat(sizes)
            if len(owners):
                offsets = begins[i : i + step] + sizes - sizes.cumsum()
                places = np.arange(len(owners)) + offsets.repeat(sizes)
                yield Arcs(owners, order[places], is_first[places].nonzero()[0])

    @cached_property
    def _by_column(self) -> tuple[Indices, Indices, Flags]:
        """The entries in order; where each matrix begins; and whether a column begins."""
        keys = self.numbers * self.size + self.columns
        order = np.argsort(keys, kind="stable")
        firsts = self.numbers[order].searchsorted(np.arange(self.count + 1))
        return order, firsts, np.diff(keys[order], prepend=-1) > 0

    @cached_property
    def normalized(self) -> tuple[Doubles, Doubles]:
        """Dense matrices with entries below 1, and an exponent for each. Entries may underflow."""
        entries, exponents = self.normalized_entries
        return self._dense(entries), exponents

    @cached_property
    def normalized_entries(self) -> tuple[Doubles, Doubles]:
        """As `normalized`, with one double for each weight."""
        exponents = self._largest_exponents(self.weights)
        return self.weights.doubles(exponents[self.numbers]), exponents

    @cached_property
    def norms(self) -> Scaled:
        """Bounds on the 2-norms of dense matrices. LAPACK errs by far less than the margin."""
        matrices, exponents = self.normalized
        return Scaled.of(np.linalg.norm(matrices, 2, axis=(1, 2)) * (1 + 2.0**-30), exponents)

    @cached_property
    def _bands(self) -> list[tuple[Doubles, Doubles]]:
        """As `Scaled.bands`, with one exponent for each matrix."""
        bands: list[tuple[Doubles, Doubles]] = []
        rest = self.weights
        for _ in range(_MOST_BANDS):
            exponents = self._largest_exponents(rest)
            is_left = rest.exponent < exponents[self.numbers] - BAND_BITS
            bands.append((rest.where(~is_left).doubles(exponents[self.numbers]), exponents))
            rest = rest.where(is_left)
            if rest.is_zero.all():
                return [(self._dense(entries), exponents) for entries, exponents in bands]
        return []

    def _largest_exponents(self, weights: Scaled) -> Doubles:
        exponents = np.full(self.count, ZERO_EXPONENT)
        np.maximum.at(exponents, self.numbers, weights.exponent)
        return exponents

    def _dense(self, entries: Doubles) -> Doubles:
        matrices = np.zeros((self.count, self.size, self.size), entries.dtype)
        matrices[self.numbers, self.rows, self.columns] = entries
        return matrices


def _products(rows: Doubles, matrices: Doubles, which: Indices) -> Doubles:
    calls = min(len(matrices), len(which))
    if rows.size * rows.shape[1] <= _CALL_COST * calls:
        return np.asarray(np.matmul(rows[:, None], matrices[which])[:, 0])
    products = np.empty_like(rows)
    for number, chosen in _groups(which):
        products[chosen] = rows[chosen] @ matrices[number]
    return products


def _groups(numbers: Indices) -> list[tuple[int, Indices]]:
    """Each distinct number, with the places where it stands."""
    if len(numbers) == 1:
        return [(int(numbers[0]), np.zeros(1, np.intp))]
    order = np.argsort(numbers, kind="stable")
    distinct, starts = np.unique(numbers[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(order, starts)[1:], strict=True))
