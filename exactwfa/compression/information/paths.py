"""Means over the paths of a nonnegative automaton, from the expected visits to its states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.compression.information.units import is_power_of_two, log2
from exactwfa.errors import DivergenceError
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.balls import ball_sum
from exactwfa.linalg.solving.enclosed_sums import EnclosedSum
from exactwfa.linalg.solving.spectral_radius import has_radius_below_one

Mass: TypeAlias = Any  # exact, or a ball


class Paths:
    """The paths of a trim automaton with one output, each drawn in proportion to its weight."""

    def __init__(self, f: Representation) -> None:
        self.f = f
        self._ratio = f.transition_sum()
        if not has_radius_below_one(self._ratio):
            raise DivergenceError("the values are no distribution: their sum diverges")
        self.backward = EnclosedSum(self._ratio, f.final)  # the weight of all paths from each state

    @cached_property
    def forward(self) -> EnclosedSum:
        """The weight of all paths to each state."""
        return EnclosedSum(self._ratio.T, self.f.initial.T)

    @cached_property
    def total(self) -> Enclosure:
        start = self.f.initial.row(0).items()
        backward = self.backward.exact
        if backward is not None:
            return Enclosure.of(sum(x * backward[j] for j, x in start))
        return Enclosure(lambda: ball_sum(x * self.backward.balls()[j] for j, x in start))

    @cached_property
    def tokens(self) -> Enclosure:
        """The mean length of a word, plus one: the mean number of states on a path."""
        forward = self.forward
        backward = self.backward
        if forward.exact and backward.exact:
            pairs = zip(forward.exact, backward.exact, strict=True)
            return Enclosure.of(sum(x * y for x, y in pairs)) / self.total

        def visits() -> arb:
            return ball_sum(x * y for x, y in zip(forward.balls(), backward.balls(), strict=True))

        return Enclosure(visits) / self.total

    def cost(self, g: Representation) -> Enclosure:
        """The mean of -log2 of the weight that g gives the same path. It must have every arc."""
        # Then every logarithm is an integer, and the mean is rational.
        if all(map(is_power_of_two, g.weights())) and self.backward.exact and self.forward.exact:
            terms = self._terms(g, self.forward.exact, self.backward.exact, 1)
            return -Enclosure.of(sum(flow * floor_log2(y) for flow, y in terms)) / self.total
        return Enclosure(lambda: self.weighted_cost(g, self.forward.balls(), 1)) / self.total

    def weighted_cost(self, g: Representation, forward: Sequence[arb], starts: int) -> arb:
        """`cost` times the total, for these visits. The initial weights count `starts` times."""
        terms = self._terms(g, forward, self.backward.balls(), starts)
        return -ball_sum(flow * arb(y).log() for flow, y in terms) / arb.const_log2()

    def _terms(
        self, g: Representation, forward: Sequence[Mass], backward: Sequence[Mass], starts: int
    ) -> Iterator[tuple[Mass, fmpq]]:
        """For each weight of f, the weight of all paths through it, and the weight in g."""
        f = self.f
        parts = [(f.initial, g.initial, [starts], backward), (f.final, g.final, forward, [1])]
        parts += [
            (x, g.transitions[a], forward, backward) for a, x in f.transitions.items() if x.nnz
        ]
        for ours, theirs, before, after in parts:
            for i, row in ours.rows.items():
                other = theirs.rows[i]
                yield from ((before[i] * x * after[j], other[j]) for j, x in row.items())

    @cached_property
    def entropy(self) -> Enclosure:
        """Of the paths, in bits. It is that of the words if f is deterministic."""
        return self.cost(self.f) + log2(self.total)


def has_every_arc(g: Representation, f: Representation) -> bool:
    """Whether g has the states of f, and a weight wherever f has one."""
    if g.n_states != f.n_states:
        return False
    pairs = [(f.initial, g.initial), (f.final, g.final)]
    pairs += [(matrix, g.matrix(a)) for a, matrix in f.transitions.items()]
    return all(row.keys() <= y.row(i).keys() for x, y in pairs for i, row in x.rows.items())
