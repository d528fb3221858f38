"""The earliest independent products, in breadth-first order, confirmed over the field.

A prime can hide a product without changing any dimension. What is independent modulo a prime
is independent, so only the products that the prime passed over need an exact check.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, product

from exactwfa.linalg.closure import affordable_echelon, require_room_for_dense
from exactwfa.linalg.elimination import OverBudget, independent_products
from exactwfa.linalg.matrix import Matrix, positions, vector_times
from exactwfa.linalg.subspace import ROOT, Step, depth, step_vectors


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
    from exactwfa.linalg import modular

    return next(
        image.steps
        for image in modular.closures(start, matrices)
        if len(image.steps) == dimension
        and (not least or _skips_nothing(start, matrices, image.steps))
    )


def steps_to_first_nonzero(
    start: Matrix, matrices: Sequence[Matrix], right: Matrix, *, least: bool
) -> list[Step] | None:
    """Steps that end at a product v with v * right != 0 (on request the earliest), or None."""
    if echelon := affordable_echelon(start, matrices):
        steps = []
        try:
            for step, vector in independent_products(start, matrices, echelon):
                steps.append(step)
                if vector_times(vector, right.rows):
                    return steps
            return None
        except OverBudget:
            require_room_for_dense(start, matrices)
    from exactwfa.linalg import lifting, modular

    images = modular.closures(start, matrices)
    first = next(images)
    if right.is_symbolic or not first.shows_nonzero_product(right):
        space = lifting.lifted(start, matrices, chain([first], images))
        if (space.basis @ right).is_zero():
            return None
    for image in chain([first], images):
        if steps := _up_to_nonzero(start, matrices, right, image.steps):
            if not least:
                return steps
            # Where few products come earlier, trying them all is quicker than a check of ranks.
            every = _every_step(start.shape[0], len(matrices), 4 * len(steps))
            if depth(every) > depth(steps):
                return _up_to_nonzero(start, matrices, right, every)
            if _skips_nothing(start, matrices, steps):
                return steps
    raise AssertionError("the images end only by raising an error")


def _every_step(roots: int, k: int, parents: int) -> list[Step]:
    """The start rows, and all the products of the first few vectors."""
    return [*product([ROOT], range(roots)), *product(range(parents), range(k))]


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
    every = _every_step(start.shape[0], len(matrices), len(steps))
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
