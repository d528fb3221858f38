"""The values of the functions that the text of a weight may use, such as `sqrt` and `exp`.

Their arguments are already exact, and go to sympy only to get the names that it would give.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from exactwfa.arithmetic.number_fields import require_degree
from exactwfa.arithmetic.rational_functions import RationalFunction, Scalar
from exactwfa.arithmetic.weights import to_scalar, to_weight
from exactwfa.errors import InputError
from exactwfa.limits import MAX_JOINED_DEGREES, MAX_RADICAND_BITS, require_at_most

if TYPE_CHECKING:
    from sympy import Expr


def power(base: Scalar, exponent: fmpq) -> Scalar:
    """The principal value."""
    if not base and exponent < 0:
        raise InputError("division by zero")
    if exponent.q == 1:
        return base ** int(exponent.p)
    require_at_most(MAX_JOINED_DEGREES, int(exponent.q), "conjugates of a radical")
    require_at_most(MAX_RADICAND_BITS, base.height_bits(), "bits under a radical")
    return to_scalar(_expression(base) ** _expression(1 / fmpq(exponent.q))) ** int(exponent.p)


def of_angle(function: str, argument: Scalar) -> Scalar:
    """exp, cos or sin. The argument was read with `pi` and `I` as its variables."""
    import sympy

    unit: Scalar = RationalFunction.variable("pi")
    angle = sympy.pi
    if function == "exp":
        unit *= RationalFunction.variable("I")
        angle *= sympy.I
    multiple = argument / unit
    if type(multiple) is not fmpq:
        raise InputError(f"{function} is algebraic only at a rational multiple of {angle}")
    functions = {"exp": sympy.exp, "cos": sympy.cos, "sin": sympy.sin}
    return to_scalar(functions[function](_expression(multiple) * angle))


def indexed_root(polynomial: Scalar, index: int) -> Scalar:
    """In sympy's order: first the real roots, ascending, and then the others."""
    import sympy

    if type(polynomial) is not RationalFunction or not polynomial.denominator.is_constant():
        raise InputError("CRootOf needs a polynomial in one variable")
    degree = int(polynomial.numerator.total_degree())
    require_degree(degree)
    require_at_most(MAX_RADICAND_BITS, _longest(polynomial), "bits in a coefficient of CRootOf")
    if index >= degree:
        raise InputError(f"this polynomial has the roots 0 to {degree - 1}")
    return to_scalar(sympy.CRootOf(polynomial.to_sympy(), index))


def _longest(polynomial: RationalFunction) -> int:
    return max(int(c.bit_length()) for c in polynomial.numerator.coeffs())


def _expression(x: Scalar) -> Expr:
    import sympy

    expression: Expr = sympy.S.One * to_weight(x)
    return expression
