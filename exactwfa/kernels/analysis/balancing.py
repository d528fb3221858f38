"""The singular values of an infinite Hankel matrix, and the singular value automaton.

Let P be the Gramian of the prefixes and Q that of the suffixes, in a minimal automaton. The
singular values are the roots of the eigenvalues of P Q. In the balanced basis, P and Q are both the
diagonal matrix of those values, and the last states matter least (Balle, Panangaden and Precup).
"""

from __future__ import annotations

import math
from collections.abc import Callable

from flint import arb, arb_mat, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.precision import working_precision
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.limits import MAX_SINGULAR_VALUES, require_at_most
from exactwfa.linalg import balls
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.singular_values import SingularValues

_BITS = 96  # at which an Enclosure starts, so that one spectrum serves the values and the basis


class Balancing:
    """For a minimal automaton. It raises DivergenceError if the l2 norm is infinite."""

    def __init__(self, minimal: Representation) -> None:
        from exactwfa.linalg.gramian import gramian  # which imports NumPy

        require_rational(minimal, "a singular value")
        require_at_most(MAX_SINGULAR_VALUES, minimal.n_states, "singular values to enclose")
        self.values: list[Enclosure] = []
        if minimal.n_states:
            p, q = (gramian(f.matrices, f.final) for f in (minimal.transposed(), minimal))
            self._spectra = SingularValues(p.enclosure, q.enclosure, minimal.n_states)
            self.values = self._spectra.enclosures

    def bound(self, states: int) -> Enclosure:
        """The root of the sum of the squares of the values after the first few."""
        return sum((s * s for s in self.values[states:]), Enclosure.of(0)).sqrt()

    def truncations(self, f: Representation) -> Callable[[int, int], Representation]:
        """A function from numbers of states and of digits to f, balanced, cut and rounded.

        f is the minimal automaton, or has other matrices on the same states.
        """
        spectrum = self._spectra.at(_BITS)
        with working_precision(spectrum.bits + 64):
            scales = balls.diagonal_matrix([s.rsqrt() for s in spectrum.values])
            basis = (spectrum.basis * scales).mid()
            back = basis.solve(balls.identity(f.n_states), algorithm="approx")
            initial, *matrices, final = (arb_mat(part.dense).mid() for part in f.parts)
            parts = [initial * basis, *((back * a).mid() * basis for a in matrices), back * final]
        first, *middle, last = (part.mid().tolist() for part in parts)

        def truncated(states: int, digits: int) -> Representation:
            corners = [[row[:states] for row in a[:states]] for a in middle]
            with working_precision(spectrum.bits + 4 * digits):
                (start,) = _rounded([[row[:states] for row in first]], states, digits)
                (end,) = _rounded([last[:states]], f.n_outputs, digits)
                return f.with_parts([start, *_rounded(corners, states, digits), end])

        return truncated


def _rounded(matrices: list[list[list[arb]]], width: int, digits: int) -> list[Matrix]:
    """To one decimal place, at which the largest entry has this many digits."""
    largest = max((abs(x) for rows in matrices for row in rows for x in row), default=arb(0))
    unit = fmpq(10) ** (math.ceil(balls.magnitude(largest) * math.log10(2)) - digits)
    scale, half = arb(1 / unit), arb(0.5)

    def rounded(x: arb) -> fmpq:
        return (x * scale + half).mid().floor().unique_fmpz() * unit

    return [
        Matrix.from_lists([list(map(rounded, row)) for row in rows], width) for rows in matrices
    ]
