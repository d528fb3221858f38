"""The Gramian of a chain, or of any automaton most of whose cycles are loops.

The core holds the longer cycles and all that they lead to. Every other state is taken after its
successors, so that its row of X = F F' + T(X) follows from the earlier rows. This is done in balls,
and neither slow loops nor uneven scales hinder it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from flint import arb, arb_mat

from exactwfa import progress
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.linalg import balls
from exactwfa.linalg.graph import postorder, reachable, successors
from exactwfa.linalg.matrix import Matrix, positions

_GUARD_BITS = 64, 256, 1024, 4096  # guesses at how many cancel, as in 1 - a^2 for a slow loop
_FLINT_SPEEDUP = 10  # of a product of numbers inside a solve, over one in Python

Arcs: TypeAlias = list[tuple[int, arb]]


@dataclass(frozen=True)
class Ordered:
    """The matrices and F, with the core first and each other state after its successors."""

    matrices: list[Matrix]
    factor: Matrix
    core_size: int
    order: list[int]

    @staticmethod
    def of(matrices: Sequence[Matrix], factor: Matrix) -> Ordered:
        graph = {i: sorted(set(targets)) for i, targets in successors(matrices).items()}
        order = postorder(graph, range(factor.shape[0]))
        place = {state: i for i, state in enumerate(order)}
        on_cycles = {j for i, targets in graph.items() for j in targets if place[j] > place[i]}
        core = reachable(graph, on_cycles)
        if len(core) == len(order):
            return Ordered(list(matrices), factor, len(core), sorted(core))
        order = sorted(core) + [state for state in order if state not in core]
        states = positions(order)
        ordered = [a.select(states, states) for a in matrices]
        return Ordered(ordered, factor.select(states), len(core), order)

    @property
    def outside(self) -> range:
        return range(self.core_size, len(self.order))

    @property
    def core(self) -> tuple[list[Matrix], Matrix]:
        states = positions(range(self.core_size))
        return [a.select(states, states) for a in self.matrices], self.factor.select(states)

    @property
    def has_stable_loops(self) -> bool:
        """If so, and if the core has a radius below 1, then so has T, by Cauchy and Schwarz."""
        return all(sum(a[i, i] ** 2 for a in self.matrices) < 1 for i in self.outside)

    @property
    def work(self) -> int:
        """About the number of products in Python that a substitution takes."""
        n = len(self.order)
        rows = [a.row(i) for a in self.matrices for i in self.outside]
        solving = len(self.outside) * self.core_size**3 // _FLINT_SPEEDUP
        return n * sum(len(row) + 2 for row in rows if row) + solving


@dataclass(frozen=True)
class Substituted:
    """A Gramian that is proven to exist, given a way to enclose that of the core."""

    _ordered: Ordered
    _of_core: Callable[[], arb_mat]

    def enclosure(self, is_enough: Callable[[arb_mat], bool] | None = None) -> arb_mat:
        """Balls, refined up to the working precision or until it is enough."""
        goal = working_bits()
        order = self._ordered.order
        places = sorted(range(len(order)), key=order.__getitem__)
        for guard in _GUARD_BITS:
            with working_precision(goal + guard):
                rows = _substitute(self._ordered, self._of_core())
                x = arb_mat([[rows[i][j] for j in places] for i in places])
                is_sharp = balls.norm_bound(x - x.mid()) <= x.trace() * arb(2) ** -goal
                if is_sharp or (is_enough and is_enough(x)):
                    break
        return x


class _Letter:
    """One matrix in balls: its core, its loops, and the other arcs from outside the core."""

    def __init__(self, a: Matrix, core: Matrix) -> None:
        states = range(a.shape[0])
        self.core = arb_mat(core.dense)
        self.loops = [arb(a[i, i]) for i in states]
        self.arcs = [[(j, arb(x)) for j, x in sorted(a.row(i).items()) if j != i] for i in states]


def _substitute(ordered: Ordered, of_core: arb_mat) -> list[list[arb]]:
    letters = list(map(_Letter, ordered.matrices, ordered.core[0]))
    factor = arb_mat(ordered.factor.dense)
    constants = (factor * factor.transpose()).tolist()
    x = of_core.tolist()
    for i in ordered.outside:
        progress.report(f"substituting in a Gramian: state {i + 1}")
        leaving = [a for a in letters if a.arcs[i] or not a.loops[i].is_zero()]
        _add_state(x, constants[i], leaving, ordered.core_size)
    return x


def _add_state(
    x: list[list[arb]], constants: list[arb], letters: list[_Letter], core_size: int
) -> None:
    """Extend X by the row and the column of the next state i.

    For each letter, `image` becomes the row i of A X. The term of the loop at i is added to an
    entry as soon as that entry of X is known.
    """
    i = len(x)
    images = [[_dot(a.arcs[i], column) for column in x] for a in letters]
    row = _on_core(i, constants[:core_size], letters, images)
    x.append(row)
    for j in range(i + 1):
        if j == i:
            for a, image in zip(letters, images, strict=True):
                image.append(_dot(a.arcs[i], row))
        if j >= core_size:
            known = constants[j]
            divisor = arb(1)
            for a, image in zip(letters, images, strict=True):
                known += _dot(a.arcs[j], image) + a.loops[j] * image[j]
                divisor -= a.loops[i] * a.loops[j]
            row.append(known / divisor)
        for a, image in zip(letters, images, strict=True):
            image[j] += a.loops[i] * row[j]
    for j in range(i):
        x[j].append(row[j])


def _on_core(
    i: int, constants: list[arb], letters: list[_Letter], images: list[list[arb]]
) -> list[arb]:
    """The entries of the row i at the states of the core, which depend on each other."""
    size = len(constants)
    if not size:
        return []
    system = balls.identity(size)
    known = arb_mat(size, 1, constants)
    for a, image in zip(letters, images, strict=True):
        system -= a.core * a.loops[i]
        known += a.core * arb_mat(size, 1, image[:size])
    return system.solve(known, nonstop=True).entries()


def _dot(arcs: Arcs, vector: list[arb]) -> arb:
    return balls.ball_sum([weight * vector[j] for j, weight in arcs])
