"""Many products start * M_1 * ... * M_k * end at once, exactly.

Denominators are cleared, so the only gcd comes at the end, and paths that start alike share their
work. There are three routes: FLINT's rational matrices, dense matrices modulo a prime, and sparse
vectors. Dense matrices over a number field are written out over the rationals, if that fits in
memory. Each route for rationals is at least three times faster on the models that it is there for:
see `python -m benchmarks routes`.
"""

from __future__ import annotations

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, reduce
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_mat

from exactwfa import progress
from exactwfa.arithmetic.algebraic_numbers import element
from exactwfa.arithmetic.halving import by_halves
from exactwfa.arithmetic.weights import Scalar
from exactwfa.kernels.words import Symbol, Word
from exactwfa.limits import MAX_BITS, MAX_VALUE_BITS, require_at_most, require_room
from exactwfa.linalg import thresholds
from exactwfa.linalg.export import flat_entries
from exactwfa.linalg.field import AlgebraicNumbers
from exactwfa.linalg.matrix import (
    Matrix,
    Rows,
    common_field,
    have_unrelated_denominators,
    vector_times,
)
from exactwfa.linalg.products.shared_denominator import advanced, shared_denominator
from exactwfa.linalg.restriction import over_rationals, rational_coordinates

Numerators: TypeAlias = Any  # by the route: a FLINT matrix, a `Matrix`, or a sparse vector or rows
Cleared: TypeAlias = tuple[Numerators, fmpz | int]  # with their common denominator
Times: TypeAlias = Callable[[Numerators, Numerators], Numerators]
Evaluate: TypeAlias = Callable[[Sequence[Word]], list[list[Scalar]]]

_BATCH = 20_000  # paths at once, between two reports of progress
_LEAF_WEIGHTS = 16  # up to which a product tree multiplies from left to right


def path_products(start: Matrix, factors: Mapping[Symbol, Matrix], end: Matrix) -> Evaluate:
    field = common_field([start, *factors.values(), end])
    fits = len(factors) * (start.shape[1] * field.degree) ** 2 <= thresholds.DENSE_CELLS
    if not (isinstance(field, AlgebraicNumbers) and fits and _are_large_and_full(factors.values())):
        return PathProducts(start, factors, end)
    rational = PathProducts(
        rational_coordinates(start, field),
        {a: over_rationals(x, field) for a, x in factors.items()},
        over_rationals(end, field),
    )
    d = field.degree

    def gathered(coordinates: list[Scalar]) -> list[Scalar]:
        polynomials = (fmpq_poly(coordinates[k : k + d]) for k in range(0, len(coordinates), d))
        return [element(field.numbers, polynomial) for polynomial in polynomials]

    return lambda paths: list(map(gathered, rational(paths)))


class PathProducts:
    def __init__(self, start: Matrix, factors: Mapping[Symbol, Matrix], end: Matrix) -> None:
        self._matrices = factors
        self._field = common_field([start, *factors.values(), end])
        self._n, self._width = end.shape
        self._height = start.shape[0]
        self._is_dense = self._field.is_rational and _suits_flint(list(factors.values()), self._n)
        clear = _cleared_dense if self._is_dense else _cleared_rows
        self._multiply = self._dense_rows if self._is_dense else self._sparse_rows
        if self._field.modulus and _are_large_and_full(factors.values()):
            clear = _as_it_is
            self._multiply = self._residue_rows
        self._start = clear(start)
        self._end = clear(end)
        self._factor = cache(lambda name: clear(factors[name]))
        self._has_rational_vectors = common_field([start, *factors.values()]).is_rational
        self._may_spread = not self._is_dense and any(x.nnz > len(x.rows) for x in factors.values())

    def __call__(self, paths: Sequence[Word]) -> list[list[Scalar]]:
        """The entries that each path gives, row after row. An unknown name raises KeyError."""
        rows: list[list[Scalar]] = []
        batch = self._dense_batch(paths) if self._is_dense and len(paths) > 1 else _BATCH
        for done in range(0, len(paths), batch):
            progress.report(f"evaluated {done:,} of {len(paths):,} words")
            rows += self._multiply(paths[done : done + batch])
        return rows

    def _dense_batch(self, paths: Sequence[Word]) -> int:
        """How many paths to take at once, so that their vectors fit in a part of the memory."""
        bits = max(matrix.bits for matrix in self._matrices.values())
        lengths = list(map(len, paths))
        values = len(paths) * self._height * self._width
        require_room(values, bits * sum(lengths) // len(paths), "values of the words")
        return min(_BATCH, 1 + MAX_BITS // (1 + 4 * self._n * bits * max(lengths)))

    def _dense_rows(self, paths: Sequence[Word]) -> Iterable[list[Scalar]]:
        """From both ends: halves have shorter entries than wholes, and more of them are shared."""
        heads = [path[: len(path) // 2] for path in paths]
        tails = [path[len(path) // 2 :][::-1] for path in paths]
        lefts = self._walk(self._start, heads, operator.mul)
        rights = self._walk(self._end, tails, lambda column, matrix: matrix * column)
        for (left, scale), (right, other_scale) in zip(lefts, rights, strict=True):
            denominator = fmpq(scale * other_scale)
            yield [x / denominator for x in (left * right).entries()]

    def _residue_rows(self, paths: Sequence[Word]) -> Iterable[list[Scalar]]:
        end, _ = self._end
        for left, _ in self._walk(self._start, paths, operator.matmul):
            yield flat_entries(left @ end)

    def _sparse_rows(self, paths: Sequence[Word]) -> Iterable[list[Scalar]]:
        start, start_scale = self._start
        end, end_scale = self._end
        zero = self._field.zero
        rows: list[list[Scalar]] = [[] for _ in paths]
        for i in range(self._height):
            walked = self._walk((start.get(i, {}), start_scale), paths, vector_times)
            for row, (vector, scale) in zip(rows, walked, strict=True):
                sums = vector_times(vector, end)
                denominator = self._field.from_integer(scale * end_scale)
                row += [sums[j] / denominator if j in sums else zero for j in range(self._width)]
        return rows

    def _walk(self, start: Cleared, paths: Sequence[Word], times: Times) -> list[Cleared]:
        """Depth first through the tree of the paths, so that only forks are remembered."""
        results = {}
        forks = [(*start, 0, list(set(paths)))]
        while forks:
            vector, scale, depth, group = forks.pop()
            if len(group) == 1:
                results[group[0]] = self._along(vector, scale, group[0][depth:], times)
                continue
            branches = defaultdict(list)
            for path in group:
                if len(path) == depth:
                    results[path] = vector, scale
                else:
                    branches[path[depth]].append(path)
            for name, branch in branches.items():
                matrix, denominator = self._factor(name)
                forks.append((times(vector, matrix), scale * denominator, depth + 1, branch))
        return [results[path] for path in paths]

    def _along(self, vector: Numerators, scale: fmpz | int, path: Word, times: Times) -> Cleared:
        if not self._field.contains_rationals:  # weights stay short, and nothing was cleared
            return reduce(times, (self._factor(name)[0] for name in path), vector), scale
        if len(path) > thresholds.LONG_WORD:
            return self._along_many(vector, scale, path, times)
        for done, (matrix, denominator) in enumerate(map(self._factor, path)):
            if (
                done == thresholds.SPREADING_WORD
                and self._may_spread
                and len(vector) >= thresholds.WIDE_VECTOR
            ):
                return self._along_many(vector, scale, path[done:], times)
            vector = times(vector, matrix)
            scale *= denominator
        return vector, scale

    def _along_many(
        self, vector: Numerators, scale: fmpz | int, path: Word, times: Times
    ) -> Cleared:
        """Factor by factor, the time would grow as the square of the length."""
        uses = Counter(path).items()
        bits = sum(count * self._matrices[name].bits // 2 for name, count in uses)
        require_at_most(MAX_VALUE_BITS, bits, "bits in the weights along a word")
        scale *= math.prod(fmpz(self._factor(name)[1]) ** count for name, count in uses)
        chain = [self._factor(name)[0] for name in path]
        if not self._is_dense:
            vector, divisor = _along_sparse(vector, chain, self._adds_fractions(path))
            return vector, scale * divisor
        held = self._n**2 if len(chain) > thresholds.TREE_LENGTH * self._n else self._n
        require_room(held, bits, "weights along a word")
        while len(chain) > thresholds.TREE_LENGTH * self._n:
            chain = _multiplied_in_pairs(chain, times)
        return reduce(times, chain, vector), scale

    def _adds_fractions(self, path: Word) -> bool:
        """Whether paths can meet, on rows whose denominators were too unlike to be cleared."""
        if not (self._may_spread and self._has_rational_vectors):
            return False
        return any(_holds_fractions(self._factor(name)[0]) for name in set(path))


def _holds_fractions(rows: Rows) -> bool:
    first_row = next(iter(rows.values()), {})
    return type(next(iter(first_row.values()), 0)) is fmpq


def _multiplied_in_pairs(chain: list[Numerators], times: Times) -> list[Numerators]:
    """Neighbours recur in a long word, and each distinct pair is multiplied once."""
    known = {}
    pairs = []
    for left, right in zip(chain[::2], chain[1::2], strict=False):
        key = (id(left), id(right))
        if key not in known:
            known[key] = times(left, right)
        pairs.append(known[key])
    unpaired = chain[2 * len(pairs) :]
    return pairs + unpaired


def _along_sparse(vector: Numerators, chain: list[Numerators], adds_fractions: bool) -> Cleared:
    """Where only one state is live, its weight is put aside for a product tree."""
    aside = [fmpz(1)]
    divisor = fmpz(1)
    matrices = iter(chain)
    for matrix in matrices:
        vector = vector_times(vector, matrix)
        if len(vector) == 1:
            [(state, weight)] = vector.items()
            aside.append(fmpz(weight) if type(weight) is int else weight)
            vector = {state: 1}
        elif adds_fractions:
            shared = shared_denominator(vector)
            if shared:  # `advanced` takes further matrices from the same iterator
                vector, divisor = advanced(vector, shared, matrices)
    common = by_halves(operator.mul, aside, _LEAF_WEIGHTS)
    return {state: weight * common for state, weight in vector.items()}, divisor


def _suits_flint(matrices: Sequence[Matrix], n: int) -> bool:
    is_deterministic = all(x.nnz <= n and x.nnz == len(x.rows) for x in matrices)
    if is_deterministic and n > thresholds.DENSE_EVALUATION:
        return False  # a sparse vector never grows
    size = sum(matrix.nnz for matrix in matrices)
    return size > thresholds.DENSE_EVALUATION_SHARE * n * n * len(matrices)


def _are_large_and_full(matrices: Iterable[Matrix]) -> bool:
    return any(matrix.is_full and matrix.nnz > thresholds.SMALL_MATRIX for matrix in matrices)


def _as_it_is(matrix: Matrix) -> Cleared:
    return matrix, 1


def _cleared_rows(matrix: Matrix) -> Cleared:
    """Rows of Python integers where the denominators allow it."""
    if not matrix.field.is_rational or have_unrelated_denominators(
        x for _, _, x in matrix.entries()
    ):
        return matrix.rows, 1
    common = math.lcm(*{int(x.q) for _, _, x in matrix.entries()})
    rows = {i: {j: int((x * common).p) for j, x in row.items()} for i, row in matrix.rows.items()}
    return rows, common


def _cleared_dense(matrix: Matrix) -> Cleared:
    height, width = matrix.shape
    if type(matrix.cleared[0]) is fmpz_mat or height != width or 2 * matrix.nnz < height * width:
        return matrix.cleared
    rows = [fmpq_mat([row]).numer_denom() for row in matrix.lists()]
    common = math.lcm(*(int(q) for _, q in rows))
    scales = fmpz_mat(height, height)
    for i, (_, q) in enumerate(rows):
        scales[i, i] = common // q
    return _Factored(scales, fmpz_mat([row.entries() for row, _ in rows])), common


class _Factored:
    """A long diagonal times short integers. Where each row has a denominator of its own, as after
    normalizing counts, their product would be long in every entry."""

    def __init__(self, diagonal: fmpz_mat, integers: fmpz_mat) -> None:
        self._diagonal = diagonal
        self._integers = integers

    def __mul__(self, right: Numerators) -> Numerators:
        return self._diagonal * (self._integers * right)

    def __rmul__(self, left: Numerators) -> Numerators:
        return left * self._diagonal * self._integers
