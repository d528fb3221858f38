"""A bound on the error of a rounded balanced truncation, at every frequency.

Let a positive diagonal S satisfy both Lyapunov inequalities of a system strictly. Then its first
states are stable, and err by at most twice the sum of the rest of S (Enns and Glover; in discrete
time, Hinrichsen and Pritchard). The computed basis is only nearly balanced, but a slightly damped
copy of the system does satisfy the inequalities in it. So the bound has three terms: from the
system to the damped copy, from there to its first states, and from those to the rounded weights.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, arb_mat

from exactwfa.arithmetic.enclosure import Enclosure, dyadic
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.errors import DivergenceError, UndecidedError
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import balls
from exactwfa.linalg.gramians.singular_values import Spectrum
from exactwfa.linalg.matrix import Matrix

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

    def __init__(self, f: Representation, balanced: Spectrum, continuous: bool) -> None:
        self.continuous = continuous
        self.bits = balanced.bits
        with working_precision(self.bits):
            self.diagonal = [value.mid() for value in balanced.values]
            back = balanced.basis.solve(balls.identity(f.n_states), nonstop=True)
            system = _Balls.of(f).between(back, balanced.basis)
            self.system = _damped(system, self.diagonal, continuous)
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


def _damped(system: _Balls, diagonal: list[arb], continuous: bool) -> _Balls:
    """S misses each equation by less than e S, and damping by e gains more than that."""
    s = balls.diagonal_matrix(diagonal)
    scales = balls.diagonal_matrix([x.rsqrt() for x in diagonal])
    initial, step, final = system
    e = arb(2) ** -(4 * working_bits())  # so that the inequalities are strict
    for a, factor in (step, final), (step.transpose(), initial.transpose()):
        residual = _loss(a, s, continuous) - factor * factor.transpose()
        e += balls.norm_bound(balls.congruence(scales, residual))
    e = e.upper()
    if continuous:
        return _Balls(initial, step - balls.identity(len(diagonal)) * e, final)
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

    def symmetric(y: arb_mat) -> arb_mat:
        return (y.mid() + y.mid().transpose()).mid() / 2

    def is_enough(y: arb_mat) -> bool:
        return bool(balls.norm_bound(_loss(a, symmetric(y), continuous) - balls.identity(n)) < 0.5)

    if not balls.norm_bound(a).is_finite():
        return arb("inf")
    try:
        y = _lyapunov_guess(a.mid(), continuous, is_enough)
    except (DivergenceError, UndecidedError, ZeroDivisionError):
        return arb("inf")
    if not is_enough(y):
        return arb("inf")
    return balls.norm_bound(symmetric(y)) * (4 if continuous else 2 + 2 * balls.norm_bound(a))


def _lyapunov_guess(a: arb_mat, continuous: bool, is_enough: Callable[[arb_mat], bool]) -> arb_mat:
    """A matrix whose loss is near I. Continuous time goes through the Cayley transform."""
    from exactwfa.linalg.gramians.gramian import gramian  # which imports NumPy

    def exact(matrix: arb_mat) -> Matrix:
        rows = matrix.mid().tolist()
        return Matrix.from_lists([list(map(dyadic, row)) for row in rows], len(rows))

    factor = identity = balls.identity(a.nrows())
    if continuous:
        sizes = [balls.magnitude(x) for x in balls.diagonal(a * a.transpose())]
        c = arb(2) ** ((min(sizes) + max(sizes)) // 4)  # amid the poles
        inverse = (identity * c - a).solve(identity, algorithm="approx")
        a = inverse * (2 * c) - identity
        factor = inverse * (2 * c).sqrt()
    return gramian([exact(a)], exact(factor)).enclosure(is_enough)
