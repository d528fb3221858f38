"""Check the p and q of a divergence, match their words, and decide what q is divided by."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import ONE, ZERO, rounded_text, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information import word_scores
from exactwfa.compression.information.distribution import (
    Distribution,
    Weights,
    as_given,
    is_positional,
    one_spelling,
    to_table,
)
from exactwfa.compression.information.paths import Paths
from exactwfa.compression.information.table import Table, exact_sum, listed
from exactwfa.compression.information.table_divergences import (
    probability_pairs,
)
from exactwfa.errors import DivergenceError, InputError, to_count
from exactwfa.kernels.analysis.probabilistic import never_stops
from exactwfa.kernels.analysis.rounded_totals import has_rounded_total, is_rounded
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_rational, require_scalar
from exactwfa.kernels.words import to_words
from exactwfa.limits import MAX_PREFIXES, require_at_most


def require_equal_lengths(p: object, q: object) -> None:
    if not (is_positional(p) and is_positional(q)):
        return
    m, n = len(items(p)), len(items(q))
    if m != n:
        raise InputError(f"p has {m} weights and q has {n}: they must be equally long")


def aligned(p: Weights, q: Weights | WFA) -> tuple[Table[Hashable], Table[Hashable]]:
    """p, and what q gives to the words of p."""
    require_equal_lengths(p, q)
    table = to_table(p)
    if isinstance(q, WFA):
        paths = paths_of(q, may_be_zero=True)
        mass = to_scalar(q.component(0).total())
        values = values_of(paths.f, table.words, ONE)
        is_whole = has_rounded_total(paths.f, paths.total) or is_copy_of(p, table, values, mass)
        return table, replace(values, total=_divisor(mass, is_whole, "q.normalize()"))
    if isinstance(q, Distribution):
        return table, _on_words_of(table, to_table(q))
    model = as_given(q)
    values = _on_words_of(table, model)
    mass = exact_sum(model.masses)
    is_whole = is_rounded(mass, model.levels) or is_copy_of(p, table, values, mass)
    return table, replace(values, total=_divisor(mass, is_whole, "Distribution.from_floats(q)"))


def is_copy_of(p: Weights, table: Table[Hashable], values: Table[Hashable], mass: fmpq) -> bool:
    """Whether q, which has these values on the words of p and this mass, is p as it was given."""
    if isinstance(p, Distribution) or mass != table.total:
        return False
    return all(x * mass == y for x, y in probability_pairs(table, values))


def _on_words_of(table: Table[Hashable], model: Table[Hashable]) -> Table[Hashable]:
    if model.words == table.words:
        return model
    place = dict(zip(model.words, model.index.tolist(), strict=True))
    keys = table.words
    if not all(key in place for key in keys):  # perhaps "ab" here and ("a", "b") there
        place = {one_spelling(word): j for word, j in place.items()}
        keys = list(map(one_spelling, keys))
    # A word that the model lacks gets a further level, which is 0.
    index = np.array([place.get(key, len(model.levels)) for key in keys])
    return Table(table.words, index, [*model.levels, ZERO], model.total)


def values_of(f: Representation, keys: list[Hashable], total: fmpq) -> Table[Hashable]:
    return listed(keys, word_scores.values(f, to_words(keys)), total)


def paths_of(f: WFA, *, may_be_zero: bool = False) -> Paths:
    g = f.representation
    require_scalar(g, "a divergence")
    require_rational(g, "a divergence")
    g = trim(g)
    if not g.is_nonnegative:
        cause = "an automaton with negative weights is not known to be a distribution"
        raise InputError(f"{cause}; for a learned model, see exactwfa.learning.Repaired")
    if not (g.n_states or may_be_zero):
        raise InputError("a distribution needs a word of positive weight")
    if never_stops(g):  # its sum diverges, or is finite only by the rounding of its rows
        cause = "this is a process that never stops, so it has no distribution over whole sequences"
        raise DivergenceError(f"{cause}; if its values are counts, pass f.normalize()")
    return Paths(g)


def is_process(f: WFA) -> bool:
    require_rational(f.representation, "a divergence")
    g = trim(f.representation)
    return g.is_nonnegative and never_stops(g)


def checked_work(work: int | None) -> int | None:
    if work is not None:
        require_at_most(MAX_PREFIXES, to_count(work, "the work", 1), "prefixes to examine")
    return work


def automaton_divisor(q: Paths, is_copy: Callable[[], bool]) -> Enclosure:
    """As `_divisor`, where the total may be known only as an enclosure."""
    if has_rounded_total(q.f, q.total) or is_copy():
        return q.total
    return Enclosure.of(_divisor(to_scalar(q.total.lower), False, "q.normalize()"))


def _divisor(mass: fmpq, is_whole: bool, normalized: str) -> fmpq:
    """The mass of q if q is a whole distribution. Otherwise 1: q has the rest elsewhere."""
    if is_whole:
        return mass
    if mass > 1:
        cause = f"q adds up to {rounded_text(mass, 20)}, which is more than 1"
        raise InputError(f"{cause}: to normalize it, pass {normalized}")
    return ONE
