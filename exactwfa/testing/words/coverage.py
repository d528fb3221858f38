"""Whether the words that were checked are enough for a pass. Each doubt says why they are not."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from exactwfa.kernels.reduction.equivalence import first_nonzero_word
from exactwfa.kernels.words import Word, word_text
from exactwfa.testing.bounds.scaled import Flags, quietly
from exactwfa.testing.paths.model import Model, pick
from exactwfa.testing.paths.values import word_values
from exactwfa.testing.verdict.actual import Actual
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.judge import judge
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.report import (
    HOW_TO_ACCEPT,
    conclude,
    doubt_on_unchecked,
    unchecked_note,
)
from exactwfa.testing.words.probes import USUAL_LENGTH
from exactwfa.testing.words.walks import Split

_ZERO_PASSES = (
    "code that gives zero for every word{} would pass too. Add words whose values are larger than "
    "the allowed error."
)
_SHOWN_LETTERS = 60


class UncheckedWarning(UserWarning):
    """The code passed, but some of the default words could not be checked and were dropped.

    Examples
    --------
    >>> import warnings
    >>> import exactwfa as ew
    >>> from exactwfa.testing import assert_close
    >>> halving = ew.WFA([1], {"a": [[0.5]]}, [1])  # below the range of float32 on long words
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     result = assert_close(lambda word: 0.5 ** len(word), halving, dtype="float32")
    >>> caught[0].category is UncheckedWarning
    True
    """


class JudgedWords:
    def __init__(
        self, model: Model, words: Sequence[Word], actual: Actual, tolerance: Tolerance, log: bool
    ) -> None:
        self._model, self.words = model, words
        values = word_values(model, words, log=log)
        self.places = values.places
        self.verdicts = judge(values, actual, tolerance)

    def outcome(self, doubt: str | None) -> Comparison:
        return conclude([self.verdicts], doubt, self.words)

    def doubt_on_given(self, allow_unchecked: bool) -> str | None:
        """Every word that the user gave must be checked."""
        return doubt_on_unchecked([self.verdicts], allow_unchecked) or self._doubt_on_zero()

    def doubt_on_chosen(self, core: Sequence[Split], allow_unchecked: bool) -> str | None:
        """We may drop the words that cannot be checked, if the rest still meet every state."""
        if allow_unchecked or not self.verdicts.is_right.any():
            return self.doubt_on_given(allow_unchecked=True)
        if self.verdicts.is_inaccurate.any():  # no word is dropped for the result that it got
            return f"some values are inaccurate, though rounding might explain it.{HOW_TO_ACCEPT}"
        word = self._needed_word(core)
        if word is None:
            return self._doubt_on_zero()
        shown = word_text(word[:_SHOWN_LETTERS], self._model.alphabet)
        return (
            "the words that were checked do not reach and tell apart all states. That needs words "
            f"such as {shown}, of length {len(word)}.{HOW_TO_ACCEPT}"
        )

    @quietly()
    def _needed_word(self, core: Sequence[Split]) -> Word | None:
        """A word of the core whose prefix, letter or suffix is in no word that was checked.

        Words with the value zero do not count, since they show little about their parts.
        """
        is_right = self.verdicts.is_right
        checked = set(pick(self.places, is_right.nonzero()[0]))
        telling = pick(self.places, (is_right & ~self.verdicts.is_zero).nonzero()[0])
        for output in range(self._model.width):
            lost = [(u, a, v) for u, a, v in core if (u + a + v, output) not in checked]
            values = self._model.approximate([(u + a + v, output) for u, a, v in lost])
            lost = list(compress(lost, ~values.is_zero))
            words = [word for word, j in telling if j == output and lost]
            letters = {(), *((a,) for word in words for a in word)}
            heads = {word[:n] for n in {len(u) for u, _, _ in lost} for word in words}
            tails = {word[len(word) - n :] for n in {len(v) for _, _, v in lost} for word in words}
            needed = [
                u + a + v for u, a, v in lost if not (u in heads and a in letters and v in tails)
            ]
            if needed:
                return min(needed, key=len)
        return None

    def _doubt_on_zero(self) -> str | None:
        """Code that gives zero must fail, and so must code that gives zero for just one output."""
        model, verdicts = self._model, self.verdicts
        for output in range(model.width):
            if verdicts.is_blind(np.arange(output, len(self.places), model.width)):
                entry = ", ".join(model.entry_names(output))
                return _ZERO_PASSES.format(f" in {entry}" if entry else "")
        if self.is_telling().any():
            return None
        values = [true for _, true in verdicts.precise(verdicts.is_right.nonzero()[0])]
        are_all_zero = all(x is None if verdicts.reference.is_logarithm else not x for x in values)
        if are_all_zero and first_nonzero_word(model.f) is not None:
            return _ZERO_PASSES.format("")
        return None

    def is_telling(self) -> Flags:
        """Where the result is right, and the value zero would surely not have been."""
        verdicts = self.verdicts
        is_logarithm = verdicts.reference.is_logarithm
        is_blind = verdicts.is_zero if is_logarithm else verdicts.would_pass_zero()
        return verdicts.is_right & ~is_blind

    @quietly()
    def dropped_note(self) -> str | None:
        """It is no news that the very longest default words leave the range of a format."""
        is_extra = np.array([len(word) > USUAL_LENGTH for word, _ in self.places])
        is_dropped = ~self.verdicts.is_right & ~(is_extra & self.verdicts.is_out_of_range)
        return unchecked_note(self.verdicts, self.words) if is_dropped.any() else None
