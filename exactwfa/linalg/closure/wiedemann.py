"""A proof that the closure is the whole space, with no elimination at all (Wiedemann, 1986).

Take a combination u of the start rows, a combination M of the matrices, and any column v. If the
sequence u M^k v satisfies no recurrence shorter than n modulo a prime, the rows u M^k span all n
dimensions. This needs 2n sparse products, and suits long cycles and bands.
"""

from __future__ import annotations

import operator

import numpy as np
from flint import fmpz_mod_poly_ctx
from scipy.sparse import csr_array
from scipy.sparse.csgraph import structural_rank

from exactwfa import progress
from exactwfa.linalg.closure.engine import Engine, GaveUp
from exactwfa.linalg.closure.modular import Residues, primes
from exactwfa.linalg.closure.subspace import Subspace
from exactwfa.linalg.residue_arrays import reduced


class Wiedemann(Engine):
    def space(self) -> Subspace:
        (height, n) = self.start.shape
        random = np.random.default_rng(0)
        p = next(primes(max(n, height, len(self.matrices))))
        parts = self.start, *self.matrices
        try:
            rows, *factors = (csr_array(Residues(x).modulo(p, may_be_sparse=True)) for x in parts)
        except ZeroDivisionError:
            raise GaveUp from None

        def drawn(count: int) -> np.ndarray:
            return random.integers(1, p // 2, count).astype(float)

        terms = map(operator.mul, drawn(len(factors)), factors)
        step = csr_array(sum(terms, csr_array((n, n))).T)
        step.data = reduced(step.data, p)
        if structural_rank(step) < n - 1:  # then the powers of M cannot span n dimensions
            raise GaveUp
        vector = reduced(drawn(height) @ rows, p)
        column = drawn(n)
        sequence = []
        for k in range(1, 2 * n + 1):
            sequence.append(int(vector @ column))
            vector = reduced(step @ vector, p)
            if k == 2 * n or (k >= 256 and k.bit_count() == 1):
                progress.report(f"searching for a recurrence: {k:,} of {2 * n:,} terms")
                if fmpz_mod_poly_ctx(p).minpoly(sequence).degree() < k // 2:
                    raise GaveUp
        return Subspace.everything(self.start, self.matrices)
