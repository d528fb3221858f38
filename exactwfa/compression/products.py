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
from exactwfa.compression.results import InfiniteDivergence
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.graph import rows_by_source
from exactwfa.linalg.matrix import Entry, Vector, add_multiple
from exactwfa.types import Symbol, Word


class Product(NamedTuple):
    """Two automata with the same paths."""

    p: Representation
    at_most_q: Representation


def product(
    p: Representation, q: Representation, most_work: int
) -> Product | InfiniteDivergence | None:
    """For a trim p. Instead, a shortest word of p that q lacks, or None if the work runs out."""
    subsets, work = _Subsets(q), 0
    start, least = _set_and_least(q.initial.row(0))
    pairs = [(i, start) for i in p.initial.row(0)]
    number, words = {pair: n for n, pair in enumerate(pairs)}, [(-1, -1)] * len(pairs)
    arcs: tuple[dict[Symbol, list[Entry]], ...] = tuple({a: [] for a in p.alphabet} for _ in "pq")
    finals: tuple[list[Entry], ...] = ([], [])
    leaving, alphabet = rows_by_source(p.matrices), p.alphabet
    for n, (i, states) in enumerate(pairs):  # breadth first: the list grows
        if stop := p.final[i, 0]:
            if not (theirs := subsets.final(states)):
                return InfiniteDivergence(_word_to(n, words, alphabet))
            finals[0].append((n, 0, stop))
            finals[1].append((n, 0, theirs))
        for a, row in leaving.get(i, {}).items():
            targets, y = subsets.step(states, alphabet[a])
            for j, x in row.items():
                if (m := number.setdefault((j, targets), len(pairs))) == len(pairs):
                    pairs.append((j, targets))
                    words.append((n, a))
                arcs[0][alphabet[a]].append((n, m, x))
                arcs[1][alphabet[a]].append((n, m, y))
            work += len(row)
        if work + subsets.work > most_work:
            return None
    initial = list(enumerate(p.initial.row(0).values()))
    initials = initial, [(n, least) for n, _ in initial]
    return Product(*map(from_entries, [len(pairs)] * 2, initials, arcs, finals))


class _Subsets:
    def __init__(self, q: Representation) -> None:
        self._q, self.work = q, 0
        self.step, self.final = cache(self._step), cache(self._final)

    def _step(self, states: frozenset[int], symbol: Symbol) -> tuple[frozenset[int], fmpq]:
        sums: Vector = {}
        for row in map(self._q.matrix(symbol).row, states):
            add_multiple(sums, ONE, row)
            self.work += len(row) * (len(states) > 1) // 4  # a sum is cheaper than a new arc
        return _set_and_least(sums)

    def _final(self, states: frozenset[int]) -> fmpq:
        return sum((self._q.final[i, 0] for i in states), ZERO)


def _set_and_least(vector: Vector) -> tuple[frozenset[int], fmpq]:
    return frozenset(vector), min(vector.values(), default=ZERO)


def _word_to(n: int, steps: list[tuple[int, int]], alphabet: Word) -> Word:
    """Each step has the pair before it, or -1, and the place of its letter."""
    word = []
    while steps[n][0] >= 0:
        n, a = steps[n]
        word.append(alphabet[a])
    return tuple(reversed(word))
