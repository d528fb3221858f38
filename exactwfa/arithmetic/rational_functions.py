"""The field Q(p, q, ...) of symbolic weights, on FLINT's polynomials.

A constant is always an `fmpq`, never a `RationalFunction`, and the two mix in arithmetic.
So the sparse algorithms serve both fields without knowing which one they are in.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq, fmpz, fmpz_mpoly, fmpz_mpoly_ctx

from exactwfa.errors import InputError, brief, mixed_fields
from exactwfa.limits import MAX_DEGREE, MAX_TERMS, require_at_most

if TYPE_CHECKING:
    from sympy import Expr

# An element of any field; never shown to users. The type checker sees all but fmpq as Any, so
# that code for rational weights needs no casts, and yet a Scalar cannot pass for a user's Weight.
Scalar: TypeAlias = fmpq | Any
Symbols: TypeAlias = Mapping[str, "Expr | None"]


class RationalFunction:
    """A quotient of coprime integer polynomials, with a positive leading denominator term.

    `symbols` maps each variable's name to the user's own sympy symbol, if there is one,
    so that results come back with its assumptions.
    """

    __slots__ = ("denominator", "numerator", "symbols")

    def __init__(self, numerator: fmpz_mpoly, denominator: fmpz_mpoly, symbols: Symbols) -> None:
        self.numerator = numerator
        self.denominator = denominator
        self.symbols = symbols

    @staticmethod
    def variable(name: str, symbol: Expr | None = None) -> RationalFunction:
        if not (name.isascii() and name.isidentifier()):
            raise InputError(f"the parameter {brief(name)} needs a name like p or theta_1")
        ring = fmpz_mpoly_ctx.get((name,))
        return RationalFunction(ring.gen(0), ring.constant(1), {name: symbol})

    def _with(
        self, other: Scalar
    ) -> tuple[fmpz_mpoly, fmpz_mpoly, fmpz_mpoly, fmpz_mpoly, Symbols]:
        """Both numerators and denominators in one ring."""
        ring = self.numerator.context()
        if type(other) is not RationalFunction:
            if not isinstance(other, fmpq | fmpz | int):
                raise mixed_fields("the rational functions", str(other.field))
            terms = ring.constant(other.numerator), ring.constant(other.denominator)
            return self.numerator, self.denominator, *terms, self.symbols
        a = self.numerator
        b = self.denominator
        c = other.numerator
        d = other.denominator
        symbols = self.symbols
        if symbols != other.symbols:
            symbols = {**symbols, **{n: s or symbols.get(n) for n, s in other.symbols.items()}}
            ring = fmpz_mpoly_ctx.get(tuple(sorted(symbols)))
            a, b, c, d = (x.project_to_context(ring) for x in (a, b, c, d))
        return a, b, c, d, symbols

    def __add__(self, other: Scalar) -> Scalar:
        a, b, c, d, symbols = self._with(other)
        shared = b.gcd(d)
        numerator = a * (d / shared) + c * (b / shared)
        common = numerator.gcd(shared)
        return _quotient(numerator / common, (b / shared) * (d / common), symbols)

    def __mul__(self, other: Scalar) -> Scalar:
        a, b, c, d, symbols = self._with(other)
        left = a.gcd(d)
        right = c.gcd(b)
        return _quotient((a / left) * (c / right), (b / right) * (d / left), symbols)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.numerator, self.denominator, self.symbols)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar) -> Scalar:
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: Scalar) -> Scalar:
        return _quotient(self.denominator, self.numerator, self.symbols) * other

    def __pow__(self, exponent: int) -> Scalar:
        if exponent < 0:
            return (1 / self) ** -exponent
        for part in (self.numerator, self.denominator):
            degree = int(part.total_degree()) * exponent
            require_at_most(MAX_DEGREE, degree, "degrees in a symbolic weight")
            terms = min(
                math.comb(len(part) + exponent - 1, exponent),
                math.comb(degree + len(self.symbols), degree),
            )
            require_at_most(MAX_TERMS, terms, "terms in a symbolic weight")
        return _quotient(self.numerator**exponent, self.denominator**exponent, self.symbols)

    def __eq__(self, other: object) -> bool:
        if type(other) is not RationalFunction:
            return False
        a, b, c, d, _ = self._with(other)
        return bool(a == c and b == d)

    def __hash__(self) -> int:
        return hash((*self.numerator.coeffs(), *self.denominator.coeffs()))

    def __str__(self) -> str:
        if self.denominator.is_one():
            return str(self.numerator)
        above = str(self.numerator)
        below = str(self.denominator)
        above = above if len(self.numerator) == 1 else f"({above})"
        return f"{above}/{below}" if below.isalnum() else f"{above}/({below})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_terms, (self.numerator.to_dict(), self.denominator.to_dict(), self.symbols)

    def height_bits(self) -> int:
        """A measure of size, under the name that `fmpq` gives its own."""
        return 64 * (len(self.numerator) + len(self.denominator))

    def parameters(self) -> Symbols:
        """The entries of `symbols` on which the value really depends."""
        degrees = map(max, self.numerator.degrees(), self.denominator.degrees())
        return {n: self.symbols[n] for n, d in zip(sorted(self.symbols), degrees, strict=True) if d}

    def substitute(self, values: Mapping[str, Scalar]) -> Scalar:
        point = [
            values[name] if name in values else RationalFunction.variable(name, self.symbols[name])
            for name in sorted(self.symbols)
        ]
        numerator, denominator = (
            sum(_monomials(part, point, fmpq), fmpq(0))
            for part in (self.numerator, self.denominator)
        )
        if not denominator:
            raise InputError(f"the weight {self} divides by zero at these values")
        return numerator / denominator

    def to_sympy(self) -> Expr:
        import sympy

        point = [self.symbols[name] or sympy.Symbol(name) for name in sorted(self.symbols)]
        numerator, denominator = (
            sympy.Add(*_monomials(part, point, sympy.Integer))
            for part in (self.numerator, self.denominator)
        )
        quotient: Expr = numerator / denominator
        return quotient


def at_some_point(weight: Scalar, attempt: int = 0) -> fmpq:
    """The value where each parameter is a number made from its name. It may divide by zero."""
    if type(weight) is not RationalFunction:
        return weight
    point = [2 + zlib.crc32(name.encode()) % (4093 + attempt) for name in sorted(weight.symbols)]
    return fmpq(weight.numerator(*point), weight.denominator(*point))


def substituted(weight: Scalar, point: Mapping[str, Scalar]) -> Scalar:
    return weight.substitute(point) if isinstance(weight, RationalFunction) else weight


def _monomials(polynomial: fmpz_mpoly, point: list[Any], number: Callable[[int], Any]) -> list[Any]:
    return [
        math.prod((x ** int(e) for x, e in zip(point, powers, strict=True)), start=number(int(c)))
        for powers, c in polynomial.terms()
    ]


def _quotient(numerator: fmpz_mpoly, denominator: fmpz_mpoly, symbols: Symbols) -> Scalar:
    if numerator.is_zero():
        return fmpq(0)
    if numerator.is_constant() and denominator.is_constant():
        return fmpq(numerator.leading_coefficient(), denominator.leading_coefficient())
    if denominator.leading_coefficient() < 0:
        numerator = -numerator
        denominator = -denominator
    return RationalFunction(numerator, denominator, symbols)


def _from_terms(numerator: Any, denominator: Any, symbols: Symbols) -> RationalFunction:
    ring = fmpz_mpoly_ctx.get(tuple(sorted(symbols)))
    return RationalFunction(ring.from_dict(numerator), ring.from_dict(denominator), symbols)
