"""A basis of products where there are many sparse matrices, and most products are dependent.

Modulo a prime, each product is multiplied by a few columns that vanish on the span so far. Products
with independent images are independent of that span, and only they enter the wide elimination.
So reaching the known dimension is a proof, and unlucky columns cost only time.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from exactwfa import progress
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure import modular
from exactwfa.linalg.closure.engine import Engine, GaveUp
from exactwfa.linalg.closure.modular import EchelonModP, Residues
from exactwfa.linalg.closure.subspace import ROOT, Step
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.residue_arrays import Array, reduced


class Screening(Engine):
    def basis_steps(self, dimension: int, least: bool) -> list[Step]:
        if least:
            raise GaveUp
        n = self.start.shape[1]
        p = next(modular.primes(n))
        try:
            products = _Products(self.start, self.matrices, p)
        except ZeroDivisionError:
            raise GaveUp from None
        span = EchelonModP.empty(n)
        while True:
            count = min(thresholds.SCREENING_COLUMNS, dimension - len(products.steps))
            rows = products.independent_on(_vanishing_on(span, count, p))
            if len(products.steps) == dimension:
                return products.steps
            span, _ = span.extended(rows, p)
            progress.report(f"elimination modulo {p}: dimension {len(span.pivots):,} of {n:,}")


def _vanishing_on(span: EchelonModP, count: int, p: int) -> Array:
    """Seeded random columns whose product with each row of the span is zero."""
    random = np.random.default_rng(len(span.pivots))
    columns = np.empty((len(span.pivots) + len(span.free), count))
    columns[span.free] = random.integers(-(p // 2), p // 2 + 1, (len(span.free), count))
    columns[span.pivots] = reduced(-(span.tails @ columns[span.free]), p)
    return columns


class _Products:
    """The products in breadth-first order, as sparse rows. Only those that are kept go on."""

    def __init__(self, start: Matrix, matrices: Sequence[Matrix], p: int) -> None:
        from scipy.sparse import csr_array, hstack  # other questions need not load SciPy

        parts = start, *matrices
        rows, *factors = (csr_array(Residues(x).modulo(p, may_be_sparse=True)) for x in parts)
        self._side_by_side = hstack(factors, format="csr")
        self._prime = p
        self.steps: list[Step] = []
        self._waiting = deque([([(ROOT, i) for i in range(start.shape[0])], rows)])
        self._unmultiplied: deque[tuple[int, Array]] = deque()  # the first row's step, and rows

    def independent_on(self, columns: Array) -> Array:
        """Keep and return the next products whose images on the columns make a basis."""
        p = self._prime
        images = EchelonModP.empty(columns.shape[1])
        found = []
        while len(images.free):
            names, rows = self._next_products()
            # One column is enough to drop those that depend on earlier batches.
            column = reduced(columns @ _vanishing_on(images, 1, p), p)
            alive = reduced(rows @ column, p).nonzero()[0]
            if not len(alive):
                continue
            names = [names[i] for i in alive.tolist()]
            rows = rows[alive]
            is_sparse = rows.nnz < thresholds.SCREENING_SHARE * len(names) * len(columns)
            projected = reduced((rows if is_sparse else rows.toarray()) @ columns, p)
            images, kept = images.extended(projected, p)
            self._unmultiplied.append((len(self.steps), rows[kept]))
            self.steps += [names[i] for i in kept.tolist()]
            found.append(rows[kept].toarray())
            unjudged = kept[-1] + 1
            if not len(images.free) and unjudged < len(names):
                self._waiting.appendleft((names[unjudged:], rows[unjudged:]))
        return np.concatenate(found)

    def _next_products(self) -> tuple[list[Step], Array]:
        while not self._waiting:
            if not self._unmultiplied:
                raise GaveUp
            self._multiply(*self._unmultiplied.popleft())
        return self._waiting.popleft()

    def _multiply(self, first: int, rows: Array) -> None:
        """Put the nonzero products of the rows at the end of the queue, in batches."""
        n = rows.shape[1]
        batch = thresholds.SCREENING_COLUMNS
        k = self._side_by_side.shape[1] // n
        products = (rows @ self._side_by_side).reshape((rows.shape[0] * k, n)).tocsr()
        products.data = reduced(products.data, self._prime)
        nonzero = np.diff(products.indptr).nonzero()[0]
        for offset in range(0, len(nonzero), batch):
            chosen = nonzero[offset : offset + batch]
            names = [(first + i // k, i % k) for i in chosen.tolist()]
            self._waiting.append((names, products[chosen]))
