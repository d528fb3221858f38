"""Weights as text, such as `(1 - p)^2 / (p + q)` or `(1 + sqrt(5))/2`.

Nothing is ever evaluated as code.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from flint import fmpq

from exactwfa.arithmetic import written_numbers
from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.halving import by_halves
from exactwfa.arithmetic.look_alikes import disguise
from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.scanner import Scanner
from exactwfa.arithmetic.weights import CONSTANTS, FUNCTIONS, NAMES_A_NUMBER, Scalar, parse_rational
from exactwfa.errors import InputError
from exactwfa.limits import MAX_DEGREE, Allowance, require_at_most

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_EXPONENT = re.compile(r"(?:\^|\*\*)\s*(\d{1,9})", re.ASCII)
_FRACTIONAL_EXPONENT = re.compile(
    r"(?:\^|\*\*)\s*\(\s*(-?\d{1,9})\s*(?:/\s*([1-9]\d{0,8})\s*)?\)", re.ASCII
)
_INDEX = re.compile(r"\d{1,9}", re.ASCII)
_IMAGINARY_SUFFIX = re.compile(r"(?=[Iij]\b)", re.ASCII)
_IMAGINARY_UNIT = "write the imaginary unit as a factor I, as in 1 + 2*I"
_AS_TEX_PRINTS = str.maketrans("\N{MINUS SIGN}\N{ASTERISK OPERATOR}", "-*")
_PRODUCTS_PER_WEIGHT = 30  # FLINT multiplies so many terms in the time that we build one weight
_INVERSE_STEPS_PER_WEIGHT = 1000  # likewise, of the steps of inverting an algebraic number
_ALGEBRAIC_COST = 64  # of a power of an algebraic number, beside a rational one of its length


def parse_weight(text: str, parameters: Sequence[str], allowance: Allowance) -> Scalar:
    if not parameters and not NAMES_A_NUMBER.search(text):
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
        self._declared = parameters  # which stay so inside a call that has its own variables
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
            factors.append(self._inverse(factor) if divides else factor)
        return by_halves(self._times, factors)

    def _power(self) -> Scalar:
        self.scanner.take("+")
        is_negative = self.scanner.take("-")
        value = self._atom()
        fractional = self.scanner.match(_FRACTIONAL_EXPONENT)
        whole = None if fractional else self.scanner.match(_EXPONENT)
        if fractional:
            exponent = fmpq(int(fractional[1]), int(fractional[2] or 1))
            value = self._raised(written_numbers.root(value, int(exponent.q)), int(exponent.p))
        elif whole:
            value = self._raised(value, int(whole[1]))
        return -value if is_negative else value

    def _raised(self, x: Scalar, power: int) -> Scalar:
        require_at_most(MAX_DEGREE, abs(power), "factors in a power")
        if power < 0:
            return self._raised(self._inverse(x), -power)
        a, b, words = _sizes(x)
        if a + b > 2:
            return by_halves(self._times, [x] * power) if power else x**0
        is_algebraic = type(x) is AlgebraicNumber
        self._allowance.spend(power * words * (_ALGEBRAIC_COST if is_algebraic else 1) // 16)
        return x**power

    def _inverse(self, x: Scalar) -> Scalar:
        if not x:
            raise self.scanner.error("division by zero")
        if type(x) is AlgebraicNumber:  # the result is longer by the degree, and takes its square
            words = x.field.degree * _sizes(x)[2]
            self._allowance.spend(words**2 // _INVERSE_STEPS_PER_WEIGHT)
        return 1 / x

    def _atom(self) -> Scalar:
        scanner = self.scanner
        if scanner.take("("):
            with scanner.nested():
                value = self.sum()
            scanner.expect(")")
            return value
        number = scanner.match(_NUMBER)
        if number and not self._parameters and scanner.match(_IMAGINARY_SUFFIX):
            raise scanner.error(_IMAGINARY_UNIT)
        if number:
            return parse_rational(number[0])
        place = scanner.place()
        name = scanner.match(_NAME)
        if name and name[0] in self._parameters:
            return RationalFunction.variable(name[0])
        if name and name[0] in CONSTANTS:
            return written_numbers.constant(name[0])
        if name and name[0] in FUNCTIONS and scanner.take("("):
            with scanner.nested():
                value = self._call(name[0])
            scanner.expect(")")
            return value
        with scanner.blaming(place):
            raise InputError(self._expected(name[0] if name else ""))

    def _expected(self, name: str) -> str:
        """What to say of a name that is not known."""
        if self._parameters:
            return f"expected a number or one of the parameters {', '.join(self._parameters)}"
        if name in ("i", "j"):
            return _IMAGINARY_UNIT
        return "expected a number, such as 3/10, sqrt(5), I or exp(2*pi*I/7)"

    def _call(self, function: str) -> Scalar:
        """What follows the opening bracket."""
        if function in ("sqrt", "cbrt"):
            return written_numbers.root(self.sum(), 2 if function == "sqrt" else 3)
        if function != "CRootOf":
            if {"pi", "I"}.intersection(self._declared):
                raise self.scanner.error(f"{function} cannot be used beside a parameter pi or I")
            return written_numbers.of_angle(function, self._sum_in(["pi", "I"]))
        place = self.scanner.place()
        polynomial = self._sum_in(_NAME.findall(self.scanner.rest().partition(",")[0])[:1])
        self.scanner.expect(",")
        index = self.scanner.match(_INDEX)
        if not index:
            raise self.scanner.error("expected the index of the root")
        with self.scanner.blaming(place):
            return written_numbers.indexed_root(polynomial, int(index[0]))

    def _sum_in(self, variables: Sequence[str]) -> Scalar:
        parameters = self._parameters
        self._parameters = variables
        value = self.sum()
        self._parameters = parameters
        return value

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
