"""The matrices of a large sparse automaton, cut down to the states that each word uses."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np

from exactwfa.linalg.matrix import Entry, Matrix
from exactwfa.testing.bounds.factors import Factors
from exactwfa.testing.bounds.scaled import Scaled

States: TypeAlias = frozenset[int]

_MOST_ENTRIES = 10**7  # of all the pieces, each padded to the widest
_WORK_PER_ITEM = 20  # arcs to follow for each arc and each letter, before we give up
_ZERO_PIECE = 0


def exact_factors(matrices: Sequence[Sequence[Entry]], size: int) -> Factors:
    entries = list(chain.from_iterable(matrices))
    numbers = np.repeat(np.arange(len(matrices)), list(map(len, matrices)))
    rows, columns = (np.array([entry[k] for entry in entries], np.intp) for k in (0, 1))
    ratios = [(int(x.p), int(x.q)) for _, _, x in entries]
    are_doubles = all(q.bit_count() == 1 and _odd_part(p) < 2**53 for p, q in ratios)
    weights = Scaled.of_ratios(ratios)
    return Factors(len(matrices), size, numbers, rows, columns, weights, not are_doubles)


def _odd_part(n: int) -> int:
    return abs(n) // (n & -n)


def cut_down(
    matrices: Sequence[Matrix], paths: Sequence[Sequence[int]], most_states: int
) -> tuple[Factors, list[list[int]]] | None:
    """The same products, each matrix cut down to the states on the way from the start to the end.

    In a lexicon or an n-gram model that is one state. None if the sets of states grow large.
    """
    cutter = _Cutter(matrices, sum(map(len, paths)))
    cut_paths = []
    for path in paths:
        cut_paths.append(cutter.cut(path))
        is_large = (
            cutter.width > most_states or len(cutter.pieces) * cutter.width**2 > _MOST_ENTRIES
        )
        if is_large or cutter.budget < 0:
            return None
    return exact_factors(cutter.pieces, cutter.width), cut_paths


class _Cutter:
    def __init__(self, matrices: Sequence[Matrix], letters: int) -> None:
        self._matrices = matrices
        self.budget = _WORK_PER_ITEM * (sum(x.nnz for x in matrices) + letters)
        self.pieces: list[list[Entry]] = [[]]
        self.width = 1
        self._successors: dict[tuple[States, int], States] = {}
        self._known: dict[tuple[States, int, tuple[int, ...]], tuple[int, tuple[int, ...]]] = {}

    def cut(self, path: Sequence[int]) -> list[int]:
        """Forward to find the states that are reached, and back to keep those that are of use."""
        reached = [frozenset([0])]
        for a in path:
            reached.append(self._after(reached[-1], a))
            if not reached[-1] or self.budget < 0:
                return [_ZERO_PIECE] * len(path)
        numbers: list[int] = []
        useful: tuple[int, ...] = (0,)
        for states, a in zip(reversed(reached[:-1]), reversed(path), strict=True):
            key = states, a, useful
            if key not in self._known:
                piece, sources = _piece(self._matrices[a], states, useful)
                self._known[key] = len(self.pieces), sources
                self.pieces.append(piece)
                self.width = max(self.width, len(sources))
            number, useful = self._known[key]
            numbers.append(number)
        return numbers[::-1]

    def _after(self, states: States, a: int) -> States:
        if (states, a) not in self._successors:
            rows = list(map(self._matrices[a].row, states))
            self.budget -= sum(map(len, rows)) + len(rows)
            self._successors[states, a] = frozenset(chain.from_iterable(rows))
        return self._successors[states, a]


def _piece(
    matrix: Matrix, states: States, targets: Sequence[int]
) -> tuple[list[Entry], tuple[int, ...]]:
    """The arcs from `states` to `targets`, both numbered anew, and the states that have one."""
    columns = list(map(matrix.T.row, targets))
    sources = sorted(
        {i for x in columns for i in min(x, states, key=len) if i in x and i in states}
    )
    arcs = [(k, j, x[i]) for j, x in enumerate(columns) for k, i in enumerate(sources) if i in x]
    return arcs, tuple(sources)
