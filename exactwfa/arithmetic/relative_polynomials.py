"""The polynomial of an algebraic number y over a number field Q(t), where Q(t, y) is small.

Lattice reduction guesses it from the digits of t and y, and a division proves it. The cost depends
on the degree of Q(t, y), and not on the product of the two degrees, as that of a resultant does.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from flint import acb, acb_poly, arb, fmpq_mat, fmpq_poly, fmpz, fmpz_mat, nmod_poly

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.precision import working_precision

Ball: TypeAlias = Callable[[], acb]  # encloses a number, at the working precision
Element: TypeAlias = list[fmpq_poly]  # the coefficients of 1, y, y^2 and so on, as polynomials in t

_MOST_BITS = 128  # of a coefficient that is looked for; a search to the end takes seconds
_BITS_PER_STEP = 4
_LOVASZ_FACTOR = 0.75  # the classical one, which is quicker than FLINT's default
_PRIMES_BELOW = 3000  # about 400, of which at least one in 64 gives t a root
_X = fmpq_poly([0, 1])


class Root(NamedTuple):
    polynomial: fmpq_poly  # monic and minimal
    ball: Ball


class Extension(NamedTuple):
    """The polynomials in y over Q(t), modulo a monic one."""

    modulus: fmpq_poly  # of t
    lower: Element  # the monic polynomial, without its leading term

    def times_y(self, element: Element) -> Element:
        shifted = [fmpq_poly(), *element[:-1]]
        pairs = zip(shifted, self.lower, strict=True)
        return [(x - element[-1] * a) % self.modulus for x, a in pairs]

    def primitive_element(self) -> tuple[int, fmpq_poly, fmpq_poly]:
        """The least c > 0 for which s = t + c y generates it, the polynomial of s, and t in s."""
        zeros = [fmpq_poly()] * (len(self.lower) - 1)
        for c in itertools.count(1):
            powers = [[fmpq_poly([1]), *zeros]]
            for _ in range(self.modulus.degree() * len(self.lower)):
                pairs = zip(powers[-1], self.times_y(powers[-1]), strict=True)
                powers.append([(_X * x + c * xy) % self.modulus for x, xy in pairs])
            *basis, top = powers
            try:
                solution = self._columns(basis).solve(self._columns([top, [_X, *zeros]]))
            except ZeroDivisionError:
                continue
            of_top, of_t = map(fmpq_poly, solution.transpose().tolist())
            return c, _X ** len(basis) - of_top, of_t
        raise AssertionError("all but finitely many c will do")

    def _columns(self, elements: Iterable[Element]) -> fmpq_mat:
        powers = range(self.modulus.degree())
        rows = [[x[k] for x in element for k in powers] for element in elements]
        return fmpq_mat(rows).transpose()


def small_extension(t: Root, y: Root, degrees: Sequence[int]) -> Extension | None:
    """By a polynomial that is proven to vanish at y, if one with one of these degrees is found."""
    least = _least_degree(t.polynomial, y.polynomial)
    for degree in degrees:
        if degree < least:
            continue
        with working_precision(2 * _MOST_BITS * degree * int(t.polynomial.degree())):
            guess = _guessed(t, y, degree)
            if guess and _vanishes(guess, t, y):
                return guess
    return None


def _least_degree(of_t: fmpq_poly, of_y: fmpq_poly) -> int:
    """A lower bound, which spares most searches that would fail.

    Where t has a simple root modulo a prime, a factor over Q(t) gives one of the same degree.
    """
    least = 1
    for p in range(2, _PRIMES_BELOW):
        if not (fmpz(p).is_prime() and of_t.denom() % p and of_y.denom() % p):
            continue
        if any(count == 1 for _, count in nmod_poly(of_t.numer().coeffs(), p).roots()):
            _, factors = nmod_poly(of_y.numer().coeffs(), p).factor()
            least = max(least, min(int(factor.degree()) for factor, _ in factors))
    return least


def _guessed(t: Root, y: Root, degree: int) -> Extension | None:
    """Times the derivative of t's polynomial, the coefficients have hardly any denominator."""
    d = int(t.polynomial.degree())
    derivative = t.polynomial.derivative()
    at_t = t.ball()
    at_y = y.ball()
    terms = [at_t**i * at_y**j for j in range(degree) for i in range(d)]
    relation = _integer_relation([*terms, acb_poly(derivative)(at_t) * at_y**degree])
    if not relation or not relation[-1]:
        return None
    _, scale, _ = (relation[-1] * derivative).xgcd(t.polynomial)
    coefficients = (fmpq_poly(relation[j * d : (j + 1) * d]) for j in range(degree))
    return Extension(t.polynomial, [x * scale % t.polynomial for x in coefficients])


def _integer_relation(numbers: Sequence[acb]) -> list[fmpz] | None:
    """Small integers with which the numbers seem to add up to 0.

    Each reduction starts from the basis that the last one left, and sees a few more digits.
    """
    n = len(numbers)
    basis = fmpz_mat([[int(i == j) for j in range(n)] for i in range(n)])
    for bits in range(_BITS_PER_STEP, _MOST_BITS + 1, _BITS_PER_STEP):
        scaled = [x * 2 ** (bits * n) for x in numbers]
        sums = basis * fmpz_mat([[_floor(x.real), _floor(x.imag)] for x in scaled])
        lattice = fmpz_mat([x + y for x, y in zip(basis.tolist(), sums.tolist(), strict=True)])
        basis = fmpz_mat([row[:n] for row in lattice.lll(False, _LOVASZ_FACTOR).tolist()])
        shortest: list[fmpz] = basis.tolist()[0]
        if sum((c * x for c, x in zip(shortest, numbers, strict=True)), acb(0)).contains(0):
            return shortest
    return None


def _floor(x: arb) -> fmpz:
    return dyadic(x.mid()).floor()


def _vanishes(extension: Extension, t: Root, y: Root) -> bool:
    """It does if it divides the polynomial of y, and the quotient does not vanish there."""
    at_t = t.ball()
    at_y = y.ball()
    remainder = [fmpq_poly()] * len(extension.lower)
    quotient = acb(0)
    for coefficient in reversed(y.polynomial.coeffs()):
        quotient = quotient * at_y + acb_poly(remainder[-1])(at_t)
        remainder = extension.times_y(remainder)
        remainder[0] += coefficient
    return not any(remainder) and not quotient.contains(0)
