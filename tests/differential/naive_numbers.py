"""Residues and sums of radicals for `proofs_checks.naive`. They share no code with the library."""

from collections import Counter
from fractions import Fraction
from functools import cache

import sympy

from proofs_checks import naive


class _Number:
    """It mixes with ints and Fractions."""

    def __radd__(self, other):
        return self + other

    def __rmul__(self, other):
        return self * other

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __truediv__(self, other):
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other):
        return self.inverse() * other

    def __eq__(self, other):
        return not self - other


class Residue(_Number):
    def __init__(self, number, prime):
        self.prime = prime
        self.numerator = number.numerator * pow(number.denominator, -1, prime) % prime
        self.denominator = 1

    def __add__(self, other):
        return Residue(self.numerator + Residue(other, self.prime).numerator, self.prime)

    def __mul__(self, other):
        return Residue(self.numerator * Residue(other, self.prime).numerator, self.prime)

    def inverse(self):
        return Residue(Fraction(1, self.numerator), self.prime)

    def __bool__(self):
        return self.numerator != 0

    def __repr__(self):
        return f"{self.numerator} mod {self.prime}"


class Radicals(_Number):
    """Rational multiples of products of radicals. sympy writes each such product in one way."""

    def __init__(self, terms):
        self.terms = {radical: c for radical, c in terms.items() if c}

    def __add__(self, other):
        total = Counter(self.terms)
        total.update(_terms(other))
        return Radicals(total)

    def __mul__(self, other):
        total = Counter()
        for u, x in self.terms.items():
            for v, y in _terms(other).items():
                factor, radical = _product(u, v)
                total[radical] += factor * x * y
        return Radicals(total)

    def inverse(self):
        """Solves self * y = 1 among the products of its radicals."""
        basis = [sympy.S.One]
        for u in basis:
            basis += {_product(u, v)[1] for v in self.terms} - set(basis)
        multiples = [(self * Radicals({u: 1})).terms for u in basis]
        matrix = [[terms.get(v, 0) for v in basis] for terms in multiples]
        return Radicals(dict(zip(basis, naive.inverse(matrix)[0], strict=True)))

    def __bool__(self):
        return bool(self.terms)

    def __repr__(self):
        return repr(self.terms)


def from_sympy(number):
    if number.is_Rational:
        return Fraction(int(number.p), int(number.q))
    terms = sympy.expand(number).as_coefficients_dict()
    return Radicals({radical: from_sympy(c) for radical, c in terms.items()})


def _terms(number):
    return number.terms if isinstance(number, Radicals) else {sympy.S.One: number}


@cache
def _product(u, v):
    factor, radical = (u * v).as_coeff_Mul()
    return from_sympy(factor), radical
