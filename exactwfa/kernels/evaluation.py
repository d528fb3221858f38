"""Many products start * M_1 * ... * M_k * end at once, exactly.

Denominators are cleared, so the only gcd comes at the end. Each product is split in the middle:
halves have shorter entries than wholes, and far more of them are shared.
"""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import Any, TypeAlias

from flint import fmpq, fmpz

from exactwfa import progress
from exactwfa.arithmetic.halving import by_halves
from exactwfa.arithmetic.weights import ZERO, Scalar
from exactwfa.kernels.clearing import Cleared, cleared_dense, cleared_rows
from exactwfa.limits import MAX_VALUE_BITS, require_at_most
from exactwfa.linalg.matrix import Matrix, vector_times

Path: TypeAlias = tuple[Hashable, ...]  # names of factors

_BATCH, _LONG_PATH = 20_000, 64
_PLAIN_WORK = 400  # below this, clearing denominators costs more than it saves


class PathProducts:
    def __init__(self, start: Matrix, factors: Mapping[Any, Matrix], end: Matrix) -> None:
        self._start, self._matrices, self._end = start, factors, end
        self._n, self._width = end.shape

    @cached_property
    def _is_dense(self) -> bool:
        return _prefers_dense([self._start, self._end, *self._matrices.values()], self._n)

    @cached_property
    def _ends(self) -> list[Cleared]:
        clear = Matrix.cleared if self._is_dense else cleared_rows
        return [clear(self._start), clear(self._end)]

    @cached_property
    def _factor(self) -> Callable[[Hashable], Cleared]:
        matrices, clear = self._matrices, cleared_dense if self._is_dense else cleared_rows
        return cache(lambda name: clear(matrices[name]))

    def __call__(self, paths: Sequence[Path]) -> list[list[Scalar]]:
        """The row that each path gives. An unknown name raises KeyError."""
        if len(paths) == 1 and len(paths[0]) * (self._n**2 + 20) <= _PLAIN_WORK:
            row = self._start
            for name in paths[0]:
                row @= self._matrices[name]
            return (row @ self._end).lists()
        multiply = self._dense_rows if self._is_dense else self._sparse_rows
        rows = []
        for done in range(0, len(paths), _BATCH):
            progress.report(f"evaluated {done:,} of {len(paths):,} words")
            rows += multiply(paths[done : done + _BATCH])
        return rows

    def _dense_rows(self, paths: Sequence[Path]) -> list[list[Scalar]]:
        heads = [path[: len(path) // 2] for path in paths]
        tails = [path[: len(path) // 2 - 1 : -1] if len(path) > 1 else path for path in paths]
        lefts = self._walk(self._ends[0], heads, operator.mul)
        rights = self._walk(self._ends[1], tails, lambda column, matrix: matrix * column)
        rows = []
        for head, tail in zip(heads, tails, strict=True):
            (left, scale), (right, other_scale) = lefts[head], rights[tail]
            denominator = fmpq(scale * other_scale)
            rows.append([x / denominator for x in (left * right).entries()])
        return rows

    def _sparse_rows(self, paths: Sequence[Path]) -> list[list[Scalar]]:
        (start, start_scale), (end, end_scale) = self._ends
        vectors = self._walk((start.get(0, {}), start_scale), paths, vector_times)
        rows = {}
        for path, (vector, scale) in vectors.items():
            row, denominator = vector_times(vector, end), fmpq(scale * end_scale)
            rows[path] = [row[j] / denominator if j in row else ZERO for j in range(self._width)]
        return [rows[path] for path in paths]

    def _walk(
        self, start: Cleared, paths: Iterable[Path], times: Callable[[Any, Any], Any]
    ) -> dict[Path, Cleared]:
        """Depth first through the tree of the paths, so that only forks are remembered."""
        factor, results = self._factor, {}
        forks = [(*start, 0, list(set(paths)))]
        while forks:
            vector, scale, depth, group = forks.pop()
            if len(group) == 1:
                rest = list(map(factor, group[0][depth:]))
                if len(rest) > _LONG_PATH:
                    uses = Counter(group[0][depth:]).items()
                    bits = sum(count * _bits(self._matrices[name]) for name, count in uses)
                    require_at_most(MAX_VALUE_BITS, bits, "bits in the weights along a word")
                    scale *= math.prod(fmpz(factor(name)[1]) ** count for name, count in uses)
                    matrices = [matrix for matrix, _ in rest]
                    along = self._along_dense if self._is_dense else self._along_sparse
                    vector, rest = along(vector, matrices, times), []
                for matrix, denominator in rest:
                    vector, scale = times(vector, matrix), scale * denominator
                results[group[0]] = vector, scale
                continue
            branches: dict[Hashable, list[Path]] = {}
            for path in group:
                if len(path) == depth:
                    results[path] = vector, scale
                elif path[depth] in branches:
                    branches[path[depth]].append(path)
                else:
                    branches[path[depth]] = [path]
            for name, branch in branches.items():
                matrix, denominator = factor(name)
                forks.append((times(vector, matrix), scale * denominator, depth + 1, branch))
        return results

    def _along_dense(self, vector: Any, chain: list[Any], times: Callable[[Any, Any], Any]) -> Any:
        """A product tree for a long path: one by one, the time would grow as its square."""
        while len(chain) > 4 * self._n:
            known: dict[tuple[int, int], Any] = {}  # low in the tree, pairs recur
            pairs = []
            for left, right in zip(chain[::2], chain[1::2], strict=False):
                if (key := (id(left), id(right))) not in known:
                    known[key] = times(left, right)
                pairs.append(known[key])
            chain = pairs + chain[2 * len(pairs) :]
        return reduce(times, chain, vector)

    def _along_sparse(self, vector: Any, chain: list[Any], times: Callable[[Any, Any], Any]) -> Any:
        """Where only one state is live, its weight is put aside for a product tree."""
        aside = [fmpz(1)]
        for matrix in chain:
            if len(vector := times(vector, matrix)) == 1:
                [(state, weight)] = vector.items()
                aside.append(fmpz(weight) if type(weight) is int else weight)
                vector = {state: 1}
        common = by_halves(operator.mul, aside, 16)
        return {state: weight * common for state, weight in vector.items()}


def _bits(matrix: Matrix) -> int:
    """Roughly: of a few entries."""
    return max((x.height_bits() for _, _, x in matrix.some_entries(8)), default=0)


def _prefers_dense(matrices: Sequence[Matrix], n: int) -> bool:
    """FLINT passes over a zero some fifty times quicker than Python handles an entry."""
    if any(matrix.is_symbolic for matrix in matrices):
        return False
    size = sum(matrix.size for matrix in matrices[2:])
    capacity = n * n * len(matrices[2:])
    is_deterministic = n > 4 and all(
        matrix.size <= n and matrix.size == len(matrix.rows) for matrix in matrices[2:]
    )
    return 50 * size >= capacity > 0 and not is_deterministic
