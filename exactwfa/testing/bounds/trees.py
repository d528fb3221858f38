"""The rounding of a product tree, such as a parallel scan, to first order.

The node that multiplies the partial products L and R errs by at most n u |L| |R|, and that error
reaches the value through the forward vector before L and the backward vector after R.
"""

from __future__ import annotations

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.gramians import carried_errors
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.bounds.stepwise import WEIGHT_ROUNDINGS


def tree_errors(products: Products, form: FloatFormat) -> Scaled:
    """A bound for the value of each path, at a cost of n^3 for each position.

    It is zero without negative weights, where the stepwise bound holds for every tree.
    """
    errors = Scaled.zeros(len(products.lengths))
    if not products.factors.needs_partial_products:
        return errors
    for path, (start, length) in enumerate(zip(products.starts, products.lengths, strict=True)):
        whole = np.arange(start, start + length)
        for positions in whole, whole[1:-1]:  # the end vectors may be leaves, or meet the root
            backward = abs(products.mirrored.vectors[products.suffix_after[positions]])
            total = (_entering(products, positions, form) * backward).sum().sum()
            errors[path] = errors[path].maximum(total)
    return errors


def tree_drift(products: Products, form: FloatFormat) -> Scaled:
    """A bound for the vector at each node of a single path."""
    entering = Scaled.zeros(len(products.parent), products.factors.size)
    if not products.factors.needs_partial_products:
        return entering
    entering[products.node_at[1:]] = _entering(products, np.arange(1, len(products.steps)), form)
    unknown = Scaled.of(np.full(entering.mantissa.shape, np.inf))
    return carried_errors(products, np.ones(1, bool), unknown, lambda _, nodes: entering[nodes])


def _entering(products: Products, positions: Indices, form: FloatFormat) -> Scaled:
    """For each position, the sum of the errors of the nodes that end there, as forward vectors.

    The tree pairs neighbours. Its leaves err too, since their weights are rounded.
    """
    matrices, exponents = (x[products.steps[positions]] for x in products.factors.normalized)
    forward = abs(products.vectors[products.parent[products.node_at[positions]]])

    def errors(first: Indices, sizes: Doubles, roundings: int) -> Scaled:
        terms = forward[first, :, None] * Scaled.of(sizes, exponents[: len(first), None, None])
        return terms.sum(axis=1) * (roundings * form.unit_roundoff)

    first = last = np.arange(len(positions))
    total = errors(first, abs(matrices), WEIGHT_ROUNDINGS)
    while pairs := len(matrices) // 2:
        left, right, odd = slice(0, 2 * pairs, 2), slice(1, None, 2), slice(2 * pairs, None)
        first, last = np.append(first[left], first[odd]), np.append(last[right], last[odd])
        exponents = np.append(exponents[left] + exponents[right], exponents[odd])
        sizes = abs(matrices[left]) @ abs(matrices[right])
        total[last[:pairs]] += errors(first[:pairs], sizes, products.factors.most_terms)
        matrices = np.concatenate([matrices[left] @ matrices[right], matrices[odd]])
        shifts = np.frexp(abs(matrices).max(axis=(1, 2)))[1]
        matrices, exponents = np.ldexp(matrices, -shifts[:, None, None]), exponents + shifts
    return total
