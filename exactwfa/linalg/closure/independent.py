"""The earliest independent products, in breadth-first order, confirmed over the field.

A prime can hide a product without changing any dimension. What is independent modulo a prime
is independent, so only the products that the prime passed over need an exact check.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, product
from typing import NamedTuple

from exactwfa.linalg.closure.chooser import (
    affordable_echelon,
    quick_closure,
    require_room_for_dense,
)
from exactwfa.linalg.closure.elimination import OverBudget, independent_products
from exactwfa.linalg.closure.subspace import ROOT, Step, step_vectors
from exactwfa.linalg.matrix import Matrix, positions, vector_times


def basis_steps(
    start: Matrix, matrices: Sequence[Matrix], dimension: int, *, least: bool
) -> list[Step]:
    """A basis of products for a closure whose dimension is known; on request, the earliest."""
    if not dimension:
        return []
    if echelon := affordable_echelon(start, matrices):
        try:
            return [step for step, _ in independent_products(start, matrices, echelon)]
        except OverBudget:
            require_room_for_dense(start, matrices)
    from exactwfa.linalg.closure import modular

    return next(
        image.steps
        for image in modular.closures(start, matrices)
        if len(image.steps) == dimension
        and (not least or _skips_nothing(start, matrices, image.steps))
    )


class Witness(NamedTuple):
    """Steps that end at a product v with v * right != 0."""

    steps: list[Step]
    is_least: bool  # known to be the earliest such product


def nonzero_product(
    start: Matrix, matrices: Sequence[Matrix], right: Matrix, *, least: bool
) -> Witness | None:
    if (space := quick_closure(start, matrices)) and (space.basis @ right).is_zero():
        return None
    if echelon := affordable_echelon(start, matrices):
        steps = []
        try:
            for step, vector in independent_products(start, matrices, echelon):
                steps.append(step)
                if vector_times(vector, right.rows):
                    return Witness(steps, True)
            return None
        except OverBudget:
            require_room_for_dense(start, matrices)

    from exactwfa.linalg.closure import lifting, modular

    images = modular.closures(start, matrices)
    first = next(images)
    if right.is_symbolic or not first.shows_nonzero_product(right):
        space = lifting.lifted(start, matrices, chain([first], images))
        if (space.basis @ right).is_zero():
            return None
    return next(
        Witness(steps, least)
        for image in chain([first], images)
        if (steps := _up_to_nonzero(start, matrices, right, image.steps))
        and (not least or _skips_nothing(start, matrices, steps))
    )


def _up_to_nonzero(
    start: Matrix, matrices: Sequence[Matrix], right: Matrix, steps: list[Step]
) -> list[Step]:
    count = 4  # exact products are dear, and the answer is usually early
    while not (values := (step_vectors(start, matrices, steps[:count]) @ right).rows):
        if count >= len(steps):
            return []
        count *= 4
    return steps[: min(values) + 1]


def _skips_nothing(start: Matrix, matrices: Sequence[Matrix], steps: list[Step]) -> bool:
    """Whether each product passed over before the last step depends on the steps before it."""
    every = chain(
        product([ROOT], range(start.shape[0])), product(range(len(steps)), range(len(matrices)))
    )
    kept = set(steps)
    skipped = [step for step in every if step < steps[-1] and step not in kept]
    if not skipped:
        return True
    named = steps + skipped
    order = sorted(range(len(named)), key=named.__getitem__)
    columns = step_vectors(start, matrices, named).select(rows=positions(order)).T
    echelon, rank = columns.dense.rref()
    pivots = [min(row) for row in Matrix.from_dense(echelon).rows.values()]
    return rank == len(steps) and [named[order[j]] for j in pivots] == steps
