"""From closures modulo primes to the proven closure over Q.

The dimension modulo a prime is a lower bound. A lifted basis of that dimension which passes
the exact check `Subspace.is_closed` is an upper bound. So a bad prime costs only time.

A prime can also hide a product without changing any dimension. What is independent modulo a prime
is independent, so only the products that the prime passed over need an exact check.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product

import numpy as np
from flint import fmpq, fmpq_mat

from exactwfa import progress
from exactwfa.arithmetic.weights import ONE
from exactwfa.limits import require_room
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.engine import Engine, Witness
from exactwfa.linalg.closure.modular import ClosureModP, closures
from exactwfa.linalg.closure.subspace import ROOT, Step, Subspace, depth, step_vectors
from exactwfa.linalg.matrix import Matrix, have_unrelated_denominators, positions
from exactwfa.linalg.residue_arrays import Array


class Lifting(Engine):
    """A subclass for another field gives its own `_images`, `_lifted` and `_pivots`."""

    def space(self) -> Subspace:
        return self._lifted(self._images())

    def basis_steps(self, dimension: int, least: bool) -> list[Step]:
        return next(
            image.steps
            for image in self._images()
            if len(image.steps) == dimension and (not least or self._are_earliest(image.steps))
        )

    def witness(self, right: Matrix, least: bool) -> Witness | None:
        images = self._images()
        first = next(images)
        if not self._shows_nonzero_product(first, right):
            space = self._lifted(chain([first], images))
            if (space.basis @ right).is_zero():
                return None
        for image in chain([first], images):
            steps = self._up_to_nonzero(right, image.steps)
            confirms = least or len(steps) <= thresholds.FEW_STEPS
            if steps and (not confirms or self._are_earliest(steps)):
                break
        return Witness(steps, confirms)

    def _images(self) -> Iterator[ClosureModP]:
        return closures(self.start, self.matrices)

    def _lifted(self, images: Iterable[ClosureModP]) -> Subspace:
        return lifted(self.start, self.matrices, images)

    def _shows_nonzero_product(self, image: ClosureModP, right: Matrix) -> bool:
        """True is a proof that spares the lifting."""
        return right.field.is_rational and image.shows_nonzero_product(right)

    def _pivots(self, matrix: Matrix) -> list[int]:
        """The columns that are independent of those before them."""
        return leading_columns(matrix.dense)

    def _up_to_nonzero(self, right: Matrix, steps: list[Step]) -> list[Step]:
        count = 4  # exact products are expensive, and the answer is usually early
        while True:
            values = step_vectors(self.start, self.matrices, steps[:count]) @ right
            if values.rows:
                return steps[: min(values.rows) + 1]
            if count >= len(steps):
                return []
            count *= 4

    def _are_earliest(self, steps: list[Step]) -> bool:
        """Whether each product passed over before the last step depends on the steps before it."""
        roots = product([ROOT], range(self.start.shape[0]))
        extensions = product(range(len(steps)), range(len(self.matrices)))
        every = chain(roots, extensions)
        kept = set(steps)
        skipped = [step for step in every if step < steps[-1] and step not in kept]
        if not skipped:
            return True
        named = steps + skipped
        order = sorted(range(len(named)), key=named.__getitem__)
        columns = step_vectors(self.start, self.matrices, named).select(rows=positions(order)).T
        return [named[order[j]] for j in self._pivots(columns)] == steps


def leading_columns(dense: fmpq_mat) -> list[int]:
    return [min(row) for row in Matrix.from_dense(dense.rref()[0]).rows.values()]


def lifted(start: Matrix, matrices: Sequence[Matrix], images: Iterable[ClosureModP]) -> Subspace:
    lift: _Lift | None = None
    for image in images:
        if len(image.steps) == start.shape[1]:
            return Subspace.everything(start, matrices)
        if lift is None or _pivot_pattern(image) < lift.pattern:
            lift = _Lift(image)
        if _pivot_pattern(image) == lift.pattern and not lift.is_refuted:
            lift.include(image)
            basis = lift.reconstructed()
            if basis is None and lift.has_outgrown_products(matrices):
                basis = _solved_basis(step_vectors(start, matrices, lift.steps), lift.pivots)
                lift.is_refuted = True  # unless it passes the check below
            if basis is not None:
                space = Subspace(start, matrices, basis, lift.pivots)
                progress.report(f"checking a subspace of dimension {space.dimension:,} exactly")
                if space.is_closed():
                    return space
    raise AssertionError("the images end only by raising an error")


def _pivot_pattern(image: ClosureModP) -> tuple[int, list[int]]:
    """Least for a good prime: a bad one loses dimensions or moves pivots to the right."""
    return -len(image.steps), sorted(image.span.pivots.tolist())


class _Lift:
    """The Chinese remainder of the echelon forms modulo primes that agree on the pivots."""

    def __init__(self, image: ClosureModP) -> None:
        self.pattern = _pivot_pattern(image)
        self.steps = image.steps
        self.pivots = self.pattern[1]
        self._free = image.span.free
        self.is_refuted = False
        self._modulus = 1
        self._count = 0
        self._product_bits: int | None = None
        self._places = np.arange(0)  # in the flattened tails, where some residue is nonzero
        self._values = np.zeros(0, np.int64)

    def include(self, image: ClosureModP) -> None:
        p = image.prime
        span = image.span
        tails = span.tails[np.argsort(span.pivots)].ravel()
        is_used = tails != 0
        is_used[self._places] = True
        places = is_used.nonzero()[0]
        require_room(len(places), self._modulus.bit_length(), "entries in the basis of a subspace")
        values = np.zeros(len(places), np.int64 if self._modulus * p < 2**62 else object)
        values[np.searchsorted(places, self._places)] = self._values
        gaps = (tails[places].astype(np.int64) - (values % p).astype(np.int64)) % p
        digits = (gaps * pow(self._modulus, -1, p) % p).astype(values.dtype)
        self._places = places
        self._values = values + digits * self._modulus
        self._modulus *= p
        self._count += 1

    def reconstructed(self) -> Matrix | None:
        """The basis with the smallest entries that has these residues, if they are small."""
        is_due = self._count < 16 or self._count % (self._count // 8) == 0
        if not is_due:
            return None
        fractions = _fractions(self._values, self._modulus)
        if fractions is None:
            return None
        rows = [{pivot: ONE} for pivot in self.pivots]
        down, across = np.divmod(self._places, len(self._free))
        for i, j, x in zip(down.tolist(), self._free[across].tolist(), fractions, strict=True):
            rows[i][j] = x
        return Matrix.from_vectors(rows, len(self.pivots) + len(self._free))

    def has_outgrown_products(self, matrices: Sequence[Matrix]) -> bool:
        """Whether the basis is so long that solving for it from the exact products is quicker."""
        if self._count < 6:
            return False
        if self._product_bits is None:
            self._product_bits = depth(self.steps) * max(map(_growth_bits, matrices), default=0)
        return 32 * self._modulus.bit_length() > self._product_bits


def _growth_bits(matrix: Matrix) -> int:
    """Roughly how much longer the entries of a vector get in a product with the matrix."""
    column = list(matrix.T.row(min(matrix.T.rows, default=0)).values())
    lengths = [x.height_bits() for x in column]
    return sum(lengths) if have_unrelated_denominators(column) else max(lengths, default=0) + 8


def _solved_basis(products: Matrix, pivots: Sequence[int]) -> Matrix:
    square = products.select(columns=positions(pivots))
    return Matrix.from_dense(square.dense.solve(products.dense))


def _fractions(residues: Array, modulus: int) -> list[fmpq] | None:
    """Rational reconstruction. Entries of an echelon form mostly share their denominator."""
    bound = math.isqrt(modulus // 4)
    half = modulus // 2
    denominator = 1
    fractions = []
    for residue in residues.tolist():
        numerator = (residue * denominator + half) % modulus - half
        if -bound <= numerator <= bound:
            fractions.append(fmpq(numerator, denominator))
            continue
        r0 = modulus
        r1 = residue
        t0 = 0
        t1 = 1
        while r1 > bound:
            quotient, remainder = divmod(r0, r1)
            r0, r1, t0, t1 = r1, remainder, t1, t0 - quotient * t1
        if abs(t1) > bound or math.gcd(r1, t1) > 1:
            return None
        fractions.append(fmpq(r1, t1))
        common = math.lcm(denominator, t1)
        denominator = common if common <= bound else abs(t1)
    return fractions
