"""The values of the functions that the text of a weight may use, such as `sqrt` and `exp`.

Their arguments are already exact, and go to sympy only to get the names that it would give.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

from exactwfa.arithmetic.number_fields import distinct_roots, require_degree
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.rational_functions import RationalFunction, Scalar
from exactwfa.arithmetic.weights import to_scalar, to_weight
from exactwfa.errors import InputError, LimitError
from exactwfa.limits import MAX_JOINED_DEGREES, MAX_RADICAND_BITS, require_at_most

if TYPE_CHECKING:
    from sympy import Expr

# Within these limits a number is named in a few seconds. sympy numbers the roots of a polynomial
# by bisection, which is slow if they are close together, and much slower if they are not real.
_RADICAL_BITS = 40_000  # the bits under a radical, times its index
_POLYNOMIAL_BITS = 1_000  # the degree of a polynomial, times the bits of its longest coefficient
_NON_REAL_BITS = 250  # the same, for a root that is not real
_NON_REAL_DEGREE = 24
_GAP_BITS = 32  # two roots are at least 2^-32 apart
_REMEMBERED = 1024  # numbers, which a large file repeats


def root(base: Scalar, n: int) -> Scalar:
    """The principal n-th root."""
    if n == 1:
        return base
    if type(base) is RationalFunction:
        raise InputError("a root can be taken only of a number")
    require_at_most(MAX_JOINED_DEGREES, n, "conjugates of a radical")
    most_bits = min(MAX_RADICAND_BITS, _RADICAL_BITS // n)
    require_at_most(most_bits, base.height_bits(), "bits under a radical")
    return _root(_expression(base), n)


@lru_cache(_REMEMBERED)
def _root(base: Expr, n: int) -> Scalar:
    return to_scalar(base ** _expression(fmpq(1, n)))


def constant(name: str) -> Scalar:
    """One of `CONSTANTS`."""
    import sympy

    return to_scalar(getattr(sympy, name))


def of_angle(function: str, argument: Scalar) -> Scalar:
    """exp or a trigonometric function. The argument was read with the variables `pi` and `I`."""
    import sympy

    unit: Scalar = RationalFunction.variable("pi")
    angle = sympy.pi
    if function == "exp":
        unit *= RationalFunction.variable("I")
        angle *= sympy.I
    multiple = argument / unit if type(argument) in (fmpq, RationalFunction) else None
    if type(multiple) is not fmpq:
        raise InputError(f"{function} is algebraic only at a rational multiple of {angle}")
    value = getattr(sympy, function)(_expression(multiple) * angle)
    if value is sympy.zoo:
        raise InputError(f"{function} is infinite at this angle")
    return to_scalar(value)


def indexed_root(polynomial: Scalar, index: int) -> Scalar:
    """In sympy's order: first the real roots, ascending, and then the others."""
    import sympy

    if type(polynomial) is not RationalFunction or not polynomial.denominator.is_constant():
        raise InputError("CRootOf needs a polynomial in one variable")
    degree = int(polynomial.numerator.total_degree())
    require_degree(degree)
    if index >= degree:
        raise InputError(f"this polynomial has the roots 0 to {degree - 1}")
    terms = {sum(powers): c for powers, c in polynomial.numerator.to_dict().items()}
    _require_quick_to_number(tuple(int(terms.get(k, 0)) for k in range(degree + 1)), index)
    return to_scalar(sympy.CRootOf(polynomial.to_sympy(), index))


@lru_cache(_REMEMBERED)
def _require_quick_to_number(coefficients: tuple[int, ...], index: int) -> None:
    degree = len(coefficients) - 1
    bits = max(c.bit_length() for c in coefficients)
    require_at_most(_POLYNOMIAL_BITS // degree, bits, "bits in a coefficient of CRootOf")
    with working_precision(2 * _GAP_BITS + bits):
        roots = distinct_roots(fmpq_poly(list(coefficients)))
        if not all(abs(x - y) * 2**_GAP_BITS > 1 for x, y in combinations(roots, 2)):
            raise LimitError(f"two roots of CRootOf are closer than the limit of 2^-{_GAP_BITS}")
    if index >= sum(x.imag.is_zero() for x in roots):
        kind = "CRootOf, for a root that is not real"
        require_at_most(_NON_REAL_DEGREE, degree, f"degrees in {kind}")
        require_at_most(_NON_REAL_BITS // degree, bits, f"bits in a coefficient of {kind}")


def _expression(x: Scalar) -> Expr:
    import sympy

    expression: Expr = sympy.S.One * to_weight(x)
    return expression
