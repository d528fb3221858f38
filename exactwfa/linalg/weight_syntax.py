"""Symbolic weights as text, such as `(1 - p)^2 / (p + q)`. Nothing is ever evaluated as code."""

from __future__ import annotations

import re
from collections.abc import Sequence

from exactwfa.limits import MAX_DEGREE, MAX_ENTRIES, require_at_most
from exactwfa.linalg.rational_functions import RationalFunction
from exactwfa.linalg.scanner import Scanner
from exactwfa.linalg.weights import Scalar, parse_rational

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_EXPONENT = re.compile(r"(?:\^|\*\*)\s*(\d{1,9})", re.ASCII)


def parse_weight(text: str, parameters: Sequence[str]) -> Scalar:
    if not parameters:
        return parse_rational(text)
    scanner = Scanner(text)
    value = _sum(scanner, parameters)
    scanner.expect_end()
    return value


def _sum(scanner: Scanner, parameters: Sequence[str]) -> Scalar:
    value = _product(scanner, parameters)
    while scanner.sees("+") or scanner.sees("-"):
        value += _product(scanner, parameters)
    return value


def _product(scanner: Scanner, parameters: Sequence[str]) -> Scalar:
    value = _power(scanner, parameters)
    while (divides := scanner.take("/")) or scanner.take("*"):
        factor = _power(scanner, parameters)
        if divides and not factor:
            raise scanner.error("division by zero")
        size = value.height_bits() * factor.height_bits() // 64**2
        require_at_most(MAX_ENTRIES, size, "steps to multiply out a weight")
        value = value / factor if divides else value * factor
    return value


def _power(scanner: Scanner, parameters: Sequence[str]) -> Scalar:
    scanner.take("+")
    sign = -1 if scanner.take("-") else 1
    value = _atom(scanner, parameters)
    if exponent := scanner.match(_EXPONENT):
        require_at_most(MAX_DEGREE, power := int(exponent[1]), "factors in a power")
        require_at_most(MAX_ENTRIES, power * value.height_bits(), "bits in a power")
        value = value**power
    return sign * value


def _atom(scanner: Scanner, parameters: Sequence[str]) -> Scalar:
    if scanner.take("("):
        with scanner.nested():
            value = _sum(scanner, parameters)
        scanner.expect(")")
        return value
    if number := scanner.match(_NUMBER):
        return parse_rational(number[0])
    if (name := scanner.match(_NAME)) and name[0] in parameters:
        return RationalFunction.variable(name[0])
    raise scanner.error(f"expected a number or one of the parameters {', '.join(parameters)}")
