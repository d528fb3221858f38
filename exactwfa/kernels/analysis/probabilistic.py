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
from exactwfa.kernels.analysis.signed_sampling import signed_sample
from exactwfa.kernels.reduction.trim import accessible_states, on_states, trim
from exactwfa.kernels.representation import Representation, require_rational, require_scalar
from exactwfa.kernels.words import Symbol, Word, shortlex
from exactwfa.limits import MAX_FILL, MAX_LETTERS, MAX_WORDS, require_at_most, require_room
from exactwfa.linalg import thresholds
from exactwfa.linalg.export import flat_entries
from exactwfa.linalg.graph import images, rows_by_source, strong_components
from exactwfa.linalg.matrix import Matrix, vector_times
from exactwfa.linalg.solving.geometric import bound_on_geometric_sum, geometric_sum
from exactwfa.linalg.solving.spectral_radius import has_radius_below_one

_START, _STOP = -1, -2  # as states of a walk
# `from_hmm` lets the rows of transitions and of emissions each miss 1 by 0.005.
_MISS_OF_AN_HMM = fmpq(1005, 1000) ** 2 - 1


def is_probabilistic(f: Representation, tolerance: Scalar = ZERO) -> bool:
    """Whether the accessible states form a Markov chain that stops with probability 1."""
    require_rational(f, "the test for a probabilistic automaton")
    if type(tolerance) is not fmpq:
        raise InputError("the tolerance must be a number")
    if f.value_size != 1 or abs(sum(f.initial.row(0).values()) - 1) > tolerance:
        return False
    f = on_states(f, accessible_states(f))
    leaving = f.transition_sum()
    sums = (sum(leaving.row(i).values(), f.final[i, 0]) for i in range(f.n_states))
    return (
        all(abs(x - 1) <= tolerance for x in sums)
        and f.is_nonnegative
        and len(accessible_states(f.transposed())) == f.n_states
    )


def never_stops(f: Representation, tolerance: Scalar = _MISS_OF_AN_HMM) -> bool:
    """Whether a trim f gives the probabilities of the first symbols of a process, as an HMM does.

    The empty word then has the value 1, and in each state the values of the letters add up to that
    of the empty word. Signs are not checked. With one letter nothing is left to chance, and weights
    near 1 are a slow decay.
    """
    if f.value_size != 1 or abs((f.initial @ f.final)[0, 0] - 1) > tolerance:
        return False
    if sum(not matrix.is_zero() for matrix in f.matrices) < 2:
        return False
    now = flat_entries(f.final)
    later = flat_entries(f.transition_sum() @ f.final)
    # A sum with signs may be 0 by cancellation, so it is judged against the largest.
    sizes = now if f.is_nonnegative else [max(map(abs, now))] * f.n_states
    return all(abs(x - y) <= tolerance * size for x, y, size in zip(now, later, sizes, strict=True))


def normalize(f: Representation) -> Representation:
    """The probabilistic automaton for f over its total, by pushing weights to the front."""
    require_scalar(f, "a distribution over words")
    if is_probabilistic(f):
        return f
    f = _nonnegative(f)
    return _pushed(f, f.transition_sum())


def _nonnegative(f: Representation) -> Representation:
    f = trim(f)
    if not f.is_nonnegative or not f.n_states:
        raise InputError(
            "a distribution needs nonnegative weights, and some word of positive value; "
            "for a learned model, see exactwfa.learning.Repaired"
        )
    return f


def _pushed(f: Representation, ratio: Matrix) -> Representation:
    """`ratio` is the sum of the matrices of f."""
    if not has_radius_below_one(ratio):
        raise DivergenceError("the values cannot be normalized: their sum diverges")
    masses = geometric_sum(ratio, f.final)
    require_room(f.n_arcs, f.bits + masses.bits, "weights of the normalized automaton")
    ahead = flat_entries(masses)

    def pushed(part: Matrix, before: Sequence[Scalar], after: Sequence[Scalar]) -> Matrix:
        entries = ((i, j, x * after[j] / before[i]) for i, j, x in part.entries())
        return Matrix.from_entries(part.shape, entries)

    mass = sum(x * ahead[j] for j, x in f.initial.row(0).items())
    matrices = (pushed(matrix, ahead, ahead) for matrix in f.matrices)
    initial = pushed(f.initial, [mass], ahead)
    final = pushed(f.final, ahead, [ONE])
    return f.with_parts([initial, *matrices, final])


def sample(f: Representation, count: int, seed: int) -> list[Word]:
    """Independent words, each with exactly its value over the total as its probability.

    From state i, a walk takes an arc of weight x to state j with probability x h[j] / h[i], and
    stops with probability final[i] / h[i]. With the probability that is left, it starts again.
    Along a path the h cancel, so it is drawn in proportion to its weight.
    """
    require_at_most(MAX_WORDS, count, "words to sample")
    require_scalar(f, "a distribution over words")
    require_rational(f, "sampling")
    if not (f.is_nonnegative or trim(f).is_nonnegative):
        return signed_sample(f, count, seed)
    f, h = _with_bound_on_masses(f)
    leaving = rows_by_source(f.matrices)
    alphabet = f.alphabet
    draw = random.Random(seed).randrange

    @cache
    def choices(state: int) -> tuple[list[int], list[tuple[Symbol | None, int]]]:
        options: dict[tuple[Symbol | None, int], Scalar]
        if state == _START:
            options = {(None, j): x * h[j] for j, x in sorted(f.initial.row(0).items())}
        else:
            arcs = (
                (a, j, row[j]) for a, row in leaving.get(state, {}).items() for j in sorted(row)
            )
            options = {(alphabet[a], j): x * h[j] for a, j, x in arcs}
            options[None, _STOP] = f.final[state, 0]
            options[None, _START] = h[state] - sum(options.values())
        common = math.lcm(*(int(x.q) for x in options.values()))
        return list(accumulate(int((x * common).p) for x in options.values())), list(options)

    words = []
    drawn = 0
    for _ in range(count):
        word: list[Symbol] = []
        state = _START
        while state != _STOP:
            bounds, moves = choices(state)
            symbol, state = moves[bisect_right(bounds, draw(bounds[-1]))]
            if state == _START:
                word = []
            elif symbol is not None:
                word.append(symbol)
            if state != _STOP:
                drawn += 1
                if drawn > MAX_LETTERS:
                    require_at_most(MAX_LETTERS, drawn, "symbols in a sample")
        words.append(tuple(word))
    return words


def _with_bound_on_masses(f: Representation) -> tuple[Representation, list[Scalar]]:
    """An automaton for a multiple of f, and an h with final + (the sum of its matrices) h <= h.

    The least such h, which normalizes, can be very long. One from floating point is short.
    """
    if not is_probabilistic(f):
        f = _nonnegative(f)
        ratio = f.transition_sum()
        could_be_long = f.n_states > thresholds.EXACT_SAMPLING and strong_components(ratio)
        if could_be_long:
            bound = bound_on_geometric_sum(ratio, f.final)
            if bound:
                return f, bound
        f = _pushed(f, ratio)
    return f, [ONE] * f.n_states


def find_negative(f: Representation, max_length: int) -> Word | None:
    """The shortlex-least word up to the given length on which some output is negative."""
    require_rational(f, "the search for a negative value")
    if f.n_inputs > 1:
        words = (find_negative(g, max_length) for g in inputs(f))
        return min((word for word in words if word is not None), key=shortlex, default=None)
    f = trim(f)
    if f.is_nonnegative:
        return None
    waiting: deque[tuple[Word, dict[int, Scalar]]] = deque([((), f.initial.row(0))])
    seen = set()
    held = 0
    leaving = rows_by_source(f.matrices)
    alphabet = f.alphabet
    while waiting:
        word, vector = waiting.popleft()
        if any(x < 0 for x in vector_times(vector, f.final.rows).values()):
            return word
        if not vector or len(word) == max_length:
            continue
        scale = abs(vector[min(vector)])  # positive multiples have the same signs for ever
        ray = frozenset((j, x / scale) for j, x in vector.items())
        if ray not in seen:
            seen.add(ray)
            products = sorted(images(vector, leaving).items())
            held += sum(len(image) + 4 for _, image in products)
            require_at_most(MAX_FILL, held, f"weights in the search at length {len(word)}")
            waiting += [((*word, alphabet[a]), image) for a, image in products]
    return None
