"""Symbolic weights as text, such as `(1 - p)^2 / (p + q)`. Nothing is ever evaluated as code."""

from __future__ import annotations

import re
from collections.abc import Sequence

from exactwfa.arithmetic.halving import by_halves
from exactwfa.arithmetic.look_alikes import disguise
from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.scanner import Scanner
from exactwfa.arithmetic.weights import Scalar, parse_rational
from exactwfa.errors import InputError
from exactwfa.limits import MAX_DEGREE, Allowance, require_at_most

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_EXPONENT = re.compile(r"(?:\^|\*\*)\s*(\d{1,9})", re.ASCII)
_AS_TEX_PRINTS = str.maketrans("\N{MINUS SIGN}\N{ASTERISK OPERATOR}", "-*")
_PRODUCTS_PER_WEIGHT = 30  # FLINT multiplies so many terms in the time that we build one weight


def parse_weight(text: str, parameters: Sequence[str], allowance: Allowance) -> Scalar:
    if not parameters:
        return parse_rational(text)
    text = text.translate(_AS_TEX_PRINTS)
    cause = disguise(text)
    if cause:
        raise InputError(f"{cause}: retype it")
    parser = _Parser(text, parameters, allowance)
    value = parser.sum()
    parser.scanner.expect_end()
    return value


class _Parser:
    def __init__(self, text: str, parameters: Sequence[str], allowance: Allowance) -> None:
        self.scanner = Scanner(text)
        self._parameters = parameters
        self._allowance = allowance

    def sum(self) -> Scalar:
        terms = [self._product()]
        while self.scanner.sees("+") or self.scanner.sees("-"):
            terms.append(self._product())
        return by_halves(self._plus, terms)

    def _product(self) -> Scalar:
        factors = [self._power()]
        while True:
            divides = self.scanner.take("/")
            if not (divides or self.scanner.take("*")):
                break
            factor = self._power()
            if divides and not factor:
                raise self.scanner.error("division by zero")
            factors.append(1 / factor if divides else factor)
        return by_halves(self._times, factors)

    def _power(self) -> Scalar:
        self.scanner.take("+")
        is_negative = self.scanner.take("-")
        value = self._atom()
        exponent = self.scanner.match(_EXPONENT)
        if exponent:
            power = int(exponent[1])
            require_at_most(MAX_DEGREE, power, "factors in a power")
            a, b, words = _sizes(value)
            if a + b > 2:
                value = by_halves(self._times, [value] * power) if power else value**0
            else:
                self._allowance.spend(power * words // 16)
                value = value**power
        return -value if is_negative else value

    def _atom(self) -> Scalar:
        scanner = self.scanner
        if scanner.take("("):
            with scanner.nested():
                value = self.sum()
            scanner.expect(")")
            return value
        number = scanner.match(_NUMBER)
        if number:
            return parse_rational(number[0])
        name = scanner.match(_NAME)
        if name and name[0] in self._parameters:
            return RationalFunction.variable(name[0])
        names = ", ".join(self._parameters)
        raise scanner.error(f"expected a number or one of the parameters {names}")

    def _plus(self, x: Scalar, y: Scalar) -> Scalar:
        (a, b, left) = _sizes(x)
        (c, d, right) = _sizes(y)
        self._allowance.spend((a * d + b * c + b * d) * max(left, right) // _PRODUCTS_PER_WEIGHT)
        return x + y

    def _times(self, x: Scalar, y: Scalar) -> Scalar:
        (a, b, left) = _sizes(x)
        (c, d, right) = _sizes(y)
        self._allowance.spend((a * c + b * d) * max(left, right) // _PRODUCTS_PER_WEIGHT)
        return x * y


def _sizes(x: Scalar) -> tuple[int, int, int]:
    """The terms above and below, and the machine words of the longest coefficient."""
    if type(x) is not RationalFunction:
        return 1, 1, 1 + x.height_bits() // 64
    longest = max(c.bit_length() for part in (x.numerator, x.denominator) for c in part.coeffs())
    return len(x.numerator), len(x.denominator), 1 + longest // 64
