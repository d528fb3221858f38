"""From a sympy expression to a rational number, a rational function or an algebraic number."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from flint import fmpq

from exactwfa.arithmetic import named_numbers
from exactwfa.arithmetic.rational_functions import RationalFunction, Scalar
from exactwfa.errors import InputError, brief

if TYPE_CHECKING:
    from sympy import Expr

_SQUARE_ROOTS_SUFFICE = 24  # for the roots of unity whose order divides it
_REMEMBERED = 1024  # numbers with a name, which a large matrix repeats


def from_sympy(expression: Expr, read_float: Callable[[Expr], Scalar]) -> Scalar:
    if expression.is_Rational:
        return _rational(expression)
    if expression.is_Float:
        return read_float(expression)
    if expression.is_Symbol:
        return RationalFunction.variable(expression.name, expression)
    if expression.is_Add:
        return sum(from_sympy(term, read_float) for term in expression.args)
    if expression.is_Mul:
        return math.prod(from_sympy(factor, read_float) for factor in expression.args)
    if expression.is_Pow and expression.exp.is_Integer:
        base = from_sympy(expression.base, read_float)
        if not base and expression.exp < 0:
            raise InputError(f"{brief(expression)} divides by zero")
        return base ** int(expression.exp)
    return named_number(expression)


@lru_cache(_REMEMBERED)
def named_number(expression: Expr) -> Scalar:
    """Such as sqrt(5), I, exp(2*pi*I/7), cos(pi/7) or CRootOf(x**5 - x - 1, 0)."""
    import sympy

    if expression.free_symbols or expression.has(sympy.Float):
        raise _not_a_weight(expression)
    if expression is sympy.I:
        return named_numbers.imaginary_unit()
    if expression.is_Pow and expression.exp.is_Rational:
        return _fractional_power(expression.base, expression.exp)
    if isinstance(expression, sympy.CRootOf):
        return named_numbers.indexed_root(expression)
    if isinstance(expression, sympy.AlgebraicNumber):
        return _exact(expression.as_expr())
    if expression in (sympy.GoldenRatio, sympy.TribonacciConstant):
        return _exact(expression.rewrite(sympy.sqrt))
    if isinstance(expression, sympy.exp):
        return _root_of_unity(_turns(expression.exp / sympy.I, expression))
    if isinstance(expression, sympy.cos):
        return named_numbers.cosine(expression, _turns(expression.args[0], expression))
    if isinstance(expression, sympy.sin):
        return named_numbers.cosine(expression, fmpq(1, 4) - _turns(expression.args[0], expression))
    if isinstance(expression, sympy.tan | sympy.cot | sympy.sec | sympy.csc):
        return _trigonometric_ratio(expression)
    raise _not_a_weight(expression)


def _trigonometric_ratio(expression: Expr) -> Scalar:
    import sympy

    [angle] = expression.args
    _turns(angle, expression)  # which refuses any other angle
    sine = sympy.sin(angle)
    cosine = sympy.cos(angle)
    ratios = {"tan": sine / cosine, "cot": cosine / sine, "sec": 1 / cosine, "csc": 1 / sine}
    return _exact(ratios[type(expression).__name__])


def _exact(expression: Expr) -> Scalar:
    """It holds no float."""
    return from_sympy(expression, named_number)


def _rational(number: Expr) -> fmpq:
    return fmpq(int(number.p), int(number.q))


def _fractional_power(base: Expr, exponent: Expr) -> Scalar:
    import sympy

    value = _exact(base)
    if value == -1:
        return _root_of_unity(_rational(exponent) / 2)
    if not value:  # though sympy did not see it
        return _exact(sympy.S.Zero**exponent)
    root = sympy.Pow(base, sympy.Rational(1, exponent.q))
    return named_numbers.radical(root, value, int(exponent.q)) ** int(exponent.p)


def _root_of_unity(turns: fmpq) -> Scalar:
    """In square roots where they suffice, so that a number is written in one way only."""
    import sympy

    if _SQUARE_ROOTS_SUFFICE % turns.q:
        return named_numbers.root_of_unity(turns)
    angle = 2 * sympy.pi * sympy.Rational(int(turns.p), int(turns.q))
    return _exact(sympy.cos(angle) + sympy.I * sympy.sin(angle))


def _turns(angle: Expr, expression: Expr) -> fmpq:
    import sympy

    turns = angle / (2 * sympy.pi)
    if not turns.is_Rational:
        raise _not_a_weight(expression)
    return _rational(turns)


def _not_a_weight(expression: Expr) -> InputError:
    return InputError(
        f"{brief(expression)} is not a weight: give a rational number, a rational function of "
        "parameters, or an algebraic number such as sqrt(5), I or exp(2*pi*I/7)"
    )
