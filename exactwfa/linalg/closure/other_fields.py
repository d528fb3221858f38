"""`Lifting` over a prime field and over a number field.

Over a prime field, the closure modulo that prime is the answer.

A number field Q(t) maps into the integers modulo p wherever the polynomial of t has a root there.
The dimension of such an image is a lower bound, as it is for rationals. If it is not full, the
space is lifted over Q, where a vector has d times as many entries.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import numpy as np

from exactwfa.linalg import thresholds
from exactwfa.linalg.closure import modular
from exactwfa.linalg.closure.lifting import Lifting, leading_columns, lifted
from exactwfa.linalg.closure.modular import ClosureModP, Residues, closure_modulo, closures
from exactwfa.linalg.closure.subspace import Step, Subspace
from exactwfa.linalg.dense_residues import DenseResidues
from exactwfa.linalg.field import AlgebraicNumbers
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.prime_field import PrimeField
from exactwfa.linalg.residue_arrays import (
    Array,
    RightFactor,
    integer_type,
    largest_float_prime,
    reduced,
)
from exactwfa.linalg.restriction import (
    from_rational_coordinates,
    over_rationals,
    rational_coordinates,
)


class InPrimeField(Lifting):
    field: PrimeField

    def _images(self) -> Iterator[ClosureModP]:
        p = self.field.modulus
        rows = self._array(self.start)
        if p <= largest_float_prime(self.start.shape[1]):
            factors = [_in_floats(self._factor(matrix), p) for matrix in self.matrices]
            yield closure_modulo(reduced(rows, p), factors, p)
        else:
            yield closure_modulo(rows, [RightFactor(self._factor(x), p) for x in self.matrices], p)

    def _array(self, matrix: Matrix) -> Array:
        return cast("DenseResidues", matrix.dense_in(self.field)).array

    def _factor(self, matrix: Matrix) -> Array:
        """SciPy holds a large sparse one."""
        cells = math.prod(matrix.shape)
        is_large = len(self.matrices) * cells > thresholds.SPARSE_RESIDUES
        is_sparse = matrix.nnz < thresholds.SPARSE_RESIDUE_SHARE * cells
        if not (is_large and is_sparse and integer_type(self.field.modulus) is np.int64):
            return self._array(matrix)
        from scipy.sparse import csr_array

        down, across, weights = zip((0, 0, 0), *matrix.entries(), strict=True)  # never empty
        return csr_array(
            (np.array(list(map(int, weights)), np.int64), (down, across)), matrix.shape
        )

    def _lifted(self, images: Iterable[ClosureModP]) -> Subspace:
        p = self.field.modulus
        n = self.start.shape[1]
        pivots, free, tails = next(iter(images)).span
        if len(pivots) == n:
            return Subspace.everything(self.start, self.matrices)
        order = np.argsort(pivots)
        basis: Array = np.zeros((len(pivots), n), integer_type(p))
        basis[np.arange(len(pivots)), pivots[order]] = 1
        basis[:, free] = tails[order] % p
        matrix = Matrix(basis.shape, self.field.stored(basis), self.field)
        if matrix.nnz < thresholds.SPARSE_RESIDUE_SHARE * basis.size:
            matrix = Matrix(matrix.shape, matrix.rows, self.field)
        return Subspace(self.start, self.matrices, matrix, pivots[order].tolist())

    def _shows_nonzero_product(self, image: ClosureModP, right: Matrix) -> bool:
        return False  # there is no lifting to spare

    def _are_earliest(self, steps: list[Step]) -> bool:
        return True


def _in_floats(residues: Array, p: int) -> Array:
    if isinstance(residues, np.ndarray):
        return reduced(residues, p)
    places = residues.indices, residues.indptr
    return type(residues)((reduced(residues.data, p), *places), residues.shape)


class InNumberField(Lifting):
    field: AlgebraicNumbers

    def _images(self) -> Iterator[ClosureModP]:
        parts = [
            Residues(rational_coordinates(x, self.field)) for x in (self.start, *self.matrices)
        ]
        for p in modular.primes(max(self.start.shape[1], self.field.degree)):
            root = self.field.numbers.root_modulo(p)
            if root is None:
                continue
            try:
                rows, *factors = (self._at(root, part, p) for part in parts)
            except ZeroDivisionError:
                continue
            yield closure_modulo(rows, factors, p)

    def _at(self, root: int, coordinates: Residues, p: int) -> Array:
        """The image of a matrix where t is the root."""
        d = self.field.numbers.degree
        spread = coordinates.modulo(p)
        powers = reduced(np.array([pow(root, k, p) for k in range(d)]), p)
        return reduced(spread.reshape(len(spread), spread.shape[1] // d, d) @ powers, p)

    def _lifted(self, images: Iterable[ClosureModP]) -> Subspace:
        if len(next(iter(images)).steps) == self.start.shape[1]:
            return Subspace.everything(self.start, self.matrices)
        start, *matrices = (over_rationals(x, self.field) for x in (self.start, *self.matrices))
        space = lifted(start, matrices, closures(start, matrices))
        # In the reduced echelon form, the rows for a pivot are t^k times one row over the field.
        d = self.field.numbers.degree
        rows = space.basis.select(rows=positions(range(0, space.dimension, d)))
        basis = from_rational_coordinates(rows, self.field)
        pivots = [pivot // d for pivot in space.pivots[::d]]
        return Subspace(self.start, self.matrices, basis, pivots)

    def _shows_nonzero_product(self, image: ClosureModP, right: Matrix) -> bool:
        return bool(self._up_to_nonzero(right, image.steps[: thresholds.FEW_STEPS]))

    def _pivots(self, matrix: Matrix) -> list[int]:
        d = self.field.numbers.degree
        return [j // d for j in leading_columns(over_rationals(matrix, self.field).dense)[::d]]


def dense_engine(start: Matrix, matrices: Sequence[Matrix]) -> Lifting:
    return (InPrimeField if start.field.modulus else InNumberField)(start, matrices)
