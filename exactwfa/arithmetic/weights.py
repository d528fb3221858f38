"""Weights as users give and get them, and as FLINT holds them."""

from __future__ import annotations

import numbers
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from itertools import starmap
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpz, fmpz_mod, nmod

from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.foreign_arrays import as_numpy, is_narrow_number, is_zero_dimensional
from exactwfa.arithmetic.look_alikes import disguise
from exactwfa.arithmetic.named_numbers import imaginary_unit
from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.rational_functions import Scalar as Scalar
from exactwfa.arithmetic.sympy_weights import from_sympy
from exactwfa.errors import InputError, allow_choice, brief
from exactwfa.limits import MAX_EXPONENT, Allowance, require_at_most
from exactwfa.types import Floats as Floats
from exactwfa.types import Value, WeightLike
from exactwfa.types import Weight as Weight

Convert: TypeAlias = Callable[[object], Scalar]

ZERO, ONE = fmpq(0), fmpq(1)

_PLAIN_FRACTION = re.compile(r"-?\d{1,99}(/[1-9]\d{0,99})?", re.ASCII)
FUNCTIONS = ("sqrt", "cbrt", "exp", "cos", "sin", "tan", "cot", "sec", "csc", "CRootOf")
CONSTANTS = ("I", "GoldenRatio", "TribonacciConstant")
# Also other spellings of I, which the parser explains.
NAMES_A_NUMBER = re.compile(
    rf"(?<![A-Za-z_])({'|'.join(CONSTANTS)}|[ij])\b|({'|'.join(FUNCTIONS)}|\^|\*\*)\s*\(", re.ASCII
)
_NUMBER = re.compile(
    r"([+-]?)(?:(\d+)\s*/\s*(\d+)|(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,20}))?)", re.ASCII
)


def converter(floats: Floats) -> Convert:
    """What turns each weight into a scalar, in a constructor that has the keyword `floats`."""
    allow_choice(floats, ("binary", "decimal"), "meaning of floats")
    return {None: _unless_ambiguous, "binary": binary_weight, "decimal": _decimal_value}[floats]


def to_scalar(weight: object) -> Scalar:
    """The exact value of a user's weight. A float passes only if it is what it prints as."""
    return _scalar(weight, _plain_float, 'write "{}" for that decimal, or give a Fraction')


def _unless_ambiguous(weight: object) -> Scalar:
    advice = 'pass floats="decimal" to read it as "{}", or floats="binary" for its binary value'
    return _scalar(weight, _plain_float, advice)


def binary_value(number: object) -> fmpq:
    """The exact value of a real floating-point number; rational weights pass as they are."""
    value = binary_weight(number)
    if type(value) is AlgebraicNumber:
        raise InputError(f"expected a rational number or a real float, got {brief(number)}")
    return value


def binary_weight(weight: object) -> Scalar:
    """Any weight, with each float at its exact binary value."""
    return _scalar(weight, _binary_float)


def _decimal_value(number: object) -> Scalar:
    return _scalar(number, _decimal_float)


def _scalar(weight: Any, read_float: Callable[[Any], fmpq | None], advice: str = "") -> Scalar:
    if type(weight) in (int, Fraction):
        return fmpq(*weight.as_integer_ratio())
    if type(weight) is fmpq:
        return weight
    if isinstance(weight, str | Decimal):
        return _written(str(weight))
    if isinstance(weight, numbers.Rational | fmpz | fmpq):
        return fmpq(int(weight.numerator), int(weight.denominator))
    if isinstance(weight, numbers.Real) or hasattr(weight, "_mpf_"):
        value = read_float(weight)
        if value is None:
            raise InputError(f"the float {weight!s} is ambiguous: {advice.format(str(weight))}")
        return value
    if isinstance(weight, numbers.Complex):
        imaginary = _scalar(weight.imag, read_float, advice)
        real = _scalar(weight.real, read_float, advice)
        return real + imaginary * imaginary_unit() if imaginary else real
    if is_zero_dimensional(weight):
        item = as_numpy(weight)
        if not is_zero_dimensional(item):
            return _scalar(item, read_float, advice)
    if is_narrow_number(weight):
        return _scalar(as_numpy(weight), read_float, advice)
    if "sympy" in sys.modules and isinstance(weight, sys.modules["sympy"].Expr):
        return from_sympy(weight, lambda number: _scalar(number, read_float, advice))
    if "numpy" in sys.modules and isinstance(weight, sys.modules["numpy"].bool_):
        return fmpq(int(weight))
    modulus = modulus_of(weight)
    if modulus:
        raise InputError(
            f"{brief(int(weight))} is a residue, and is a weight only with modulus={brief(modulus)}"
        )
    raise InputError(
        f'{brief(weight)} is not a weight: give an int, a Fraction or text like "3/10"'
    )


def modulus_of(weight: Any) -> int | None:
    """If it is a residue of FLINT's or sympy's."""
    if isinstance(weight, nmod | fmpz_mod):
        return int(0 * weight - 1) + 1  # an fmpz_mod does not tell its modulus
    of_sympy = sys.modules.get("sympy.polys.domains.modularinteger")
    return int(weight.mod) if of_sympy and isinstance(weight, of_sympy.ModularInteger) else None


def _written(text: str) -> Scalar:
    if not NAMES_A_NUMBER.search(text):
        return parse_rational(text)
    from exactwfa.arithmetic.weight_syntax import parse_weight  # which builds on this module

    return parse_weight(text, [], Allowance(text, "terms to multiply out in a weight"))


def parse_rational(text: str) -> fmpq:
    """Read "3", "-3/10", "0.3" or "1e-5" exactly, with any number of digits."""
    if _PLAIN_FRACTION.fullmatch(text):
        above, _, below = text.partition("/")
        return fmpq(int(above), int(below or 1))
    match = _NUMBER.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if not match:
        hint = " (write decimals with a point, and no thousands separator)" if "," in text else ""
        cause = disguise(text.replace("\N{MINUS SIGN}", "-"))
        if cause:
            hint = f": {cause}"
        raise InputError(f"{brief(text)} is not a rational number{hint}")
    sign, numerator, denominator, whole, decimals, exponent = match.groups("")
    if denominator:
        if not denominator.strip("0"):
            raise InputError(f"{brief(text)} divides by zero")
        value = fmpq(fmpz(numerator), fmpz(denominator))
    else:
        power = int(exponent or 0)
        require_at_most(MAX_EXPONENT, abs(power), f"powers of ten in {brief(text)}")
        value = fmpz(whole + decimals) * fmpq(10) ** (power - len(decimals))
    return -value if sign == "-" else value


def _binary_float(number: Any) -> fmpq:
    if hasattr(number, "_mpf_"):  # mpmath and sympy
        sign, mantissa, exponent, _ = number._mpf_
        if mantissa or not exponent:
            require_at_most(4 * MAX_EXPONENT, abs(exponent), "powers of two in a float")
            return int(-mantissa if sign else mantissa) * fmpq(2) ** int(exponent)
    elif number == number and abs(number) != float("inf"):
        return fmpq(*number.as_integer_ratio())
    raise InputError(f"{number} is not a weight: weights are finite")


def real_value(number: object) -> fmpq:
    """As `binary_value`, where a parameter makes no sense."""
    value = binary_value(number)
    if type(value) is not fmpq:
        raise InputError(f"expected a number, got {brief(number)}")
    return value


def _decimal_float(number: Any) -> fmpq:
    """The shortest decimal that rounds to it, in its own format."""
    _binary_float(number)  # which refuses what is not finite
    return parse_rational(str(number))


def _plain_float(number: Any) -> fmpq | None:
    value = _binary_float(number)
    return value if value == parse_rational(str(number)) else None


def to_scalars(weights: Sequence[Any], convert: Convert) -> list[Scalar]:
    """`convert` on each, without a call of it for the usual kinds of weight."""
    is_binary = convert in (binary_value, binary_weight)
    plain = {int, Fraction, float} if is_binary else {int, Fraction}
    is_usual = is_binary or convert in (to_scalar, _unless_ambiguous)
    if is_usual and set(map(type, weights)) <= plain:
        with suppress(ValueError, OverflowError):  # not finite, as `convert` will say
            return list(starmap(fmpq, [x.as_integer_ratio() for x in weights]))
    return list(map(convert, weights))


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    """Fraction takes a Rational as it is. Given two integers, it spends quadratic time on a gcd."""

    numerator: int
    denominator: int


def to_fraction(x: fmpq) -> Fraction:
    above = int(x.p)
    below = int(x.q)
    if below.bit_length() < 128:
        return Fraction(above, below)
    return Fraction(_LowestTerms(above, below))  # type: ignore[call-overload, no-any-return]


def to_weight(scalar: Scalar) -> Weight:
    """A Fraction for a rational scalar, and otherwise a sympy expression."""
    if isinstance(scalar, RationalFunction | AlgebraicNumber):
        return scalar.to_sympy()
    return to_fraction(scalar)


def to_float(scalar: Scalar) -> float:
    """The nearest double."""
    if type(scalar) is RationalFunction:
        raise InputError(f"the weight {scalar} is symbolic: give its parameters values with subs")
    if type(scalar) is AlgebraicNumber:
        raise InputError(f"the weight {scalar} is not rational")
    try:
        return int(scalar.p) / int(scalar.q)
    except OverflowError:
        raise InputError("a weight is too large for float64") from None


def weight_text(weight: Value | WeightLike) -> str:
    """Write a weight in full. Unlike `str`, this accepts integers of more than 4,300 digits.

    Parameters
    ----------
    weight : weight, or tuple of weights

    Returns
    -------
    str

    Raises
    ------
    InputError
        If it is not a weight.

    Examples
    --------
    >>> weight_text(("0.25", 3))
    '(1/4, 3)'
    >>> len(weight_text(10**5000))
    5001
    """
    if isinstance(weight, tuple):
        return f"({', '.join(map(weight_text, weight))})"
    return str(to_scalar(weight))


def rounded_text(weight: object, digits: int = 17) -> str:
    """A rational weight in decimal, correctly rounded; unlike a double, it cannot underflow."""
    x = to_scalar(weight)
    if type(x) is not fmpq:
        kind = "symbolic" if type(x) is RationalFunction else "not rational"
        raise InputError(f"the weight {x} is {kind}, and cannot be rounded")
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return f"{context.divide(Decimal(str(x.p)), Decimal(str(x.q))):g}"
