"""Words found in the graph of an automaton. In a sparse one, random words nearly all give zero."""

from __future__ import annotations

import math
import random
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TypeAlias

import numpy as np

from exactwfa.arithmetic.weights import ONE
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Symbol, Word
from exactwfa.linalg.graph import reachable, rows_by_source, strong_components, successors
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.testing.bounds.scaled import Doubles, Scaled, quietly

Split: TypeAlias = tuple[Word, Word, Word]  # a prefix, at most one letter, and a suffix
Arcs: TypeAlias = dict[int, list[tuple[Symbol, int]]]
Routes: TypeAlias = dict[int, tuple[Symbol, int] | None]  # the next arc towards some goal

_ENDS = 100  # states whose shortest prefixes and suffixes are sampled
_MOST_COVERING_LETTERS = 2_000_000  # in all the words that cover the arcs

_UNDERFLOW_NATS = (120, 780)  # a ratio beyond the range of float32, and of float64
_OVERTAKING = 1.25  # the fallen states gain more than they lost, so that they decide the value
_LONGEST_RUNS = 6000  # letters in a^m b^n
_RUNS_KEPT = 3  # for each range and direction
# The search for runs solves an eigenvalue problem for each part and letter, so it takes a sample.
_MOST_PARTS = 24
_MOST_PART_STATES = 64
_MOST_LETTERS = 24


class Walks:
    def __init__(self, f: Representation) -> None:
        f = trim(f)
        self._f = f
        self._starts = sorted(f.initial.T.rows)
        self._leaving = _arcs_by_source(f)
        self._to_start = _routes(self._starts, self._leaving)
        self._to_end = _routes(sorted(f.final.rows), _arcs_by_target(f))

    def _through(self, source: int, middle: Word, target: int) -> Split:
        return _follow(self._to_start, source)[::-1], middle, _follow(self._to_end, target)

    def draw(self, rng: random.Random, length: int) -> Word:
        """Wander for so many letters, if the automaton allows it, and then go to a final state."""
        word: list[Symbol] = []
        state = rng.choice(self._starts or [-1])
        while len(word) < length and state in self._leaving:
            symbol, state = rng.choice(self._leaving[state])
            word.append(symbol)
        return (*word, *_follow(self._to_end, state))

    def some_ends(self, rng: random.Random) -> tuple[list[Word], list[Word]]:
        """Shortest words that lead to some of the states, and from them to a final state."""
        states = rng.sample(range(self._f.n_states), min(self._f.n_states, _ENDS))
        splits = [((), (), ()), *(self._through(i, (), i) for i in states)]
        return [u for u, _, _ in splits], [v for _, _, v in splits]

    def through_each_arc(self, rng: random.Random) -> Iterator[Split]:
        """And a word that ends in each final state. For a prefix tree these are all its words.

        They come in a random order, and stop after two million letters.
        """
        arcs: list[tuple[int, Word, int]] = [(i, (), i) for i in sorted(self._f.final.rows)]
        arcs += [
            (i, (a,), j)
            for i, leaving in self._leaving.items()
            for a, j in leaving
            if self._to_start[j] != (a, i)  # which is on the way to every arc that leaves j
        ]
        rng.shuffle(arcs)
        letters = 0
        for arc in arcs:
            split = self._through(*arc)
            yield split
            letters += sum(map(len, split))
            if letters > _MOST_COVERING_LETTERS:
                return

    def underflowing_runs(self, rng: random.Random) -> Iterator[Word]:
        """Runs a^m b^n in which some states fall out of range beside the rest, and then win.

        Those states are a part of the automaton and all parts that feed it, so that nothing
        revives them. For code that reads from right to left, they are all that it feeds.
        """
        graph = successors(self._f.matrices)
        n = self._f.n_states
        pattern = Matrix((n, n), {i: dict.fromkeys(row, ONE) for i, row in graph.items()})
        parts = [part for part in strong_components(pattern) if len(part) <= _MOST_PART_STATES]
        parts = rng.sample(parts, min(len(parts), _MOST_PARTS))
        letters = rng.sample(self._f.alphabet, min(len(self._f.alphabet), _MOST_LETTERS))
        if len(parts) < 2:
            return
        rates = np.array([[_growth(self._f.matrix(a), part) for a in letters] for part in parts])
        fed = [reachable(graph, part) for part in parts]
        feeds = np.array([[other[0] in states for other in parts] for states in fed])
        for nats, is_backward in product(_UNDERFLOW_NATS, (False, True)):
            words = []
            for part, is_losing in zip(parts, feeds if is_backward else feeds.T, strict=True):
                runs = _runs(rates[is_losing], rates[~is_losing], letters, nats)
                if runs:
                    head, _, tail = self._through(part[0], (), part[0])
                    words.append(head + runs[:: -1 if is_backward else 1] + tail)
            yield from sorted(dict.fromkeys(words), key=len)[:_RUNS_KEPT]


def _arcs_by_source(f: Representation) -> Arcs:
    """States and arcs come in a fixed order, so that a seed always gives the same words."""
    alphabet = f.alphabet
    leaving: Arcs = {}
    rows = rows_by_source(f.matrices)
    for i in sorted(rows, key=lambda i: (min(rows[i]), i)):  # by first letter, and then by number
        leaving[i] = [(alphabet[a], j) for a, row in rows[i].items() for j in sorted(row)]
    return leaving


def _arcs_by_target(f: Representation) -> Arcs:
    """One pass over the arcs is much quicker than `rows_by_source` of the transposes."""
    entering: Arcs = {}
    for symbol, matrix in f.transitions.items():
        for i, row in sorted(matrix.rows.items()):
            for j in row:
                entering.setdefault(j, []).append((symbol, i))
    return entering


def _runs(losers: Doubles, others: Doubles, letters: list[Symbol], nats: float) -> Word:
    """From the rate of growth of each part under each letter. Empty if it would be too long."""
    with quietly():
        gains = losers.max(axis=0) - others.max(axis=0, initial=-np.inf)
    gains[~np.isfinite(gains)] = 0
    # The losers fall behind fastest under a, and catch up fastest under b.
    a = int(gains.argmin())
    b = int(gains.argmax())
    if not (gains[b] > 0 and gains[a] * _LONGEST_RUNS < -nats):
        return ()
    fall = math.ceil(nats / -gains[a])
    rise = min(math.ceil(_OVERTAKING * nats / gains[b]), _LONGEST_RUNS - fall)
    return tuple([letters[a]] * fall + [letters[b]] * int(rise))


def _routes(goals: Iterable[int], arcs: Arcs) -> Routes:
    """Shortest ways to the goals, against the direction of the arcs."""
    routes: Routes = dict.fromkeys(goals)
    waiting = deque(routes)
    while waiting:
        state = waiting.popleft()
        for symbol, neighbour in arcs.get(state, ()):
            if neighbour not in routes:
                routes[neighbour] = symbol, state
                waiting.append(neighbour)
    return routes


def _follow(routes: Routes, state: int) -> Word:
    word = []
    arc = routes.get(state)
    while arc:
        symbol, state = arc
        word.append(symbol)
        arc = routes[state]
    return tuple(word)


def _growth(matrix: Matrix, states: list[int]) -> float:
    """The logarithm of the spectral radius of a diagonal block, which may be -inf."""
    block = matrix.select(positions(states), positions(states))
    entries = Scaled.of_rationals([x for row in block.lists() for x in row])
    # A power of two is taken out, since the weights may be beyond the range of doubles.
    top = entries.exponent.max()
    radius = abs(np.linalg.eigvals(entries.doubles(top).reshape(block.shape))).max()
    return math.log(radius) + top * math.log(2) if radius else -math.inf
