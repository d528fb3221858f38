"""Matrices put together from blocks, and taken apart again."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import prod

from exactwfa.arithmetic.weights import ONE, ZERO
from exactwfa.linalg.matrix import Matrix, Rows, add_multiple, positions

Placed = tuple[int, int, Matrix]  # with its top left corner


def from_blocks(shape: tuple[int, int], blocks: Sequence[Placed]) -> Matrix:
    """The blocks do not overlap."""
    height, width = shape
    held = sum([prod(block.shape) for _, _, block in blocks if block.is_only_dense])
    if 4 * held > height * width:
        flat = [ZERO] * (height * width)
        for top, left, block in blocks:
            place = top * width + left
            for values in block.lists():
                flat[place : place + len(values)] = values
                place += width
        return Matrix.from_flat(shape, flat)
    rows: Rows = {}
    for top, left, block in blocks:
        for i, row in block.rows.items():
            moved = {left + j: x for j, x in row.items()} if left else row.copy()
            if top + i in rows:
                rows[top + i].update(moved)
            else:
                rows[top + i] = moved
    return Matrix(shape, rows)


def vstack(parts: Sequence[Matrix], width: int) -> Matrix:
    blocks, top = [], 0
    for part in parts:
        blocks.append((top, 0, part))
        top += part.shape[0]
    return from_blocks((top, width), blocks)


def hstack(parts: Sequence[Matrix], height: int) -> Matrix:
    blocks, left = [], 0
    for part in parts:
        blocks.append((0, left, part))
        left += part.shape[1]
    return from_blocks((height, left), blocks)


def hsplit(matrix: Matrix, widths: Sequence[int]) -> list[Matrix]:
    """The inverse of `hstack`."""
    lefts = [0, *accumulate(widths)]
    if matrix.is_only_dense:
        spans = map(range, lefts, lefts[1:])
        return [matrix.select(columns=positions(span)) for span in spans]
    parts: list[Rows] = [{} for _ in widths]
    for i, j, x in matrix.entries():
        part = bisect_right(lefts, j) - 1
        parts[part].setdefault(i, {})[j - lefts[part]] = x
    return [Matrix((matrix.shape[0], w), rows) for w, rows in zip(widths, parts, strict=True)]


def block_diagonal(parts: Sequence[Matrix]) -> Matrix:
    blocks, top, left = [], 0, 0
    for part in parts:
        blocks.append((top, left, part))
        top, left = top + part.shape[0], left + part.shape[1]
    return from_blocks((top, left), blocks)


def matrix_sum(terms: Sequence[Matrix], shape: tuple[int, int]) -> Matrix:
    if terms and all(term.is_full for term in terms):
        return sum(terms[1:], terms[0])
    rows: Rows = {}
    for term in terms:
        for i, row in term.rows.items():
            if i in rows:
                add_multiple(rows[i], ONE, row)
            else:
                rows[i] = row.copy()
    return Matrix(shape, {i: row for i, row in rows.items() if row})
