"""The singular value automaton with rational weights, and a proof that it is balanced.

Let r be the roots of the singular values. In the balanced basis, an initial or final weight of the
state i is at most r_i, and an arc between i and j weighs at most the smaller of r_i / r_j and
r_j / r_i. Each weight is rounded in that scale, so that a small state keeps its digits.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb, arb_mat, fmpq

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weights import to_fraction
from exactwfa.errors import DivergenceError, UndecidedError
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.analysis.balancing import Balancing, Truncation
from exactwfa.kernels.analysis.norms import enclosed_norm
from exactwfa.kernels.reduction.equivalence import first_nonzero_word
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import balls
from exactwfa.linalg.gramians.gramian import gramian
from exactwfa.linalg.gramians.singular_values import Spectrum
from exactwfa.linalg.matrix import Matrix
from exactwfa.types import FloatArray

_TOLERANCE = fmpq(1, 10**15)  # for the entry i, j of a Gramian, relative to r_i r_j
_DIGITS = 17, 20, 28, 40, 80, 320, 1280  # the slower a function decays, the more it needs
_GRAMIAN_BITS = 160, 640, 2560  # the most to refine to; slow decay uses many of them up
_CLEAR_WEIGHT = 2.0**-36  # in its own scale, far above the error of the basis
_FRACTION_DIGITS = 17  # to which a weight must agree with a fraction, in its own scale
_LONGEST_DENOMINATOR = 10**7  # with much longer ones, some fraction agrees with any number

Rounding = Callable[[arb, arb], fmpq]  # of a weight, given its scale


class _NoShortFractionError(Exception):
    """A weight is not near a short fraction."""


def balanced_form(
    minimal: Representation, balancing: Balancing
) -> tuple[Representation, Enclosure]:
    """The automaton, and its l2 distance from the minimal one."""
    if not minimal.n_states:
        return minimal, Enclosure.of(0)
    spectrum = balancing.spectrum()
    for candidate in _candidates(minimal, spectrum):
        if _is_balanced(candidate, spectrum.values):
            return candidate, enclosed_norm(subtract(minimal, candidate))
    raise UndecidedError("the values decay too slowly to prove a rounded automaton balanced")


def _candidates(minimal: Representation, spectrum: Spectrum) -> Iterator[Representation]:
    """Short fractions if they give the very function, and then ever longer decimals."""
    weights = _Weights(minimal, spectrum)
    try:
        fractions = weights.rounded(_short_fraction)
    except _NoShortFractionError:
        pass
    else:
        if first_nonzero_word(subtract(minimal, fractions)) is None:
            yield fractions
    for digits in _DIGITS:
        if 8 * digits > weights.bits:
            weights = _Weights(minimal, spectrum._replace(bits=spectrum.bits + 8 * digits))
        yield weights.rounded(partial(_decimal, digits))


class _Weights:
    """Those of the balanced basis with normalized signs, and the scale of each."""

    def __init__(self, minimal: Representation, spectrum: Spectrum) -> None:
        self.bits = spectrum.bits
        self._minimal = minimal
        whole = Truncation(minimal, spectrum, minimal.n_states)
        with working_precision(FIRST_BITS):
            roots = [value.sqrt().mid() for value in spectrum.values]
            of_arcs = arb_mat([[min(r / s, s / r, key=arb.mid) for s in roots] for r in roots])
            self._scales = [
                arb_mat([roots] * minimal.n_inputs),
                *[of_arcs] * len(whole.matrices),
                arb_mat([roots] * minimal.n_outputs).transpose(),
            ]
            signs = _signs([whole.initial, *whole.matrices, whole.final], self._scales)
        with working_precision(self.bits):
            flip = balls.diagonal_matrix(list(map(arb, signs)))
            matrices = [flip * a * flip for a in whole.matrices]
            self._parts = [whole.initial * flip, *matrices, flip * whole.final]

    def rounded(self, rounding: Rounding) -> Representation:
        def matrix(part: arb_mat, scales: arb_mat) -> Matrix:
            rows = zip(part.tolist(), scales.tolist(), strict=True)
            return Matrix.from_lists([list(map(rounding, *row)) for row in rows], part.ncols())

        with working_precision(self.bits):
            return self._minimal.with_parts(map(matrix, self._parts, self._scales))


def _signs(parts: list[arb_mat], scales: list[arb_mat]) -> list[int]:
    """Those that make one weight positive for each state, chosen by sizes and order alone.

    It is the first clear initial weight of the state. A state without one takes a final weight,
    or else an arc between it and a state whose sign is settled.
    """
    initial, *matrices, final = map(_in_own_scale, parts, scales)
    n = len(final)
    signs = np.zeros(n, int)
    links = np.zeros(n)  # the weight that would settle each state

    def offer(rows: FloatArray) -> None:
        for row in rows.clip(-_CLEAR_WEIGHT, _CLEAR_WEIGHT):
            np.copyto(links, row, where=abs(row) > abs(links))

    offer(np.vstack([initial, final.T]))
    for _ in range(n):
        state = np.where(signs, -1, abs(links)).argmax()
        signs[state] = -1 if links[state] < 0 else 1
        for a in matrices:
            offer(signs[state] * np.array([a[state], a[:, state]]))
    return list(map(int, signs))


def _in_own_scale(part: arb_mat, scales: arb_mat) -> FloatArray:
    ratios = [x / scale for x, scale in zip(part.entries(), scales.entries(), strict=True)]
    return balls.to_floats(arb_mat(part.nrows(), part.ncols(), ratios))


def _unit(digits: int, scale: arb) -> fmpq:
    """The power of ten at which a number of this scale has about so many digits."""
    exponent = math.floor(balls.magnitude(scale * 1.01) * math.log10(2))  # 1.01: 1 is no edge
    return fmpq(10) ** (exponent - digits)


def _decimal(digits: int, weight: arb, scale: arb) -> fmpq:
    unit = _unit(digits, scale)
    return dyadic((weight / unit + 0.5).mid()).floor() * unit


def _short_fraction(weight: arb, scale: arb) -> fmpq:
    unit = to_fraction(_unit(0, scale))
    ratio = to_fraction(dyadic(weight.mid())) / unit
    near = ratio.limit_denominator(_LONGEST_DENOMINATOR)
    if abs(near - ratio) > Fraction(1, 10**_FRACTION_DIGITS):
        raise _NoShortFractionError
    return fmpq(*(near * unit).as_integer_ratio())


def _is_balanced(f: Representation, values: list[arb]) -> bool:
    """Whether both Gramians are proven to be within the tolerance of the diagonal of the values."""
    return all(_has_gramian(side, values) for side in (f, f.transposed()))


def _has_gramian(f: Representation, values: list[arb]) -> bool:
    """The states are scaled by powers of two near r, so that the Gramian is of even size."""
    n = f.n_states
    powers = [fmpq(2) ** (balls.magnitude(value) // 2) for value in values]
    into = Matrix.from_entries((n, n), [(i, i, x) for i, x in enumerate(powers)])
    back = into.map(lambda x: 1 / x)
    try:
        scaled = gramian([back @ a @ into for a in f.matrices], back @ f.final)
    except (DivergenceError, UndecidedError):  # rounding can spoil convergence
        return False

    def is_sharp(x: arb_mat) -> bool:
        return bool(balls.norm_bound(x - x.mid()) < _TOLERANCE / 100)

    for bits in _GRAMIAN_BITS:
        with working_precision(bits):
            found = scaled.enclosure(is_sharp)
            if is_sharp(found):
                break
    with working_precision(FIRST_BITS):
        rest = [power * value.rsqrt() for power, value in zip(powers, values, strict=True)]
        gap = balls.congruence(balls.diagonal_matrix(rest), found) - balls.identity(n)
        return all(abs(x) < _TOLERANCE for x in gap.entries())
