"""Random automata whose working stays in small whole numbers.

A seed that a teacher has handed out must keep its problem, so the order of the draws matters.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import count, takewhile
from random import Random

from exactwfa.arithmetic.weights import Scalar
from exactwfa.automata.compare import counterexample, stack
from exactwfa.automata.wfa import WFA
from exactwfa.linalg.solving.solve import determinant

ALPHABET = ("a", "b")

# The largest numbers that a student meets.
_MOST_COORDINATE = 4  # in the canonical minimal automaton
_MOST_WEIGHT = 3  # in a disguised automaton
_MOST_FEATURE = 6  # in the search for a basis of its forward vectors
_DRAWN_WEIGHTS = (-1, 1, 1, 2, 3)  # of the arrows in a diagram
_ATTEMPTS_PER_SLACK = 100  # some functions need larger numbers than the rest
_BASES_TRIED = 5  # for each related task, of which the one with the smallest weights is kept
_RESTART_CHANCE = 0.01  # some functions have no close neighbour with small numbers


def are_small_integers(weights: Iterable[Scalar], limit: int) -> bool:
    return all(x.q == 1 and abs(x) <= limit for x in weights)


def _has_small_integers(f: WFA, limit: int) -> bool:
    return are_small_integers(f.representation.weights(), limit)


def has_small_search(f: WFA) -> bool:
    """Whether the search for a basis of its state vectors meets only small whole numbers."""
    states = range(f.n_states)
    # Its value on a word is the state vector of f.
    features = WFA(f.initial, f.transitions, [[int(i == j) for j in states] for i in states])
    return _has_small_integers(features.canonical(), _MOST_FEATURE)


def _random_automaton(rng: Random, n: int) -> WFA:
    def row() -> list[int]:
        return rng.choices([-1, 0, 0, 0, 1, 1, 2], k=n)

    return WFA(row(), {a: [row() for _ in range(n)] for a in ALPHABET}, row())


def _on_words(rng: Random, n: int) -> WFA:
    """Its first words lead to the unit vectors, so the search for a basis meets no fraction."""
    f = _random_automaton(rng, n)
    units = [[Fraction(i == j) for j in range(n)] for i in range(n)]
    transitions = {a: [list(row) for row in matrix] for a, matrix in f.transitions.items()}
    for state in range(1, n):
        parent, letter = divmod(state - 1, len(ALPHABET))
        transitions[ALPHABET[letter]][parent] = [*units[state]]
    return WFA(units[0], transitions, f.final)


def minimal(rng: Random, n: int) -> WFA:
    # Beyond three states, hardly any unconstrained automaton has small coordinates.
    draw = _random_automaton if n <= 3 else _on_words
    while True:
        f = draw(rng, n)
        if f.rank() == n and _has_small_integers(f.canonical(), _MOST_COORDINATE):
            return f


def _mixed(rng: Random, f: WFA) -> WFA:
    """In another basis. Adding one state to another keeps the weights whole."""
    states = range(f.n_states)
    for _ in states:
        places = tuple(rng.sample(states, 2))
        f = f.change_basis([[int(i == j or (i, j) == places) for j in states] for i in states])
    return f


def disguised(rng: Random, f: WFA, extra: int) -> WFA:
    """The same function in another basis, with states mixed in that add nothing."""
    for attempt in count():
        slack = attempt // _ATTEMPTS_PER_SLACK
        g = f
        unreached = rng.randint(0, extra)
        unseen = extra - unreached
        if unseen:
            g += 0 * _random_automaton(rng, unseen)
        if unreached:
            g += (0 * _random_automaton(rng, unreached)).reverse()
        g = _mixed(rng, g)
        is_tidy = has_small_search(g) and g.trim().n_states == g.n_states
        if _has_small_integers(g, _MOST_WEIGHT + slack) and (is_tidy or slack > 2):
            break
    return g


def pair(rng: Random, n: int) -> tuple[WFA, WFA]:
    """Half of the pairs differ, but not on the shortest words, so that no glance settles it."""
    f = other = minimal(rng, n)
    if rng.random() < 0.5:
        while True:
            found = counterexample(f, other)
            if found and len(found.word) >= 2:
                break
            transitions = {a: [list(row) for row in matrix] for a, matrix in f.transitions.items()}
            for a in ALPHABET:
                row = rng.choices([-1, 0, 1, 2], k=n)
                transitions[a][rng.randrange(n)] = list(map(Fraction, row))
            other = WFA(f.initial, transitions, f.final)
            is_small = _has_small_integers(other.canonical(), _MOST_COORDINATE)
            if not is_small or rng.random() < _RESTART_CHANCE:
                f = other = minimal(rng, n)
    return f, other


def drawable(rng: Random, n: int) -> WFA:
    """It has few arcs and no useless state, so its diagram is easy to read."""
    places = [(i, a, j) for i in range(n) for a in ALPHABET for j in range(n)]
    while True:
        arcs = [(*place, rng.choice(_DRAWN_WEIGHTS)) for place in rng.sample(places, 2 * n + 1)]
        final = {i: rng.choice(_DRAWN_WEIGHTS) for i in rng.sample(range(n), rng.randint(1, 2))}
        f = WFA.from_arcs({0: 1}, arcs, final)
        if f.alphabet == ALPHABET and f.trim().n_states == n:
            return f


def with_outputs(rng: Random, n: int, n_outputs: int) -> WFA:
    """A minimal automaton, none of whose outputs is a combination of the others."""
    f = minimal(rng, n)
    while True:
        final = [[x, *rng.choices([-1, 0, 1, 2], k=n_outputs - 1)] for x in f.final]
        g = WFA(f.initial, f.transitions, final)
        if determinant(g.representation.final.T @ g.representation.final) != 0:
            return g


def related_tasks(rng: Random, sizes: Sequence[int], joint_rank: int) -> list[WFA]:
    """Minimal automata of these sizes. Each is a part of one hidden automaton, in another basis."""
    states = range(joint_rank)
    while True:
        parts = [rng.sample(states, size) for size in sizes]
        if set().union(*parts) != set(states):
            continue
        hidden = _random_automaton(rng, joint_rank)
        tasks = list(takewhile(_is_minimal, (_part(rng, hidden, part, parts) for part in parts)))
        if len(tasks) < len(parts):
            continue
        if stack(tasks).rank() == joint_rank and has_small_search(stack(tasks)):
            return [min((_mixed(rng, f) for _ in range(_BASES_TRIED)), key=_size) for f in tasks]


def _is_minimal(f: WFA) -> bool:
    return f.rank() == f.n_states


def _size(f: WFA) -> Scalar:
    return max(map(abs, f.representation.weights()))


def _part(rng: Random, hidden: WFA, part: Sequence[int], parts: Sequence[Sequence[int]]) -> WFA:
    """An arc is kept if every part that has its end has its start, so the parts share vectors."""

    def is_kept(i: int, j: int) -> bool:
        return all(i in other for other in parts if j in other)

    transitions = {
        a: [[matrix[i][j] if is_kept(i, j) else 0 for j in part] for i in part]
        for a, matrix in hidden.transitions.items()
    }
    final = rng.choices([-1, 1, 2], k=len(part))
    return WFA([hidden.initial[i] for i in part], transitions, final)
