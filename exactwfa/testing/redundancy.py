"""The construction of automata with more states than they need, for strategies and suites.

An automaton is filled in Kalman's block form, and the form is then hidden by a change of basis.
The caller chooses the weights. The arrays may hold floats or exact numbers.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Shear: TypeAlias = tuple[int, int, int]  # the identity matrix, with c at (i, j), as (i, j, c)


class KalmanForm(NamedTuple):
    """The sizes of three blocks of states, in order. Only the core bears on the values."""

    unreachable: int
    rank: int
    unobservable: int

    @property
    def n_states(self) -> int:
        return sum(self)

    @property
    def core(self) -> slice:
        return slice(self.unreachable, self.unreachable + self.rank)

    def masks(self, letters: int, outputs: int) -> list[NDArray[np.bool_]]:
        """Where the initial, transition and final weights may be nonzero."""
        states = np.arange(self.n_states)
        may_start = states >= self.core.start
        may_stop = states < self.core.stop
        # No arc leads back to an earlier block.
        block = np.repeat([0, 1, 2], self)
        may_move = block[:, None] <= block
        return [may_start, np.tile(may_move, (letters, 1, 1)), np.tile(may_stop, (outputs, 1)).T]


def disguise(arrays: list[NDArray[Any]], shears: Iterable[Shear]) -> None:
    """Change the basis in place. A shear and its inverse are whole, so nothing is divided."""
    initial, transitions, final = arrays
    for i, j, factor in shears:
        initial[j] += factor * initial[i]
        transitions[:, :, j] += factor * transitions[:, :, i]
        transitions[:, i, :] -= factor * transitions[:, j, :]
        final[i] -= factor * final[j]
