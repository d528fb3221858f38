"""Words on which a function is not negligible, and words near them.

Most random words of a sparse function have the value zero. Walks through the automaton so
far find the others, and splices of those lead to words that the automaton does not know of.
"""

from __future__ import annotations

import itertools
import random
from collections import defaultdict
from collections.abc import Container, Iterable

import numpy as np

from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.extraction.walks import walks
from exactwfa.learning.spectral.algorithm import Arrays

_PARTS = 4  # of one draw: the walks, and then generations of splices
_RANDOM_SHARE = 0.15  # of words that are not spliced, and so may find what no parent shows
_MUTATED_SHARE = 0.5  # of splices that get a random letter at the joint
_PREFERENCE = 3  # a parent's place among those of its length is a uniform number to this power
_LONGEST_PERIOD = 3
_DETOUR_LENGTHS = (2, 2, 2, 3, 3, 4)  # the shifted blocks hold all detours of one letter
_ENDING_SHARE = 0.25  # of detours, after which the word ends


class Probes:
    def __init__(self, answers: Answers, seed: int) -> None:
        self._answers = answers
        self._rng = random.Random(seed)
        self._generator = np.random.default_rng(seed)
        self._sizes: defaultdict[int, dict[Code, float]] = defaultdict(dict)  # by length

    def nonzero(self) -> list[Code]:
        return [word for sizes in self._sizes.values() for word in sizes]

    def shortest(self, count: int) -> list[Code]:
        letters = self._answers.letters
        spellings = (itertools.product(letters, repeat=n) for n in itertools.count())
        words = map("".join, itertools.chain.from_iterable(spellings))
        return list(itertools.islice(words, count))

    def ask(self, words: Iterable[Code]) -> None:
        listed = list(words)
        sizes = abs(self._answers(listed)).max(axis=1).tolist()
        for word, size in zip(listed, sizes, strict=True):
            if size:
                self._sizes[len(word)][word] = size

    def draw(
        self, count: int, lengths: range, guide: Arrays, avoided: Container[Code] = ()
    ) -> list[Code]:
        """Ask for at most `count` words, and return those whose lengths are in the range."""
        part = count // _PARTS
        walked = walks(guide, [self._length(lengths) for _ in range(part)], self._generator)
        self.ask(walked)
        drawn = dict.fromkeys(walked)
        for _ in range(_PARTS - 1):
            parents = {
                length: sorted(sizes, key=sizes.__getitem__, reverse=True)
                for length, sizes in self._sizes.items()
            }
            words = [self._new_word(parents, lengths) for _ in range(part)]
            self.ask(words)
            drawn.update(dict.fromkeys(words))
        return [word for word in drawn if len(word) in lengths and word not in avoided]

    def pick(self, words: list[Code], count: int) -> list[Code]:
        return self._rng.sample(words, min(count, len(words)))

    def long_words(self, count: int, lengths: range) -> list[Code]:
        """Random words, which are not asked for yet, since the function may fail on them."""
        if not lengths:
            return []
        return [self._random_word(self._rng.choice(lengths)) for _ in range(count)]

    def detours(self, count: int, prefixes: list[Code], suffixes: list[Code]) -> None:
        """Ask for words that leave a known state by a few random letters, and may come back."""
        rng = self._rng
        words = []
        for _ in range(count):
            detour = rng.choices(self._answers.letters, k=rng.choice(_DETOUR_LENGTHS))
            end = "" if rng.random() < _ENDING_SHARE else rng.choice(suffixes)
            words.append(rng.choice(prefixes) + "".join(detour) + end)
        self.ask(words)

    def _length(self, lengths: range) -> int:
        """Short words are likelier, since they are cheaper and carry more of the weight."""
        return min(self._rng.choices(lengths, k=2))

    def _new_word(self, parents: dict[int, list[Code]], lengths: range) -> Code:
        rng = self._rng
        length = self._length(lengths)
        if not parents or rng.random() < _RANDOM_SHARE:
            return self._random_word(length)
        joint = rng.choice(self._answers.letters) if rng.random() < _MUTATED_SHARE else ""
        needed = max(0, length - len(joint))
        cut = rng.randint(0, needed)
        start = self._parent(parents, cut)[:cut]
        rest = needed - len(start)
        end = self._parent(parents, rest)
        return start + joint + end[max(0, len(end) - rest) :]

    def _parent(self, parents: dict[int, list[Code]], length: int) -> Code:
        """One of at least this length, if there is any. Larger values are likelier."""
        lengths = [n for n in parents if n >= length] or [max(parents)]
        words = parents[self._rng.choice(lengths)]
        return words[int(len(words) * self._rng.random() ** _PREFERENCE)]

    def _random_word(self, length: int) -> Code:
        """Half of them are periodic, since a uniform word rarely has a long run."""
        rng = self._rng
        period = rng.choice([length, rng.randint(1, _LONGEST_PERIOD)])
        letters = rng.choices(self._answers.letters, k=period)
        return "".join(itertools.islice(itertools.cycle(letters), length))
