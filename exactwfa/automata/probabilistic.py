"""Automata as distributions over words: the test, normalization, sampling, negative values."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections import deque
from functools import cache
from itertools import accumulate
from typing import Any

from flint import fmpq

from exactwfa.automata.representation import Representation, require_rational, require_scalar
from exactwfa.automata.trim import accessible_states, on_states, trim
from exactwfa.automata.words import Symbol, Word
from exactwfa.errors import DivergenceError, InputError
from exactwfa.limits import MAX_ENTRIES, MAX_WORDS, require_at_most
from exactwfa.linalg.matrix import Matrix, vector_times
from exactwfa.linalg.solve import geometric_sum
from exactwfa.linalg.spectral_radius import has_radius_below_one
from exactwfa.linalg.weights import ZERO, Scalar


def is_nonnegative(f: Representation) -> bool:
    return all(x > 0 for part in f.parts for _, _, x in part.entries())


def is_probabilistic(f: Representation, tolerance: Scalar = ZERO) -> bool:
    """Whether the accessible states form a Markov chain that stops with probability 1."""
    require_rational(f, "the test for a probabilistic automaton")
    if type(tolerance) is not fmpq:
        raise InputError("the tolerance must be a number")
    f = on_states(f, accessible_states(f))
    if f.n_outputs != 1 or not is_nonnegative(f) or trim(f).n_states < f.n_states:
        return False
    leaving = f.any_symbol()
    sums = [sum(leaving.row(i).values(), f.final[i, 0]) for i in range(f.n_states)]
    return all(abs(x - 1) <= tolerance for x in [sum(f.initial.row(0).values(), ZERO), *sums])


def normalize(f: Representation) -> Representation:
    """The probabilistic automaton for f over its total, by pushing weights to the front."""
    require_scalar(f, "a distribution over words")
    if is_probabilistic(f):
        return f
    f = trim(f)
    if not is_nonnegative(f) or not f.n_states:
        raise InputError(
            "a distribution needs nonnegative weights, and some word of positive value"
        )
    if not has_radius_below_one(ratio := f.any_symbol()):
        raise DivergenceError("the values cannot be normalized: their sum diverges")
    n, masses = f.n_states, geometric_sum(ratio, f.final)
    push = Matrix.from_entries((n, n), ((i, i, x) for i, _, x in masses.entries()))
    pull = push.map(lambda x: 1 / x)
    initial = (f.initial @ push).scaled(1 / (f.initial @ masses)[0, 0])
    return f.with_parts([initial, *(pull @ m @ push for m in f.matrices), pull @ f.final])


def sample(f: Representation, count: int, seed: Any) -> list[Word]:
    """Independent words, each with exactly its value over the total as its probability."""
    require_at_most(MAX_WORDS, count, "words to sample")
    f, draw = normalize(f), random.Random(seed).randrange

    @cache
    def choices(state: int | None) -> tuple[list[int], list[tuple[Symbol | None, int | None]]]:
        options: dict[tuple[Symbol | None, int | None], Scalar]
        if state is None:
            options = {(None, j): x for j, x in sorted(f.initial.row(0).items())}
        else:
            options = {
                (a, j): x for a, m in f.transitions.items() for j, x in sorted(m.row(state).items())
            }
            options[None, None] = f.final[state, 0]
        common = math.lcm(*(int(x.q) for x in options.values()))
        return list(accumulate(int((x * common).p) for x in options.values())), list(options)

    words, drawn = [], 0
    for _ in range(count):
        word, state = [], None
        while True:
            bounds, moves = choices(state)
            symbol, state = moves[bisect_right(bounds, draw(bounds[-1]))]
            if state is None:
                break
            if symbol is not None:
                word.append(symbol)
            if (drawn := drawn + 1) > 4 * MAX_ENTRIES:
                require_at_most(4 * MAX_ENTRIES, drawn, "symbols in a sample")
        words.append(tuple(word))
    return words


def first_negative_word(f: Representation, max_length: int) -> Word | None:
    """The shortlex-least word up to the given length on which some output is negative."""
    require_rational(f, "the search for a negative value")
    f = trim(f)
    if is_nonnegative(f):
        return None
    waiting: deque[tuple[Word, dict[int, Scalar]]] = deque([((), f.initial.row(0))])
    seen, held = set(), 0
    while waiting:
        word, vector = waiting.popleft()
        if any(x < 0 for x in vector_times(vector, f.final.rows).values()):
            return word
        if not vector or len(word) == max_length:
            continue
        scale = abs(vector[min(vector)])  # positive multiples have the same signs for ever
        if (ray := frozenset((j, x / scale) for j, x in vector.items())) not in seen:
            seen.add(ray)
            held += len(f.transitions) * (len(vector) + 4)
            require_at_most(MAX_ENTRIES // 3, held, f"weights in the search at length {len(word)}")
            waiting += [
                ((*word, a), vector_times(vector, m.rows)) for a, m in f.transitions.items()
            ]
    return None
