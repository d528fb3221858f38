"""Entropy and divergences of back-off models, with each state divided by its sum."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.compression.backoff import surprises
from exactwfa.compression.backoff.balls import Balls
from exactwfa.compression.backoff.means import Means, means_of
from exactwfa.compression.backoff.sentences import lacking_sentence
from exactwfa.compression.backoff.states import States
from exactwfa.compression.backoff.union import on_one_trie
from exactwfa.compression.information.results import InfiniteDivergence, NarrowInterval
from exactwfa.compression.information.units import LN_2
from exactwfa.errors import InputError, require_choice
from exactwfa.ngrams import BackoffModel
from exactwfa.ngrams.tables import Tables


def divergence(p: object, q: object, unit: str, per: str, *, is_kl: bool) -> Enclosure:
    """The KL or the cross-entropy. The entropy is the cross-entropy of p with itself."""
    require_choice(unit, ("bits", "nats"), "unit")
    if not (isinstance(p, BackoffModel) and isinstance(q, BackoffModel)):
        raise InputError("a back-off model can only be compared with another back-off model")
    ours, theirs = on_one_trie(p.tables, q.tables)
    means = means_of(ours)
    is_copy = _have_equal_numbers(ours, theirs)
    if is_kl and is_copy:
        return Enclosure.of(0)
    with np.errstate(all="ignore"):  # an overflow spoils a ball, and is then reported
        other = means.states if is_copy else States(theirs)
        sentence = lacking_sentence(means.states, other)
        if sentence is not None:
            return InfiniteDivergence(sentence)
        in_each_state = surprises.divergences if is_kl else surprises.cross_entropies
        return _mean(means, in_each_state(means, other), unit, per)


def _have_equal_numbers(p: Tables, q: Tables) -> bool:
    if not np.array_equal(p.log_backoffs, q.log_backoffs):
        return False
    return np.array_equal(p.log_probabilities, q.log_probabilities, equal_nan=True)


def _mean(means: Means, nats: Balls, unit: str, per: str) -> Enclosure:
    bounds = means.of(nats)
    lower = bounds.lower
    upper = bounds.upper
    if per == "token":
        lower /= means.tokens.upper
        upper /= max(means.tokens.lower, Fraction(1))  # the end is always there
    if unit == "bits":
        lower /= LN_2.upper
        upper /= LN_2.lower
    return NarrowInterval(lower, upper)
