"""A back-off model as a Markov chain, solved in floating point. Nothing here is proven."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from exactwfa.compression.backoff.balls import Floats, group_sums
from exactwfa.compression.backoff.states import States
from exactwfa.ngrams.trie import END, Nodes
from exactwfa.progress import report

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_STEPS = 150  # language models mix within a few dozen; after that, GMRES takes over
_SETTLED = 2e-14  # a change of the visits, as a share of all, that is little more than rounding
_NEARLY_SETTLED = 1e-13  # enough, once rounding keeps the change from falling
_SLACK = 0.05  # by how much of a token the remaining lengths may miss their equation
_KRYLOV_ENTRIES = 40_000_000  # doubles that GMRES may keep
_KRYLOV_VECTORS = 400
_KRYLOV_RESTARTS = 5
_REFINEMENTS = 3


class Chain:
    """P is the matrix of one word, between reachable states. Its rows lack the mass of </s>."""

    def __init__(self, states: States) -> None:
        self.states = states
        arcs = states.arcs
        trie = states.trie
        direct = arcs.direct
        self._scale = np.zeros(trie.n_contexts)
        np.divide(1, states.sums, out=self._scale, where=states.is_reachable)
        own, backed_off = arcs.sums(arcs.weights * states.ends_in(END))
        self._ending = (own + backed_off) * self._scale
        self._suffix = trie.suffix[: trie.n_contexts]
        self._children = self._matrix(trie.parent, np.arange(trie.n_nodes))
        self._shared = self._matrix(trie.parent, trie.suffix)
        self._direct = self._matrix(direct.owners, direct.nodes, len(direct.contexts))

    def _matrix(self, rows: Nodes, nodes: Nodes, height: int | None = None) -> csr_array:
        """Each node leads from its row, and the rows are sorted, to the state after it."""
        count = self.states.trie.n_contexts
        height = height or count
        targets = self.states.targets[nodes]
        weights = np.where(targets < count, self.states.arcs.weights[nodes], 0)
        starts = np.append(0, np.bincount(rows, minlength=height).cumsum())
        columns = np.minimum(targets, count - 1)
        parts = (weights, columns.astype(np.int32), starts.astype(np.int32))
        from scipy.sparse import csr_array  # other jobs of this package need not load SciPy

        return csr_array(parts, shape=(height, count))

    def forward(self, visits: Floats) -> Floats:
        """The row times P."""
        arcs = self.states.arcs
        masses = visits * self._scale
        passed, subtracting = arcs.passed_on(masses)
        masses += group_sums(subtracting, self._suffix, len(masses))
        result: Floats = masses @ self._children
        result -= subtracting @ self._shared
        result += passed[arcs.direct.contexts] @ self._direct
        result *= self.states.is_reachable
        return result

    def backward(self, values: Floats) -> Floats:
        """P times the column."""
        arcs = self.states.arcs
        own: Floats = self._children @ values
        leftovers: Floats = own[self._suffix] - self._shared @ values
        leftovers[arcs.direct.contexts] = self._direct @ values
        return (own + arcs.from_suffixes(arcs.backoffs * leftovers)) * self._scale

    def visits(self) -> Floats:
        """Solve v = start + vP. Sentences follow each other, so this converges as they mix."""
        start = np.zeros(len(self._scale))
        start[self.states.start] = 1
        shares = start
        previous = np.inf
        for step in range(_MOST_STEPS):
            report(f"expected visits, step {step + 1}")
            following = self.forward(shares)
            ended = shares @ self._ending
            following[self.states.start] += ended
            change = np.abs(following - shares).sum()
            shares = following
            is_settled = change < _SETTLED or previous <= change < _NEARLY_SETTLED
            previous = change
            if is_settled and ended > _NEARLY_SETTLED:
                return np.maximum(shares / (shares @ self._ending), 0)
        return np.maximum(_solve(self.forward, start), 0)

    def remaining(self, costs: Floats, visits: Floats) -> Floats:
        """Roughly solve t = costs + Pt: the cost from each state to the end of the sentence."""
        whole = visits @ costs
        remaining = whole * self.states.is_reachable
        for _ in range(_MOST_STEPS):
            following = costs + self.backward(remaining)
            if np.abs(following - remaining).max() <= _SLACK * whole / visits.sum():
                return following
            # The value at the start is known, which removes the error that would fade slowest.
            shift = whole - following[self.states.start]
            remaining = following + shift * self.states.is_reachable
        return _solve(self.backward, costs)


def _solve(step: Callable[[Floats], Floats], source: Floats) -> Floats:
    """Solve x = source + step(x), for a chain that is periodic or mixes slowly."""
    count = len(source)
    from scipy.sparse.linalg import LinearOperator, gmres

    system = LinearOperator((count, count), lambda x: x - step(x), dtype=np.float64)
    vectors = min(_KRYLOV_VECTORS, _KRYLOV_ENTRIES // count + 1)
    solution = np.zeros(count)
    for _ in range(_REFINEMENTS):
        residual = source + step(solution) - solution
        correction, _ = gmres(
            system, residual, rtol=1e-8, restart=vectors, maxiter=_KRYLOV_RESTARTS
        )
        solution += correction
    return solution
