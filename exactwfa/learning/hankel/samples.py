"""Samples of words as flat integer arrays, on which counting is a few passes of NumPy."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from exactwfa.arithmetic.lists import items
from exactwfa.errors import InputError, to_count
from exactwfa.kernels.words import to_alphabet, to_words
from exactwfa.limits import MAX_SAMPLE, require_at_most
from exactwfa.types import AlphabetLike, Symbol, Word, WordLike

Array: TypeAlias = Any  # of any shape and type; public signatures say FloatArray
Words: TypeAlias = Iterable[WordLike] | Mapping[WordLike, int]  # a list, or words with counts


def count_words(words: Words) -> Counter[Word]:
    """From a list of words, or a mapping from words to their counts."""
    if not isinstance(words, Mapping):
        counts = Counter(to_words(words))
    else:
        counts = Counter()
        for word, count in zip(to_words(list(words)), words.values(), strict=True):
            counts[word] += to_count(count, "the count of a word")
        counts = +counts  # without the words of count 0
    if not counts:
        raise InputError("a sample needs at least one word")
    require_at_most(MAX_SAMPLE, counts.total(), "words in a sample")
    return counts


def count_tasks(target: Words, related: Iterable[Words]) -> list[Counter[Word]]:
    if hasattr(related, "columns"):
        raise InputError("related is a list of samples: put the data frame in a list")
    return [count_words(task) for task in (target, *items(related))]


def alphabet_of(samples: Sequence[Counter[Word]], more: AlphabetLike | None = None) -> Word:
    return to_alphabet(set(chain(to_alphabet(() if more is None else more), *chain(*samples))))


class Sample(NamedTuple):
    """The distinct words, one after another, with the mark k before and after each.

    Place t is the gap between `letters[t]` and `letters[t + 1]`, and has its word's count as
    its weight. A symbol outside the alphabet is the letter k + 1.
    """

    letters: Array
    weights: Array
    k: int

    @staticmethod
    def of(counts: Mapping[Word, int], alphabet: Sequence[Symbol]) -> Sample:
        k = len(alphabet)
        number = defaultdict(lambda: k + 1, zip(alphabet, range(k), strict=True))
        places = np.fromiter(map(len, counts), np.intp, len(counts)) + 1
        letters = np.full(places.sum() + 1, k, np.int32)
        is_letter = np.ones(len(letters), bool)
        is_letter[0] = is_letter[places.cumsum()] = False
        letters[is_letter] = np.fromiter(map(number.__getitem__, chain(*counts)), np.int32)
        return Sample(letters, np.repeat(np.array(list(counts.values())), places), k)

    @staticmethod
    def pooled(samples: Sequence[Sample], shares: Sequence[float]) -> Sample:
        """Each sample's words weigh its share in all."""
        # The last mark of one sample is the first of the next.
        letters = np.concatenate([samples[0].letters[:1], *(s.letters[1:] for s in samples)])
        weights = [s.weights * (share / s.size) for s, share in zip(samples, shares, strict=True)]
        return Sample(letters, np.concatenate(weights), samples[0].k)

    @property
    def starts(self) -> Array:
        """The first place of each word."""
        return (self.letters[:-1] == self.k).nonzero()[0]

    @property
    def ends(self) -> Array:
        return (self.letters[1:] == self.k).nonzero()[0]

    @property
    def size(self) -> int:
        return int(self.weights[self.starts].sum())
