"""How far the true partial products carry errors, without multiplying absolute values.

If errors of size at most e[s] enter at the positions s <= t of a path, then the Gramian
G[t] = A' G[t-1] A + diag(e[t]^2) holds at (j, j) the sum over s and i of (e[s][i] P(s, t)[i, j])^2.
By Cauchy and Schwarz, their joint effect on state j is at most the root of N G[t][j, j],
where N is the number of those errors that are not zero.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Flags, Indices, Scaled

_HEADROOM_BITS = 20  # the most by which one step scales a matrix up
_UNDERFLOW = 2.0**-1000  # covers whatever underflows in a Gramian whose entries are at most about 1
_BLOCK_ENTRIES = 30_000  # stay in the processor's cache


def carried_errors(
    products: Products,
    chosen: Flags,
    known: Scaled,
    entering: Callable[[Scaled, Indices], Scaled],
) -> Scaled:
    """Improve `known`, a bound on the error at each node, along the chosen paths.

    `entering(bounds at the parents, nodes)` bounds the error that enters at those nodes.
    """
    factors, n, is_used = products.factors, products.factors.size, products.nodes_of(chosen)
    matrices, matrix_exponents = factors.normalized
    bounds, slot = known.copy(), np.zeros(len(is_used), np.intp)  # a node's place in its level
    # A Gramian is gramians[i] * 4**exponents[i], and roots[i] is the root of its diagonal.
    gramians, roots = np.zeros((1, n, n)), Scaled.zeros(1, n)
    exponents, counts = roots.exponent[:, 0], np.zeros(1)
    for level in products.levels:
        if not len(nodes := level.start + is_used[level].nonzero()[0]):
            break
        parents, which = products.parent[nodes], products.factor[nodes]
        errors, slots = entering(bounds[parents], nodes), slot[parents]
        sizes = factors.absolute.times(roots[slots], which)
        carried = exponents[slots] + matrix_exponents[which]
        exponents = np.maximum(sizes.exponent, errors.exponent).max(axis=1)
        exponents = np.maximum(exponents, carried - _HEADROOM_BITS)
        gramians = _congruences(gramians, slots, matrices, which, carried - exponents)
        # The rounding of A' G A is at most (2n + 4) u g' g entrywise, where g = sqrt(diag G) |A|.
        rounding = 2 * (2 * n + 4) * n * UNIT_ROUNDOFF * sizes.doubles(exponents[:, None]) ** 2
        diagonals = np.einsum("bii->bi", gramians)
        diagonals += errors.doubles(exponents[:, None]) ** 2 + rounding + _UNDERFLOW
        roots = Scaled.of(np.sqrt(diagonals), exponents[:, None])
        counts = counts[slots] + np.count_nonzero(errors.mantissa, axis=1)
        bounds[nodes] = (roots * np.sqrt(counts)[:, None]).minimum(known[nodes])
        slot[nodes] = np.arange(len(nodes))
    return bounds


def _congruences(
    gramians: Doubles, slots: Indices, matrices: Doubles, which: Indices, shifts: Doubles
) -> Doubles:
    """A' G A * 4**shift for each pair of G = gramians[slot] and A = matrices[which]."""
    images, scales = np.empty((len(slots), *gramians.shape[1:])), Scaled.of(1.0, shifts).doubles()
    for i in range(0, len(slots), step := _BLOCK_ENTRIES // gramians[0].size + 1):
        part = slice(i, i + step)
        scaled = matrices[which[part]]
        scaled *= scales[part, None, None]
        np.matmul(scaled.transpose(0, 2, 1), gramians[slots[part]] @ scaled, out=images[part])
    return images
