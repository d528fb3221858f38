"""Long words, which alone tell slow states apart.

On short words, cos(0.01 n) is a parabola up to rounding. So each automaton is tried on words far
longer than those it was fitted to, and if it fails there, such words join the basis.
"""

from __future__ import annotations

import math
from collections.abc import Container, Sequence

from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.extraction.blocks import Basis, Block
from exactwfa.learning.extraction.choice import Fit
from exactwfa.learning.extraction.evaluation import Trials, l2
from exactwfa.learning.extraction.probes import Probes
from exactwfa.learning.extraction.search import Found, affordable

FIRST_TERMS = 400  # that are fitted on one letter
_FARTHER = 4  # on one letter, tests go this many times as far as the fit, and so does a second fit
_FITTED_SHARE = 0.75  # of the terms of a function that ends; the rest test the fit
_FIRST_SUFFIXES = 300  # on one letter, which bounds the states
_LATER_SUFFIXES = 150  # at most, in even steps, which keeps the decompositions quick
_SPARE_PART = 16  # one in so many singular values must be left over
_FAR_LENGTH = 200  # on several letters
_FAR_TERMS = 100  # in one draw on one letter
_FAR_WORDS = 40  # the same on several
_WORSE = 3  # times the error on short words: a failure on long ones
_POOR = 0.1  # a relative error; on one letter, the first terms may be too few for the states
_LONG_PIECES = 16  # prefixes, and suffixes, that join the basis
_KEPT_WORDS = 30  # on each side of a basis that has grown on noise, beside two for each state


def leading_terms(answers: Answers, count: int, budget: int) -> Found:
    """On one letter there is nothing to search for: the block holds all the first terms."""
    (letter,) = answers.letters
    count = min(count, budget)
    terms = answers.within_reach([letter * n for n in range(count)])
    if len(terms) < count:
        terms = terms[: round(_FITTED_SHARE * len(terms))]
    half = len(terms) // 2
    later = terms[_FIRST_SUFFIXES : half : 1 + half // _LATER_SUFFIXES]
    basis = Basis(terms[: len(terms) - half], terms[: min(half, _FIRST_SUFFIXES)] + later)
    block = Block(answers, basis)
    most = min(half, _FIRST_SUFFIXES)
    # The last singular values of noise may have a wide gap by chance.
    return Found(block, block, is_settled=block.rank() < most - most // _SPARE_PART)


def far_lengths(answers: Answers, basis: Basis, *, is_limited: bool) -> range:
    """Longer than all that were fitted, and mostly far longer unless the user has set a limit."""
    start = basis.fitted_length() + 1
    if len(answers.letters) == 1:
        stop = round(start / _FITTED_SHARE) if is_limited else _FARTHER * start
    else:
        stop = start if is_limited else max(_FAR_LENGTH, 2 * start)
    return range(start, min(stop, answers.reach))


def far_words(
    answers: Answers, probes: Probes, lengths: range, count: int, avoided: Container[Code]
) -> list[Code]:
    """At most `count` words of these lengths, on which the function does not fail."""
    if len(answers.letters) == 1:
        words = [answers.letters[0] * n for n in lengths]
        # Half are left for the next draw.
        count = min(count, _FAR_TERMS, (len(words) + 1) // 2)
        words = probes.pick([word for word in words if word not in avoided], count)
    else:
        words = probes.long_words(min(count, _FAR_WORDS), lengths)
    return answers.within_reach([word for word in words if word not in avoided])


def needs_longer(answers: Answers, fit: Fit, near: Sequence[Code], far: Sequence[Code]) -> bool:
    """Whether the errors on the far words exceed both rounding and those on the near words."""
    if not far:
        return False
    near_trials, far_trials = Trials(answers, near), Trials(answers, far)
    if len(answers.letters) == 1 and near_trials.relative_error(fit.arrays) > _POOR:
        return True
    near_error = l2(near_trials.weighted_errors(fit.arrays)) / math.sqrt(len(near))
    far_error = l2(far_trials.weighted_errors(fit.arrays)) / math.sqrt(len(far))
    size = max(near_trials.size() / math.sqrt(len(near)), far_trials.size() / math.sqrt(len(far)))
    return far_error > max(_WORSE * near_error, answers.tolerance() * size)


def lengthened(
    answers: Answers, found: Found, n_states: int, far: Sequence[Code], budget: int
) -> Found | None:
    """A basis with longer words, if the function and the queries that are left allow one."""
    if len(answers.letters) == 1:
        longer = leading_terms(answers, _FARTHER * FIRST_TERMS, budget - len(answers))
        return longer if longer.basis.fitted_length() > found.basis.fitted_length() else None
    kept = found.basis
    if not found.is_settled:
        kept = Basis(*(side[: _KEPT_WORDS + 2 * n_states] for side in kept))
    pieces = far[:: -max(1, len(far) // _LONG_PIECES)]
    prefixes = [word[: len(word) // 2] for word in pieces]
    suffixes = [word[len(word) // 2 :] for word in pieces]
    wanted = Basis(
        list(dict.fromkeys(kept.prefixes + prefixes)), list(dict.fromkeys(kept.suffixes + suffixes))
    )
    basis = affordable(kept, wanted, budget - len(answers), blocks=len(answers.letters) + 1)
    words = sorted(basis.words(answers.letters))
    if basis == kept or len(answers.within_reach(words)) < len(words):
        return None
    block = Block(answers, basis)
    is_settled = found.is_settled and block.rank() < min(map(len, basis))
    return Found(block, block, is_settled)
