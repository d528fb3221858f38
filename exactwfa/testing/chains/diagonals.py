"""Factors of which most are diagonal, as the scores of a tagger are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from exactwfa.testing.bounds.factors import Factors
from exactwfa.testing.bounds.scaled import Indices, Scaled
from exactwfa.testing.chains.trellis import Block, to_factors


@dataclass(frozen=True)
class WithDiagonals(Factors):
    """The matrices from the number `first_diagonal` on are diagonal, and are held as vectors."""

    first_diagonal: int = 0

    @staticmethod
    def of(blocks: Sequence[Block], diagonals: Scaled) -> WithDiagonals:
        count, n = diagonals.mantissa.shape
        last = Block(np.arange(n), np.arange(n), diagonals)
        factors = to_factors([*blocks, last], n, parts=1)
        return WithDiagonals(**_fields(factors), first_diagonal=factors.count - count)

    def times(self, rows: Scaled, which: Indices) -> Scaled:
        is_diagonal = which >= self.first_diagonal
        if is_diagonal.all():
            return rows * self._diagonals[which - self.first_diagonal]
        if not is_diagonal.any():
            return self._others.times(rows, which)
        images = Scaled.zeros(*rows.mantissa.shape)
        for chosen in is_diagonal, ~is_diagonal:
            images[chosen] = self.times(rows[chosen], which[chosen])
        return images

    @cached_property
    def _diagonals(self) -> Scaled:
        chosen = self.numbers >= self.first_diagonal
        table = Scaled.zeros(self.count - self.first_diagonal, self.size)
        table[self.numbers[chosen] - self.first_diagonal, self.rows[chosen]] = self.weights[chosen]
        return table

    @cached_property
    def _others(self) -> Factors:
        chosen = self.numbers < self.first_diagonal
        return replace(
            Factors(**_fields(self)),
            count=self.first_diagonal,
            numbers=self.numbers[chosen],
            rows=self.rows[chosen],
            columns=self.columns[chosen],
            weights=self.weights[chosen],
            is_copy=False,
        )


def _fields(factors: Factors) -> dict[str, Any]:
    return {field.name: getattr(factors, field.name) for field in fields(Factors)}
