"""Exact values modulo a prime, where a search is cheap. What it finds is checked exactly."""

from __future__ import annotations

import random
from typing import TypeAlias

from flint import fmpq, fmpq_poly, fmpz_mod_ctx, fmpz_mod_mat, nmod, nmod_mat, nmod_poly

from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.number_fields import compositum, generated_by
from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import Scalar
from exactwfa.linalg.field import AlgebraicNumbers, Field
from exactwfa.linalg.prime_field import large_primes

ResidueMatrix: TypeAlias = nmod_mat | fmpz_mod_mat


class BadPrime(Exception):
    """The prime divides a denominator or a determinant, or does not suit a number field."""


class Residues:
    """A map into a prime field that keeps sums and products, so a minor that is nonsingular there
    is nonsingular. Integers modulo p stay as they are. Other values go modulo a large prime."""

    def __init__(self, field: Field) -> None:
        self.is_exact = field.modulus is not None
        self._numbers = field.numbers if isinstance(field, AlgebraicNumbers) else generated_by([])
        self._primes = large_primes()
        if field.modulus:
            self.prime = field.modulus
        else:
            self.change_prime()

    def change_prime(self) -> None:
        """To the next at which the number field's primitive element has a root to go to."""
        assert not self.is_exact, "the field's own prime hides nothing"
        root = None
        while root is None:
            self.prime = next(self._primes)
            root = self._numbers.root_modulo(self.prime)
        self._root = nmod(root, self.prime)

    def __call__(self, x: Scalar) -> Scalar:
        """A parameter takes a value that depends on its name and on the prime."""
        if self.is_exact:
            return x
        if isinstance(x, AlgebraicNumber):
            return self._algebraic(x)
        prime = self.prime
        if isinstance(x, RationalFunction):
            point = {name: random.Random(f"{name} {prime}").randrange(prime) for name in x.symbols}
            x = x.substitute({name: fmpq(value) for name, value in point.items()})
        if not x.q % prime:
            raise BadPrime
        return nmod(x.p, prime) / nmod(x.q, prime)

    def _algebraic(self, x: AlgebraicNumber) -> Scalar:
        """A black box shows its number field only by and by. The next prime will suit x too."""
        if not x.field.generators <= self._numbers.generators:
            self._numbers = compositum(self._numbers, x.field)
            raise BadPrime
        return self._polynomial(x.polynomial_in(self._numbers))(self._root)

    def _polynomial(self, polynomial: fmpq_poly) -> nmod_poly:
        scale = self(fmpq(1, polynomial.denom()))
        reduced: nmod_poly = nmod_poly(polynomial.numer().coeffs(), self.prime) * scale
        return reduced

    def matrix(self, rows: list[list[Scalar]]) -> ResidueMatrix:
        """Of one or more residues."""
        if type(rows[0][0]) is nmod:
            return nmod_mat(rows, self.prime)
        return fmpz_mod_mat([list(map(int, row)) for row in rows], fmpz_mod_ctx(self.prime))
