"""A bound on the error of a rounded balanced truncation, at every frequency.

Let a positive diagonal S satisfy both Lyapunov inequalities of a system strictly. Then its first
states are stable, and err by at most twice the sum of the rest of S (Enns and Glover; in discrete
time, Hinrichsen and Pritchard). Here S holds the singular values of a padded system. The computed
basis is only nearly balanced, but a slightly damped copy of the system does satisfy the
inequalities in it. So the bound has three terms: from the system to the damped copy, from there to
its first states, and from those to the rounded weights.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, arb_mat

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import balls
from exactwfa.linalg.gramians.singular_values import Spectrum

_GUARD_BITS = 64  # beyond those to which the basis is balanced
_SHARE = 1e-4  # of the middle term, which each of the others may add


class _Balls(NamedTuple):
    """The system with the transfer matrix initial (z - step)^-1 final."""

    initial: arb_mat
    step: arb_mat
    final: arb_mat

    @staticmethod
    def of(f: Representation) -> _Balls:
        return _Balls(*(arb_mat(part.dense) for part in f.parts))

    def between(self, back: arb_mat, into: arb_mat) -> _Balls:
        return _Balls(self.initial * into, back * self.step * into, back * self.final)


class _Centre:
    """A system from which the distance to systems with nearly the same weights can be bounded."""

    def __init__(self, system: _Balls, continuous: bool) -> None:
        self._system = system
        self._resolvent = _resolvent_bound(system.step, continuous)

    def distance(self, other: _Balls) -> arb:
        """With R and R' the two resolvents, R' - R = R (A' - A) R'."""
        pairs = zip(self._system, other, strict=True)
        initial_gap, step_gap, final_gap = (balls.norm_bound(x - y) for x, y in pairs)
        if not self._resolvent * step_gap < 1:
            return arb("inf")
        other_resolvent = self._resolvent / (1 - self._resolvent * step_gap)
        to_states = balls.norm_bound(self._system.initial) * self._resolvent
        from_states = other_resolvent * balls.norm_bound(other.final)
        return (initial_gap + to_states * step_gap) * from_states + to_states * final_gap


class DampedSystem:
    """The damped copy of a minimal, stable system, in a nearly balanced basis."""

    def __init__(
        self,
        f: Representation,
        padded: Representation,
        balanced: Spectrum,
        bits: int,
        continuous: bool,
    ) -> None:
        """The basis balances the padded system, to about so many bits."""
        self.continuous = continuous
        self.bits = bits + _GUARD_BITS
        n = f.n_states
        with working_precision(balanced.bits):
            back = balanced.basis.solve(balls.identity(n), nonstop=True)
            precise = _Balls.of(padded).between(back, balanced.basis)
        with working_precision(self.bits):
            self.diagonal = [(+value).mid() for value in balanced.values]
            whole = _Balls(*(part * 1 for part in precise))  # which rounds them
            own_inputs = arb_mat(f.n_inputs, padded.n_inputs, 1)
            own_outputs = arb_mat(padded.n_outputs, f.n_outputs, 1)
            system = _Balls(own_inputs * whole.initial, whole.step, whole.final * own_outputs)
            self.system = _damped(system, _imbalance(whole, self.diagonal, continuous), continuous)
            self.distance = _Centre(self.system, continuous).distance(system)


class PeakBound:
    """For the roundings of the first states, in the basis of the damped system."""

    def __init__(self, damped: DampedSystem, states: int) -> None:
        self._damped = damped
        with working_precision(damped.bits):
            kept = arb_mat(len(damped.diagonal), states, 1)
            self._first = _Centre(damped.system.between(kept.transpose(), kept), damped.continuous)
            self._tail = 2 * balls.ball_sum(damped.diagonal[states:])

    def is_close(self, short: Representation) -> bool:
        """Whether damping and rounding add next to nothing to the bound."""
        terms = self._damped.distance, self._rounding(short)
        return all(term < self._tail * _SHARE for term in terms)

    def of(self, short: Representation) -> Enclosure:
        with working_precision(64):
            total = self._damped.distance + self._tail + self._rounding(short)
            return Enclosure.of(dyadic(total.upper()))

    def _rounding(self, short: Representation) -> arb:
        with working_precision(self._damped.bits):
            return self._first.distance(_Balls.of(short))


def _loss(a: arb_mat, x: arb_mat, continuous: bool) -> arb_mat:
    """The side of Lyapunov's equation that equals F F' if X is the Gramian."""
    if not continuous:
        return x - balls.congruence(a, x)
    product = a * x
    return -(product + product.transpose())


def _imbalance(system: _Balls, diagonal: list[arb], continuous: bool) -> arb:
    """An e such that S misses each equation by less than e S."""
    s = balls.diagonal_matrix(diagonal)
    scales = [x.rsqrt() for x in diagonal]
    initial, step, final = system
    e = arb(2) ** -(4 * working_bits())  # so that the inequalities are strict
    for a, factor in (step, final), (step.transpose(), initial.transpose()):
        residual = _loss(a, s, continuous) - factor * factor.transpose()
        e += balls.norm_bound(balls.scaled_on_both_sides(scales, residual))
    return e.upper()


def _damped(system: _Balls, e: arb, continuous: bool) -> _Balls:
    """It gains more than e S in each equation. Without the padding, it gains more still."""
    initial, step, final = system
    if continuous:
        return _Balls(initial, step - balls.identity(step.nrows()) * e, final)
    return _Balls(*(part / (1 + e) for part in system))


def _resolvent_bound(a: arb_mat, continuous: bool) -> arb:
    """A bound on the norm of (z - A)^-1 at every frequency, which is infinite if none is found.

    Let Y be symmetric with a loss of at least I/2, and let u = x (z - A). In continuous time,
    |x|^2 / 2 <= 2 Re(u Y x*), and so |x| <= 4 |Y| |u|. In discrete time, |x|^2 / 2 is at most
    Re(u Y (z x + x A)*), and so |x| <= 2 (1 + |A|) |Y| |u|.
    """
    n = a.nrows()
    if not n:
        return arb(0)
    if not balls.norm_bound(a).is_finite():
        return arb("inf")
    for guess in _lyapunov_guesses(a.mid(), continuous):
        y = (guess.mid() + guess.mid().transpose()).mid() / 2
        if balls.norm_bound(_loss(a, y, continuous) - balls.identity(n)) < 0.5:
            return balls.norm_bound(y) * (4 if continuous else 2 + 2 * balls.norm_bound(a))
    return arb("inf")


def _lyapunov_guesses(a: arb_mat, continuous: bool) -> Iterator[arb_mat]:
    """Matrices whose loss may be near I: in floats, and then with longer numbers."""
    from exactwfa.linalg.gramians import guesses  # which imports NumPy

    constant = identity = balls.identity(a.nrows())
    yield guesses.on_balls(guesses.by_doubling(balls.to_floats(a), continuous), 1)(identity)
    if continuous:  # by the Cayley transform
        sizes = [balls.magnitude(x) for x in balls.diagonal(a * a.transpose())]
        c = arb(2) ** ((min(sizes) + max(sizes)) // 4)  # amid the poles
        inverse = (identity * c - a).solve(identity, nonstop=True, algorithm="approx")
        a = inverse * (2 * c) - identity
        constant = inverse * inverse.transpose() * (2 * c)
    yield guesses.by_precise_doubling(a, working_bits())(constant)
