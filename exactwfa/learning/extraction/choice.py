"""The number of states, and the scaling of the block that gives them.

The states end where the noise begins. If the singular values fall to the rounding of the answers,
that is the place. Otherwise the noise is measured: it leaves a floor of singular values, whose
states predict nothing on words that were not fitted.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from exactwfa.errors import InputError
from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.extraction.blocks import Block
from exactwfa.learning.extraction.evaluation import Trials, l2
from exactwfa.learning.extraction.search import Found
from exactwfa.learning.hankel.samples import Array
from exactwfa.learning.spectral.algorithm import Arrays

_EVENNESSES = (0.5, 0)  # beside 1, which suits relative noise; 0 suits absolute noise
_SMALL_RANKS = 12  # are all tried
_LARGER_RANKS = 10  # are tried in geometric steps
_WIDEST_GAPS = 3  # are tried too
_NEARLY_BEST = 1.1  # fewer states win if their error is within this factor of the least
_REAL_GAIN = 2  # states below a gap are no noise if they divide the held-out error by this
_FAINT_STATES = 2  # at most, between a gap and the rounding; noise would give more
_FAINT_GAIN = 10  # they are kept if they divide the error by this
_STEP_DOUBT = 1.25  # on a few values, the errors of rounding may exceed their mean by this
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


def choose(
    answers: Answers,
    found: Found,
    words: Sequence[Code],
    states: int | None,
    relative_noise: float = 0,
) -> Fit:
    """The fit to a basis that does best on the words, with so many states if that is given.

    `relative_noise` is given if it has been measured, and may exceed the rounding.
    """
    trials = Trials(answers, words)
    exact = _above_rounding(found, trials)
    step = answers.decimal_step()
    if exact and states in (None, exact.n_states) and not step:
        if trials.relative_error(exact.arrays) <= answers.tolerance():
            return exact
        states = exact.n_states  # another scaling may do better

    is_held_out = ~found.basis.fits(words, answers.letters)
    candidates = []
    for tried in _fits(answers, found, states):
        errors = trials.weighted_errors(tried.arrays)
        candidates.append(_Candidate(tried, l2(errors), l2(errors[is_held_out])))
    if states is not None:
        return min(candidates, key=lambda candidate: candidate.error).fit

    # A value of zero may have been rounded from far below the noise.
    noisy_weights = trials.weights * (trials.values != 0)
    relative_noise = max(relative_noise, answers.precision().unit_roundoff)
    rounding = max(step * _STEP_NOISE * l2(noisy_weights), relative_noise * trials.size())
    least_held_out = min(candidate.held_out for candidate in candidates)
    n_held_out = max(1, trials.values[is_held_out].size)
    measured = least_held_out * np.sqrt(np.count_nonzero(trials.values) / n_held_out)
    noise = _STEP_DOUBT * rounding if step else max(rounding, measured)
    fit = _above_floor(candidates, trials, is_held_out, rounding, is_known=bool(step))
    fit = fit or _fewest_states(candidates, noise)
    # Decimals may be exact, and rounding would have added many states.
    if exact and 2 * fit.n_states > exact.n_states:
        return exact
    return fit


def _above_rounding(found: Found, trials: Trials) -> Fit | None:
    """The states before a gap that leads down to the rounding, if there is such a gap."""
    rank = found.widest.rank()
    if not found.is_settled or (rank and not found.widest.has_gap_at(rank)):
        return None
    arrays = found.block.arrays(rank)
    most = found.block.n_above_noise()
    if rank < most <= rank + _FAINT_STATES:
        fuller = found.block.arrays(most)
        if _FAINT_GAIN * trials.relative_error(fuller) < trials.relative_error(arrays):
            return Fit(found.block, fuller)
    return Fit(found.widest, arrays)


def _fits(answers: Answers, found: Found, states: int | None) -> Iterator[Fit]:
    """In each scaling, those with so many states, or else with a range of sizes."""
    blocks = [found.block, *(Block(answers, found.basis, e) for e in _EVENNESSES)]
    most = max(block.n_above_noise() for block in blocks)
    if found.is_settled:
        most = min(most, found.widest.n_above_noise())
    if states is not None and states > most:
        cause = "stand above the noise" if found.is_settled else "were found within max_queries"
        raise InputError(f"{states} states were asked for, but only {most} {cause}")
    for block in blocks:
        whole = block.arrays(block.n_above_noise())
        for rank in _ranks_to_try(block, min(most, block.n_above_noise()), states):
            yield Fit(block, whole.leading(rank))


def _above_floor(
    candidates: list[_Candidate],
    trials: Trials,
    is_held_out: Array,
    rounding: float,
    *,
    is_known: bool,
) -> Fit | None:
    """The most states that stand above a floor of singular values, if that floor is noise.

    `rounding` is the error that the answers are known to have; `is_known` says that it is all.
    """
    least_held_out = min(candidate.held_out for candidate in candidates)
    is_testable = trials.values[is_held_out].any()

    def drops_only_noise(cut: _Candidate) -> bool:
        block = cut.fit.block
        if cut.error <= _REAL_GAIN * rounding or block.is_white_after(cut.fit.n_states):
            return True
        if is_known:
            return False
        if is_testable:
            return cut.held_out <= _REAL_GAIN * least_held_out
        return block.has_gap_at(cut.fit.n_states)

    cuts = [c for c in candidates if c.fit.n_states == c.fit.block.rank_above_floor()]
    cuts = list(filter(drops_only_noise, cuts))
    if not cuts:
        return None
    # Weaker states may sink into the floor without a gap.
    least = min(cut.error for cut in cuts)
    better = [candidate for candidate in candidates if _REAL_GAIN * candidate.error < least]
    cuts += [c for c in better if c.fit.n_states == c.fit.block.rank_above_median() > 0]
    rank = max(cut.fit.n_states for cut in cuts)
    cuts = [cut for cut in cuts if cut.fit.n_states == rank]
    best = min(cuts, key=lambda cut: cut.error)
    clearest = max(cuts, key=lambda cut: cut.fit.block.gaps()[rank - 1])
    return Fit(clearest.fit.block, best.fit.arrays, is_above_floor=True)


def _fewest_states(candidates: list[_Candidate], noise: float) -> Fit:
    """An error below the noise is no merit: it only shows that the noise was fitted."""
    least = min(candidate.error for candidate in candidates)
    good = [c for c in candidates if c.error <= _NEARLY_BEST * max(least, noise)]
    return min(good, key=lambda candidate: (candidate.fit.n_states, candidate.error)).fit


def _ranks_to_try(block: Block, most: int, states: int | None) -> list[int]:
    if states is not None:
        return [states] if states <= most else []
    if not most:
        return [0]
    small = range(1, _SMALL_RANKS)
    larger = np.geomspace(_SMALL_RANKS, most, _LARGER_RANKS).round().astype(int)
    widest_gaps = np.argsort(-block.gaps())[:_WIDEST_GAPS] + 1
    ranks = {
        *small,
        *larger.tolist(),
        *widest_gaps.tolist(),
        block.rank_above_floor() or 1,
        block.rank_above_median() or 1,
    }
    return sorted(rank for rank in ranks if rank <= most)
