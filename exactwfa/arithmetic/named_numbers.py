"""The algebraic numbers that have names: radicals, roots of unity, cosines and indexed roots.

Each gets an exact polynomial and a ball. A radical is the principal one, as in sympy.
"""

from __future__ import annotations

import math
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from flint import acb, arb, fmpq, fmpq_poly, fmpz, fmpz_poly

from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber, value_of
from exactwfa.arithmetic.number_fields import (
    Generator,
    distinct_roots,
    require_degree,
    vanishing_factor,
)
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.rational_functions import Scalar
from exactwfa.arithmetic.relative_polynomials import Ball
from exactwfa.limits import MAX_FIELD_DEGREE, MAX_JOINED_DEGREES, require_at_most

if TYPE_CHECKING:
    from sympy import Expr

_REMEMBERED = 1024  # numbers of each kind


def _named(expression: Expr, polynomial: fmpq_poly, ball: Ball, order: int = 0) -> Scalar:
    """The root of the polynomial that lies in the ball."""
    minimal = vanishing_factor(polynomial, ball)
    require_degree(int(minimal.degree()))
    return value_of(Generator(expression, tuple(minimal.coeffs()), ball, order))


@lru_cache(1)
def imaginary_unit() -> Scalar:
    import sympy

    return _named(sympy.I, fmpq_poly([1, 0, 1]), partial(acb, 0, 1), 4)


def root_of_unity(turns: fmpq) -> Scalar:
    """exp(2 pi i turns)."""
    order = _small_order(turns)
    return _primitive_root(order) ** int(turns.p % order)


@lru_cache(_REMEMBERED)
def _primitive_root(order: int) -> Scalar:
    import sympy

    expression = sympy.exp(2 * sympy.pi * sympy.I / order)
    ball = partial(_on_unit_circle, fmpq(1, order))
    return _named(expression, fmpq_poly(fmpz_poly.cyclotomic(order)), ball, order)


def _on_unit_circle(turns: fmpq) -> acb:
    sine, cosine = arb.sin_cos_pi_fmpq(2 * turns)
    return acb(cosine, sine)


@lru_cache(_REMEMBERED)
def cosine(expression: Expr, turns: fmpq) -> Scalar:
    """cos(2 pi turns), under the given name, which may be that of a sine."""
    of_double = fmpq_poly(fmpz_poly.cos_minpoly(_small_order(turns)))
    return _named(expression, of_double(fmpq_poly([0, 2])), partial(_cosine_ball, turns))


def _cosine_ball(turns: fmpq) -> acb:
    return acb(arb.cos_pi_fmpq(2 * turns))


def _small_order(turns: fmpq) -> int:
    """Refuses an order n before it is factored. Its root has a degree of at least sqrt(n / 2)."""
    if turns.q > 8 * MAX_FIELD_DEGREE**2:
        require_degree(math.isqrt(int(turns.q) // 8) + 1)
    require_degree(int(fmpz(turns.q).euler_phi()) // 2)
    return int(turns.q)


@lru_cache(_REMEMBERED)
def radical(expression: Expr, base: Scalar, n: int) -> Scalar:
    """The principal n-th root of a nonzero number, under the given name."""
    if isinstance(base, AlgebraicNumber):
        of_base = base.minimal_polynomial()
        is_real = base.is_real()
    else:
        of_base = fmpq_poly([-base, 1])
        is_real = True
    require_at_most(MAX_JOINED_DEGREES, n * int(of_base.degree()), "conjugates of a radical")
    return _named(expression, of_base(fmpq_poly([0, 1]) ** n), partial(_root, base, is_real, n))


def _root(base: Scalar, is_real: bool, n: int) -> acb:
    ball = base.ball() if type(base) is AlgebraicNumber else acb(base)
    # A ball around a negative number would otherwise lie on both sides of the branch cut.
    root: acb = (acb(ball.real) if is_real else ball).root(n)
    return root


def _roots_that_meet(polynomial: fmpq_poly, ball: acb) -> list[acb]:
    return [root for root in distinct_roots(polynomial) if root.overlaps(ball)]


@lru_cache(_REMEMBERED)
def indexed_root(expression: Expr) -> Scalar:
    """A `CRootOf`. sympy narrows its proven rectangle until that holds no other root."""
    import sympy

    coefficients = [fmpq(int(c.p), int(c.q)) for c in reversed(expression.poly.all_coeffs())]
    polynomial = fmpq_poly(coefficients)
    require_degree(int(polynomial.degree()))
    radius = fmpq(1, 16)
    while True:
        tolerance = sympy.Rational(1, int(radius.q))
        middle = expression.eval_rational(tolerance, tolerance).as_real_imag()
        real, imaginary = (fmpq(int(x.p), int(x.q)) for x in middle)
        with working_precision(64 + radius.height_bits()):
            # Twice the radius leaves room for the rounding of the rectangle at any precision.
            if len(_roots_that_meet(polynomial, _square(real, imaginary, 2 * radius))) == 1:
                break
        radius *= radius
    ball = partial(_root_in_square, coefficients, real, imaginary, radius)
    return _named(expression, polynomial, ball)


def _square(real: fmpq, imaginary: fmpq, radius: fmpq) -> acb:
    error = arb(0, 1) * radius
    return acb(real + error, imaginary + error)


def _root_in_square(coefficients: list[fmpq], real: fmpq, imaginary: fmpq, radius: fmpq) -> acb:
    square = _square(real, imaginary, radius)
    roots = _roots_that_meet(fmpq_poly(coefficients), square)
    return roots[0] if len(roots) == 1 else square
