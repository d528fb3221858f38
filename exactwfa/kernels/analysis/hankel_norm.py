"""The best approximation in the Hankel norm, on one letter, with its proven error.

The Hankel matrix of an automaton with k states has a rank of at most k, so it is no nearer to that
of f than singular value k + 1. On one letter some automaton is that near (Adamyan, Arov and Krein).
`glover.py` guesses it from a padded copy of f, and the Gramians of the difference prove how near
its rounding is.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from flint import arb, fmpq

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import real_value
from exactwfa.errors import DivergenceError, InputError, UndecidedError
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.analysis import glover
from exactwfa.kernels.analysis.balancing import Balancing, Truncation, gramians
from exactwfa.kernels.analysis.padding import Paddings
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import balls
from exactwfa.linalg.gramians.largest_value import Squares
from exactwfa.linalg.matrix import Matrix

_SLACK = fmpq(1, 10**6)  # by which the error may exceed the least that is possible
_SHARE = fmpq(1, 1000)  # of the slack, for each step before rounding
_BASIS_BITS = FIRST_BITS, 4 * FIRST_BITS, 16 * FIRST_BITS
_SPARED_BITS = 32  # an Enclosure asks for about this many more bits than it needs
_TRIAL_DIGITS = 6, 18, 54, 162  # beyond those of the slack, to measure the effect of rounding


class Optimum(NamedTuple):
    short: Representation
    error: Enclosure  # the largest singular value of the difference
    bound: Enclosure  # on the error, and at most the slack above the least that is possible
    sum_bound: Enclosure  # on the sum of all singular values of the difference


def require_one_letter(minimal: Representation) -> None:
    letters = sum(not matrix.is_zero() for matrix in minimal.matrices)
    if letters > 1:
        raise InputError(
            f"the Hankel norm needs a function of one letter, and this one uses {letters}: "
            "the formulas for the best approximation do not hold on several. Use the l2 norm"
        )


def optimum(paddings: Paddings, size: int | fmpq) -> Optimum:
    """The size is a number of states, or the error to allow."""
    minimal = paddings.minimal
    whole = Optimum(minimal, Enclosure.of(0), Enclosure.of(0), Enclosure.of(0))
    keeps_all = size >= minimal.n_states if isinstance(size, int) else size == 0
    if keeps_all or not minimal.n_states:
        return whole
    padded = paddings.for_size(size)
    states = padded.states(size)
    if states == minimal.n_states:
        return whole
    limit = padded.least(states) * (1 + _SLACK)
    if not isinstance(size, int):
        limit = min(limit, size)
    search = _Search(minimal, padded.balancing, states, limit, paddings.continuous)
    for bits in _BASIS_BITS:
        with suppress(DivergenceError, UndecidedError):  # a poor guess may not even be stable
            for short in search.roundings(bits):
                found = search.proven(short)
                if found is not None:
                    return found
    raise UndecidedError(
        f"no approximation with {states} states could be proven to have the least Hankel error"
    )


class _Search:
    """For an automaton whose error is at most the limit, which is just above a singular value."""

    def __init__(
        self,
        minimal: Representation,
        balancing: Balancing,
        states: int,
        limit: fmpq,
        continuous: bool,
    ) -> None:
        self._minimal = minimal
        self._balancing = balancing
        self._states = states
        self._limit = limit
        self._continuous = continuous
        self._slack = limit / real_value(balancing.values[states].upper) - 1
        self._slack_bits = int((1 / self._slack).ceil()).bit_length()

    def roundings(self, bits: int) -> Iterator[Representation]:
        """Of one guess, from the shortest that is likely to do."""
        spectrum = self._balancing.spectrum(bits)
        values = [value.mid() for value in spectrum.values]
        spread = balls.magnitude(values[0]) - balls.magnitude(values[self._states])
        precision = bits + spread + 2 * self._slack_bits
        whole = Truncation(self._minimal, spectrum, len(values))
        with working_precision(precision):
            step = sum(whole.matrices, balls.identity(len(values)) * 0)
            guess = self._guess(glover.System(whole.initial, step, whole.final), values)

        def rounded(digits: int) -> Representation:
            with working_precision(FIRST_BITS):
                unit = arb(self._limit * self._slack / fmpq(10) ** digits)
                return self._like_minimal(glover.rounded(guess, values, unit, self._continuous))

        return map(rounded, self._digits_to_try(rounded) if guess.step.nrows() else [0])

    def _guess(self, balanced: glover.System, values: list[arb]) -> glover.System:
        margin = (values[self._states] * self._slack * _SHARE).mid()
        level = (values[self._states] + margin).mid()
        while any(abs(value - level) < margin / 2 for value in values):
            level = (level + margin).mid()
        states = sum(value > level for value in values)
        if not states or self._minimal.transition_sum().is_zero():
            return balanced.first(states)  # a Hankel matrix of one block is best cut by its SVD
        needed = len(values)
        while 2 * balls.ball_sum(values[needed - 1 :]) < margin:  # the error of a truncation
            needed -= 1
        return glover.nearest(balanced.first(needed), values[:needed], level, self._continuous)

    def _like_minimal(self, parts: list[Matrix]) -> Representation:
        """With the step on the letter that the minimal automaton uses, and zeros on any others."""
        initial, step, final = parts
        zero = Matrix.zeros(*step.shape)
        steps = [zero if a.is_zero() else step for a in self._minimal.matrices]
        return self._minimal.with_parts([initial, *steps, final])

    def _digits_to_try(self, rounded: Callable[[int], Representation]) -> list[int]:
        """Measure how far a fine rounding moves the function. Each digit less moves it tenfold.

        That misleads where a weight is nearly a short decimal, so the list leads back to the trial.
        """
        for digits in _TRIAL_DIGITS:
            with suppress(DivergenceError, UndecidedError), working_precision(FIRST_BITS):
                gap = subtract(rounded(digits), rounded(digits + 2))
                room = arb(self._limit * self._slack)
                unseen = room / 10 ** (digits + 1)
                squares = Squares(*gramians(gap, self._continuous), unseen**2)
                drift = (squares.rough[-1].upper() + unseen**2).sqrt()
                if drift < room:
                    spare = math.floor(float((room / drift).log()) / math.log(10))
                    added = (2**j - 1 for j in range(spare.bit_length() + 2))
                    return [digits - spare + more for more in added]
        raise UndecidedError("rounding moves the function too far")

    def proven(self, short: Representation) -> Optimum | None:
        try:
            p, q = gramians(subtract(self._minimal, short), self._continuous)
        except DivergenceError:
            return None

        @cache
        def squares(bits: int) -> Squares:
            return Squares(p, q, arb(self._limit**2) * arb(2) ** (_SPARED_BITS - bits))

        bits = max(FIRST_BITS, self._slack_bits + 8 + _SPARED_BITS)
        with working_precision(bits):
            rough = squares(bits).rough
            if rough[-1] > arb(self._limit**2):
                return None
            total = balls.ball_sum(abs(x).upper().sqrt() for x in rough)
        error = Enclosure(lambda: squares(working_bits()).largest().nonnegative_part().sqrt())
        error = error.refined(bits - _SPARED_BITS - 8) if bits > FIRST_BITS else error
        if real_value(error.upper) > self._limit:
            return None
        return Optimum(short, error, Enclosure.of(self._limit), Enclosure.of(dyadic(total.upper())))
