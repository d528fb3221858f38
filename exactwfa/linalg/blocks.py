"""Matrices put together from blocks, and taken apart again."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import prod

from exactwfa.linalg import thresholds
from exactwfa.linalg.field import RATIONALS, Field
from exactwfa.linalg.matrix import Matrix, Rows, add_vector, common_field, positions

Placed = tuple[int, int, Matrix]  # with its top left corner

_THIN = 4  # rows or columns, up to which a matrix is put together as sparse whatever it holds


def from_blocks(shape: tuple[int, int], blocks: Sequence[Placed]) -> Matrix:
    """The blocks do not overlap. With none, the result is the rational zero matrix."""
    height, width = shape
    parts = [block for _, _, block in blocks]
    field = common_field(parts) if parts else RATIONALS
    enough = thresholds.FULL_SHARE * height * width
    could_be_full = min(shape) > _THIN and sum(prod(part.shape) for part in parts) > enough
    if could_be_full and sum(part.nnz for part in parts if part.is_full) > enough:
        lists = [[field.zero] * width for _ in range(height)]
        for top, left, block in blocks:
            for i, values in enumerate(block.lists(), top):
                lists[i][left : left + len(values)] = values
        return Matrix.from_lists(lists, width, field, nnz=sum(part.nnz for part in parts))
    rows: Rows = {}
    for top, left, block in blocks:
        for i, row in block.rows.items():
            moved = {left + j: x for j, x in row.items()} if left else row.copy()
            if top + i in rows:
                rows[top + i].update(moved)
            else:
                rows[top + i] = moved
    return Matrix(shape, rows, field)


def _offsets(parts: Sequence[Matrix], axis: int) -> list[int]:
    """Where each part starts along an axis, and then where the last one ends."""
    return [0, *accumulate(part.shape[axis] for part in parts)]


def vstack(parts: Sequence[Matrix], width: int) -> Matrix:
    tops = _offsets(parts, 0)
    return from_blocks((tops[-1], width), [(tops[i], 0, part) for i, part in enumerate(parts)])


def hstack(parts: Sequence[Matrix], height: int) -> Matrix:
    lefts = _offsets(parts, 1)
    return from_blocks((height, lefts[-1]), [(0, lefts[i], part) for i, part in enumerate(parts)])


def block_diagonal(parts: Sequence[Matrix]) -> Matrix:
    tops = _offsets(parts, 0)
    lefts = _offsets(parts, 1)
    return from_blocks((tops[-1], lefts[-1]), list(zip(tops, lefts, parts, strict=False)))


def hsplit(matrix: Matrix, widths: Sequence[int]) -> list[Matrix]:
    """The inverse of `hstack`."""
    lefts = [0, *accumulate(widths)]
    if matrix.is_full:
        spans = map(range, lefts, lefts[1:])
        return [matrix.select(columns=positions(span)) for span in spans]
    parts: list[Rows] = [{} for _ in widths]
    for i, j, x in matrix.entries():
        part = bisect_right(lefts, j) - 1
        parts[part].setdefault(i, {})[j - lefts[part]] = x
    shapes = [(matrix.shape[0], width) for width in widths]
    return [Matrix(shape, rows, matrix.field) for shape, rows in zip(shapes, parts, strict=True)]


def matrix_sum(terms: Sequence[Matrix], shape: tuple[int, int], field: Field = RATIONALS) -> Matrix:
    """`field` is needed only for a sum with no terms."""
    if not terms:
        return Matrix.zeros(*shape, field)
    if all(term.is_full for term in terms):
        return sum(terms[1:], terms[0])
    rows: Rows = {}
    for term in terms:
        for i, row in term.rows.items():
            if i in rows:
                add_vector(rows[i], row)
            else:
                rows[i] = row.copy()
    return Matrix(shape, {i: row for i, row in rows.items() if row}, common_field(terms))
