"""Linear attention as kernels compute it: by matrix products within each chunk."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.testing.chains.attention.inputs import Results, Tokens
from exactwfa.testing.chains.attention.sweeps import OnArrays, for_each_decay, row_sums, transposed
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import SHORT_DOUBLE, Array

CHUNK = 64  # that of most kernels
_LONG_CHUNK = 256  # Mamba-2's, whose cumulative sums are larger and so err more
_SHORT_CHUNK = 8  # for a decay with K entries, where each pair of steps needs K exponentials
_USUAL_ROUNDING = 0.6  # unit roundoffs of a sum: the root mean square of its rounding and the next


def _span(tokens: Tokens) -> int:
    """The steps that a cumulative sum runs through. Our matrix products may cover fewer."""
    return _LONG_CHUNK if tokens.beta is None and tokens.log_decay.shape[-1] == 1 else CHUNK


def as_kernels_sum_them(arithmetic: Arithmetic, tokens: Tokens) -> Tokens:
    """Each log decay becomes a difference of two cumulative sums, and so carries their rounding.

    The chunks start at other places in each trial, since we do not know those of the code. The
    last one is never short, since a full one is the worst case for the final state.
    """
    if arithmetic.is_twin:
        return tokens
    logs = tokens.log_decay
    span = _span(tokens)
    length = logs.shape[-2]
    name = arithmetic.precision.accumulate
    roundoff = (SHORT_DOUBLE if name == "float64" else FLOAT_FORMATS[name]).unit_roundoff
    differences = logs.copy()
    for trial in range(len(logs)):
        cuts = {0, *range(trial * span // len(logs), length - span + 1, span), length}
        for start, end in pairwise(sorted(cuts)):
            chunk = differences[trial, :, start:end]
            sums = np.add.accumulate(chunk, axis=-2)
            errors = sums[:, 1:] - sums[:, :-1] - chunk[:, 1:]
            # One rounding can decide a whole row, so it must not be tiny in all trials by chance.
            least = abs(sums[:, 1:]) * (_USUAL_ROUNDING * roundoff)
            chunk[:, 1:] += np.sign(errors) * np.maximum(abs(errors), least)
    return tokens._replace(log_decay=differences)


class _Decays:
    """Those within a chunk. A score (i, j) pairs step i on the left with step j <= i."""

    def __init__(self, arithmetic: Arithmetic, logs: Array) -> None:
        self._matmul = arithmetic.matmul
        sums = np.asarray(logs, float).cumsum(axis=-2)  # the logs carry its rounding already
        self.from_start = np.exp(arithmetic.constant(sums))
        self.to_end = np.exp(arithmetic.constant(sums[..., -1:, :] - sums))
        self.whole = transposed(self.from_start[..., -1:, :])
        is_causal = np.tri(logs.shape[-2], dtype=bool)[..., None]
        gaps = arithmetic.constant(sums[..., :, None, :] - sums[..., None, :, :])
        self._between = np.exp(gaps * is_causal) * is_causal
        self._is_shared = logs.shape[-1] == 1

    def scores(self, left: Array, right: Array) -> Array:
        if self._is_shared:
            shared: Array = self._matmul(left, transposed(right)) * self._between[..., 0]
            return shared
        return self._matmul(self._between * right[..., None, :, :], left[..., None])[..., 0]

    def of_left(self, of_scores: Array, right: Array) -> Array:
        return self._weighted(of_scores, self._between, right)

    def of_right(self, of_scores: Array, left: Array) -> Array:
        return self._weighted(transposed(of_scores), self._between.swapaxes(-2, -3), left)

    def _weighted(self, weights: Array, decays: Array, rows: Array) -> Array:
        if self._is_shared:
            return self._matmul(weights * decays[..., 0], rows)
        return self._matmul(weights[..., None, :], decays * rows[..., None, :, :])[..., 0, :]


class _Update(NamedTuple):
    decays: _Decays
    inverse: Array | None  # of the triangular system of the delta rule
    written: Array
    state: Array


class Chunks(OnArrays):
    def __init__(self, arithmetic: Arithmetic, tokens: Tokens) -> None:
        self._arithmetic = arithmetic
        self.length = CHUNK if tokens.log_decay.shape[-1] == 1 else _SHORT_CHUNK
        self._span = _span(tokens)
        self._steps_summed = 0
        self._of_next_log: Array | None = None

    def _update(self, state: Array, chunk: Tokens) -> _Update:
        matmul = self._arithmetic.matmul
        decays = _Decays(self._arithmetic, chunk.log_decay)
        inverse = None
        written = chunk.v
        if chunk.beta is not None:
            erasers = chunk.beta * chunk.k
            inverse = _unit_lower_inverse(decays.scores(erasers, chunk.k))
            erased = matmul(matmul(inverse, erasers * decays.from_start), state)
            written = matmul(inverse, chunk.beta * chunk.v) - erased
        after = decays.whole * state + matmul(transposed(chunk.k * decays.to_end), written)
        return _Update(decays, inverse, written, after)

    def forward(self, state: Array, piece: Tokens) -> tuple[Array, Array]:
        matmul = self._arithmetic.matmul
        decays, _, written, after = self._update(state, piece)
        within = matmul(decays.scores(piece.q, piece.k), written)
        return after, matmul(piece.q * decays.from_start, state) + within

    def backward(self, before: Array, adjoint: Array, piece: Tokens) -> tuple[Array, Results]:
        matmul = self._arithmetic.matmul
        q, k, v, log_decay, beta, cotangent = piece
        decays, inverse, written, after = self._update(before, piece)
        of_scores = matmul(cotangent, transposed(written))
        of_written = matmul(transposed(decays.scores(q, k)), cotangent)
        of_written += matmul(k * decays.to_end, adjoint)
        of_q = decays.of_left(of_scores, k)
        of_q += matmul(cotangent, transposed(before)) * decays.from_start
        of_k = decays.of_right(of_scores, q) + matmul(written, transposed(adjoint)) * decays.to_end
        of_before = decays.whole * adjoint + matmul(transposed(q * decays.from_start), cotangent)
        of_sums = q * of_q - k * of_k
        parts = {"q": of_q, "k": of_k, "v": of_written}
        if beta is not None and inverse is not None:
            erasers = beta * k
            of_targets = matmul(transposed(inverse), of_written)
            is_earlier = np.tri(k.shape[-2], k=-1, dtype=bool)
            of_erasure = matmul(of_written, transposed(before))
            of_inverse = matmul(of_written, transposed(beta * v))
            of_inverse -= matmul(of_erasure, transposed(erasers * decays.from_start))
            of_system = matmul(matmul(transposed(inverse), of_inverse), transposed(inverse))
            of_system = -of_system * is_earlier
            of_erasers = decays.of_left(of_system, k)
            of_erasers -= matmul(transposed(inverse), of_erasure) * decays.from_start
            of_erased = decays.of_right(of_system, erasers)
            of_before -= matmul(transposed(erasers * decays.from_start), of_targets)
            of_sums += erasers * of_erasers - k * of_erased
            parts["k"] = of_k + of_erased + beta * of_erasers
            parts["v"] = beta * of_targets
            parts["beta"] = row_sums(of_targets * v) + row_sums(of_erasers * k)
        at_end = for_each_decay(transposed(row_sums(after * adjoint)), log_decay)
        parts["log_decay"] = self._of_logs(for_each_decay(of_sums, log_decay), at_end)
        return of_before, parts

    def _of_logs(self, of_sums: Array, at_end: Array) -> Array:
        """A cumulative sum from the end, which goes on from the chunk after this one."""
        if self._of_next_log is None or self._steps_summed >= self._span:
            self._of_next_log = at_end
            self._steps_summed = 0
        terms = np.concatenate([self._of_next_log, of_sums[..., ::-1, :]], axis=-2)
        of_logs: Array = np.add.accumulate(terms, axis=-2)[..., :0:-1, :]
        self._of_next_log = of_logs[..., :1, :]
        self._steps_summed += self.length
        return of_logs


def _unit_lower_inverse(matrices: Array) -> Array:
    """By substitution. Only the entries below the diagonal are read, and the diagonal is 1."""
    inverse = np.zeros_like(matrices)
    inverse[..., 0, 0] = 1
    for i in range(1, matrices.shape[-1]):
        inverse[..., i, i] = 1
        inverse[..., i : i + 1, :i] = -matrices[..., i : i + 1, :i] @ inverse[..., :i, :i]
    return inverse
