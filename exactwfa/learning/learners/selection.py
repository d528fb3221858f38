"""Choose ranks and weights on held-out words."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from exactwfa import progress
from exactwfa.errors import InputError, LimitError, to_count
from exactwfa.learning.hankel.contexts import frequent_contexts, with_whole_words
from exactwfa.learning.hankel.empirical import Counts, count_pairs, sides_of
from exactwfa.learning.hankel.samples import Array, Sample
from exactwfa.learning.scoring.measures import measured
from exactwfa.learning.scoring.walkers import DenseWalker
from exactwfa.learning.spectral.fitting import Decomposition, nearness
from exactwfa.limits import MAX_BASIS, MAX_ENTRIES, MAX_REPEATED_LETTERS, require_at_most
from exactwfa.types import Word

_RANKS = (*range(1, 13), 14, 17, 20, 24, 29, 35, 42, 50, 60, 75, 100)
_FEW_RANKS = _RANKS[::4]  # for large models, where each trial is costly
_NEGLIGIBLE = 5e-4  # a simpler model wins if its loss is larger by no more than this share
_FOLDS = 5
_ENOUGH_HELD_OUT = 4000  # words
_SHORT = 8  # contexts of this length are always tried
# A word with this share of the sample, or this count, is repeated and not just drawn by chance.
_LARGE_SHARE = 0.05
_LARGE_COUNT = 5
_HYPERGEOMETRIC_LIMIT = 10**9  # NumPy draws without replacement only from fewer words


class Choice(NamedTuple):
    related_weight: float
    rank: int
    task_rank: int | None = None


class Settings(Protocol):
    statistic: str
    basis_size: int
    max_length: int | None


def _usual_length(words: Counter[Word]) -> int:
    """Long contexts are mostly noise in a small sample, but long words cannot do without them."""
    lengths = np.fromiter(map(len, words), int)
    shorter = np.bincount(lengths, list(words.values())).cumsum()
    repeated = (len(word) + 1 for word, count in words.items() if count >= _LARGE_COUNT)
    return max(_SHORT, int(np.searchsorted(shorter, shorter[-1] / 2)), *repeated)


def _repeated_long_words(words: Counter[Word]) -> list[Word]:
    """They hold much of the probability, and short contexts or few states cannot pin them down."""
    total = words.total()
    least = max(2, _LARGE_SHARE * total, min(_LARGE_COUNT, total / 2))
    return [word for word, count in words.items() if count >= least and len(word) >= _SHORT]


class Problem:
    """The counts of some tasks on one basis, and the folds on which choices are compared."""

    def __init__(
        self, learner: Settings, counts: list[Counter[Word]], alphabet: Word, seed: int
    ) -> None:
        self.alphabet = alphabet
        self._target = counts[0]
        self._seed = seed
        size = to_count(learner.basis_size, "basis_size", 1)
        length = learner.max_length
        length = _usual_length(counts[0]) if length is None else to_count(length, "max_length", 1)
        require_at_most(MAX_BASIS, size, "words on a side of the basis")
        samples = [Sample.of(task, alphabet) for task in counts]
        # In the choice of the basis, the target weighs as much as all other tasks together.
        pooled = Sample.pooled(samples, [max(1, len(samples) - 1), *[1] * (len(samples) - 1)])
        self._basis = [
            frequent_contexts(pooled, side, size, length, with_marks=True)
            for side in sides_of(learner.statistic)
        ]
        repeated = _repeated_long_words(counts[0]) if learner.max_length is None else []
        self._repeated_letters = sum(map(len, repeated))
        if self._repeated_letters <= MAX_REPEATED_LETTERS:
            spelled = [tuple(map(alphabet.index, word)) for word in repeated]
            self._basis = [with_whole_words(side, spelled) for side in self._basis]
        self.tasks = [count_pairs(sample, *self._basis) for sample in samples]
        block = self.tasks[0].block
        # Row and column 0 give the initial and the final weights.
        if not (block[[0], :].sum() and block[:, [0]].sum()):
            raise InputError(
                f"the basis holds no whole word for the {learner.statistic} statistic: "
                "use substring, or raise basis_size and max_length"
            )
        self.most_states = len(self._basis[0].paths)

    def decomposition(self, target: Counts, related_weight: float, rank: int) -> Decomposition:
        rows = self.most_states
        if rank > rows:
            raise InputError(f"the rank {rank} is more than the {rows} rows of the basis")
        size = len(self.alphabet) * rows * rank
        require_at_most(MAX_ENTRIES, size, "weights for this alphabet and rank")
        tasks = [target, *self.tasks[1:]]
        shares = [1, *related_weight * nearness(tasks)] if related_weight else [1]
        return Decomposition(tasks, shares, rank)

    def single_choices(self) -> list[Choice]:
        letters = self._repeated_letters
        if letters > MAX_REPEATED_LETTERS:
            raise LimitError(
                f"the sample repeats long words with {letters:,} symbols in all, and the limit is "
                f"{MAX_REPEATED_LETTERS:,}: WFA.from_words(counts).normalize() fits them, "
                "and a given rank yields a smaller model that does not"
            )
        fitting = MAX_ENTRIES // (self.most_states * len(self.alphabet) + 1)
        most = min(self.most_states, len(self._basis[1].paths), fitting)
        ranks = {rank for rank in _RANKS if rank <= max(1, most)}
        longest = max(map(len, self._basis[0].paths))
        if letters or longest > _RANKS[-1]:  # a state for each letter, and some for other words
            ranks |= {min(most, max(letters, longest) + rank) for rank in _FEW_RANKS}
        return [Choice(0, rank) for rank in sorted(ranks)]

    def best(self, choices: Sequence[Choice]) -> tuple[Choice, float]:
        """By the bits on held-out words. One decomposition serves all the ranks."""
        losses = dict.fromkeys(choices, 0.0)
        largest = max(max(choice.rank, choice.task_rank or 0) for choice in choices)
        for fold, (kept, held_out) in enumerate(self._folds(), 1):
            target = count_pairs(kept, *self._basis)
            for weight in dict.fromkeys(choice.related_weight for choice in choices):
                progress.report(f"fold {fold}: comparing ranks with the related weight {weight}")
                decomposition = self.decomposition(target, weight, largest)
                for choice in (choice for choice in choices if choice.related_weight == weight):
                    weights = decomposition.of_task(0, choice.rank, choice.task_rank)
                    losses[choice] += measured(DenseWalker(weights), held_out).bits_per_word
        least = min(losses.values())
        # The choices are listed simplest first.
        best = next(choice for choice in choices if losses[choice] <= least * (1 + _NEGLIGIBLE))
        return best, losses[best]

    def _folds(self) -> Iterator[tuple[Sample, Sample]]:
        """A small sample is cross-validated; of a large one, a few thousand words are enough."""
        words = list(self._target)
        counts = np.array(list(self._target.values()))
        total = int(counts.sum())
        rng = np.random.default_rng(self._seed)

        def sample_of(part: Array) -> Sample:
            return Sample.of({words[i]: part[i] for i in part.nonzero()[0].tolist()}, self.alphabet)

        if total < 2:
            yield sample_of(counts), sample_of(counts)
            return
        folds = min(_FOLDS, total)
        size = min(total // folds, _ENOUGH_HELD_OUT)
        rest = counts
        for _ in range(min(folds, math.ceil(_ENOUGH_HELD_OUT / (2 * size)))):
            if total < _HYPERGEOMETRIC_LIMIT:
                held = rng.multivariate_hypergeometric(rest, size)
            else:
                held = np.minimum(rest, rng.multinomial(size, counts / total))
            rest = rest - held
            yield sample_of(counts - held), sample_of(held)
