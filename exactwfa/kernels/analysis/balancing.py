"""The singular values of an infinite Hankel matrix, and the singular value automaton.

Let P be the Gramian of the prefixes and Q that of the suffixes, in a minimal automaton. The
singular values are the roots of the eigenvalues of P Q. In the balanced basis, P and Q are both the
diagonal matrix of those values, and the last states matter least (Balle, Panangaden and Precup).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.arithmetic.precision import working_precision
from exactwfa.errors import DivergenceError, UndecidedError
from exactwfa.kernels.analysis.norms import norm
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.limits import MAX_SINGULAR_VALUES, require_at_most
from exactwfa.linalg import balls
from exactwfa.linalg.gramians.singular_values import Enclosing, SingularValues, Spectrum
from exactwfa.linalg.matrix import Matrix

Distance = Callable[[Representation, Representation], Enclosure]

_GUARD_DIGITS, _EXTRA_DIGITS = 5, (0, 3, 8, 20, 50)
_NEGLIGIBLE = Fraction(1, 1000)


def gramians(f: Representation, continuous: bool) -> tuple[Enclosing, Enclosing]:
    """P and Q. It raises DivergenceError unless the automaton is stable."""
    from exactwfa.linalg.gramians.gramian import gramian  # which imports NumPy

    p, q = (gramian(side.matrices, side.final, continuous) for side in (f.transposed(), f))
    return p.enclosure, q.enclosure


class Balancing:
    """For a minimal automaton. It raises DivergenceError if the l2 norm is infinite."""

    def __init__(self, minimal: Representation, continuous: bool = False) -> None:
        require_rational(minimal, "a singular value")
        require_at_most(MAX_SINGULAR_VALUES, minimal.n_states, "singular values to enclose")
        self.values: list[Enclosure] = []
        self._initial = minimal.initial
        if minimal.n_states:
            try:
                self.gramians = gramians(minimal, continuous)
            except UndecidedError:
                if not continuous:
                    norm(minimal)  # on the very edge, only its exact sum can prove divergence
                raise UndecidedError(
                    "the l2 norm is finite, but too ill conditioned to enclose the singular values"
                ) from None
            self._spectra = SingularValues(*self.gramians, minimal.n_states)
            self.values = self._spectra.enclosures

    def bound(self, states: int) -> Enclosure:
        """The root of the sum of the squares of the values after the first few."""
        return sum((s * s for s in self.values[states:]), Enclosure.of(0)).sqrt()

    def spectrum(self, bits: int = FIRST_BITS) -> Spectrum:
        """With the basis in which both Gramians are near the diagonal matrix of the values.

        The signs of the states are free, and are chosen to make their initial weights positive.
        """
        values, basis, needed = self._spectra.at(bits)
        with working_precision(needed + 64):
            # Midpoints, since FLINT drops the digits of a product that a radius makes uncertain.
            starts = (arb_mat(self._initial.dense) * basis).mid().tolist()[0]
            signed = (
                -s.rsqrt() if x < 0 else s.rsqrt() for s, x in zip(values, starts, strict=True)
            )
            scales = balls.diagonal_matrix([scale.mid() for scale in signed])
            return Spectrum(values, (basis * scales).mid(), needed + 64)

    def truncation(
        self,
        truncated: Truncation,
        distance: Distance,
        *,
        digits: int = 0,
        bound: Enclosure | None = None,
    ) -> tuple[Representation, Enclosure]:
        """A rounding with at least so many digits, and its distance from the whole automaton.

        Digits are added until rounding moves the result by a negligible share of its error, and
        keeps the bound.
        """
        first = max(digits, self.fewest_digits(truncated.states))
        for extra in _EXTRA_DIGITS:
            short = truncated.rounded(first + extra)
            long = truncated.rounded(first + extra + _GUARD_DIGITS)
            with suppress(DivergenceError, UndecidedError):  # rounding can spoil convergence
                drift = distance(short, long)
                error = distance(truncated.whole, short)
                keeps_bound = bound is None or error.lower <= bound.upper
                if keeps_bound and drift.upper <= error.lower * _NEGLIGIBLE:
                    return short, error
        raise unproven(truncated.states)

    def fewest_digits(self, states: int) -> int:
        """With fewer, rounding would outweigh the first value that is discarded."""
        spread = float((self.values[0] / self.values[states]).log()) / math.log(10)
        return _GUARD_DIGITS + math.ceil(spread)


def unproven(states: int) -> UndecidedError:
    return UndecidedError(
        f"the first {states} states have no finite error that can be proven, as happens "
        "between equal singular values: choose another number of states"
    )


class Truncation:
    """The first states in the balanced basis, before their weights are rounded.

    The whole automaton is the minimal one, or has other matrices on the same states.
    """

    def __init__(self, whole: Representation, balanced: Spectrum, states: int) -> None:
        self.whole = whole
        self.states = states
        self._bits = balanced.bits
        basis = balanced.basis
        n = whole.n_states
        with working_precision(self._bits):
            kept = arb_mat(n, states, 1)  # the first columns of the identity
            into = basis * kept
            back = kept.transpose() * basis.solve(balls.identity(n), algorithm="approx")
            initial, *matrices, final = (arb_mat(part.dense) for part in whole.parts)
            self.initial = initial * into
            self.final = back * final
            self.matrices = [back * a * into for a in matrices]

    def rounded(self, digits: int) -> Representation:
        groups = [self.initial], self.matrices, [self.final]
        with working_precision(self._bits + 4 * digits):
            return self.whole.with_parts(x for group in groups for x in _rounded(group, digits))


def _rounded(matrices: list[arb_mat], digits: int) -> list[Matrix]:
    """All to the decimal place at which their largest entry has about this many digits."""
    largest = max((abs(x).mid() for a in matrices for x in a.entries()), default=arb(0))
    unit = fmpq(10) ** (math.floor((balls.magnitude(largest) - 1) * math.log10(2)) + 1 - digits)

    def rounded(a: arb_mat) -> Matrix:
        nearest = [dyadic((x + 0.5).mid()).floor() for x in (a / arb(unit)).entries()]
        return Matrix.from_dense(fmpq_mat(a.nrows(), a.ncols(), nearest) * unit)

    return list(map(rounded, matrices))
