"""Systems with fewer states: the balanced truncation, and the best in the Hankel norm."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq

from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.errors import DivergenceError
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.analysis.balancing import Balancing, Truncation, unproven
from exactwfa.kernels.analysis.norms import enclosed_norm
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.systems import stability
from exactwfa.systems.peak import DampedSystem, PeakBound
from exactwfa.systems.realizations import LETTER

# Of the balanced basis. A pole near the boundary or a tiny bound needs more than the first.
_BASIS_BITS = FIRST_BITS, 4 * FIRST_BITS, 16 * FIRST_BITS


class Reduced(NamedTuple):
    markov: Representation
    error: Enclosure
    peak_bound: Enclosure


class Reduction:
    """For the minimal automaton of the Markov parameters of a system, which must be stable."""

    def __init__(self, minimal: Representation, continuous: bool) -> None:
        require_rational(minimal, "a singular value")
        step = minimal.transitions[LETTER]
        self._minimal = minimal
        self._cayley = stability.Cayley(step) if continuous else None
        self._damped: dict[int, DampedSystem] = {}  # by the bits of the basis
        try:
            discrete = self._cayley.for_singular_values(minimal) if self._cayley else minimal
            self.balancing = Balancing(discrete)
        except DivergenceError:
            raise stability.instability(step, continuous) from None

    def in_hankel_norm(self, size: int | fmpq) -> Reduced:
        """The size is a number of states, or the error to allow."""
        from exactwfa.kernels.analysis.hankel_norm import optimum  # which imports NumPy

        discretized = self._cayley.for_singular_values if self._cayley else None
        best = optimum(self._minimal, self.balancing, size, discretized)
        # The gain of a system without D is at most twice the sum of its singular values.
        return Reduced(best.short, best.error, 2 * best.sum_bound)

    def truncated(self, states: int) -> Reduced:
        if states >= self._minimal.n_states:
            return Reduced(self._minimal, Enclosure.of(0), Enclosure.of(0))
        truncated, peak, digits = self._bounded_truncation(states)
        short, error = self.balancing.truncation(truncated, self._h2_distance, digits=digits)
        return Reduced(short, error, peak.of(short))

    def _h2_distance(self, f: Representation, g: Representation) -> Enclosure:
        gap = subtract(f, g)
        return enclosed_norm(self._cayley.for_norm(gap) if self._cayley else gap)

    def _bounded_truncation(self, states: int) -> tuple[Truncation, PeakBound, int]:
        """With the number of digits at which rounding adds next to nothing to the bound."""
        fewest = self.balancing.fewest_digits(states)
        for bits in _BASIS_BITS:
            spectrum = self.balancing.spectrum(bits)
            if bits not in self._damped:
                self._damped[bits] = DampedSystem(self._minimal, spectrum, self._cayley is not None)
            truncated = Truncation(self._minimal, spectrum, states)
            peak = PeakBound(self._damped[bits], states)
            ample = fewest + bits
            if peak.is_close(truncated.rounded(ample)):
                for digits in range(fewest, ample + 1):
                    if peak.is_close(truncated.rounded(digits)):
                        return truncated, peak, digits
        raise unproven(states)
