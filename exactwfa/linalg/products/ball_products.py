"""start * A_1 * ... * A_k * end in balls that do not widen with each signed factor.

Only midpoints are carried along. If step j drops an error of norm at most r_j, then by Cauchy and
Schwarz the errors change the product with a column c by at most the root of k Q(c), where Q(c) is
the sum of r_j^2 |A_(j+1) ... A_k c|^2. That quadratic form follows the signs of the matrices, as
radii cannot. It is bounded from above in floating point, with room for every rounding error.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from flint import arb, arb_mat

from exactwfa.linalg import balls
from exactwfa.types import FloatArray

Name = TypeVar("Name", bound=Hashable)


def narrow_product(
    start: arb_mat, factors: Mapping[Name, arb_mat], path: Sequence[Name], end: arb_mat
) -> arb_mat:
    """At the working precision, which must be above that of floats."""
    sizes = {name: arb(2) ** balls.magnitude(balls.norm_bound(a)) for name, a in factors.items()}
    floats = {name: balls.to_floats(a / sizes[name]) for name, a in factors.items()}
    errors = _ErrorForm(end.nrows())
    vectors = start
    for name in path:
        product = vectors * factors[name]
        vectors = product.mid()
        errors.step(floats[name], sizes[name], balls.norm_bound(product - vectors))
    radius = (2 * len(path) * errors.scale).sqrt() * balls.norm_bound(end)
    value = vectors * end
    return arb_mat([[x + arb(0, 1) * radius for x in row] for row in value.tolist()])


class _ErrorForm:
    """Q(c) <= scale * c' G c, for a matrix G of floats whose Frobenius norm is below 2."""

    def __init__(self, n: int) -> None:
        self.scale = arb(0)
        self._form: FloatArray = np.zeros((n, n))
        self._identity = np.eye(n)
        self._root = math.sqrt(n)
        # For |A| <= 1, rounding A and two products moves A' G A by under (2n + 5) |G| / 2^53.
        self._rounding = (n + 4) * 2.0**-50

    def step(self, a: FloatArray, size: arb, dropped: arb) -> None:
        """Q(c) becomes Q(size * a * c) + dropped^2 |c|^2, for `a` of Frobenius norm at most 1."""
        moved = a.T @ self._form @ a
        carried = self.scale * size * size
        fresh = dropped * dropped
        norm = float(np.linalg.norm(moved)) + self._rounding * self._root
        self.scale = (carried * norm + fresh * self._root).upper()
        if self.scale.is_zero():
            return
        old = float(carried / self.scale)
        new = float(fresh / self.scale)
        # The last term covers the rounding of these lines, whose results have norms of about 1.
        margin = old * self._rounding + new + self._rounding
        self._form = old * moved + margin * self._identity
