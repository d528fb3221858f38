"""Where the floating-point rank of a Hankel block can be trusted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import float_format
from exactwfa.arithmetic.weights import ZERO, binary_value
from exactwfa.errors import InputError
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.export import float_array
from exactwfa.linalg.gramians.singular_values import nonzero_singular_values
from exactwfa.realization.hankel import HankelBlock
from exactwfa.types import ArrayLike

_MARGIN = 2.0**-40  # relative; far more than is lost when an enclosure becomes a float


@dataclass(frozen=True)
class NumericalRank:
    """What `numerical_rank` found. It prints as one sentence.

    Attributes
    ----------
    rank : int
        The exact rank.
    float_rank : int
        The rank of the rounded matrix at the default threshold of `numpy.linalg.matrix_rank`.
    singular_values : tuple of Enclosure
        The nonzero ones of the exact matrix, in descending order.
    float_singular_values : tuple of float
        Those that NumPy computed for the rounded matrix.
    thresholds : (float, float) or None
        A threshold strictly between these gives the exact rank on the rounded matrix. That is
        proved for its true singular values by Weyl's inequality, and checked for the computed
        ones. It is None if rounding can close the gap.

    Examples
    --------
    >>> numerical_rank([[1, 1], [1, "1.00000000000000000001"]]).thresholds is None
    True
    """

    rank: int
    float_rank: int
    singular_values: tuple[Enclosure, ...]
    float_singular_values: tuple[float, ...]
    thresholds: tuple[float, float] | None

    def __str__(self) -> str:
        ranks = f"exact rank {self.rank}, floating-point rank {self.float_rank}"
        if self.thresholds is None:
            return f"{ranks}; no threshold is safe: rounding is as large as the last singular value"
        low, high = self.thresholds
        return f"{ranks}; thresholds from {low:.2g} to {high:.2g} give the exact rank"


def numerical_rank(block: HankelBlock | ArrayLike, dtype: DTypeLike = "float64") -> NumericalRank:
    """Compare the exact rank of a matrix with the rank that floating point finds.

    Parameters
    ----------
    block : HankelBlock, or a matrix of weights
    dtype : str or type
        The format to which the entries are rounded.

    Returns
    -------
    NumericalRank

    Raises
    ------
    InputError
        If an entry is symbolic, or too large for the format.

    Examples
    --------
    >>> report = numerical_rank([[1, 1], [1, "1.000000001"]], "float32")
    >>> report.rank, report.float_rank
    (2, 1)
    """
    form = float_format(dtype)
    if isinstance(block, HankelBlock):
        exact = block.exact.flat
    else:
        exact = to_matrix(block, None, None, binary_value)
    exact.field.require_rational("a singular value")
    if any(form.rounded(x) is None for _, _, x in exact.entries()):
        raise InputError(f"an entry is too large for {form.name}")
    rounded = exact.map(form.rounded)
    # By Weyl's inequality, no singular value moves by more than the norm of the rounding errors.
    noise = Enclosure.of(sum((x * x for _, _, x in (exact - rounded).entries()), ZERO)).sqrt()
    values = nonzero_singular_values(exact)
    array = float_array(rounded).astype(np.float32 if form.name == "float32" else float)
    # A zero at the end stands for the value after the last, in a block of full rank.
    computed = [*np.linalg.svd(array, compute_uv=False).tolist(), 0.0]
    rank = len(values)
    # The threshold of numpy.linalg.matrix_rank.
    default = computed[0] * (max(exact.shape) * 2 * form.unit_roundoff)
    # A safe threshold parts signal from noise both in theory and in the computed values.
    low = max(float(noise) * (1 + _MARGIN), computed[rank])
    high = min(float(values[-1] - noise) * (1 - _MARGIN), computed[rank - 1]) if rank else np.inf
    float_rank = sum(value > default for value in computed)
    thresholds = (low, high) if low < high else None
    return NumericalRank(rank, float_rank, tuple(values), tuple(computed[:-1]), thresholds)
