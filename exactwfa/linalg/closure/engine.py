"""What every method of closure offers: the space, and the products that span it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from exactwfa.linalg.closure.subspace import Step, Subspace
from exactwfa.linalg.matrix import Matrix, common_field


class GaveUp(Exception):
    """This method cannot answer, or not within its budget. The next one should be tried."""


class Witness(NamedTuple):
    """Steps that end at a product v with v * right != 0."""

    steps: list[Step]
    is_least: bool  # known to be the earliest such product


class Engine:
    """The closure of the rows of `start` under `matrices`. Every answer is proven."""

    def __init__(self, start: Matrix, matrices: Sequence[Matrix]) -> None:
        self.start = start
        self.matrices = matrices
        self.field = common_field([start, *matrices])

    def space(self) -> Subspace:
        raise GaveUp

    def basis_steps(self, dimension: int, least: bool) -> list[Step]:
        """Products that are a basis of the space. If `least`, the first in breadth-first order."""
        raise GaveUp

    def witness(self, right: Matrix, least: bool) -> Witness | None:
        """None if the whole space times `right` is zero."""
        raise GaveUp
