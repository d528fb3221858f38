"""Words on which a guessed automaton could fail.

Random words are no test of a function such as "a^n b^n", which is zero on nearly all of them.
Where a function has no finite rank, the words that forced the guess to grow show a pattern that
goes on. So we continue their patterns.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from exactwfa.realization.minor import Minor
from exactwfa.types import Symbol, Word

_DRAWN_WORDS = 400  # of each sort
_LONGEST_CYCLE = 3  # letters in a factor that is pumped
_LONGEST_JOINT = 3  # letters between a prefix and a suffix
_MOST_COPIES = 3  # of a letter or of a whole word


def challenges(minor: Minor, alphabet: Sequence[Symbol], max_length: int) -> list[Word]:
    """Words of at most this length, shortest first. The same call always gives the same words."""
    rng = random.Random(0)
    seeds = [*minor.counterexamples, *((symbol,) for symbol in alphabet)]
    words = [longer for word in seeds for longer in _scaled(word)]
    words += islice(_pumped([word for word in seeds if word], max_length, rng), _DRAWN_WORDS)
    words += islice(_joined(minor.prefixes, minor.suffixes, alphabet, rng), _DRAWN_WORDS)
    return sorted(dict.fromkeys(word for word in words if len(word) <= max_length), key=len)


def _scaled(word: Word) -> Iterator[Word]:
    """With each letter repeated, and repeated as a whole."""
    for copies in range(2, _MOST_COPIES + 1):
        yield tuple(symbol for symbol in word for _ in range(copies))
        yield word * copies


def _pumped(seeds: Sequence[Word], max_length: int, rng: random.Random) -> Iterator[Word]:
    """One factor repeated, as a cycle would, or two of them equally often, as a stack would."""
    while True:
        word = rng.choice(seeds)
        starts = sorted(rng.choices(range(len(word)), k=rng.choice([1, 2])), reverse=True)
        factors = [word[start : start + rng.randint(1, _LONGEST_CYCLE)] for start in starts]
        room = (max_length - len(word)) // sum(map(len, factors))
        copies = rng.randint(1, max(room, 1))
        for start, factor in zip(starts, factors, strict=True):
            word = word[:start] + factor * copies + word[start:]
        yield word


def _joined(
    prefixes: Sequence[Word],
    suffixes: Sequence[Word],
    alphabet: Sequence[Symbol],
    rng: random.Random,
) -> Iterator[Word]:
    """The fit put at most one letter between a prefix and a suffix. This puts more."""
    while prefixes:
        joint = rng.choices(alphabet, k=rng.randint(2, _LONGEST_JOINT))
        yield (*rng.choice(prefixes), *joint, *rng.choice(suffixes))
