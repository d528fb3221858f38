"""Split all words into classes: the likeliest words alone, and the others by their prefixes."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from itertools import count
from typing import NamedTuple, TypeAlias

from flint import arb

from exactwfa import progress
from exactwfa.compression.information.paths import Paths
from exactwfa.errors import LimitError
from exactwfa.limits import MAX_PREFIX_WEIGHTS
from exactwfa.linalg.balls import ball_sum
from exactwfa.linalg.graph import rows_by_source
from exactwfa.types import Symbol, Word

Forward: TypeAlias = dict[int, arb]  # the positive weights of the states after a prefix
# A word is its last symbol and the word before that. Copies would take room as the work squared.
Trail: TypeAlias = "tuple[Trail, Symbol] | None"

_WEIGHTS_PER_CLASS = 8  # a class takes this much room besides its vectors
_TRIAL_SPLITS = 100  # after so many, the room for the rest is foreseen

# The effort of splitting one prefix, where following an arc counts as 1.
_STATE_EFFORT = 8
_LETTER_EFFORT = 60
_LEAST_EFFORT = 1000
_EFFORT_PER_SECOND = 4_000_000
_LEAST_WORK = 20  # prefixes, however large the automata are


def spelled(trail: Trail) -> Word:
    symbols = []
    while trail is not None:
        trail, symbol = trail
        symbols.append(symbol)
    return tuple(reversed(symbols))


class Share(NamedTuple):
    """What one automaton gives to a class. The vector is None if the class is a single word."""

    mass: arb
    vector: Forward | None


class Partition(NamedTuple):
    classes: list[tuple[Trail, Share, Share]]  # a word or a prefix, with its shares in p and q
    visited: list[arb]  # the sum of p's vectors over the prefixes that were split


class _Walker:
    def __init__(self, paths: Paths) -> None:
        f = paths.f
        alphabet = f.alphabet
        self._backward = paths.backward.balls()
        self.start = self._share({j: arb(x) for j, x in f.initial.row(0).items()})
        self._final = {i: arb(x) for i, _, x in f.final.entries()}
        self._leaving = {
            i: [(alphabet[a], j, arb(x)) for a, row in rows.items() for j, x in row.items()]
            for i, rows in rows_by_source(f.matrices).items()
        }

    def _share(self, vector: Forward) -> Share:
        return Share(ball_sum(x * self._backward[j] for j, x in vector.items()), vector)

    def split(self, vector: Forward) -> dict[Symbol | None, Share]:
        """By the next symbol, where None is the end of the word. Shares of 0 are left out."""
        images: dict[Symbol, Forward] = {}
        for i, x in vector.items():
            for a, j, y in self._leaving.get(i, ()):
                image = images.setdefault(a, {})
                image[j] = image[j] + x * y if j in image else x * y
        shares: dict[Symbol | None, Share] = {a: self._share(x) for a, x in images.items()}
        stops = [x * self._final[i] for i, x in vector.items() if i in self._final]
        if stops:
            shares[None] = Share(ball_sum(stops), None)
        return shares


def partition(p: Paths, q: Paths, work: int, doubt: Callable[[arb, arb], arb]) -> Partition:
    """Split up to `work` prefixes, those first whose masses in p and q give the largest `doubt`.

    A prefix is not split if p or q gives it nothing. Call this at a working precision.
    """
    ours = _Walker(p)
    order = count()
    theirs = ours if q is p else _Walker(q)
    classes: list[tuple[Trail, Share, Share]] = []
    # A heap by falling doubt. The serial number breaks ties, so that shares are never compared.
    waiting: list[tuple[float, int, Trail, Share, Share]] = []
    waiting.append((0, -1, None, ours.start, theirs.start))
    held = 0
    visited = [arb(0)] * p.f.n_states
    for done in range(work):
        if not waiting:
            break
        progress.report(f"split {done:,} of {work:,} prefixes")
        if done >= _TRIAL_SPLITS:
            _require_room(held, done, work)
        *_, prefix, x, y = heapq.heappop(waiting)
        held -= _room(x, y)
        for i, weight in (x.vector or {}).items():
            visited[i] += weight
        left = ours.split(x.vector or {})
        right = left if q is p else theirs.split(y.vector or {})
        for a in left | right:
            nothing = Share(arb(0), None if a is None else {})
            x = left.get(a, nothing)
            y = right.get(a, nothing)
            word = prefix if a is None else (prefix, a)
            held += _room(x, y)
            if x.vector and y.vector:
                heapq.heappush(waiting, (-float(doubt(x.mass, y.mass)), next(order), word, x, y))
            else:
                classes.append((word, x, y))
    classes += [(prefix, x, y) for _, _, prefix, x, y in waiting]
    return Partition(classes, visited)


def _room(x: Share, y: Share) -> int:
    return _WEIGHTS_PER_CLASS + len(x.vector or ()) + (0 if y is x else len(y.vector or ()))


def _require_room(held: int, done: int, work: int) -> None:
    if held * work > MAX_PREFIX_WEIGHTS * done:
        cause = f"a work of {work:,} would hold over {MAX_PREFIX_WEIGHTS:,} weights"
        fitting = MAX_PREFIX_WEIGHTS * done // held
        raise LimitError(f"{cause}: these automata leave room for a work of about {fitting:,}")


def usual_work(p: Paths, q: Paths) -> int:
    """As many prefixes as take about a second. It depends on the sizes alone, never on a clock."""
    # A deterministic automaton is in one state after a prefix, so its size does not matter.
    arcs = sum(
        0 if f.is_deterministic else f.n_arcs + _STATE_EFFORT * f.n_states for f in (p.f, q.f)
    )
    effort = arcs + _LETTER_EFFORT * (len(p.f.alphabet) + len(q.f.alphabet))
    return max(_LEAST_WORK, _EFFORT_PER_SECOND // max(effort, _LEAST_EFFORT))
