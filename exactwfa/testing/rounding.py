"""How far a correct floating-point evaluation can be from the exact value.

docs/oracle.md states the assumptions and derives the bounds. All arrays have a row for each
word. The bounds are themselves computed in floating point, and `MARGIN` covers that.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq

from exactwfa.automata.representation import Representation
from exactwfa.automata.words import Word
from exactwfa.linalg.float_formats import FloatFormat, floor_log2
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.path_products import PathProducts
from exactwfa.linalg.weights import binary_value, to_float

Array: TypeAlias = Any

MARGIN = 1 + 2.0**-20
EXP_LOG_ULPS = 4

# The widest IEEE type that NumPy has here. Where it is float64, exact values decide more often.
Wide: Any = np.longdouble if np.finfo(np.longdouble).nmant in (63, 112) else np.float64
WIDE_FORMAT = FloatFormat("wide", np.finfo(Wide).nmant + 1, np.finfo(Wide).maxexp - 1)


def to_wide(x: fmpq) -> Any:
    """Within two roundings, or one subnormal spacing."""
    if not x:
        return Wide(0)
    exponent = floor_log2(abs(x))
    mantissa = x / fmpq(2) ** exponent
    high = to_float(mantissa)
    return np.ldexp(Wide(high) + Wide(to_float(mantissa - binary_value(high))), exponent)


class Evaluation:
    """A reference on some words: a ball around each value, and the rounding that it may suffer."""

    def __init__(self, f: Representation, words: Sequence[Word]) -> None:
        self._f, self._words = f, words
        self.lengths = np.array([len(word) for word in words], int)[:, None]
        # Longest first, so that the words still being read are always the first few.
        self._order = np.argsort(-self.lengths[:, 0], kind="stable")
        letter = {symbol: a for a, symbol in enumerate(f.alphabet)}
        ordered = [words[i] for i in self._order]
        self._columns: list[Array] = []
        for position in range(int(self.lengths.max(initial=0))):
            while len(ordered[-1]) <= position:
                ordered.pop()
            self._columns.append(np.array([letter[word[position]] for word in ordered]))
        self._doubles = [_doubles(part) for part in f.parts]
        self.center, self.radius, self.magnitude, has_paths = self._balls()
        self.has_signed_paths = has_paths & (not self._is_nonnegative)

    def _balls(self) -> tuple[Array, Array, Array, Array]:
        """`magnitude` bounds the value of the automaton whose weights are the absolute values."""
        f = self._f
        tiny = np.finfo(Wide).smallest_subnormal
        is_small = len(f.alphabet) * f.n_states**2 <= 10**5 + 20 * sum(
            part.size for part in f.parts
        )
        if is_small and all(doubles is not None for doubles in self._doubles):
            arrays = [
                _wide_array(part, doubles)
                for part, doubles in zip(f.parts, self._doubles, strict=True)
            ]
            center = self._walk(arrays)
            sizes = center if self._is_nonnegative else self._walk([abs(a) for a in arrays])
            relative, absolute = self._relative(WIDE_FORMAT, 2), self._absolute(WIDE_FORMAT)
            magnitude = (sizes + absolute) * (1 + 2 * relative) * MARGIN
            return center, relative * magnitude + absolute, magnitude, sizes != 0
        center, sizes = (
            np.array(
                [list(map(to_wide, row)) for row in PathProducts(*g[:3])(self._words)], Wide
            ).reshape(-1, f.n_outputs)
            for g in (f, f.mapped(lambda part: part.map(abs)))
        )
        return (
            center,
            4 * WIDE_FORMAT.unit_roundoff * abs(center) + tiny,
            sizes * MARGIN + tiny,
            sizes != 0,
        )

    def _walk(self, arrays: list[Array]) -> Array:
        initial, *matrices, final = arrays
        columns = [np.asfortranarray(matrix) for matrix in matrices]  # as np.dot reads them
        vectors = np.repeat(initial, len(self._words), axis=0)
        for letters in self._columns:
            for a in set(letters.tolist()):
                chosen = (letters == a).nonzero()[0]
                vectors[chosen] = np.dot(vectors[chosen], columns[a])
        return self._in_given_order(np.dot(vectors, final))

    def _in_given_order(self, rows: Array) -> Array:
        return rows[np.argsort(self._order)]

    @cached_property
    def _is_nonnegative(self) -> bool:
        return self._f.is_nonnegative

    @cached_property
    def _log_sizes(self) -> tuple[Array, Array]:
        """For each part: the log of its largest absolute row sum, and the largest |log weight|."""
        norms, extremes = [], []
        for part, doubles in zip(self._f.parts, self._doubles, strict=True):
            if doubles is None:
                logs = np.array([float(arb(abs(x)).log()) for _, _, x in part.entries()])
            else:
                logs = np.log(abs(doubles[0]))
            starts = np.cumsum([0, *map(len, part.rows.values())])[:-1]
            norms.append(np.logaddexp.reduceat(logs, starts).max() if len(logs) else -1e6)
            extremes.append(abs(logs).max(initial=0))
        return np.array(norms) + 2.0**-30, np.array(extremes)

    def _factors(self, of_part: Array) -> Iterator[Array]:
        """A figure of each factor in turn, for the words that have such a factor."""
        yield np.full(len(self._words), of_part[0])
        for letters in self._columns:
            yield of_part[letters + 1]
        yield np.full(len(self._words), of_part[-1])

    def _relative(self, dtype: FloatFormat, per_weight: int) -> Array:
        """(1 + u)^K - 1, where K counts the roundings that one path's product can meet."""
        count = (self.lengths + 1) * (self._f.n_states + 2) + (self.lengths + 2) * per_weight + 1
        return np.expm1(count.astype(Wide) * dtype.unit_roundoff) * MARGIN

    def _absolute(self, dtype: FloatFormat) -> Array:
        """Underflow may replace any run of factors by an error, which the others then multiply."""
        slip = math.log(4 * (self._f.n_states + 2) ** 2) + dtype.least_exponent * math.log(2)
        exact, before = np.zeros(len(self._words)), np.zeros(len(self._words))
        error = np.full(len(self._words), -np.inf)
        for norms in self._factors(self._log_sizes[0]):
            m = len(norms)
            error[:m] = np.logaddexp(error[:m] + norms, slip + before[:m])
            exact[:m] += norms
            before[:m] = np.logaddexp(before[:m], np.logaddexp(exact[:m], error[:m]))
        bound = np.exp(self._in_given_order(error).astype(Wide))[:, None]
        return 2 * (bound + np.finfo(Wide).smallest_subnormal) * (1 + self._relative(dtype, 2))

    def _roundings_per_weight(self, dtype: FloatFormat) -> int:
        """Zero if the weights are numbers of the format; two allow for going through float64."""
        for doubles in self._doubles:
            if (
                doubles is None
                or doubles[1].any()
                or (np.ldexp(np.frexp(doubles[0])[0], dtype.digits) % 1).any()
            ):
                return 2
        return 0

    def allowed_error(self, dtype: FloatFormat) -> Array:
        relative = self._relative(dtype, self._roundings_per_weight(dtype))
        return np.nan_to_num(
            relative * self.magnitude + self._absolute(dtype), nan=np.inf, posinf=np.inf
        )

    def allowed_doubles(self, dtype: FloatFormat) -> Array:
        """`allowed_error`, rounded up to float64."""
        return np.nextafter(self.allowed_error(dtype).astype(float), np.inf)

    def allowed_log_error(self, dtype: FloatFormat, log_values: Array) -> Array:
        """For the natural logarithm of a positive value."""
        n, relative = self._f.n_states, self._relative(dtype, 2)
        reach = np.zeros(len(self._words))  # no logarithm along the way is larger
        for extremes in self._factors(self._log_sizes[1]):
            reach[: len(extremes)] += extremes + math.log(n + 1)
        reach = self._in_given_order(reach)[:, None]
        if not self._is_nonnegative:
            relative = relative * np.exp(np.log(self.magnitude) - log_values)
            reach = reach + abs(log_values)
        roundings = (self.lengths + 2) * (n + 2 + 2 * EXP_LOG_ULPS) * dtype.unit_roundoff
        in_logs = np.expm1(roundings) * (reach + 2 + 4 * EXP_LOG_ULPS)
        return np.where(relative < 1, (in_logs - np.log1p(-relative)) * MARGIN, np.inf)

    def may_overflow(self, dtype: FloatFormat) -> Array:
        """Whether the norms of some run of factors multiply to more than the format holds."""
        run, largest = np.zeros(len(self._words)), np.zeros(len(self._words))
        for norms in self._factors(self._log_sizes[0]):
            m = len(norms)
            run[:m] = np.maximum(run[:m], 0) + norms
            largest[:m] = np.maximum(largest[:m], run[:m])
        peak = self._in_given_order(largest)[:, None] + np.log1p(self._relative(dtype, 2))
        return peak >= dtype.max_exponent * math.log(2)


def _doubles(part: Matrix) -> tuple[Array, Array] | None:
    """Each nonzero entry as the sum of two doubles, or None if some entry is far out of range."""
    highs, lows = [], []
    for _, _, x in part.entries():
        p, q = int(x.p), int(x.q)
        if abs(p.bit_length() - q.bit_length()) > 900:
            return None
        a, b = (high := p / q).as_integer_ratio()
        highs.append(high)
        lows.append(0.0 if (a, b) == (p, q) else (p * b - a * q) / (q * b) or 5e-324)
    return np.array(highs), np.array(lows)


def _wide_array(part: Matrix, doubles: Any) -> Array:
    array = np.zeros(part.shape, Wide)
    rows = np.repeat(np.array(list(part.rows), int), list(map(len, part.rows.values())))
    columns = np.array([j for row in part.rows.values() for j in row], int)
    array[rows, columns] = doubles[0].astype(Wide) + doubles[1]
    return array
