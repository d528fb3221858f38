"""Random automata whose working stays in small whole numbers.

A seed that a teacher has handed out must keep its problem, so the order of the draws matters.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import count
from random import Random

from exactwfa.automata.compare import counterexample
from exactwfa.automata.wfa import WFA

ALPHABET = ("a", "b")

# The largest numbers that a student meets.
_MOST_COORDINATE = 4  # in the canonical minimal automaton
_MOST_WEIGHT = 3  # in a disguised automaton
_MOST_FEATURE = 6  # in the search for a basis of its forward vectors
_ATTEMPTS_PER_SLACK = 100  # some functions need larger numbers than the rest
_RESTART_CHANCE = 0.01  # some functions have no close neighbour with small numbers


def _has_small_integers(f: WFA, limit: int) -> bool:
    return all(x.q == 1 and abs(x) <= limit for x in f.representation.weights())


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
        states = range(g.n_states)
        for _ in states:
            # Adding one state to another keeps the weights whole.
            places = tuple(rng.sample(states, 2))
            g = g.change_basis([[int(i == j or (i, j) == places) for j in states] for i in states])
        # Its value on a word is the forward vector of g.
        features = WFA(g.initial, g.transitions, [[int(i == j) for j in states] for i in states])
        has_small_features = _has_small_integers(features.canonical(), _MOST_FEATURE)
        is_tidy = has_small_features and g.trim().n_states == g.n_states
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
