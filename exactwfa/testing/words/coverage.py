"""Whether the values that were checked are enough for a pass. Each doubt says why they are not."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from exactwfa.kernels.reduction.equivalence import first_nonzero_word
from exactwfa.kernels.words import Word, word_text
from exactwfa.testing.bounds.scaled import quietly
from exactwfa.testing.verdict.judge import Verdicts
from exactwfa.testing.verdict.report import unchecked_note
from exactwfa.testing.words.model import pick
from exactwfa.testing.words.probes import USUAL_LENGTH
from exactwfa.testing.words.walks import Split

_ZERO_PASSES = (
    "code that gives zero for every word{} would pass too. Add words whose values are larger than "
    "the allowed error."
)
HOW_TO_ACCEPT = (
    " To accept that, pass allow_unchecked=True (--allow-unchecked on the command line)."
)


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


def doubt_on_given(verdicts: Verdicts, allow_unchecked: bool) -> str | None:
    """Every word that the user gave must be checked."""
    if not verdicts.is_right.any():
        return "no value could be checked."
    if not (allow_unchecked or verdicts.is_right.all()):
        return f"some values could not be checked.{HOW_TO_ACCEPT}"
    return _doubt_on_zero(verdicts)


def doubt_on_chosen(verdicts: Verdicts, core: Sequence[Split], allow_unchecked: bool) -> str | None:
    """We may drop the words that cannot be checked, as long as the rest still meet every state."""
    if allow_unchecked or not verdicts.is_right.any():
        return doubt_on_given(verdicts, allow_unchecked=True)
    if doubt := doubt_on_errors(verdicts):
        return f"{doubt}{HOW_TO_ACCEPT}"
    if (word := _needed_word(verdicts, core)) is not None:
        shown = word_text(word[:60], verdicts.reference.f.alphabet)
        return (
            "the words that were checked do not reach and tell apart all states. That needs words "
            f"such as {shown}, of length {len(word)}.{HOW_TO_ACCEPT}"
        )
    return _doubt_on_zero(verdicts)


@quietly()
def _needed_word(verdicts: Verdicts, core: Sequence[Split]) -> Word | None:
    """A word of the core whose prefix, letter or suffix is in no word that was checked.

    Words with the value zero do not count, since they show little about their parts.
    """
    reference, is_zero = verdicts.reference, verdicts.targets.is_zero
    checked = set(pick(verdicts.places, verdicts.is_right.nonzero()[0]))
    telling = pick(verdicts.places, (verdicts.is_right & ~is_zero).nonzero()[0])
    for output in range(reference.width):
        lost = [(u, a, v) for u, a, v in core if (u + a + v, output) not in checked]
        values = reference.approximate([(u + a + v, output) for u, a, v in lost])
        lost = list(compress(lost, ~values.is_zero))
        words = [word for word, j in telling if j == output and lost]
        letters = {(), *((a,) for word in words for a in word)}
        heads = {word[:n] for n in {len(u) for u, _, _ in lost} for word in words}
        tails = {word[len(word) - n :] for n in {len(v) for _, _, v in lost} for word in words}
        needed = [u + a + v for u, a, v in lost if not (u in heads and a in letters and v in tails)]
        if needed:
            return min(needed, key=len)
    return None


def doubt_on_errors(verdicts: Verdicts) -> str | None:
    """A word is dropped only for its bound, and never for the result that the code gave."""
    is_far_off = verdicts.is_checkable & ~verdicts.is_right & ~verdicts.is_wrong
    doubt = "some values are inaccurate, though rounding might explain it."
    return doubt if is_far_off.any() else None


def _doubt_on_zero(verdicts: Verdicts) -> str | None:
    """Code that gives zero must fail, and so must code that gives zero for just one output."""
    f, is_blind = verdicts.reference.f, verdicts.would_pass_zero() | ~verdicts.is_right
    is_zero_everywhere = True
    for output in range(verdicts.reference.width):
        indices = np.arange(output, len(is_blind), verdicts.reference.width)
        if not is_blind[indices].all():
            is_zero_everywhere = False
            continue
        checked = indices[verdicts.is_right[indices]].tolist()
        values = [(i, x) for i, (_, x) in zip(checked, verdicts.precise(checked), strict=True) if x]
        if values and all(abs(x) <= verdicts.allowed_error(i, x) for i, x in values):
            entry = ", ".join(verdicts.reference.entry_names(output))
            return _ZERO_PASSES.format(f" in {entry}" if entry else "")
        is_zero_everywhere &= not values
    is_blind_to_f = is_zero_everywhere and first_nonzero_word(f) is not None
    return _ZERO_PASSES.format("") if is_blind_to_f else None


def dropped_note(verdicts: Verdicts) -> str | None:
    """It is no news that the very longest default words leave the range of a format."""
    is_extra = np.array([len(word) > USUAL_LENGTH for word, _ in verdicts.places])
    is_dropped = ~verdicts.is_right & ~(is_extra & verdicts.targets.is_out_of_range)
    with quietly():
        return unchecked_note(verdicts, ~verdicts.is_right) if is_dropped.any() else None
