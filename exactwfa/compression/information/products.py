"""Run a nonnegative automaton p beside the sets of states that another, q, can be in.

Let q be in the set S, with a weight of at least c in each of its states. After a letter it is in
a set T, with a weight of at least c times the least column sum of the block from S to T. These
factors make a deterministic automaton that never exceeds q and has the same words. It is q itself
if q is deterministic.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from flint import fmpq

from exactwfa.arithmetic.weights import ONE, ZERO
from exactwfa.compression.information.results import InfiniteDivergence
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import last_step_word
from exactwfa.linalg.closure.subspace import ROOT
from exactwfa.linalg.graph import rows_by_source
from exactwfa.linalg.matrix import Entry, Vector, add_multiple, positions
from exactwfa.types import Symbol

_SUMS_PER_ARC = 4  # adding so many weights is as much work as making one arc


class Product(NamedTuple):
    """Two automata with the same paths."""

    p: Representation
    at_most_q: Representation


def product(
    p: Representation, q: Representation, most_work: int
) -> Product | InfiniteDivergence | None:
    """For a trim p. Instead, a shortest word of p that q lacks, or None if the work runs out."""
    subsets = _Subsets(q)
    work = 0
    start, least = _set_and_least(q.initial.row(0))
    pairs = [(i, start) for i in p.initial.row(0)]
    number = positions(pairs)
    steps = [(ROOT, 0)] * len(pairs)
    our_arcs: dict[Symbol, list[Entry]] = {a: [] for a in p.alphabet}
    their_arcs: dict[Symbol, list[Entry]] = {a: [] for a in p.alphabet}
    our_ends = []
    their_ends = []
    leaving = rows_by_source(p.matrices)
    alphabet = p.alphabet
    for n, (i, states) in enumerate(pairs):  # breadth first: the list grows
        stop = p.final[i, 0]
        if stop:
            theirs = subsets.final(states)
            if not theirs:
                return InfiniteDivergence(last_step_word(steps[: n + 1], alphabet))
            our_ends.append((n, 0, stop))
            their_ends.append((n, 0, theirs))
        for a, row in leaving.get(i, {}).items():
            targets, y = subsets.step(states, alphabet[a])
            for j, x in row.items():
                m = number.setdefault((j, targets), len(pairs))
                if m == len(pairs):
                    pairs.append((j, targets))
                    steps.append((n, a))
                our_arcs[alphabet[a]].append((n, m, x))
                their_arcs[alphabet[a]].append((n, m, y))
            work += len(row)
        if work + subsets.work > most_work:
            return None
    initial = list(enumerate(p.initial.row(0).values()))
    at_most_q = from_entries(len(pairs), [(n, least) for n, _ in initial], their_arcs, their_ends)
    return Product(from_entries(len(pairs), initial, our_arcs, our_ends), at_most_q)


class _Subsets:
    def __init__(self, q: Representation) -> None:
        self._q = q
        self.work = 0
        self.step, self.final = cache(self._step), cache(self._final)

    def _step(self, states: frozenset[int], symbol: Symbol) -> tuple[frozenset[int], fmpq]:
        sums: Vector = {}
        for row in map(self._q.matrix(symbol).row, states):
            add_multiple(sums, ONE, row)
            if len(states) > 1:
                self.work += len(row) // _SUMS_PER_ARC
        return _set_and_least(sums)

    def _final(self, states: frozenset[int]) -> fmpq:
        return sum((self._q.final[i, 0] for i in states), ZERO)


def _set_and_least(vector: Vector) -> tuple[frozenset[int], fmpq]:
    return frozenset(vector), min(vector.values(), default=ZERO)
