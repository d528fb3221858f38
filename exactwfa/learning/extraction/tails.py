"""Noisy sequences that die out early, whose tails only blur a block.

Under added noise, the tail raises the floor above weak states. Under relative noise it underflows,
and the noise looks like a finite sequence with a state for each term.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.extraction.choice import Fit, choose
from exactwfa.learning.extraction.evaluation import Trials, l2
from exactwfa.learning.extraction.long_words import leading_terms
from exactwfa.learning.extraction.search import Found
from exactwfa.learning.hankel.samples import Array

_VANISHING = 1e-30  # of the largest value; float32 underflows soon after
_DEVIATIONS = 5  # a term that exceeds the noise so many times is a signal
_SPARE_TERMS = 30  # after twice the signal's length, so that the block shows a floor
_LEAST_TERMS = 8
_MOST_NOISE = 0.02  # relative; a higher floor comes from added noise, or from states
_FLOOR_DOUBT = 10  # how far the relative error may exceed the height of a floor


def without_tail(answers: Answers, found: Found, fit: Fit, words: Sequence[Code]) -> Fit:
    """A fit to fewer terms if it is more accurate, or smaller by mere noise; otherwise `fit`."""
    terms = found.basis.leading_words(answers.letters)
    count = _n_useful(Trials(answers, terms), fit)
    if count < _LEAST_TERMS:
        return fit
    short = leading_terms(answers, count, count) if count < len(terms) else found
    trials = Trials(answers, words)
    values = short.block.singular_values
    middle = len(values) // 2
    # All rows have the norm 1, so a flat floor is about as high as the relative noise.
    floor = float(values[middle]) if short.block.is_flat_after(middle) else 0
    has_relative_noise = 0 < floor < _MOST_NOISE
    if short is found and (fit.is_above_floor or not has_relative_noise):
        return fit
    other = choose(answers, short, words, None, floor if has_relative_noise else 0)
    error = trials.relative_error(other.arrays)
    is_better = error < trials.relative_error(fit.arrays)
    if is_better and other.is_above_floor and fit.is_above_floor:
        return other
    drops_only_noise = has_relative_noise and error <= _FLOOR_DOUBT * floor
    if drops_only_noise and (is_better or other.n_states < fit.n_states):
        return other._replace(is_above_floor=True)
    return fit


def _n_useful(terms: Trials, fit: Fit) -> int:
    sizes = abs(terms.values).max(axis=1)
    count = _n_until_last(sizes > _VANISHING * sizes.max())
    if not sizes[count:].any():
        count = len(sizes)  # exact zeros are no noise
    if not fit.is_above_floor:
        return count
    late_errors = terms.errors(fit.arrays)[len(sizes) // 2 :]
    noise = l2(late_errors) / math.sqrt(late_errors.size)
    return min(count, 2 * _n_until_last(sizes > _DEVIATIONS * noise) + _SPARE_TERMS)


def _n_until_last(flags: Array) -> int:
    return int(np.flatnonzero(flags).max(initial=-1)) + 1
