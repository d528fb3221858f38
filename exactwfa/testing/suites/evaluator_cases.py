"""Automata in float arrays, with words, on which to try code that evaluates them.

Golden vectors are made from these cases, so the schedule and the order of the draws must stay.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.automata.wfa import WFA
from exactwfa.errors import to_count
from exactwfa.testing.suites.subject import Array
from exactwfa.testing.words.walks import Walks

_KINDS = ("integers", "signed", "stochastic", "sparse", "tiny", "large", "wide", "subnormal")
_SHORT_LENGTHS = (0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 9, 13)
_MEDIUM_LENGTHS = (20, 33)
_LONG_LENGTHS = (45, 130, 500)

# Each round of cases has four special ones, at these places. The length of a round is prime to
# the number of kinds, so that a special case meets another kind of weights in each round.
_ROUND = 29
_SPECIAL_CASES = {2: "long words", 11: "underflow", 25: "many states", 26: "many letters"}
_MEDIUM_EVERY = 3  # one in so many of the other cases has words of medium length
_MANY_STATES = (17, 33, 70)  # just past the usual sizes of blocks: 16, 32 and 64
_MANY_LETTERS = (12, 30, 300)  # more than the digits, than the letters a to z, and than a byte

_MOST_CUTS = 8  # places at which shrinking tries to cut a piece out of a word
_MOST_SINGLE_WEIGHTS = 50  # in a larger array, simplifying one weight at a time takes too long


class EvaluatorCase(NamedTuple):
    initial: Array
    transitions: Array
    final: Array
    words: list[tuple[int, ...]]

    def automaton(self) -> WFA:
        return WFA.from_floats(self.initial, self.transitions, self.final)


def evaluator_cases(
    form: FloatFormat,
    count: int,
    seed: int,
    lengths: range,
    *,
    vector_valued: bool = False,
    log: bool = False,
    letters: int | None = None,
) -> Iterator[EvaluatorCase]:
    """Each kind of weights in turn, from small automata to larger ones."""
    rng = np.random.default_rng(to_count(seed, "a seed"))
    for number in range(to_count(count, "the number of cases", 1)):
        kind, n, k, sizes = _plan(number, rng, log)
        if log and kind in ("wide", "subnormal"):
            kind = "stochastic"
        k = letters or k
        shapes = [(n,), (k, n, n), (n, int(rng.integers(1, 5))) if vector_valued else (n,)]
        weights = _weights(rng, kind, shapes, form)
        initial, transitions, final = (_rounded(abs(x) if log else x, form) for x in weights)
        words = [tuple(rng.integers(0, k, _nearest(size, lengths)).tolist()) for size in sizes]
        # Random words over a large alphabet would miss its last letter.
        words += [(k - 1,) * _nearest(size, lengths) for size in (1, 8)]
        case = EvaluatorCase(initial, transitions, final, words)
        if kind == "triangular":
            runs = Walks(case.automaton().representation).underflowing_runs(random.Random(number))
            case.words.extend(tuple(map(int, word)) for word in runs if len(word) in lengths)
        yield case._replace(words=list(dict.fromkeys(case.words)))


def _plan(number: int, rng: np.random.Generator, log: bool) -> tuple[str, int, int, list[int]]:
    """The kind of weights, the numbers of states and of letters, and the lengths of the words."""
    turn, place = divmod(number, len(_KINDS))
    kind = _KINDS[place]
    most_states = min(2 + turn, 8)  # one more each time that all kinds have had their turn
    n = int(rng.integers(1, most_states + 1))
    k = int(rng.integers(1, 5))
    sizes = [*_SHORT_LENGTHS]
    match _SPECIAL_CASES.get(number % _ROUND):
        case "long words":  # with weights that keep their values in range
            kind = "stochastic" if log or number % 2 == 0 else "orthogonal"
            sizes += _LONG_LENGTHS
        case "underflow":  # it takes two states and two letters for one state to fall behind
            kind = "triangular"
            n = min(n + 1, 5)
            k = max(k, 2)
        case "many states":
            n = int(rng.choice(_MANY_STATES))
        case "many letters":
            n = min(n, 3)
            k = int(rng.choice(_MANY_LETTERS))
        case None if number % _MEDIUM_EVERY == 0:
            sizes += _MEDIUM_LENGTHS
    return kind, n, k, sizes


def _nearest(size: int, lengths: range) -> int:
    return min(max(size, lengths[0]), lengths[-1])


def _weights(
    rng: np.random.Generator, kind: str, shapes: list[tuple[int, ...]], form: FloatFormat
) -> list[Array]:
    if kind == "integers":
        return [rng.integers(-2, 4, shape).astype(float) for shape in shapes]
    initial, transitions, final = (rng.random(shape) for shape in shapes)
    if kind == "orthogonal":
        return [initial - 0.5, np.linalg.qr(transitions - 0.5)[0], final - 0.5]
    if kind == "triangular":  # a left-to-right HMM in which each state all but insists on a letter
        k, n, _ = transitions.shape
        moves = np.triu(transitions[0]) + np.eye(n)
        is_favourite = np.arange(k)[:, None] == np.arange(n) % k
        emissions = np.where(is_favourite, 1, 2.0**-10)[:, :, None]
        moves /= moves.sum(axis=1, keepdims=True)
        return [np.eye(n)[0], emissions / emissions.sum(axis=0) * moves, final]
    transitions /= transitions.sum(axis=2, keepdims=True)
    if kind == "stochastic":  # scaled so that plain values stay in range on the longest words
        emissions = rng.uniform(0.5, 1, (*transitions.shape[:2], 1))
        return [initial / initial.sum(), transitions * emissions, final]
    parts = [x * rng.choice([-1, 1], x.shape) for x in (initial, 2 * transitions, final)]
    reach = form.max_exponent
    if kind == "sparse":
        return [x * (rng.random(x.shape) < 0.5) for x in parts]
    if kind == "wide":
        return [np.ldexp(x, rng.integers(-reach // 16, reach // 64 + 1, x.shape)) for x in parts]
    # Powers of two for the initial, transition and final weights.
    exponents = {
        "signed": (0, 0, 0),
        "tiny": (-reach // 4, -reach // 16, -reach // 8),
        "large": (reach // 4, reach // 80, reach // 8),
        "subnormal": (-reach // 2, -1, -reach // 2),
    }
    return [np.ldexp(x, exponent) for x, exponent in zip(parts, exponents[kind], strict=True)]


def _rounded(array: Array, form: FloatFormat) -> Array:
    """NumPy has no bfloat16 or tf32, so their numbers come in float32 arrays."""
    dtype = form.name if form.name.startswith("float") else "float32"
    return _shortened(array, form.digits).astype(dtype)


def _shortened(array: Array, digits: int) -> Array:
    mantissas, exponents = np.frexp(array)
    return np.asarray(np.ldexp(np.rint(np.ldexp(mantissas, digits)), exponents - digits) + 0.0)


def smaller_cases(case: EvaluatorCase) -> Iterator[EvaluatorCase]:
    """Fewer words, a shorter word, fewer letters, fewer states, and then simpler weights."""
    initial, transitions, final, words = case
    if len(words) > 1:  # a fault that needs earlier calls keeps them all
        yield from (case._replace(words=[word]) for word in sorted(words, key=len))
        return
    [word] = words
    n = len(initial)
    for size in filter(None, dict.fromkeys([len(word) // 2, len(word) // 8, 1])):
        for start in range(0, len(word), size)[:_MOST_CUTS]:
            yield case._replace(words=[word[:start] + word[start + size :]])
    used = sorted(set(word)) or [0]
    if len(used) < len(transitions):
        yield case._replace(transitions=transitions[used], words=[tuple(map(used.index, word))])
    fewer_states = [[*range(n // 2)], *([j for j in range(n) if j != i] for i in range(n))]
    for kept in filter(None, fewer_states):
        yield EvaluatorCase(initial[kept], transitions[:, kept][:, :, kept], final[kept], words)
    yield from (case._replace(initial=simpler) for simpler in _simpler(initial))
    yield from (case._replace(transitions=simpler) for simpler in _simpler(transitions))
    yield from (case._replace(final=simpler) for simpler in _simpler(final))


def _simpler(array: Array) -> Iterator[Array]:
    """Each candidate is strictly nearer to an array of zeros and ones."""
    for candidate in np.sign(array), abs(array), _shortened(array, 2), _shortened(array, 8):
        if not np.array_equal(candidate, array):
            yield candidate.astype(array.dtype)
    if array.size > _MOST_SINGLE_WEIGHTS:
        return
    for place in zip(*array.nonzero(), strict=True):
        for value in (0, 1) if array[place] != 1 else (0,):
            candidate = array.copy()
            candidate[place] = value
            yield candidate
