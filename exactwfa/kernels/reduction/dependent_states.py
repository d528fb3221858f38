"""Remove the states whose arcs and final weights are a linear combination of those of others.

Such a state computes that combination of the others' functions, so arcs into it can be redirected.
This is the linear form of merging equal states. It finds the few relations among the states
directly, where a closure would compute the large space that they leave.

Sweeps are used where they find all relations, or nearly all:

- With no cycle, one sweep from the last states to the first is enough. When a state is reached,
  the functions of the states that its arcs lead to are already independent.
- If the last few symbols determine the state, as in an n-gram model, sweeps are repeated until one
  finds nothing. A relation x stays one when multiplied by a matrix, and after a long word it is a
  multiple of a single state, and so zero. The last nonzero multiple is one that a sweep finds.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from exactwfa.arithmetic.weights import ONE
from exactwfa.kernels.reduction.trim import accessible_states
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.elimination import last_budget, operations
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.graph import heights, rows_by_source, successors, words_lead_to_few
from exactwfa.linalg.matrix import Matrix, Rows, Vector, add_multiple, positions


def sweeps(f: Representation) -> Iterator[tuple[Matrix, Representation]]:
    """Ever smaller automata, each with the states of the one before in terms of its own.

    It raises `GaveUp` at the end, unless the states of the last are proven independent.
    """
    if (height := heights(successors(f.matrices), range(f.n_states))) is not None:
        if max(height.values(), default=0) <= thresholds.DEEP_AUTOMATON:
            raise GaveUp  # a closure is as quick, and its result has fewer arcs
        if relations := _relations(f, list(height)):
            yield _without(f, relations)
        return
    if not words_lead_to_few(f.matrices, thresholds.MEMORY, thresholds.FEW_STATES):
        raise GaveUp
    # A single state is no relation if some word has just one path from it to a final state.
    is_complete = (
        all(len(row) == 1 for matrix in f.matrices for row in matrix.rows.values())
        and len(accessible_states(f.transposed())) == f.n_states
        and words_lead_to_few(f.matrices, thresholds.MEMORY, 1)
    )
    for _ in range(thresholds.MEMORY + 1):
        # States with many arcs into them come first and are kept, so few arcs are redirected.
        arcs_into = Counter(chain.from_iterable(successors(f.matrices).values()))
        order = sorted(range(f.n_states), key=arcs_into.__getitem__, reverse=True)
        if not (relations := _relations(f, order)):
            break
        in_new, f = _without(f, relations)
        yield in_new, f
    if relations or not is_complete:
        raise GaveUp


def _without(f: Representation, relations: Rows) -> tuple[Matrix, Representation]:
    kept = positions(i for i in range(f.n_states) if i not in relations)
    rows = [relations.get(i, {i: ONE}) for i in range(f.n_states)]
    in_new = Matrix.from_vectors(rows, f.n_states).select(columns=kept)
    matrices = (matrix.select(rows=kept) @ in_new for matrix in f.matrices)
    return in_new, f.with_parts([f.initial @ in_new, *matrices, f.final.select(rows=kept)])


def _relations(f: Representation, order: list[int]) -> Rows:
    """Each dependent state as a combination of independent ones that come before it."""
    leaving, k, place = rows_by_source(f.matrices), len(f.transitions), positions(order)
    budget = last_budget(f.n_arcs + f.n_states)
    relations: Rows = {}
    echelon: dict[int, tuple[Vector, Vector]] = {}  # last column -> a row, and its combination
    # Targets that some row holds without substituting their relation. Later rows must do the same.
    mentioned: set[int] = set()
    for state in order:
        # Final weights take the columns -1, -2, ..., and an arc to j on a takes place[j] * k + a.
        row = {~output: x for output, x in f.final.row(state).items()}
        for a, targets in leaving.get(state, {}).items():
            for j, x in targets.items():
                if j in relations and j not in mentioned:
                    add_multiple(row, x, {place[i] * k + a: y for i, y in relations[j].items()})
                else:
                    mentioned.add(j)
                    add_multiple(row, x, {place[j] * k + a: ONE})
        combination = {state: ONE}
        while row and (last := max(row)) in echelon:
            other_row, other_combination = echelon[last]
            factor = -row[last] / other_row[last]
            if (budget := budget - operations(len(other_row) + len(other_combination), factor)) < 0:
                raise GaveUp
            add_multiple(row, factor, other_row)
            add_multiple(combination, factor, other_combination)
        if row:
            echelon[last] = row, combination
        else:
            relations[state] = {i: -x for i, x in combination.items() if i != state}
    return relations
