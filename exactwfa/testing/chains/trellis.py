"""The forward and backward vectors of several sequences, and how far code can be from them.

Each is an array (sequences, positions, states), with zeros after the end of a sequence. Position t
holds the vector after matrix t, or the one that matrix t is followed by.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.errors import InputError
from exactwfa.limits import MAX_CHAIN_STATES, require_at_most
from exactwfa.testing.bounds.factors import Factors
from exactwfa.testing.bounds.logarithms import upper_vectors
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Flags, Indices, Scaled
from exactwfa.testing.bounds.stepwise import Drift, StepError, may_overflow
from exactwfa.testing.verdict.reference import remembered

_LEAST_WINDOW = 4  # positions around a zero crossing
_BLOCK_ENTRIES = 200_000  # stay in the processor's cache


class Block(NamedTuple):
    """Matrices with one pattern: matrix k has `weights[k, e]` at (`rows[e]`, `columns[e]`)."""

    rows: Indices
    columns: Indices
    weights: Scaled
    is_copy: Flags | bool = False

    @staticmethod
    def of(matrix: Scaled) -> Block:
        rows, columns = (~matrix.is_zero).nonzero()
        return Block(rows, columns, matrix[None, rows, columns])


def to_factors(blocks: Sequence[Block], size: int, parts: int, is_rounded: bool = True) -> Factors:
    """The matrices of the blocks, numbered in order."""
    count, pieces, weights = 0, [], []
    for block in blocks:
        numbers, entries = (~block.weights.is_zero).nonzero()
        copies = np.broadcast_to(block.is_copy, block.rows.shape)[entries]
        pieces.append((numbers + count, block.rows[entries], block.columns[entries], copies))
        weights.append(block.weights[numbers, entries])
        count += len(block.weights.mantissa)
    numbers, rows, columns, copies = map(np.concatenate, zip(*pieces, strict=True))
    joined = Scaled.joined(weights)
    return Factors(count, size, numbers, rows, columns, joined, is_rounded, copies, parts)


def require_room(positions: int, states: int) -> None:
    require_at_most(MAX_CHAIN_STATES, positions * states, "states along a chain")


class Vectors(NamedTuple):
    forward: Scaled
    backward: Scaled


class Trellis:
    """Row i of `steps` numbers the matrices of sequence i, up to `lengths[i]` or else to its end.

    `has_inputs` says that the states are signals, so that one which dies away counts as checked.
    `is_diagonal` says that no two paths between two states can cancel, which spares the Gramians.
    """

    def __init__(
        self,
        factors: Factors,
        steps: Indices,
        lengths: Indices | None = None,
        *,
        has_inputs: bool = False,
        is_diagonal: bool = False,
    ) -> None:
        require_room(steps.size, factors.size)
        lengths = np.full(len(steps), steps.shape[1]) if lengths is None else lengths
        self.padded_length = steps.shape[1]
        self._is_used = np.arange(steps.shape[1]) < lengths[:, None]
        self.products = Products(factors, steps[self._is_used], lengths)
        self._has_inputs, self._is_diagonal = has_inputs, is_diagonal

    def forward(self, of_node: Scaled) -> Scaled:
        """From a row for each node of the products to one for each position."""
        return self._by_position(of_node[self.products.node_at])

    def backward(self, of_node: Scaled) -> Scaled:
        return self._by_position(of_node[self.products.suffix_after])

    def _by_position(self, rows: Scaled) -> Scaled:
        shape = *self._is_used.shape, self.products.factors.size
        if self._is_used.all():
            return rows.reshape(*shape)
        padded = Scaled.zeros(*shape)
        padded[self._is_used] = rows
        return padded

    @cached_property
    def vectors(self) -> Vectors:
        products = self.products
        return Vectors(self.forward(products.vectors), self.backward(products.mirrored.vectors))

    def may_overflow(self, form: FloatFormat) -> Doubles:
        """1 at each position and state of the sequences that may overflow."""
        flags = may_overflow(self.products, form).astype(float)
        shape = *self._is_used.shape, self.products.factors.size
        return np.broadcast_to(flags[:, None, None], shape)

    @remembered
    def _drift(self, form: FloatFormat, is_backward: bool) -> Drift:
        products = self.products.mirrored if is_backward else self.products
        drift = Drift(products, StepError.of(products.factors, form))
        if not (products.factors.is_nonnegative or self._is_diagonal):
            drift.improve(np.ones(len(products.lengths), bool))
        return drift

    def drift(self, form: FloatFormat, is_backward: bool = False) -> Scaled:
        """How far the vectors of code with plain weights can be from ours: "The drift"."""
        return (self.backward if is_backward else self.forward)(
            self._drift(form, is_backward).bounds
        )

    @remembered
    def sizes(self, form: FloatFormat, is_backward: bool = False) -> Scaled:
        """The size of the signal around each entry."""
        products = self.products.mirrored if is_backward else self.products
        arranged = self.backward if is_backward else self.forward
        sizes = arranged(abs(products.vectors))
        if not products.factors.is_nonnegative:
            terms = products.factors.absolute.times(
                abs(products.vectors)[products.parent], products.factor
            )
            sizes = _envelope(sizes).maximum(arranged(terms).where(sizes.is_zero))
        if self._has_inputs:
            peaks = Scaled.exp(sizes.log().max(axis=1, keepdims=True))
            sizes = sizes.maximum(peaks * form.unit_roundoff**2)
            # In float16, a signal leaves the range before it has fallen that far.
            has_left = sizes <= Scaled.of(1.0, form.least_normal_exponent)
            sizes = sizes.maximum((peaks * form.unit_roundoff).where(has_left))
        return sizes

    @remembered
    def raised(self, form: FloatFormat) -> tuple[Scaled, Doubles]:
        """At each node, the most that code in logarithms can reach, and the nats added there."""
        self.require_nonnegative()
        return upper_vectors(self.products, form)

    def require_nonnegative(self) -> None:
        if not self.products.factors.is_nonnegative:
            raise InputError("this needs a chain without negative weights")


def _envelope(sizes: Scaled) -> Scaled:
    """A zero crossing has the size of the signal on both sides of it, along the second axis."""
    from scipy.ndimage import maximum_filter1d

    logs = sizes.log()
    half = max(_LEAST_WINDOW, logs.shape[1] // 8) // 2

    def largest_on_one_side(origin: int) -> Doubles:
        window = 2 * half + 1
        found: Doubles = maximum_filter1d(
            logs, window, 1, mode="constant", cval=-np.inf, origin=origin
        )
        return found

    before, after = largest_on_one_side(half), largest_on_one_side(-half)
    before[:, :half] = after[:, -half:] = np.inf  # at an end, one side has to do
    on_both_sides = np.minimum(np.minimum(before, after), logs.max(axis=1)[:, None])
    return sizes.maximum(Scaled.exp(on_both_sides))


def summed_outer(left: Scaled, right: Scaled) -> Scaled:
    """The sum over t of the outer product of left[t] and right[t]."""
    total = Scaled.zeros(left.mantissa.shape[1], right.mantissa.shape[1])
    step = _BLOCK_ENTRIES // total.mantissa.size + 1
    for t in range(0, len(left.mantissa), step):
        total += (left[t : t + step, :, None] * right[t : t + step, None, :]).sum(axis=0)
    return total
