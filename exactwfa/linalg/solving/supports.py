"""Coordinates with few nonzero entries, in a basis whose inverse may be very long.

Modulo a prime we see which vectors of the basis each row needs. The row is then solved for in
those alone, and checked exactly. So a bad prime costs only time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from flint import fmpq_mat

from exactwfa.linalg import thresholds
from exactwfa.linalg.closure import modular
from exactwfa.linalg.matrix import Matrix, Rows, positions


def sparse_coordinates(basis: Matrix, vectors: Matrix) -> Rows:
    """Some rows of the X with X * basis = vectors, for rational matrices. The others are absent."""
    size = basis.shape[0]
    p = next(modular.primes(size))
    try:
        square, right = (modular.Residues(matrix).modulo(p) for matrix in (basis, vectors))
    except ZeroDivisionError:
        return {}
    span, _ = modular.echelon(np.hstack([square.T, right.T]), p)
    if sorted(span.pivots.tolist()) != list(range(size)):
        return {}
    groups = defaultdict(list)
    for i, residues in enumerate(span.tails[np.argsort(span.pivots)].T):
        groups[tuple(residues.nonzero()[0].tolist())].append(i)

    guesses: Rows = {}
    for support, members in groups.items():
        if 0 < len(support) <= thresholds.SPARSE_SUPPORT_SHARE * size:
            columns = modular.echelon(square[list(support)], p)[0].pivots.tolist()
            minor = _transposed_part(basis, support, columns)
            values = _transposed_part(vectors, members, columns)
            # Dixon's method stops early on a short solution. FLINT's stubs lack the argument.
            solution = minor.solve(values, algorithm="dixon")  # type: ignore[call-arg]
            for i, row in zip(members, solution.transpose().tolist(), strict=True):
                guesses[i] = dict(zip(support, row, strict=True))
    rebuilt = Matrix.from_vectors(list(guesses.values()), size) @ basis
    return {
        i: guesses[i] for i, k in positions(guesses).items() if rebuilt.row(k) == vectors.row(i)
    }


def _transposed_part(matrix: Matrix, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
    return fmpq_mat([[matrix[i, j] for i in rows] for j in columns])
