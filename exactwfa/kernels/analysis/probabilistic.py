"""Automata as distributions over words: the test, normalization, sampling, negative values."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from flint import fmpq

from exactwfa.arithmetic.weights import ONE, ZERO, Scalar
from exactwfa.errors import DivergenceError, InputError
from exactwfa.kernels.algebra.linear import inputs
from exactwfa.kernels.reduction.trim import accessible_states, on_states, trim
from exactwfa.kernels.representation import Representation, require_rational, require_scalar
from exactwfa.kernels.words import Symbol, Word, shortlex
from exactwfa.limits import MAX_FILL, MAX_LETTERS, MAX_WORDS, require_at_most
from exactwfa.linalg.geometric import geometric_sum
from exactwfa.linalg.graph import images, rows_by_source
from exactwfa.linalg.matrix import Matrix, vector_times
from exactwfa.linalg.spectral_radius import has_radius_below_one


def is_probabilistic(f: Representation, tolerance: Scalar = ZERO) -> bool:
    """Whether the accessible states form a Markov chain that stops with probability 1."""
    require_rational(f, "the test for a probabilistic automaton")
    if type(tolerance) is not fmpq:
        raise InputError("the tolerance must be a number")
    if (f.n_inputs, f.n_outputs) != (1, 1) or abs(sum(f.initial.row(0).values()) - 1) > tolerance:
        return False
    f = on_states(f, accessible_states(f))
    leaving = f.any_symbol()
    sums = (sum(leaving.row(i).values(), f.final[i, 0]) for i in range(f.n_states))
    return (
        all(abs(x - 1) <= tolerance for x in sums)
        and f.is_nonnegative
        and len(accessible_states(f.transposed())) == f.n_states
    )


def normalize(f: Representation) -> Representation:
    """The probabilistic automaton for f over its total, by pushing weights to the front."""
    require_scalar(f, "a distribution over words")
    if is_probabilistic(f):
        return f
    f = trim(f)
    if not f.is_nonnegative or not f.n_states:
        raise InputError(
            "a distribution needs nonnegative weights, and some word of positive value"
        )
    if not has_radius_below_one(ratio := f.any_symbol()):
        raise DivergenceError("the values cannot be normalized: their sum diverges")
    [ahead] = geometric_sum(ratio, f.final).T.lists()

    def pushed(part: Matrix, before: Sequence[Scalar], after: Sequence[Scalar]) -> Matrix:
        entries = ((i, j, x * after[j] / before[i]) for i, j, x in part.entries())
        return Matrix.from_entries(part.shape, entries)

    mass = sum(x * ahead[j] for j, x in f.initial.row(0).items())
    matrices = (pushed(matrix, ahead, ahead) for matrix in f.matrices)
    return f.with_parts(
        [pushed(f.initial, [mass], ahead), *matrices, pushed(f.final, ahead, [ONE])]
    )


def sample(f: Representation, count: int, seed: int) -> list[Word]:
    """Independent words, each with exactly its value over the total as its probability."""
    require_at_most(MAX_WORDS, count, "words to sample")
    f, draw = normalize(f), random.Random(seed).randrange
    leaving, alphabet = rows_by_source(f.matrices), f.alphabet

    @cache
    def choices(state: int | None) -> tuple[list[int], list[tuple[Symbol | None, int | None]]]:
        options: dict[tuple[Symbol | None, int | None], Scalar]
        if state is None:
            options = {(None, j): x for j, x in sorted(f.initial.row(0).items())}
        else:
            rows = leaving.get(state, {}).items()
            options = {(alphabet[a], j): x for a, row in rows for j, x in sorted(row.items())}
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
            if (drawn := drawn + 1) > MAX_LETTERS:
                require_at_most(MAX_LETTERS, drawn, "symbols in a sample")
        words.append(tuple(word))
    return words


def find_negative(f: Representation, max_length: int) -> Word | None:
    """The shortlex-least word up to the given length on which some output is negative."""
    require_rational(f, "the search for a negative value")
    if f.n_inputs > 1:
        words = (word for g in inputs(f) if (word := find_negative(g, max_length)) is not None)
        return min(words, key=shortlex, default=None)
    f = trim(f)
    if f.is_nonnegative:
        return None
    waiting: deque[tuple[Word, dict[int, Scalar]]] = deque([((), f.initial.row(0))])
    seen, held, leaving, alphabet = set(), 0, rows_by_source(f.matrices), f.alphabet
    while waiting:
        word, vector = waiting.popleft()
        if any(x < 0 for x in vector_times(vector, f.final.rows).values()):
            return word
        if not vector or len(word) == max_length:
            continue
        scale = abs(vector[min(vector)])  # positive multiples have the same signs for ever
        if (ray := frozenset((j, x / scale) for j, x in vector.items())) not in seen:
            seen.add(ray)
            products = sorted(images(vector, leaving).items())
            held += sum(len(image) + 4 for _, image in products)
            require_at_most(MAX_FILL, held, f"weights in the search at length {len(word)}")
            waiting += [((*word, alphabet[a]), image) for a, image in products]
    return None
