"""Proven means over the sentences of a back-off model, from the residual of guessed visits.

Let N be the sum of the powers of P, and r = start + vP - v for a guess v. The true visits are
v + rN. So the mean of a cost c for each state is within |r| N|c| of vc.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from weakref import WeakKeyDictionary

import numpy as np

from exactwfa.compression.backoff.balls import Balls, Floats
from exactwfa.compression.backoff.chain import Chain
from exactwfa.compression.backoff.sentences import require_distribution
from exactwfa.compression.backoff.states import States
from exactwfa.errors import LimitError
from exactwfa.ngrams.tables import Tables
from exactwfa.progress import report

_SHARP = Fraction(1, 10**7)  # a relative error that leaves six digits, with room for a quotient


@dataclass(frozen=True)
class Bounds:
    lower: Fraction
    upper: Fraction


class Means:
    """Costs are given for all states. Those of states that cannot be reached are ignored."""

    def __init__(self, tables: Tables) -> None:
        states = States(tables)
        require_distribution(states)
        self.states = states
        self.inverse_sums = states.positive_sums(states.is_reachable).inverse()
        self.inverse_sums[~states.is_reachable] = 0
        chain = Chain(states)
        self.visits = chain.visits()
        report("proving the expected visits")
        ones = states.is_reachable.astype(np.float64)
        self._lengths = self._proven_lengths(chain.remaining(ones, self.visits))
        self._residual = Balls.exact(self._residual_bound())
        self._error_per_cost = _upper(self._residual * self._lengths)
        self.tokens = self.of(Balls.exact(ones))

    def _drop(self, values: Floats) -> Balls:
        """x - Px, in each reachable state."""
        arcs = self.states.enclosed_arcs
        following = np.append(values, 0)[self.states.targets]
        own, backed_off = arcs.sums(arcs.weights * Balls.exact(following))
        drop = Balls.exact(values) - (own + backed_off) * self.inverse_sums
        return drop[self.states.is_reachable]

    def _proven_lengths(self, guess: Floats) -> Balls:
        """If t >= 0 and t - Pt >= d > 0, then N exists, and N1 is at most t / d."""
        guess = np.maximum(guess, 0)
        drop = self._drop(guess)
        least = np.nextafter((drop.middle - drop.radius).min(), -np.inf)
        if not least > 0:
            raise LimitError(
                "the sentences of this model are too long for their expected length to be proven: "
                "in some contexts, </s> is practically never reached"
            )
        return Balls.exact(guess) * Balls.exact(np.array([least])).inverse().repeated(len(guess))

    def _residual_bound(self) -> Floats:
        states = self.states
        visits = Balls.exact(self.visits)
        start = np.zeros(len(self.visits))
        start[states.start] = 1
        arrivals = states.arrivals(states.enclosed_arcs.flows(visits * self.inverse_sums))
        return np.where(states.is_reachable, (arrivals + Balls.exact(start) - visits).magnitude, 0)

    def of(self, costs: Balls) -> Bounds:
        """The mean per sentence of the sum of the costs of its states. No true cost is negative."""
        costs[~self.states.is_reachable] = 0
        estimate = _bounds(Balls.exact(self.visits) * costs)
        sizes = costs.magnitude
        error = self._error_per_cost * Fraction(sizes.max())
        if error > _SHARP * estimate.upper:
            error = min(error, self._sharper_error(sizes))
        return Bounds(max(estimate.lower - error, Fraction(0)), estimate.upper + error)

    def _sharper_error(self, costs: Floats) -> Fraction:
        """For costs that are large in rare states only. If c <= g - Pg + e, then Nc <= g + eN1."""
        guess = np.maximum(Chain(self.states).remaining(costs, self.visits), 0)
        excess = Balls.exact(costs[self.states.is_reachable]) - self._drop(guess)
        most = max(np.nextafter((excess.middle + excess.radius).max(), np.inf), 0)
        return _upper(self._residual * Balls.exact(guess)) + self._error_per_cost * Fraction(most)


def _bounds(terms: Balls) -> Bounds:
    """Of their sum."""
    total = terms.total()
    if not np.isfinite(total.magnitude[0]):
        raise LimitError("the weights of this model are too large for sums in double precision")
    middle = Fraction(total.middle[0])
    radius = Fraction(total.radius[0])
    return Bounds(middle - radius, middle + radius)


def _upper(terms: Balls) -> Fraction:
    return _bounds(terms).upper


_known: WeakKeyDictionary[Tables, Means] = WeakKeyDictionary()


def means_of(tables: Tables) -> Means:
    """They are kept for as long as the tables are."""
    if tables not in _known:
        with np.errstate(all="ignore"):  # an overflow spoils a ball, and is then reported
            _known[tables] = Means(tables)
    return _known[tables]
