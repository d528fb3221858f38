"""How the errors of the steps reach the value of each path: through the backward vectors."""

from __future__ import annotations

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Scaled
from exactwfa.testing.typical.emulation import Array

_OTHER_ROUNDINGS = 2  # of a step, besides those of its terms


class Effects:
    """To first order. Each result has an entry for each path, in units of 2**`exponents`."""

    def __init__(self, products: Products, behind: Scaled, terms: Scaled) -> None:
        """`behind` has the backward vector of each position, and `terms` a row for each node."""
        from scipy.sparse import csr_array

        nodes = products.node_at
        size = products.factors.size
        gains = Scaled(
            terms.mantissa[nodes] * behind.mantissa, terms.exponent[nodes] + behind.exponent
        )
        self.exponents: Doubles = np.maximum.reduceat(gains.exponent.max(axis=1), products.starts)
        shares = gains.doubles(np.repeat(self.exponents, products.lengths)[:, None])
        columns = (nodes * size)[:, None] + np.arange(size)
        ends = np.append(products.starts, len(nodes)) * size
        shape = len(products.lengths), terms.mantissa.size
        self._matrix = csr_array((shares.astype(np.float32).ravel(), columns.ravel(), ends), shape)
        self.largest_terms: Doubles = np.maximum.reduceat(abs(shares).sum(axis=1), products.starts)
        squares = np.einsum("ij,ij->i", shares, shares)
        # The effect of independent relative errors of size 1, one for each state and position.
        self.of_independent: Doubles = np.sqrt(np.add.reduceat(squares, products.starts))

    def of(self, errors: Array) -> Doubles:
        """From relative errors (trials, nodes, states) to those of the values (trials, paths)."""
        return np.array([self._matrix @ trial.ravel() for trial in errors], float)


def effect_of_underflow(products: Products, form: FloatFormat) -> Scaled:
    """The most that each value loses to first order, from either end, if every term underflows."""
    factors = products.factors
    mirrored = products.mirrored
    everything = np.ones(len(products.lengths), bool)
    lost = Scaled.of((factors.most_terms + _OTHER_ROUNDINGS) / 2, form.least_exponent)
    forward = abs(products.vectors)
    terms = factors.absolute.times(forward[products.parent], products.factor)
    entering = lost.where(~terms.is_zero)
    is_subnormal = abs(factors.weights) <= Scaled.of(1.0, form.least_normal_exponent)
    if is_subnormal.any():
        moves = abs(factors.weights).minimum(Scaled.of(1.0, form.least_exponent))
        moved = factors.with_weights(moves.where(is_subnormal))
        entering += moved.times(forward[products.parent], products.factor)
    behind = abs(mirrored.vectors)[mirrored.parent]
    is_useful = ~mirrored.factors.absolute.times(behind, mirrored.factor).is_zero
    before = forward[products.parent[products.node_at]]
    reached = before.where(is_useful[mirrored.node_at[products.mirror]]).sum()
    return products.effects(entering, everything) + reached.run_sums(products.starts) * lost
