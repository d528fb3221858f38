"""The rounding of a product tree, such as a parallel scan, to first order.

The node that multiplies the partial products L and R errs by at most n u |L| |R|, and that error
reaches the value through the forward vector before L and the backward vector after R.
"""

from __future__ import annotations

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.bounds.stepwise import WEIGHT_ROUNDINGS


def tree_errors(products: Products, form: FloatFormat) -> Scaled:
    """A bound for each path, at a cost of n^3 for each position.

    It is zero without negative weights, where the stepwise bound holds for every tree.
    """
    factors, errors = products.factors, Scaled.zeros(len(products.lengths))
    if factors.is_nonnegative or not factors.is_dense:
        return errors
    for path, (start, length) in enumerate(zip(products.starts, products.lengths, strict=True)):
        positions = np.arange(start, start + length)
        matrices, exponents = (x[products.steps[positions]] for x in factors.normalized)
        leaves = _effects(products, positions, positions, abs(matrices), exponents)
        # The initial and final vectors may be leaves of the tree, or be applied to its root.
        with_ends = _pairwise(products, positions, matrices, exponents)
        without = _pairwise(products, positions[1:-1], matrices[1:-1], exponents[1:-1])
        errors[path] = with_ends.maximum(without) * factors.most_terms + leaves * WEIGHT_ROUNDINGS
    return errors * form.unit_roundoff


def _pairwise(
    products: Products, positions: Indices, matrices: Doubles, exponents: Doubles
) -> Scaled:
    """The sum of |forward| |L| |R| |backward| over the nodes of the tree that pairs neighbours."""
    total, first, last = Scaled.of(0.0), positions, positions
    while pairs := len(matrices) // 2:
        left, right, odd = slice(0, 2 * pairs, 2), slice(1, None, 2), slice(2 * pairs, None)
        first, last = np.append(first[left], first[odd]), np.append(last[right], last[odd])
        exponents = np.append(exponents[left] + exponents[right], exponents[odd])
        sizes = abs(matrices[left]) @ abs(matrices[right])
        total += _effects(products, first[:pairs], last[:pairs], sizes, exponents[:pairs])
        matrices = np.concatenate([matrices[left] @ matrices[right], matrices[odd]])
        shifts = np.frexp(abs(matrices).max(axis=(1, 2)))[1]
        matrices, exponents = np.ldexp(matrices, -shifts[:, None, None]), exponents + shifts
    return total


def _effects(
    products: Products, first: Indices, last: Indices, sizes: Doubles, exponents: Doubles
) -> Scaled:
    """Of errors in the partial products from the positions `first` to the positions `last`."""
    forward = abs(products.vectors[products.parent[products.node_at[first]], :, None])
    backward = abs(products.mirrored.vectors[products.suffix_after[last], None, :])
    return (forward * Scaled.of(sizes, exponents[:, None, None]) * backward).sum().sum().sum()
