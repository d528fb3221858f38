"""From the entries of a value to the weight, row or matrix that users get."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from exactwfa.types import Item, Shaped, Value, Weight


class HasShape(Protocol):
    @property
    def n_outputs(self) -> int: ...
    @property
    def is_vector_valued(self) -> bool: ...
    @property
    def is_matrix_valued(self) -> bool: ...


def shaped(entries: Sequence[Item], f: HasShape) -> Shaped[Item]:
    """The entries come row after row."""
    if f.is_matrix_valued:
        tops = range(0, len(entries), f.n_outputs)
        return tuple(tuple(entries[top : top + f.n_outputs]) for top in tops)
    return tuple(entries) if f.is_vector_valued else entries[0]


def flattened(value: Value) -> list[Weight]:
    """The inverse of `shaped`."""
    return [x for part in value for x in flattened(part)] if isinstance(value, tuple) else [value]
