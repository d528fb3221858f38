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
        if (f := draw(rng, n)).rank() == n and _has_small_integers(f.canonical(), 4):
            return f


def disguised(rng: Random, f: WFA, extra: int) -> WFA:
    """The same function in another basis, with states mixed in that add nothing."""
    for attempt in count():
        slack = attempt // 100  # some functions need larger numbers than the rest
        g, unreached = f, rng.randint(0, extra)
        if unseen := extra - unreached:
            g += 0 * _random_automaton(rng, unseen)
        if unreached:
            g += (0 * _random_automaton(rng, unreached)).reverse()
        states = range(g.n_states)
        for _ in states:
            places = tuple(rng.sample(states, 2))
            g = g.change_basis([[int(i == j or (i, j) == places) for j in states] for i in states])
        features = WFA(g.initial, g.transitions, [[int(i == j) for j in states] for i in states])
        is_tidy = _has_small_integers(features.canonical(), 6) and g.trim().n_states == g.n_states
        if _has_small_integers(g, 3 + slack) and (is_tidy or slack > 2):
            break
    return g


def pair(rng: Random, n: int) -> tuple[WFA, WFA]:
    """Half of the pairs differ, but not on the shortest words, so that no glance settles it."""
    f = other = minimal(rng, n)
    if rng.random() < 0.5:
        while not ((found := counterexample(f, other)) and len(found.word) >= 2):
            transitions = {a: [list(row) for row in matrix] for a, matrix in f.transitions.items()}
            for a in ALPHABET:
                row = rng.choices([-1, 0, 1, 2], k=n)
                transitions[a][rng.randrange(n)] = list(map(Fraction, row))
            other = WFA(f.initial, transitions, f.final)
            if not _has_small_integers(other.canonical(), 4) or rng.random() < 0.01:
                f = other = minimal(rng, n)
    return f, other
