"""The size of a value that is small because its terms cancel, as at a zero crossing of a signal.

It has the size of those terms. But in an ill-conditioned basis all terms are huge, and would excuse
any error. So the size is no more than that of the values nearby.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from exactwfa.kernels.words import Word
from exactwfa.testing.bounds.scaled import Scaled
from exactwfa.testing.bounds.stepwise import Balls
from exactwfa.testing.paths.model import Model, Place, pick
from exactwfa.testing.verdict.policy import CROSSING

# Up to so many letters, or so many bits of weights, we find out whether terms cancel exactly.
_LONGEST_ZERO, _MOST_ZERO_BITS = 256, 20_000
_SIBLINGS = 4  # other last letters that are tried
_LEAST_WINDOW = 4  # letters on each side


def sizes_of_cancelled(model: Model, places: Sequence[Place], balls: Balls) -> Scaled:
    sizes = abs(balls.center.copy())
    cancelled = (~(balls.terms * CROSSING <= sizes)).nonzero()[0]
    around = _nearby_sizes(model, pick(places, cancelled)).minimum(balls.terms[cancelled])
    sizes[cancelled] = sizes[cancelled].maximum(around * CROSSING)

    # An exact zero has the size of its terms, since it has no digits that could be lost.
    unsure = ((abs(balls.center) <= balls.radius) & ~balls.terms.is_zero).nonzero()[0].tolist()
    if unsure:
        longest = max(_LONGEST_ZERO, _MOST_ZERO_BITS // model.weight_bits)
        unsure = [i for i in unsure if len(places[i][0]) <= longest]
        values = model.precise(pick(places, unsure))
        zeros = [i for i, value in zip(unsure, values, strict=True) if not value]
        sizes[zeros] = balls.terms[zeros]
    return sizes


def _nearby_sizes(model: Model, places: Sequence[Place]) -> Scaled:
    """The size of the signal on both sides of a word, or of the words with another last letter."""
    numbers: dict[Place, int] = {}

    def numbered(words: list[Word], entry: int) -> list[int]:
        return [numbers.setdefault((word, entry), len(numbers)) for word in words]

    groups = [[numbered(x, entry) for x in _neighbours(model, word)] for word, entry in places]
    logs = model.approximate(list(numbers)).log().tolist()
    largest = [[max(logs[i] for i in group) for group in near] for near in groups]
    sizes = [max(min(before, after), siblings) for before, after, siblings in largest]
    return Scaled.exp(np.array(sizes))


def _neighbours(model: Model, word: Word) -> tuple[list[Word], list[Word], list[Word]]:
    """Shorter words, longer ones, and siblings. They use only its letters, as its chain could."""
    window = max(_LEAST_WINDOW, len(word) // 4)
    offsets = [2**k for k in range(window.bit_length())]
    period = word[-window:] or tuple(model.alphabet[:1])
    after = [word + (period * k)[:k] for k in offsets]
    before = [word[:-k] for k in offsets] if len(word) > 2 * _LEAST_WINDOW else after
    letters = list(dict.fromkeys(word))[:_SIBLINGS]
    return before, after, [word, *((*word[:-1], a) for a in letters)]
