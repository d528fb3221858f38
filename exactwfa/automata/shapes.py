"""From the entries of a value to the weight, row or matrix that users get."""

from __future__ import annotations

from collections.abc import Sequence

from exactwfa.types import Item, Shaped, Value, Weight


def shaped(entries: Sequence[Item], shape: tuple[int, ...]) -> Shaped[Item]:
    """The entries come row after row."""
    if len(shape) == 2:
        tops = range(0, len(entries), shape[1])
        return tuple(tuple(entries[top : top + shape[1]]) for top in tops)
    return tuple(entries) if shape else entries[0]


def flattened(value: Value) -> list[Weight]:
    """The inverse of `shaped`."""
    return [x for part in value for x in flattened(part)] if isinstance(value, tuple) else [value]
