"""Functions described in words, for students to build automata for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from exactwfa.automata.wfa import WFA


class Described(NamedTuple):
    """The sentences are templates for `prose`."""

    definition: str
    idea: str  # what the state vector holds, and how a letter changes it
    automaton: WFA
    value: Callable[[str], int]  # straight from the definition


_LETTER_COUNTS = "where $n_x(w)$ is the number of times that the letter $x$ occurs in $w$"


def _score(rng: Random) -> Described:
    p, q = rng.sample(range(2, 10), 2)
    start = rng.randint(1, 5)
    return Described(
        f"Let $f(w) = {p} n_a(w) - {q} n_b(w) + {start}$, {_LETTER_COUNTS}.",
        f"Let the state vector after $w$ be $(1, f(w))$. It starts as $(1, {start})$. The letter "
        f"$a$ adds ${p}$ times the first entry to the second, and $b$ adds $-{q}$ times the first "
        "entry.",
        WFA([1, start], {"a": [[1, p], [0, 1]], "b": [[1, -q], [0, 1]]}, [0, 1]),
        lambda w: p * w.count("a") - q * w.count("b") + start,
    )


def _numeral(rng: Random) -> Described:
    base = rng.randint(3, 10)
    p, q = rng.sample(range(base), 2)
    return Described(
        f"Let $f(w)$ be the number that $w$ spells in base {base}, where $a$ is the digit {p}, "
        f"$b$ is the digit {q}, and the first letter is the most significant. The empty word "
        "spells 0.",
        "Let the state vector after $w$ be $(1, f(w))$. Each letter multiplies the second entry "
        f"by ${base}$, and adds its own digit times the first entry.",
        WFA([1, 0], {"a": [[1, p], [0, base]], "b": [[1, q], [0, base]]}, [0, 1]),
        lambda w: int("0" + w.replace("a", str(p)).replace("b", str(q)), base),
    )


def _factors(rng: Random, length: int) -> Described:
    factor = "".join(rng.choices("ab", k=length))
    points = rng.randint(2, 9)
    arcs = [(state, a, state, 1) for state in (0, length) for a in "ab"]
    arcs += [(state, a, state + 1, 1) for state, a in enumerate(factor)]
    return Described(
        f"Let $f(w)$ be ${points}$ times the number of places in $w$ at which ${factor}$ occurs. "
        "Occurrences may overlap.",
        f"Give each occurrence one path. The first state waits, a chain of {length} arcs reads "
        f"${factor}$, and the last state reads the rest of the word and has the final weight "
        f"${points}$.",
        WFA.from_arcs({0: 1}, arcs, {length: points}),
        lambda w: points * sum(w.startswith(factor, i) for i in range(len(w))),
    )


def _square(rng: Random) -> Described:
    p, q = rng.sample(range(2, 8), 2)
    moves = {x: [[1, d, d * d], [0, 1, 2 * d], [0, 0, 1]] for x, d in (("a", p), ("b", -q))}
    return Described(
        f"Let $f(w) = ({p} n_a(w) - {q} n_b(w))^2$, {_LETTER_COUNTS}.",
        f"Let $s = {p} n_a(w) - {q} n_b(w)$, and let the state vector be $(1, s, s^2)$. A letter "
        f"changes $s$ by $d = {p}$ or $d = -{q}$, and $(s + d)^2 = d^2 + 2ds + s^2$ is linear in "
        "the vector.",
        WFA([1, 0, 0], moves, [0, 0, 1]),
        lambda w: (p * w.count("a") - q * w.count("b")) ** 2,
    )


_FAMILIES: Sequence[Sequence[Callable[[Random], Described]]] = [
    [_score],
    [_numeral, lambda rng: _factors(rng, 2)],
    [_square, lambda rng: _factors(rng, 3)],
]


def described_function(rng: Random, level: int) -> Described:
    return rng.choice(_FAMILIES[level])(rng)
