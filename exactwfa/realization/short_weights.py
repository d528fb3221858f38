"""The Fliess construction in whichever of its two natural bases gives the shorter weights.

The states can be independent rows of the block, or independent columns. The weights are
coordinates in that basis, and on one side they are often thousands of times shorter: a
deterministic automaton has short coordinates by rows, and ratios of determinants by columns.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from exactwfa.automata.wfa import WFA
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.chooser import basis_steps, matrix_rank
from exactwfa.linalg.matrix import Matrix, common_field, positions
from exactwfa.linalg.solving.coordinates import coordinate_bits, coordinates
from exactwfa.realization.exact_block import ExactBlock


class _Side(NamedTuple):
    """The vectors of the states, and a function that gives those to be written in terms of them."""

    is_by_rows: bool
    basis: Matrix
    parts: Callable[[], list[Matrix]]


def from_features(block: ExactBlock) -> Representation | None:
    """For a block of an automaton, if the block has its rank; otherwise None.

    The block is F G, for the vectors F of the prefixes and G of the suffixes in a minimal
    automaton. G cancels from the coordinates of the rows, and F from those of the columns, so no
    entry of the block is needed. By Fliess's theorem, nothing is left to check.
    """
    source = block.source
    if not isinstance(source, WFA) or not source.representation.field.is_rational:
        return None
    height, width = block.shape
    if source.representation.is_large_and_sparse and source.n_states > height * width:
        return None  # its rank could cost far more than the block
    minimal = source.minimize()
    rank = source.rank()
    if not thresholds.SMALL_MINOR < rank <= min(height, width):
        return None
    forward, backward = ExactBlock(minimal, block.prefixes, block.suffixes).features
    if matrix_rank(forward) < rank or matrix_rank(backward) < rank:
        return None
    f = minimal.representation
    dual = f.transposed()
    side, parts = _shorter([_in_vectors(True, f, forward), _in_vectors(False, dual, backward.T)])
    whole = f if side.is_by_rows else dual
    result = whole.with_parts([*coordinates(side.basis, parts), side.basis @ whole.final])
    return result if side.is_by_rows else result.transposed()


def _in_vectors(is_by_rows: bool, f: Representation, vectors: Matrix) -> _Side:
    steps = basis_steps(vectors, [], f.n_states, least=False)
    basis = vectors.select(rows=positions(i for _, i in steps))
    return _Side(is_by_rows, basis, lambda: [f.initial, *(basis @ a for a in f.matrices)])


def from_values(block: ExactBlock) -> Representation | None:
    """An automaton (P[empty], A, S[empty]) with P S = H and P A S = H^a, as proven here.

    None leaves the block to the textbook method: if it is small or not rational, if the prime has
    hidden a part of its rank, or if there is no such automaton.
    """
    if min(block.shape) <= thresholds.SMALL_MINOR or not block.flat.field.is_rational:
        return None
    from exactwfa.linalg.closure.modular import closures  # small jobs need not load NumPy

    image = next(closures(block.flat, []))
    rows = [i for _, i in image.steps]
    columns = sorted(image.span.pivots.tolist())
    if len(rows) <= thresholds.SMALL_MINOR:
        return None
    values = _Values([block.flat, *map(block.shifted, block.source.alphabet)], rows, columns)
    if not common_field(values.matrices).is_rational:
        return None
    minor = block.flat.select(positions(rows), positions(columns))
    sides = (
        _Side(True, minor, values.parts),
        _Side(False, minor.T, lambda: values.transposed().parts()),
    )
    side, parts = _shorter(sides)
    left, *matrices = coordinates(side.basis, parts)
    if not (values if side.is_by_rows else values.transposed()).are_rebuilt_by(left, matrices):
        return None
    if side.is_by_rows:
        right = block.flat.select(rows=positions(rows))
        return block.automaton(left, matrices, right)
    right = left.T
    left = block.flat.select(columns=positions(columns))
    return block.automaton(left, [matrix.T for matrix in matrices], right)


class _Values(NamedTuple):
    """A block and its shifts, with the rows and columns of a nonsingular minor of the block."""

    matrices: list[Matrix]
    rows: list[int]
    columns: list[int]

    def transposed(self) -> _Values:
        return _Values([matrix.T for matrix in self.matrices], self.columns, self.rows)

    def parts(self) -> list[Matrix]:
        """Their coordinates in the minor are P, and the matrix of each symbol."""
        flat, *shifts = self.matrices
        rows = positions(self.rows)
        columns = positions(self.columns)
        return [flat.select(columns=columns), *(shift.select(rows, columns) for shift in shifts)]

    def are_rebuilt_by(self, left: Matrix, transitions: Sequence[Matrix]) -> bool:
        """Solving has settled the entries of the minor and its shifts. This checks the others."""
        flat, *shifts = self.matrices
        height, width = flat.shape
        rows = positions(self.rows)
        other_rows = positions(sorted(set(range(height)).difference(self.rows)))
        other_columns = positions(sorted(set(range(width)).difference(self.columns)))
        right = flat.select(rows, other_columns)
        for shift, matrix in zip(shifts, transitions, strict=True):
            if matrix @ right != shift.select(rows, other_columns):
                return False
        below = left.select(rows=other_rows)
        return not other_rows or all(
            below @ matrix.select(rows=rows) == matrix.select(rows=other_rows)
            for matrix in self.matrices
        )


def _shorter(sides: Sequence[_Side]) -> tuple[_Side, list[Matrix]]:
    """By one solve for each side. The sparser goes first, and wins at once if nothing grows."""
    tried = []
    for side in sorted(sides, key=lambda side: side.basis.nnz):
        parts = side.parts()
        bits = coordinate_bits(side.basis, parts)
        longest = max(x.height_bits() for _, _, x in side.basis.entries())
        if max(bits, default=0) <= longest + thresholds.LONG_WEIGHT:
            return side, parts
        tried.append((sum(bits), side, parts))
    _, side, parts = min(tried, key=lambda trial: trial[0])
    return side, parts
