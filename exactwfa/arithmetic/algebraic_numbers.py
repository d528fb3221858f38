"""Weights such as sqrt(5) and I.

A rational number is always an `fmpq`, never an `AlgebraicNumber`, and the two mix in arithmetic.
Each number knows a field that holds it, and numbers of two fields meet in their compositum.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import acb, acb_poly, arb, fmpq, fmpq_poly, fmpz

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.number_fields import (
    Generator,
    NumberField,
    are_one_root,
    compositum,
    embedding,
    generated_by,
    precisions,
)
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.rational_functions import RationalFunction, Scalar
from exactwfa.errors import mixed_fields
from exactwfa.limits import MAX_VALUE_BITS, require_at_most

if TYPE_CHECKING:
    from sympy import Expr

_APPROXIMATE_BITS = 128


class AlgebraicNumber:
    """`polynomial`, which is not constant, at the primitive element of `field`."""

    __slots__ = ("field", "polynomial")

    def __init__(self, field: NumberField, polynomial: fmpq_poly) -> None:
        self.field = field
        self.polynomial = polynomial

    def polynomial_in(self, larger: NumberField) -> fmpq_poly:
        if larger is self.field:
            return self.polynomial
        row = self.field.coordinates([self.polynomial]) * embedding(self.field, larger)
        return fmpq_poly(row.entries())

    def _with(self, other: Scalar) -> tuple[NumberField, fmpq_poly, fmpq_poly | fmpq]:
        """Both in one field."""
        if type(other) is RationalFunction:
            raise mixed_fields(str(self.field), "the rational functions")
        if type(other) is not AlgebraicNumber:
            return self.field, self.polynomial, other
        if other.field is self.field:
            return self.field, self.polynomial, other.polynomial
        field = compositum(self.field, other.field)
        return field, self.polynomial_in(field), other.polynomial_in(field)

    def __add__(self, other: Scalar) -> Scalar:
        field, x, y = self._with(other)
        return element(field, x + y)

    def __mul__(self, other: Scalar) -> Scalar:
        field, x, y = self._with(other)
        return element(field, x * y % field.polynomial)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> AlgebraicNumber:
        return AlgebraicNumber(self.field, -self.polynomial)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar) -> Scalar:
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: Scalar) -> Scalar:
        return AlgebraicNumber(self.field, self.field.inverse(self.polynomial)) * other

    def __pow__(self, exponent: int) -> Scalar:
        if exponent < 0:
            return (1 / self) ** -exponent
        power: Scalar = fmpq(1)
        for bit in f"{exponent:b}":
            require_at_most(MAX_VALUE_BITS, 2 * power.height_bits(), "bits in a power")
            power = power * power * self if bit == "1" else power * power
        return power

    def __eq__(self, other: object) -> bool:
        if type(other) is not AlgebraicNumber:
            return False
        ours = self.field.generators
        theirs = other.field.generators
        if ours <= theirs or theirs <= ours:
            _, x, y = self._with(other)
            return bool(x == y)
        # A field that holds both may be past the limit.
        if hash(self) != hash(other):
            return False
        minimal = self.minimal_polynomial()
        is_conjugate = minimal == other.minimal_polynomial()
        return is_conjugate and are_one_root(minimal, self.ball, other.ball)

    def __hash__(self) -> int:
        square = self.polynomial**2 % self.field.polynomial
        return hash(tuple(map(self.field.mean_of_conjugates, (self.polynomial, square))))

    def __str__(self) -> str:
        """As sympy would write it, but with no limit on the digits."""
        terms = [_term_text(c, monomial.text) for c, monomial in self.field.terms(self.polynomial)]
        rest = (f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])
        return terms[0] + "".join(rest)

    def __reduce__(self) -> tuple[object, ...]:
        return _from_coefficients, (self.field, self.polynomial.coeffs())

    def height_bits(self) -> int:
        """A measure of size, under the name that `fmpq` gives its own."""
        above = self.polynomial.numer().height_bits()
        below = fmpz(self.polynomial.denom()).bit_length()
        return int(self.field.degree * max(above, below))

    def ball(self) -> acb:
        """At the working precision."""
        value: acb = acb_poly(self.polynomial)(self.field.ball())
        return value

    def minimal_polynomial(self) -> fmpq_poly:
        return self.field.minimal_polynomial(self.polynomial)

    def is_real(self) -> bool:
        return are_one_root(self.minimal_polynomial(), self.ball, lambda: self.ball().conjugate())

    def approximate_parts(self) -> tuple[fmpq, fmpq]:
        """The real and the imaginary part, each to 128 bits. A part that is 0 is exactly 0."""
        bits = precisions()
        while True:
            with working_precision(_APPROXIMATE_BITS + next(bits)):
                ball = self.ball()
                real = ball.real
                imaginary = ball.imag
                if _is_doubtful(imaginary) and self.is_real():
                    imaginary = arb(0)
                elif _is_doubtful(real) and not imaginary.contains(0) and self._has_real_square():
                    real = arb(0)
                if all(x.rel_accuracy_bits() >= _APPROXIMATE_BITS for x in (real, imaginary)):
                    return dyadic(real.mid()), dyadic(imaginary.mid())

    def _has_real_square(self) -> bool:
        square = self * self
        return type(square) is not AlgebraicNumber or square.is_real()

    def to_sympy(self) -> Expr:
        import sympy

        terms = self.field.terms(self.polynomial)
        total: Expr = sympy.Add(
            *(sympy.Rational(int(c.p), int(c.q)) * monomial.expression for c, monomial in terms)
        )
        return total


def element(field: NumberField, polynomial: fmpq_poly) -> Scalar:
    """The number that a reduced polynomial stands for."""
    return AlgebraicNumber(field, polynomial) if polynomial.degree() > 0 else polynomial[0]


def value_of(generator: Generator) -> Scalar:
    if generator.degree == 1:
        return -generator.coefficients[0]
    field = generated_by([generator])
    return AlgebraicNumber(field, field.image(generator))


def _is_doubtful(x: arb) -> bool:
    """Whether the ball leaves open if the number is 0."""
    return x.contains(0) and not x.is_zero()


def _from_coefficients(field: NumberField, coefficients: list[fmpq]) -> AlgebraicNumber:
    return AlgebraicNumber(field, fmpq_poly(coefficients))


def _term_text(coefficient: fmpq, monomial: str) -> str:
    if monomial == "1":
        return str(coefficient)
    sign = "-" if coefficient < 0 else ""
    above = "" if abs(coefficient.p) == 1 else f"{abs(coefficient.p)}*"
    below = "" if coefficient.q == 1 else f"/{coefficient.q}"
    return f"{sign}{above}{monomial}{below}"
