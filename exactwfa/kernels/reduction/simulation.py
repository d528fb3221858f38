"""Equality with an automaton whose states are words, as those of the Fliess construction are.

Its weights are ratios of determinants, and a closure of the difference would find others as long.
But the words already say what each state is in the other automaton, so a few products settle it.
"""

from __future__ import annotations

from collections import deque

from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.subspace import ROOT, Step, step_vectors
from exactwfa.linalg.field import join
from exactwfa.linalg.graph import rows_by_source
from exactwfa.linalg.matrix import Matrix, positions


def are_equal_by_words(f: Representation, g: Representation) -> bool:
    """True is a proof. False may only mean that this method does not suit them."""
    if (f.alphabet, f.n_inputs, f.n_outputs) != (g.alphabet, g.n_inputs, g.n_outputs):
        return False
    if min(f.n_states, g.n_states) <= thresholds.SMALL_MINOR:
        return False
    field = join(f.field, g.field)
    if field.modulus or field.has_parameters:  # the method only saves lifting long fractions
        return False
    for ours, theirs in (f, g), (g, f):
        # A closure works from the left, so it is as quick where prefixes have short weights.
        if _has_unit_row(ours.initial) and _has_long_weights(ours) and _simulates(ours, theirs):
            return True
        if _has_unit_row(ours.final.T) and _simulates(ours.transposed(), theirs.transposed()):
            return True
    return False


def _has_unit_row(matrix: Matrix) -> bool:
    return any(list(row.values()) == [1] for row in matrix.rows.values())


def _has_long_weights(f: Representation) -> bool:
    return any(x.height_bits() > thresholds.LONG_WEIGHT for x in f.weights())


def _simulates(f: Representation, g: Representation) -> bool:
    """With row i of M the vector in g of word i of f: I M = J, A M = M B and F = M G."""
    steps = _steps_to_units(f)
    if len(steps) < f.n_states:
        return False
    g = minimize(g)  # or states that no word tells apart could have different vectors
    place = positions(steps)
    vectors = step_vectors(g.initial, g.matrices, list(steps.values()))
    m = vectors.select(rows=positions(place[state] for state in range(f.n_states)))
    if f.initial @ m != g.initial or f.final != m @ g.final:
        return False
    return all(a @ m == m @ b for a, b in zip(f.matrices, g.matrices, strict=True))


def _steps_to_units(f: Representation) -> dict[int, Step]:
    """Breadth first, the states for which some word has the vector 1 there and 0 elsewhere."""
    leaving = rows_by_source(f.matrices)
    steps: dict[int, Step] = {}
    waiting = deque(((ROOT, i), row) for i, row in sorted(f.initial.rows.items()))
    while waiting:
        step, row = waiting.popleft()
        state = next(iter(row))
        if row == {state: 1} and state not in steps:
            waiting.extend(((len(steps), a), image) for a, image in leaving.get(state, {}).items())
            steps[state] = step
    return steps
