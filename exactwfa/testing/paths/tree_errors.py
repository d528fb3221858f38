"""The typical errors of code that multiplies the matrices of a word with each other."""

from __future__ import annotations

import math

import numpy as np

from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.paths.local_errors import SCALES
from exactwfa.testing.typical.arithmetic import MOST_TRIALS, Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import Typical, typical_errors
from exactwfa.testing.typical.precision import Precision

_MOST_ENTRIES = 2_000_000  # of the matrices of one word; past that, the method explains nothing


def errors_of_trees(products: Products, precision: Precision) -> Typical:
    paths = np.split(products.steps, products.starts[1:])
    return Typical.joined([_of_path(products, path, _with_range(precision)) for path in paths])


def _with_range(precision: Precision) -> Precision:
    """Underflow is judged apart, and tf32 has the digits of float16."""
    names = precision.operands, precision.accumulate
    return Precision(*("tf32" if name == "float16" else name for name in names))


def _of_path(products: Products, path: Indices, precision: Precision) -> Typical:
    factors = products.factors
    if not factors.is_dense or len(path) * factors.size**2 > _MOST_ENTRIES:
        return Typical.of(np.full((MOST_TRIALS, 1), math.inf))
    used, order = np.unique(path, return_inverse=True)
    matrices, exponents = factors.normalized
    tree = _Tree(matrices[used], order)
    typical = typical_errors(tree.value, precision, {})["value"]
    return typical._replace(
        errors=typical.errors * Scaled.of(1.0, exponents[path].sum() + tree.bits)
    )


class _Tree:
    """The first run finds the power of two by which its result is scaled, and its twin uses it."""

    def __init__(self, matrices: Doubles, order: Indices) -> None:
        self._matrices = matrices
        self._order = order
        self.bits = 0.0

    def value(self, arithmetic: Arithmetic) -> dict[str, Array]:
        moved = self._matrices * SCALES[:, None, None, None]
        matrices = arithmetic.inputs(self._matrices, moved)
        bits = np.zeros(matrices.shape[:2]) - np.log2(SCALES)[:, None]
        first, last = self._order[[0, -1]]
        result = matrices[:, first, :1]
        total = bits[:, first] + bits[:, last]
        if len(self._order) > 2:
            inner = self._order[1:-1]
            product, of_product = _paired(arithmetic, matrices[:, inner], bits[:, inner])
            result = arithmetic.matmul(result, product)
            total += of_product
        result = arithmetic.matmul(result, matrices[:, last, :, :1])
        if not arithmetic.is_twin:
            self.bits = float(np.round(total.max()))
        return {"value": np.asarray(result)[:, 0] * np.exp2(total - self.bits)[:, None]}


def _paired(arithmetic: Arithmetic, matrices: Array, bits: Doubles) -> tuple[Array, Doubles]:
    """Neighbours are multiplied, level after level. A matrix stands for itself times 2**bits."""
    while matrices.shape[1] > 1:
        even = matrices.shape[1] // 2 * 2
        pairs = arithmetic.matmul(matrices[:, :even:2], matrices[:, 1:even:2])
        shifts = np.frexp(abs(np.asarray(pairs)).max(axis=(2, 3)))[1]
        pairs = np.ldexp(pairs, -shifts[:, :, None, None])
        matrices = np.concatenate([pairs, matrices[:, even:]], axis=1)
        bits = np.hstack([bits[:, :even:2] + bits[:, 1:even:2] + shifts, bits[:, even:]])
    return matrices[:, 0], bits[:, 0]
