"""Follow many words through a model at once, in floating point. Each row is a state vector."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import sparse

from exactwfa.arithmetic.weights import to_float
from exactwfa.automata.wfa import WFA, checked
from exactwfa.kernels.representation import Representation, require_scalar
from exactwfa.learning.hankel.samples import Array, Sample
from exactwfa.learning.spectral.algorithm import Arrays
from exactwfa.linalg.export import float_array, sparse_array
from exactwfa.linalg.solving.float_solver import FloatSolver

# Where the sum over all continuations is singular, each further letter is discounted a little.
# The shares of the next symbols are then near their limits.
_DISCOUNT = 1 - 2.0**-26
_LEAST_BITS = 10  # that rounding leaves of a solution; with fewer, the system counts as singular
# `from_hmm` lets the rows of transitions and of emissions each miss 1 by 0.005. This covers both.
_HMM_TOLERANCE = 0.02
_FLOAT_BITS = 52  # after the point
_ENTRIES_TO_SORT = 200  # for each letter, from which one product a letter is quicker


class Walker(ABC):
    """The letters are 0 to k - 1. The stop is k, and an unknown symbol is k + 1."""

    start: Array  # one row
    final: Array
    readout: Array  # from a state to the score of each letter, the stop and the unknown symbol

    @abstractmethod
    def step(self, vectors: Array, letters: Array) -> tuple[Array, Array]:
        """The next vectors, and the power of two by which each was divided to stay in range."""

    def scores(self, vectors: Array) -> Array:
        scores = vectors @ self.readout
        return scores.toarray() if sparse.issparse(scores) else scores

    def walk(self, sample: Sample) -> tuple[Array, Array, Array]:
        """The places of the sample in some order, their vectors, and the vectors' powers of two."""
        places = sample.starts
        vectors = self.start[np.zeros(len(places), int)]
        exponents = np.zeros(len(places), int)
        steps = [(places, vectors, exponents)]
        while True:
            going = (sample.letters[places + 1] != sample.k).nonzero()[0]
            if not len(going):  # every word has reached its stop
                break
            places = places[going] + 1
            vectors, shifts = self.step(vectors[going], sample.letters[places])
            exponents = exponents[going] + shifts
            steps.append((places, vectors, exponents))
        all_places, all_vectors, all_exponents = zip(*steps, strict=True)
        stack = partial(sparse.vstack, format="csr") if sparse.issparse(vectors) else np.vstack
        return np.hstack(all_places), stack(all_vectors), np.hstack(all_exponents)


def walker_of(model: WFA) -> Walker:
    require_scalar(checked(model).representation, "a prediction")
    model = model.trim()  # a loop on a useless state could make the sum over all words diverge
    if model.representation.is_large_and_sparse:
        return SparseWalker(model.representation)
    model.representation.field.require_real("an array of floats")
    return DenseWalker(Arrays(*model.component(0).to_numpy()))


def _continuations(start: Array, step: Array, final: Array) -> Array:
    """For each state, the sum of its values on all words."""
    if _never_stops(start, step, final):  # a true sum would magnify the rounding of its rows
        return final / (1 - _DISCOUNT)
    solve = _sparse_continuations if sparse.issparse(step) else _dense_continuations
    return solve(step, final)


def _never_stops(start: Array, step: Array, final: Array) -> bool:
    """Whether the values are probabilities of prefixes, as those of an HMM are."""
    if not np.isclose((start @ final)[0], 1, atol=_HMM_TOLERANCE):
        return False
    return np.allclose(step @ final, final, atol=_HMM_TOLERANCE * abs(final).max())


def _dense_continuations(step: Array, final: Array) -> Array:
    identity = np.eye(len(final))
    with suppress(np.linalg.LinAlgError):
        onward = np.linalg.solve(identity - step, final)
        if np.linalg.norm(onward) <= np.linalg.norm(final) * 2.0 ** (_FLOAT_BITS - _LEAST_BITS):
            return onward
    return np.linalg.lstsq(identity - _DISCOUNT * step, final, rcond=0)[0]


def _sparse_continuations(step: Array, final: Array) -> Array:
    identity = sparse.eye_array(len(final), format="csr")
    onward, bits = FloatSolver(identity - step).solve(final)
    if bits < _LEAST_BITS:
        onward, _ = FloatSolver(identity - _DISCOUNT * step).solve(final)
    return onward


class DenseWalker(Walker):
    def __init__(self, weights: Arrays) -> None:
        initial, self._transitions, final = weights
        self.start = initial[None]
        self.final = final
        onward = _continuations(self.start, self._transitions.sum(axis=0), final)
        readout = np.vstack([self._transitions @ onward, final, 0 * final]).T
        self.readout = np.nan_to_num(readout, posinf=0, neginf=0)

    def step(self, vectors: Array, letters: Array) -> tuple[Array, Array]:
        k = len(self._transitions)
        if vectors.size < _ENTRIES_TO_SORT * k:  # too few to be worth sorting by letter
            known = (letters < k).nonzero()[0]
            vectors[known] = (vectors[known, None] @ self._transitions[letters[known]])[:, 0]
        else:
            order = np.argsort(letters, kind="stable")
            for chosen in np.split(order, np.diff(letters[order]).nonzero()[0] + 1):
                a = letters[chosen[0]]
                if a < k:
                    vectors[chosen] = vectors[chosen] @ self._transitions[a]
        # Dividing by a power of two rounds nothing, and keeps long words from underflowing.
        shifts = np.frexp(abs(vectors).max(axis=1, initial=0))[1]
        return np.ldexp(vectors, -shifts[:, None]), shifts


class SparseWalker(Walker):
    """Each pair of a letter and a state that has arcs is one row of a single matrix."""

    def __init__(self, f: Representation) -> None:
        n = f.n_states
        k = len(f.alphabet)
        arcs = [(a, i, j, to_float(x)) for a, m in enumerate(f.matrices) for i, j, x in m.entries()]
        arcs += [(k + 1, i, i, 1.0) for i in range(n)]  # an unknown symbol leaves the state
        letters, sources, targets, weights = map(np.array, zip(*arcs, strict=True))
        self._pairs, rows = np.unique(letters * n + sources, return_inverse=True)
        self._arcs = sparse.csr_array((weights, (rows, targets)), (len(self._pairs) + 1, n))
        self.start = sparse_array(f.initial)
        self.final = float_array(f.final)[:, 0]
        # The loops of the unknown symbol are no part of the sum over continuations.
        weights = weights * (letters < k)
        step = sparse.csr_array((weights, (sources, targets)), (n, n))
        onward = _continuations(self.start, step, self.final)
        scores = np.hstack([weights * onward[targets], self.final])
        scores = np.nan_to_num(scores, posinf=0, neginf=0)
        places = np.hstack([sources, np.arange(n)]), np.hstack([letters, np.full(n, k)])
        self.readout = sparse.csr_array((scores, places), (n, k + 2))

    def step(self, vectors: Array, letters: Array) -> tuple[Array, Array]:
        m, n = vectors.shape
        no_arcs = len(self._pairs)  # the last row of the matrix, which is empty
        # Each entry moves to the column of its letter and state, so one product takes every step.
        pairs = np.repeat(letters.astype(np.int64), np.diff(vectors.indptr)) * n + vectors.indices
        rows = np.searchsorted(self._pairs, pairs)  # the unknown symbol's pairs come last
        rows[self._pairs[rows] != pairs] = no_arcs
        images = (
            sparse.csr_array((vectors.data, rows, vectors.indptr), (m, no_arcs + 1)) @ self._arcs
        )
        shifts = np.frexp(abs(images).sum(axis=1))[1]
        images.data = np.ldexp(images.data, -np.repeat(shifts, np.diff(images.indptr)))
        return images, shifts
