"""Entropy and divergences of finite tables that list the same words."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import ZERO
from exactwfa.compression.information.results import InfiniteDivergence
from exactwfa.compression.information.table import Key, Table
from exactwfa.compression.information.units import in_unit


def table_entropy(p: Table[Key], unit: str = "bits") -> Enclosure:
    terms = ((mass / p.total, p.total / x) for mass, x in zip(p.masses, p.levels, strict=True))
    return in_unit(p.entropy_in_nats, terms, unit)


def table_kl(p: Table[Key], q: Table[Key], unit: str = "bits") -> Enclosure:
    """For two tables that list the same words in the same order."""
    terms = ((x, x / y) for x, y in probability_pairs(p, q))
    nats = _cross_entropy(p, q)
    return in_unit(nats if nats.is_infinite else nats - p.entropy_in_nats, terms, unit)


def table_cross_entropy(p: Table[Key], q: Table[Key], unit: str) -> Enclosure:
    return in_unit(_cross_entropy(p, q), ((x, 1 / y) for x, y in probability_pairs(p, q)), unit)


def _cross_entropy(p: Table[Key], q: Table[Key]) -> Enclosure:
    """Words that share their level in p and their level in q are counted together."""
    # One integer stands for each pair of levels, so that NumPy can count the pairs.
    pairs, counts = np.unique(q.index * len(p.levels) + p.index, return_counts=True)
    masses = [ZERO] * len(q.levels)
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        j, i = divmod(pair, len(p.levels))
        masses[j] += p.levels[i] * count
    is_positive = q.is_positive()
    if is_positive.all():
        return q.mean_surprise(masses)
    return InfiniteDivergence(p.words[is_positive.argmin()])


def probability_pairs(p: Table[Key], q: Table[Key]) -> Iterator[tuple[fmpq, fmpq]]:
    return zip(p.probabilities(), q.probabilities(), strict=True)
