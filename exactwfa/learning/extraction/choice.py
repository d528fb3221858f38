"""The number of states, and the scaling of the block that gives them.

The states end where the noise begins. If the singular values fall to the rounding of the answers,
that is the place. Otherwise the noise is measured: it is what further states cannot predict on
words that were not fitted.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactwfa.errors import InputError
from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.extraction.blocks import ROUNDINGS, Block
from exactwfa.learning.extraction.evaluation import Trials, l2
from exactwfa.learning.extraction.search import Found
from exactwfa.learning.spectral.algorithm import Arrays

_EVENNESSES = (1, 0.5, 0)  # the first suits relative noise, and the last absolute noise
_SMALL_RANKS = 12  # are all tried
_LARGER_RANKS = 10  # are tried in geometric steps
_WIDEST_GAPS = 3  # are tried too
_NEARLY_BEST = 1.1  # fewer states win if their error is within this factor of the least
_REAL_GAIN = 2  # states below a gap are no noise if they divide the held-out error by this
_STEP_NOISE = 12**-0.5  # the root mean square of the error of rounding to whole numbers


class Fit(NamedTuple):
    block: Block  # whose singular values are shown
    arrays: Arrays
    is_above_floor: bool = False  # whether the states that were dropped are measured noise

    @property
    def n_states(self) -> int:
        return len(self.arrays.initial)


class _Candidate(NamedTuple):
    fit: Fit
    error: float  # the l2 norm on all the trials
    held_out: float  # the same on those that were not fitted


def choose(answers: Answers, found: Found, words: Sequence[Code], states: int | None) -> Fit:
    """The fit to a basis that does best on the words, with so many states if that is given."""
    trials = Trials(answers, words)
    rank = found.widest.rank()
    is_exact = found.is_settled and (not rank or found.widest.has_gap_at(rank))
    exact = Fit(found.widest, found.block.arrays(rank))
    step = answers.decimal_step()
    if is_exact and states in (None, rank) and not step:
        if trials.relative_error(exact.arrays) <= answers.tolerance():
            return exact
        states = rank

    blocks = [found.block, *(Block(answers, found.basis, e) for e in _EVENNESSES[1:])]
    most = max(block.n_above_noise() for block in blocks)
    if found.is_settled:
        most = min(most, rank)
    if states is not None and states > most:
        cause = "stand above the noise" if found.is_settled else "were found within max_queries"
        raise InputError(f"{states} states were asked for, but only {most} {cause}")
    is_held_out = ~found.basis.fits(words, answers.letters)
    candidates = []
    for block in blocks:
        whole = block.arrays(block.n_above_noise())
        for size in _ranks_to_try(block, most, states):
            fit = Fit(block, whole.leading(size))
            errors = trials.errors(fit.arrays)
            candidates.append(_Candidate(fit, l2(errors), l2(errors[is_held_out])))
    if states is not None:
        return min(candidates, key=lambda candidate: candidate.error).fit

    # A value of zero may have been rounded from far below the noise.
    is_noisy = trials.values.any(axis=1)
    least_held_out = min(candidate.held_out for candidate in candidates)
    noise_of_word = step * _STEP_NOISE or least_held_out / np.sqrt(max(1, is_held_out.sum()))
    noise = max(
        noise_of_word * np.sqrt(np.count_nonzero(trials.values) if step else is_noisy.sum()),
        ROUNDINGS * answers.precision().unit_roundoff * l2(trials.values),
    )
    fit = _above_floor(candidates, least_held_out) if not step else None
    fit = fit or _fewest_states(candidates, noise)
    # Decimals may be exact, and rounding would have added many states.
    if is_exact and 2 * fit.n_states > rank:
        return exact
    return fit


def _above_floor(candidates: list[_Candidate], least_held_out: float) -> Fit | None:
    """The most states that stand above a floor of singular values which predict nothing."""
    cuts = [
        candidate
        for candidate in candidates
        if candidate.fit.n_states == candidate.fit.block.rank_above_floor()
        and candidate.held_out <= _REAL_GAIN * least_held_out
    ]
    if not cuts:
        return None
    best = min(cuts, key=lambda candidate: (-candidate.fit.n_states, candidate.error))
    return best.fit._replace(is_above_floor=True)


def _fewest_states(candidates: list[_Candidate], noise: float) -> Fit:
    """An error below the noise is no merit: it only shows that the noise was fitted."""
    least = min(candidate.error for candidate in candidates)
    good = [c for c in candidates if c.error <= _NEARLY_BEST * max(least, noise)]
    return min(good, key=lambda candidate: (candidate.fit.n_states, candidate.error)).fit


def _ranks_to_try(block: Block, most: int, states: int | None) -> list[int]:
    most = min(most, block.n_above_noise())
    if states is not None:
        return [states] if states <= most else []
    if not most:
        return [0]
    small = range(1, _SMALL_RANKS)
    larger = np.geomspace(_SMALL_RANKS, most, _LARGER_RANKS).round().astype(int)
    widest_gaps = np.argsort(-block.gaps())[:_WIDEST_GAPS] + 1
    ranks = {*small, *larger.tolist(), *widest_gaps.tolist(), block.rank_above_floor() or 1}
    return sorted(rank for rank in ranks if rank <= most)
