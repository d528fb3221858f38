"""Words that are worth testing."""

from __future__ import annotations

import random
from collections import deque

import numpy as np

from exactwfa.automata.representation import Representation, require_rational
from exactwfa.automata.trim import trim
from exactwfa.automata.wfa import WFA, checked, record
from exactwfa.automata.words import Symbol, Word, shortlex, words_up_to
from exactwfa.errors import InputError, to_count
from exactwfa.limits import MAX_WORDS, require_at_most
from exactwfa.realization.hankel import complete_basis
from exactwfa.testing.rounding import Evaluation

_MOST_BASIS_WORDS = 10_000
_LENGTHS = (3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256)


def complete_test_set(f: WFA, max_states: int | None = None) -> list[Word]:
    """An automaton with at most `max_states` states that agrees with f on these words equals f.

    They are P . (words of up to max_states - rank + 1 letters) . S for a complete basis (P, S).
    Agreement on P S gives the candidate `rank` independent vectors, and each further letter
    adds one until they span all that it reaches. By default `max_states` is the rank.
    """
    rank = checked(f).rank()
    extra = 0 if max_states is None else to_count(max_states, "max_states") - rank
    if extra < 0:
        raise InputError(f"no automaton with {max_states} states equals f, whose rank is {rank}")
    (prefixes, suffixes), middles = complete_basis(f), words_up_to(f.alphabet, extra + 1)
    heads = {u + middle for u in prefixes for middle in middles}
    require_at_most(MAX_WORDS, len(heads) * len(suffixes), "words in a complete test set")
    return sorted({head + v for head in heads for v in suffixes}, key=shortlex)


def probe_words(f: WFA, seed: int = 0) -> list[Word]:
    """The default words of `assert_close`, shortest first.

    They are `complete_test_set(f)` (a sample of 10,000 if it is larger), random words and random
    accepted paths of up to 256 letters, and words on which the paths cancel most.
    """
    require_rational(record(f), "a comparison with floating point")
    rng = random.Random(to_count(seed, "a seed"))
    if f.rank() ** 2 * len(f.alphabet) <= _MOST_BASIS_WORDS:
        words = set(complete_test_set(f))
    else:
        prefixes, suffixes = complete_basis(f)
        words = {(), *((a,) for a in f.alphabet)} | {
            (*rng.choice(prefixes), rng.choice(f.alphabet), *rng.choice(suffixes))
            for _ in range(_MOST_BASIS_WORDS)
        }
    if f.alphabet:
        words.update(tuple(rng.choices(f.alphabet, k=length)) for length in _LENGTHS * 3)
        paths = _Paths(trim(record(f)))
        words.update(paths.draw(rng, length) for length in _LENGTHS * 3)
        words.update(_most_cancelling(record(f), [paths.draw(rng, 2 + i % 12) for i in range(300)]))
    return sorted(words, key=shortlex)


class _Paths:
    """Random walks in a trimmed automaton: in a sparse one, random words nearly all give zero."""

    def __init__(self, f: Representation) -> None:
        self._starts = sorted(f.initial.row(0))
        self._arcs: dict[int, list[tuple[Symbol, int]]] = {}
        entering: dict[int, list[tuple[Symbol, int]]] = {}
        for symbol, matrix in f.transitions.items():
            for i, j, _ in sorted(matrix.entries()):
                self._arcs.setdefault(i, []).append((symbol, j))
                entering.setdefault(j, []).append((symbol, i))
        self._homeward: dict[int, tuple[Symbol, int] | None] = dict.fromkeys(sorted(f.final.rows))
        waiting = deque(self._homeward)
        while waiting:
            for symbol, source in entering.get(state := waiting.popleft(), ()):
                if source not in self._homeward:
                    self._homeward[source] = symbol, state
                    waiting.append(source)

    def draw(self, rng: random.Random, length: int) -> Word:
        """Wander for so many letters, if the automaton allows it, and then go to a final state."""
        word: list[Symbol] = []
        state = rng.choice(self._starts or [-1])
        while len(word) < length and state in self._arcs:
            symbol, state = rng.choice(self._arcs[state])
            word.append(symbol)
        while arc := self._homeward.get(state):
            symbol, state = arc
            word.append(symbol)
        return tuple(word)


def _most_cancelling(f: Representation, words: list[Word]) -> list[Word]:
    with np.errstate(all="ignore"):
        balls = Evaluation(f, words)
        left_over = (abs(balls.center) / balls.magnitude).min(axis=1)
    return [words[i] for i in np.argsort(left_over, kind="stable")[:20]]
