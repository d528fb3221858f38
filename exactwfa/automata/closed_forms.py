"""Sums of terms c * n**d * r**n, read from sympy and turned into functions of one letter."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING, TypeAlias

from exactwfa.arithmetic.weights import ONE, ZERO, Convert, Scalar
from exactwfa.errors import InputError, brief
from exactwfa.kernels.algebra.linear import add
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_CLOSED_FORM_ORDER, require_at_most
from exactwfa.types import Symbol

if TYPE_CHECKING:
    from sympy import Expr

# For each ratio r and degree d, the nonzero coefficient of n**d * r**n.
ClosedForm: TypeAlias = dict[tuple[Scalar, int], Scalar]


def constant_form(value: Scalar) -> ClosedForm:
    return _collected([((ONE, 0), value)])


def read_closed_form(expression: Expr, n: Expr, convert: Convert) -> ClosedForm:
    """Expanded step by step, so that a result past the limit is refused before it is built."""
    import sympy

    if not expression.has(n):
        return constant_form(convert(expression))
    if expression == n:
        return {(ONE, 1): ONE}
    if expression.is_Add:
        parts = [read_closed_form(term, n, convert) for term in expression.args]
        return _collected(term for part in parts for term in part.items())
    if expression.is_Mul:
        return reduce(_product, (read_closed_form(x, n, convert) for x in expression.args))
    if isinstance(expression, sympy.cos | sympy.sin):
        return read_closed_form(expression.rewrite(sympy.exp, deep=False), n, convert)
    base, exponent = expression.as_base_exp()
    if exponent.is_Integer and exponent > 1:
        return _power(read_closed_form(base, n, convert), int(exponent))
    offset, varying = exponent.expand(multinomial=False).as_independent(n, as_Add=True)
    rate = varying / n
    is_angle = base is sympy.E and (rate / (sympy.pi * sympy.I)).is_Rational
    if not base.has(n) and (rate.is_Rational or is_angle):
        return _collected([((convert(base**rate), 0), convert(base**offset))])
    raise InputError(f"expected a sum of terms c * n**d * r**n, and {brief(expression)} is not one")


def _collected(terms: Iterable[tuple[tuple[Scalar, int], Scalar]]) -> ClosedForm:
    sums: ClosedForm = defaultdict(lambda: ZERO)
    for key, coefficient in terms:
        sums[key] += coefficient
    form = {key: coefficient for key, coefficient in sums.items() if coefficient}
    _require_order(sum(degree + 1 for degree in _degrees(form).values()))
    return form


def _require_order(order: int) -> None:
    require_at_most(MAX_CLOSED_FORM_ORDER, order, "states for a closed form")


def _degrees(form: ClosedForm) -> dict[Scalar, int]:
    """The degree of the polynomial that goes with each ratio."""
    degrees: dict[Scalar, int] = {}
    for ratio, degree in form:
        degrees[ratio] = max(degree, degrees.get(ratio, 0))
    return degrees


def _product(left: ClosedForm, right: ClosedForm) -> ClosedForm:
    return _collected(
        ((r * s, d + e), x * y) for (r, d), x in left.items() for (s, e), y in right.items()
    )


def _power(base: ClosedForm, exponent: int) -> ClosedForm:
    _require_order(1 + exponent * max((degree for _, degree in base), default=0))
    if exponent == 1:
        return base
    root = _power(base, exponent // 2)
    square = _product(root, root)
    return _product(square, base) if exponent % 2 else square


def closed_form_automaton(form: ClosedForm, symbol: Symbol) -> Representation:
    """It has the fewest states, unless 0 is among the ratios."""
    parts = [
        _polynomial_times_power([form.get((r, d), ZERO) for d in range(degree + 1)], r, symbol)
        for r, degree in _degrees(form).items()
    ]
    return add(parts) if parts else from_entries(0, [], {symbol: []}, [])


def _polynomial_times_power(
    coefficients: list[Scalar], ratio: Scalar, symbol: Symbol
) -> Representation:
    """State j holds n**j * ratio**n, by the binomial theorem."""
    size = len(coefficients)
    arcs = [(i, j, ratio * math.comb(j, i)) for j in range(size) for i in range(j + 1)]
    ends = [(j, 0, x) for j, x in enumerate(coefficients)]
    return from_entries(size, [(0, ONE)], {symbol: arcs}, ends)
