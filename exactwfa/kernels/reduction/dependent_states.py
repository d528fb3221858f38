"""Remove the states whose arcs and final weights are a linear combination of those of others.

Such a state computes that combination of the others' functions, so arcs into it can be redirected.
This is the linear form of merging equal states. It finds the few relations among the states
directly, where a closure would compute the large space that they leave.

Sweeps are used where they find all relations:

- With no cycle, one sweep from the last states to the first is enough. When a state is reached,
  the functions of the states that its arcs lead to are already independent.
- If the last m symbols leave only a small group of states possible, as in an n-gram model, the
  relations within the groups are removed first. A relation x stays one when multiplied by a matrix,
  and after m symbols it lies within a group, and so is zero. A sweep finds every x that all
  matrices take to zero. So each sweep lowers m by one, and m sweeps leave no relation.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from exactwfa.kernels.reduction.local_relations import local_relations
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.elimination import last_budget, operations
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.graph import heights, rows_by_source, small_groups, successors
from exactwfa.linalg.matrix import Matrix, Rows, Vector, add_multiple, positions


def sweeps(f: Representation) -> Iterator[tuple[Matrix, Representation]]:
    """Ever smaller automata, each with the states of the one before in terms of its own.

    It raises `GaveUp` at the end, unless the states of the last are proven independent.
    """
    height = heights(successors(f.matrices), range(f.n_states))
    if height is not None:
        if max(height.values(), default=0) <= thresholds.DEEP_AUTOMATON:
            raise GaveUp  # a closure is as quick, and its result has fewer arcs
        relations = _relations(f, list(height))
        if relations:
            yield _without(f, relations)
        return
    groups = small_groups(f.matrices, thresholds.MEMORY, thresholds.FEW_STATES)
    if groups is None:
        raise GaveUp
    relations = local_relations(f, groups, _arcs_into(f))
    if relations:
        in_new, f = _without(f, relations)
        yield in_new, f
    for _ in range(groups.memory):
        # States with many arcs into them come first and are kept, so few arcs are redirected.
        order = sorted(range(f.n_states), key=_arcs_into(f).__getitem__, reverse=True)
        relations = _relations(f, order)
        if not relations:
            break
        in_new, f = _without(f, relations)
        yield in_new, f


def _arcs_into(f: Representation) -> Counter[int]:
    return Counter(chain.from_iterable(successors(f.matrices).values()))


def _without(f: Representation, relations: Rows) -> tuple[Matrix, Representation]:
    kept = positions(i for i in range(f.n_states) if i not in relations)
    field = f.field
    rows = [relations.get(i, {i: field.one}) for i in range(f.n_states)]
    in_new = Matrix.from_vectors(rows, f.n_states, field).select(columns=kept)
    matrices = (matrix.select(rows=kept) @ in_new for matrix in f.matrices)
    return in_new, f.with_parts([f.initial @ in_new, *matrices, f.final.select(rows=kept)])


def _relations(f: Representation, order: list[int]) -> Rows:
    """Each dependent state as a combination of independent ones that come before it."""
    field = f.field
    leaving = rows_by_source(f.matrices)
    k = len(f.transitions)
    place = positions(order)
    budget = last_budget(f.n_arcs + f.n_states)
    relations: Rows = {}
    echelon: dict[int, tuple[Vector, int]] = {}  # last column -> a row, and the place of its state
    subtracted: Rows = {}  # place -> the multiples of earlier rows that were taken from its row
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
                    add_multiple(row, x, {place[j] * k + a: field.one})
        multiples: Vector = {}
        while row:
            last = max(row)
            if last not in echelon:
                break
            other_row, other_place = echelon[last]
            factor = row[last] / other_row[last]
            budget -= operations(len(other_row), field.size(factor))
            if budget < 0:
                raise GaveUp
            add_multiple(row, -factor, other_row)
            multiples[other_place] = factor
        if row:
            echelon[last] = row, place[state]
            subtracted[place[state]] = multiples
            continue
        # Most states are independent, so only now are the rows traced back to their states.
        relations[state] = {}
        while multiples:
            latest = max(multiples)
            factor = multiples.pop(latest)
            budget -= operations(1 + len(subtracted[latest]), field.size(factor))
            if budget < 0:
                raise GaveUp
            add_multiple(multiples, -factor, subtracted[latest])
            relations[state][order[latest]] = factor
    return relations
