"""The roots of a rational polynomial, as proven enclosures."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

from flint import acb, fmpq, fmpq_poly

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure, ball_of
from exactwfa.arithmetic.number_fields import distinct_roots
from exactwfa.arithmetic.precision import working_bits, working_precision

_ISOLATING_BITS = 2 * FIRST_BITS  # so that a part far smaller than the other prints at no cost
_ORDERING_BITS = 64  # real parts that agree this far count as equal in the order of the roots


@dataclass(frozen=True, eq=False)
class Root:
    """A pole or a zero: a complex number with proven bounds.

    `complex()` rounds it, `abs()` gives an `Enclosure`, and `==` compares it with a number.
    A root on the imaginary axis has a real part of exactly 0, and one on the unit circle has an
    absolute value of exactly 1.

    Attributes
    ----------
    real, imag : Enclosure
        A rational root is exact, and `imag == 0` decides whether a root is real.

    Examples
    --------
    >>> from exactwfa.systems import LinearSystem
    >>> pole = LinearSystem.from_filter([1], [1, 1, 1]).poles()[1]
    >>> pole, abs(pole)
    (Root(-1/2 + 0.866025403784439j), Enclosure(1))
    """

    real: Enclosure
    imag: Enclosure
    _absolute: Enclosure = field(repr=False)

    def __complex__(self) -> complex:
        return complex(float(self.real), float(self.imag))

    def __abs__(self) -> Enclosure:
        return self._absolute

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Root | int | float | complex | Fraction):
            return NotImplemented
        return self.imag == other.imag and self.real == other.real

    def __format__(self, specification: str) -> str:
        real = format(self.real, specification)
        if self.imag == 0:
            return real
        sign = "+" if self.imag > 0 else "-"
        imag = format(abs(self.imag), specification)
        return f"{real} {sign} ({imag})j" if "/" in imag else f"{real} {sign} {imag}j"

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        return f"Root({self})"


def enclosed_roots(polynomial: fmpq_poly) -> list[Root]:
    """Each as often as its multiplicity, by real part and then by imaginary part."""
    _, factors = polynomial.factor()
    roots = [root for factor, count in factors for root in _of_irreducible(factor) * count]
    return sorted(roots, key=_place)


def _place(root: Root) -> tuple[fmpq, fmpq, fmpq]:
    with working_precision(_ISOLATING_BITS):
        real = ball_of(root.real).mid()
        imag = ball_of(root.imag).mid()
    with working_precision(_ORDERING_BITS):
        return dyadic((+real).mid()), dyadic(imag), dyadic(real)


def _of_irreducible(polynomial: fmpq_poly) -> list[Root]:
    degree = polynomial.degree()
    monic = polynomial / polynomial[degree]
    mean = -monic[degree - 1] / degree
    if degree == 1:
        return [_real(Enclosure.of(mean))]
    if degree == 2 and monic[0] > mean**2:
        imag = Enclosure.of(monic[0] - mean**2).sqrt()
        absolute = Enclosure.of(monic[0]).sqrt()
        return [Root(Enclosure.of(mean), part, absolute) for part in (-imag, imag)]
    return _IsolatedRoots(monic, mean).roots()


def _real(value: Enclosure) -> Root:
    return Root(value, Enclosure.of(0), abs(value))


class _IsolatedRoots:
    """The roots of a monic irreducible polynomial. FLINT proves which of them are real.

    One can have a rational real part only if the roots are symmetric about their mean, and an
    absolute value of 1 only if they are symmetric about the unit circle. The root lies on such a
    mirror if it is its own image.
    """

    def __init__(self, monic: fmpq_poly, mean: fmpq) -> None:
        self._polynomial = monic
        self._mean = mean
        self._mirrors_in_line = monic(fmpq_poly([2 * mean, -1])) == monic
        self._mirrors_in_circle = monic.coeffs() == monic.coeffs()[::-1]
        self._balls = cache(self._isolate)

    def _isolate(self, bits: int) -> list[acb]:
        with working_precision(bits):
            return distinct_roots(self._polynomial)

    def roots(self) -> list[Root]:
        return [self._root(ball) for ball in self._balls(_ISOLATING_BITS)]

    def _root(self, first: acb) -> Root:
        def ball() -> acb:
            return self._narrowed(first, working_bits())

        real = Enclosure(lambda: ball().real)
        if first.imag.is_zero():
            return _real(real)
        absolute = Enclosure(lambda: abs(ball()))
        if self._mirrors_in_line and self._is_fixed(first, lambda z: 2 * self._mean - z):
            real = Enclosure.of(self._mean)
        if self._mirrors_in_circle and self._is_fixed(first, lambda z: 1 / z):
            absolute = Enclosure.of(1)
        return Root(real, Enclosure(lambda: ball().imag), absolute)

    def _narrowed(self, first: acb, bits: int) -> acb:
        """The first ball holds one root, so the only new ball that meets it holds that root."""
        if bits <= _ISOLATING_BITS:
            return first
        meeting = [ball for ball in self._balls(bits) if ball.overlaps(first)]
        return meeting[0] if len(meeting) == 1 else self._narrowed(first, 2 * bits)

    def _is_fixed(self, first: acb, symmetry: Callable[[acb], acb]) -> bool:
        """Whether a map that permutes the roots sends the conjugate of this root to the root."""
        bits = _ISOLATING_BITS
        while True:
            own = self._narrowed(first, bits)
            with working_precision(bits):
                image = symmetry(own.conjugate())
            if not image.overlaps(own):
                return False
            if sum(image.overlaps(ball) for ball in self._balls(bits)) == 1:
                return True
            bits *= 2
