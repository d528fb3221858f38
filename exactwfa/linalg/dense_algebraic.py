"""The storage of a matrix over a number field Q(t): one rational matrix for each power of t."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Self

from flint import fmpq_mat, fmpq_poly

from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber, element
from exactwfa.arithmetic.number_fields import NumberField
from exactwfa.arithmetic.weights import ONE, ZERO, Scalar
from exactwfa.linalg.dense import Dense, DenseRationals
from exactwfa.linalg.sparse import Positions


class DenseAlgebraic(Dense):
    def __init__(self, numbers: NumberField, parts: Iterable[fmpq_mat]) -> None:
        """There is at least one part. Those for higher powers than are given are zero."""
        self._numbers = numbers
        self.parts = list(parts)
        self.shape = (self.parts[0].nrows(), self.parts[0].ncols())
        zero = fmpq_mat(*self.shape)
        while len(self.parts) > 1 and self.parts[-1] == zero:
            self.parts.pop()

    @staticmethod
    def of(numbers: NumberField, shape: tuple[int, int], flat: Sequence[Scalar]) -> DenseAlgebraic:
        polynomials = [_polynomial(x, numbers) for x in flat]
        parts = (fmpq_mat(*shape, [x[k] for x in polynomials]) for k in range(numbers.degree))
        return DenseAlgebraic(numbers, parts)

    def _like(self, parts: Iterable[fmpq_mat]) -> Self:
        return type(self)(self._numbers, parts)

    def narrowed(self) -> Dense:
        return DenseRationals(self.parts[0]) if len(self.parts) == 1 else self

    def flat(self) -> list[Scalar]:
        coefficients = zip(*(part.entries() for part in self.parts), strict=True)
        return [element(self._numbers, fmpq_poly(list(x))) for x in coefficients]

    def entry(self, i: int, j: int) -> Scalar:
        return element(self._numbers, fmpq_poly([part[i, j] for part in self.parts]))

    def count_nonzero(self) -> int:
        return sum(map(any, zip(*(part.entries() for part in self.parts), strict=True)))

    def transposed(self) -> Self:
        return self._like(part.transpose() for part in self.parts)

    def select(self, rows: Positions, columns: Positions) -> Self:
        return self._like(DenseRationals(part).select(rows, columns).dense for part in self.parts)

    def times(self, other: Self) -> Self:
        return self._times_polynomial(other.parts, other.shape[1])

    def scaled(self, factor: Scalar) -> Self:
        coefficients = _polynomial(factor, self._numbers).coeffs() or [ZERO]
        return self._times_polynomial(coefficients, self.shape[1])

    def _times_polynomial(self, coefficients: Sequence[fmpq_mat | Scalar], width: int) -> Self:
        """The product as polynomials in t, reduced by the minimal polynomial of t."""
        terms = [fmpq_mat(self.shape[0], width)] * (len(self.parts) + len(coefficients) - 1)
        for (i, part), (j, other) in product(enumerate(self.parts), enumerate(coefficients)):
            terms[i + j] = terms[i + j] + part * other
        lower = self._numbers.polynomial.coeffs()[:-1]
        while len(terms) > len(lower):
            top = terms.pop()
            for k, coefficient in enumerate(lower, len(terms) - len(lower)):
                if coefficient:
                    terms[k] = terms[k] - top * coefficient
        return self._like(terms)

    def plus(self, other: Self) -> Self:
        shorter, longer = sorted([self.parts, other.parts], key=len)
        sums = [x + y for x, y in zip(shorter, longer, strict=False)]
        return self._like(sums + longer[len(shorter) :])

    def equals(self, other: Self) -> bool:
        return self.parts == other.parts

    def solve(self, right: Self) -> Self:
        square = self.transposed().over_rationals().transpose()
        solution = square.solve(right.transposed().coordinates().transpose())
        return self.from_coordinates(self._numbers, solution.transpose()).transposed()

    def coordinates(self) -> fmpq_mat:
        """This and the next two are explained in `restriction`."""
        height, width = self.shape
        return fmpq_mat(height, width * self._numbers.degree, self._spread())

    @classmethod
    def from_coordinates(cls, numbers: NumberField, coordinates: fmpq_mat) -> Self:
        d = numbers.degree
        flat = coordinates.entries()
        shape = (coordinates.nrows(), coordinates.ncols() // d)
        return cls(numbers, (fmpq_mat(*shape, flat[k::d]) for k in range(d)))

    def over_rationals(self) -> fmpq_mat:
        d = self._numbers.degree
        height, width = self.shape
        multiples = [self]
        while len(multiples) < d:
            multiples.append(multiples[-1]._times_polynomial([ZERO, ONE], width))
        spread = [multiple._spread() for multiple in multiples]
        flat = []
        for i, entries in product(range(height), spread):
            flat += entries[i * width * d : (i + 1) * width * d]
        return fmpq_mat(height * d, width * d, flat)

    def _spread(self) -> list[Scalar]:
        d = self._numbers.degree
        flat = [ZERO] * (self.shape[0] * self.shape[1] * d)
        for k, part in enumerate(self.parts):
            flat[k::d] = part.entries()
        return flat


def _polynomial(x: Scalar, numbers: NumberField) -> fmpq_poly:
    return x.polynomial_in(numbers) if type(x) is AlgebraicNumber else fmpq_poly([x])
