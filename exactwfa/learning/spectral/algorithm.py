"""Algorithm 1 of Rabusseau, Balle and Pineau, Multitask Spectral Learning of WFAs (2017).

It is written once, on arrays of floats, of mpmath numbers or of Fractions. What differs is only
how a matrix is truncated to a given rank.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactwfa.automata.wfa import WFA
from exactwfa.learning.hankel.samples import Array
from exactwfa.types import Symbol

_EPSILON = 2.0**-52  # of float64
_NEGLIGIBLE_SQUARE = 1e-12  # relative to the largest; below it, an eigenvalue is mostly rounding


class Truncation(NamedTuple):
    """A basis U of the leading column space of H, with U^+ and H^+ U."""

    basis: Array
    coordinates: Array
    solved: Array
    singular_values: Array

    def leading(self, rank: int) -> Truncation:
        """A lower rank needs no second decomposition."""
        basis, coordinates, solved, values = self
        return Truncation(basis[:, :rank], coordinates[:rank], solved[:, :rank], values)


class Arrays(NamedTuple):
    initial: Array
    transitions: Array
    final: Array

    def leading(self, rank: int) -> Arrays:
        """What `joint_automaton` gives on the leading part of its truncation."""
        return Arrays(self.initial[:rank], self.transitions[:, :rank, :rank], self.final[:rank])

    def component(self, task: int) -> Arrays:
        return self._replace(final=self.final[:, task])

    def automaton(self, symbols: Sequence[Symbol]) -> WFA:
        transitions = dict(zip(symbols, self.transitions, strict=True))
        return WFA.from_floats(self.initial, transitions, self.final)


def joint_automaton(truncation: Truncation, shifted: Array, ends: Array) -> Arrays:
    """Steps 1 and 2. `shifted` has the flattened shifts one above another, and may be sparse;
    `ends` has each task's column of the empty suffix. Row 0 is the empty prefix."""
    basis, coordinates, solved, _ = truncation
    images = (shifted @ solved).reshape(shifted.shape[0] // len(basis), *basis.shape)
    return Arrays(basis[0], coordinates @ images, coordinates @ ends)


def projected(joint: Arrays, whole: Truncation, own: Truncation, task: int) -> Arrays:
    """Steps 3 and 4: onto the space of one task."""
    down = own.coordinates @ whole.basis
    up = whole.coordinates @ own.basis
    return Arrays(joint.initial @ up, down @ joint.transitions @ up, down @ joint.final[:, task])


def float_truncation(matrix: Array, rank: int) -> Truncation:
    """Directions in which the matrix is zero up to rounding get no weight."""
    u, values, vt = np.linalg.svd(matrix, full_matrices=False)
    is_real = values[:rank] > values[0] * max(matrix.shape) * _EPSILON
    inverses = np.divide(1, values[:rank], out=np.zeros(len(is_real)), where=is_real)
    return Truncation(u[:, :rank], u[:, :rank].T, vt[:rank].T * inverses, values)


def gram_truncation(matrix: Array, rank: int) -> Truncation:
    """Several times quicker, and good to half the digits: plenty for counts from a sample."""
    squares, vectors = np.linalg.eigh(matrix @ matrix.T)
    # eigh lists the smallest first, and rounding may make them negative.
    squares = squares[::-1].clip(0)
    basis = vectors[:, ::-1][:, :rank]
    squares[squares <= squares[0] * _NEGLIGIBLE_SQUARE] = 0
    inverses = np.divide(1, squares[:rank], out=np.zeros(basis.shape[1]), where=squares[:rank] > 0)
    return Truncation(basis, basis.T, matrix.T @ (basis * inverses), np.sqrt(squares))
