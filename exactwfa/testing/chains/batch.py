"""Sequences that are padded to one length."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import Doubles, Flags, Indices
from exactwfa.testing.chains.arrays import require_finite, require_shape, to_array


class Batch:
    """Users' tables have the shape (length, *shape, n), and `shape` is () for one sequence.

    Inside, the batch is flat and comes before time: a table has the shape (size, length, n).
    Sequence i has `lengths[i]` positions, which `is_used[i]` marks.
    """

    def __init__(self, length: int, shape: tuple[int, ...], lengths: object = None) -> None:
        self.length = length
        self.shape = shape
        self.size = math.prod(shape)
        self.lengths = self.to_lengths(lengths, "lengths", 1, length)
        self.is_used: Flags = np.arange(length) < self.lengths[:, None]

    def to_lengths(self, value: object, name: str, least: int, most: int) -> Indices:
        """One for each sequence. The default is `most`."""
        if value is None:
            return np.full(self.size, most)
        array = to_array(value, name)
        if array.shape != self.shape:
            raise InputError(
                f"{name} has the shape {array.shape}, but the batch has the shape {self.shape}: "
                "time is the first axis of the scores, and the axes of the batch follow it"
            )
        if not np.isin(array, range(least, most + 1)).all():
            raise InputError(f"{name} must be whole numbers from {least} to {most}")
        return array.real.astype(np.intp).ravel()

    @property
    def is_used_by_time(self) -> Flags:
        """Of the shape (length, *shape, 1)."""
        return self.by_time(self.is_used[..., None])

    def by_sequence(self, table: NDArray[Any]) -> NDArray[Any]:
        """From the layout of users to ours."""
        return table.reshape(len(table), self.size, -1).swapaxes(0, 1)

    def by_time(self, table: NDArray[Any]) -> NDArray[Any]:
        """From our layout to that of users. Axes before the batch stay where they are."""
        *leading, _, length, n = table.shape
        return table.swapaxes(-3, -2).reshape(*leading, length, *self.shape, n)

    def shaped(self, values: NDArray[Any]) -> NDArray[Any]:
        """The last axis has a value for each sequence, and becomes the axes of the batch."""
        return values.reshape(values.shape[:-1] + self.shape)


def to_scores(value: object, name: str, n: int | None, lengths: object) -> tuple[Batch, Doubles]:
    """A table of logarithms in the layout of users, with 0 in its padding."""
    array = to_array(value, name)
    require_shape(array.shape, name, (None,) * max(array.ndim - 1, 1) + (n,))
    batch = Batch(len(array), array.shape[1:-1], lengths)
    return batch, without_padding(array, name, batch.is_used_by_time, log=True)


def without_padding(array: NDArray[Any], name: str, is_used: Flags, *, log: bool) -> Doubles:
    """Real and finite, or -inf if `log`. Whatever the padding holds becomes 0."""
    if array.dtype.kind == "c":
        raise InputError(f"{name} must be real")
    return require_finite(np.where(is_used, array, 0), name, log=log)


def to_padded_labels(array: NDArray[Any], name: str, is_used: Flags, count: int) -> Indices:
    """Whole numbers below `count`. Whatever the padding holds becomes 0."""
    labels = np.where(is_used, array, 0)
    bad = np.argwhere(~np.isin(labels, range(count)))
    if len(bad):
        raise InputError(
            f"{name} must be whole numbers from 0 to {count - 1}, but {name}{bad[0].tolist()} "
            f"is {labels[tuple(bad[0])]:g}"
        )
    return labels.real.astype(np.intp)
