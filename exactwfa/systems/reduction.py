"""Systems with fewer states: the balanced truncation, and the best in the Hankel norm."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from flint import fmpq

from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.errors import DivergenceError
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.analysis.balancing import Balancing, Truncation, unproven
from exactwfa.kernels.analysis.norms import continuous_norm, enclosed_norm
from exactwfa.kernels.analysis.padding import Padded, Paddings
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
        self._minimal = minimal
        self._continuous = continuous
        self._paddings = Paddings(minimal, continuous)
        self._damped = cache(self._damped_copy)
        try:
            self.singular_values = Balancing(minimal, continuous).values
        except DivergenceError:
            raise stability.instability(minimal.transitions[LETTER], continuous) from None

    def in_hankel_norm(self, size: int | fmpq) -> Reduced:
        """The size is a number of states, or the error to allow."""
        from exactwfa.kernels.analysis.hankel_norm import optimum  # which imports NumPy

        best = optimum(self._paddings, size)
        # The gain of a system without D is at most twice the sum of its singular values.
        return Reduced(best.short, best.error, 2 * best.sum_bound)

    def truncated(self, states: int) -> Reduced:
        if states >= self._minimal.n_states:
            return Reduced(self._minimal, Enclosure.of(0), Enclosure.of(0))
        padded = self._paddings.for_size(states)
        truncated, peak, digits = self._bounded_truncation(padded, states)
        short, error = padded.balancing.truncation(truncated, self._h2_distance, digits=digits)
        return Reduced(short, error, peak.of(short))

    def _h2_distance(self, f: Representation, g: Representation) -> Enclosure:
        gap = subtract(f, g)
        return continuous_norm(gap) if self._continuous else enclosed_norm(gap)

    def _damped_copy(self, padded: Padded, bits: int) -> DampedSystem:
        spectrum = padded.balancing.spectrum(bits)
        return DampedSystem(self._minimal, padded.whole, spectrum, bits, self._continuous)

    def _bounded_truncation(self, padded: Padded, states: int) -> tuple[Truncation, PeakBound, int]:
        """With the number of digits at which rounding adds next to nothing to the bound."""
        fewest = padded.balancing.fewest_digits(states)
        for bits in _BASIS_BITS:
            truncated = Truncation(self._minimal, padded.balancing.spectrum(bits), states)
            peak = PeakBound(self._damped(padded, bits), states)
            ample = fewest + bits
            if peak.is_close(truncated.rounded(ample)):
                for digits in range(fewest, ample + 1):
                    if peak.is_close(truncated.rounded(digits)):
                        return truncated, peak, digits
        raise unproven(states)
