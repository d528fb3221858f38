"""Pass over the truncations whose error is plainly too large, before any of them is proven.

The error does not always fall as states are added, so a search must look at every size.

A size is passed over if a floating-point sum over the shorter words is already too large by a
hundredth. The other sizes are proven in ascending order.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from flint import arb, fmpq

from exactwfa.kernels.analysis.balancing import Truncation
from exactwfa.linalg.balls import to_floats
from exactwfa.types import FloatArray

_MARGIN = 1.02  # on a squared error, which rounding the weights moves by about 0.002 at most
_MOST_SQUARINGS = 30  # each doubles the rounding error of a power
_EXTRA_LENGTHS = 30  # beyond the number of states, within which every path has begun to count


def promising_sizes(balanced: Truncation, allowed: fmpq) -> Iterator[int]:
    """In ascending order, for an automaton with all its states and a positive allowed error."""
    root = arb(allowed).sqrt()  # so that the allowed error becomes 1
    initial = to_floats(balanced.initial / root)
    final = to_floats(balanced.final / root)
    matrices = list(map(to_floats, balanced.matrices))
    for states in range(balanced.states):
        with np.errstate(all="ignore"):
            sums = _squared_errors(initial, matrices, final, states)
            is_too_large = any(_MARGIN < square < np.inf for square in sums)
        if not is_too_large:
            yield states


def _squared_errors(
    initial: FloatArray, matrices: list[FloatArray], final: FloatArray, k: int
) -> Iterator[float]:
    """Of the first k states, summed over the words up to ever greater lengths.

    With x the features of the whole and y those of the truncation, it follows y and x - (y, 0).
    The difference has its own states, so no large numbers cancel.
    """
    n = len(final)

    def joint(a: FloatArray) -> FloatArray:
        return np.block([[a[:k, :k], np.zeros((k, k)), a[:k, k:]], [np.zeros((n, k)), a]])

    start = np.hstack([initial[:, :k], np.zeros((len(initial), k)), initial[:, k:]])
    first = gram = start.T @ start
    yield np.vdot(final, gram[k:, k:] @ final).item()
    steps = list(map(joint, matrices))
    has_one_letter = len(steps) == 1
    for _ in range(_MOST_SQUARINGS if has_one_letter else n + _EXTRA_LENGTHS):
        if has_one_letter:
            gram = gram + steps[0].T @ gram @ steps[0]
            steps = [steps[0] @ steps[0]]
        else:
            gram = first + sum(a.T @ gram @ a for a in steps)
        yield np.vdot(final, gram[k:, k:] @ final).item()
