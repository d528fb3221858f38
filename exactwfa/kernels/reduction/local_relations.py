"""Linear relations among the functions of a few states that one word can lead to.

In an n-gram model times a counter, or in a sum of n-gram models, the last symbols leave only a
small group of states possible. Each matrix takes a group into a group, so the relations within
the groups are found by eliminations no wider than a group.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping

from exactwfa.kernels.reduction.trim import accessible_states
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.closure.elimination import Echelon, last_budget
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.graph import Group, Groups
from exactwfa.linalg.matrix import Rows, Vector, vector_times


def local_relations(f: Representation, groups: Groups, crowding: Mapping[int, int]) -> Rows:
    """All that hold within a group, each solved for a state of little crowding."""
    if all(len(group) == 1 for group in groups.moves):  # then no two paths can cancel
        dead = set[int]().union(*groups.moves).difference(accessible_states(f.transposed()))
        return {state: {} for state in dead}
    field = f.field
    relations = Echelon(crowding, field)
    for group, columns in _column_spaces(f, groups).items():
        for state in sorted(group.difference(columns)):
            relation = {i: -tail[state] for i, tail in columns.items() if state in tail}
            residual = relations.residual({state: field.one, **relation})
            if residual:
                relations.add(residual)
    return {i: {j: -x for j, x in tail.items()} for i, tail in relations.tails.items()}


def _column_spaces(f: Representation, groups: Groups) -> dict[Group, Rows]:
    """For each group, the echelon form of all columns A_w * final, cut down to its states."""
    arcs_into = defaultdict[Group, list[tuple[Group, int]]](list)
    for source, targets in groups.moves.items():
        for a, target in targets.items():
            arcs_into[target].append((source, a))
    field = f.field
    spaces = {group: Echelon(field=field) for group in groups.moves}
    unmultiplied: deque[tuple[Group, Vector]] = deque()
    budget = last_budget(f.n_arcs + f.n_states)

    def include(group: Group, column: Vector) -> None:
        nonlocal budget
        space = spaces[group]
        spent_before = space.spent
        residual = space.residual(column)
        if residual:
            unmultiplied.append((group, space.add(residual)))
        budget -= space.spent - spent_before
        if budget < 0:
            raise GaveUp

    for group in spaces:
        outputs = {output for i in group for output in f.final.row(i)}
        for output in sorted(outputs):
            include(group, {i: f.final[i, output] for i in group if output in f.final.row(i)})
    transposes = [matrix.T.rows for matrix in f.matrices]
    while unmultiplied:
        target, column = unmultiplied.popleft()
        products: Rows = {}
        for source, a in arcs_into[target]:
            if len(spaces[source].tails) < len(source):
                if a not in products:
                    products[a] = vector_times(column, transposes[a])
                include(source, {i: products[a][i] for i in source if i in products[a]})
    return {group: space.tails for group, space in spaces.items()}
