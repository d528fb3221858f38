"""Drop the states that lie on no path from an initial to a final state."""

from __future__ import annotations

from exactwfa.kernels.representation import Representation
from exactwfa.linalg.graph import reachable, successors
from exactwfa.linalg.matrix import positions


def accessible_states(f: Representation) -> list[int]:
    return sorted(reachable(successors(f.matrices), f.initial.T.rows))


def useful_states(f: Representation) -> list[int]:
    return sorted(set(accessible_states(f)).intersection(accessible_states(f.transposed())))


def on_states(f: Representation, states: list[int]) -> Representation:
    if len(states) == f.n_states:
        return f
    kept = positions(states)
    matrices = (matrix.select(kept, kept) for matrix in f.matrices)
    return f.with_parts([f.initial.select(columns=kept), *matrices, f.final.select(rows=kept)])


def trim(f: Representation) -> Representation:
    return on_states(f, useful_states(f))
