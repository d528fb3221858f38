"""Renaming, merging and erasing symbols, and the removal of empty transitions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from exactwfa.errors import DivergenceError, InputError, brief
from exactwfa.kernels.reduction.trim import useful_states
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import require_known, symbol_order, to_symbol
from exactwfa.linalg.blocks import hsplit, hstack, matrix_sum
from exactwfa.linalg.graph import strong_components
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.geometric import geometric_sum
from exactwfa.linalg.solving.spectral_radius import has_radius_below_one, symbolic_cycles


def rename(f: Representation, names: Mapping[Any, Any]) -> Representation:
    """Symbols that get one name are merged; those that get None become empty transitions."""
    if not isinstance(names, Mapping):
        raise InputError(f"expected a mapping from old symbols to new ones, got {brief(names)}")
    new = {to_symbol(a): None if b is None else to_symbol(b) for a, b in names.items()}
    require_known([tuple(new)], f.alphabet)
    groups: dict[Any, list[Matrix]] = {}
    for symbol, matrix in f.transitions.items():
        groups.setdefault(new.get(symbol, symbol), []).append(matrix)
    shape = (f.n_states, f.n_states)
    empty = matrix_sum(groups.pop(None, []), shape, f.field)
    merged = {a: matrix_sum(groups[a], shape) for a in sorted(groups, key=symbol_order)}
    return with_empty_transitions(f._replace(transitions=merged), empty)


def with_empty_transitions(f: Representation, empty: Matrix) -> Representation:
    """An automaton on the same states that also follows `empty` between symbols, for free."""
    if empty.is_zero():
        return f
    if strong_components(empty):
        # A loop that no successful path meets cannot make the series diverge.
        useful = set(useful_states(f._replace(transitions={**f.transitions, "": empty})))
        kept = ((i, j, x) for i, j, x in empty.entries() if i in useful and j in useful)
        empty = Matrix.from_entries(empty.shape, kept, empty.field)
        if not has_radius_below_one(empty):
            raise DivergenceError(
                "the sum over loops of empty transitions diverges: "
                "their matrix has an eigenvalue of modulus 1 or more"
            )
        f = f.with_conditions(symbolic_cycles(empty))
    # Each state gains the arcs and the outputs of the states that it reaches for free.
    parts = [*f.matrices, f.final]
    gained = geometric_sum(empty, hstack(parts, f.n_states))
    return f.with_parts([f.initial, *hsplit(gained, [part.shape[1] for part in parts])])
