"""Entropy, cross-entropy and Kullback-Leibler divergence, as proven enclosures."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.weights import ONE, ZERO, rounded_text, to_scalar
from exactwfa.automata.wfa import WFA, exact_values
from exactwfa.compression.distribution import (
    Distribution,
    Weights,
    as_given,
    is_positional,
    one_spelling,
    to_table,
)
from exactwfa.compression.table import Key, Table, exact_sum, fraction
from exactwfa.errors import InputError, require_choice
from exactwfa.kernels.algebra.linear import with_symbols
from exactwfa.kernels.construct import items
from exactwfa.kernels.representation import require_rational, require_scalar
from exactwfa.kernels.words import to_words

LN_2 = Enclosure(arb.const_log2)
INFINITY = Enclosure.of(math.inf)
NEARLY = fmpq(1, 10**6)  # how far rounding may have moved a total probability from 1


def entropy(p: Weights, *, unit: str = "bits") -> Enclosure:
    """The mean of -log p over p.

    Parameters
    ----------
    p : mapping or array_like
        Counts or probabilities, which are normalized.
    unit : {"bits", "nats"}

    Returns
    -------
    Enclosure

    Examples
    --------
    >>> entropy({"a": 2, "b": 1, "c": 1})
    Enclosure(3/2)
    """
    return table_entropy(to_table(p), unit)


def cross_entropy(p: Weights, q: Weights | WFA, *, unit: str = "bits") -> Enclosure:
    """The mean of -log q over p. It is infinite if q gives 0 to a word of p.

    Parameters
    ----------
    p, q, unit
        As for `kl`.

    Returns
    -------
    Enclosure

    Examples
    --------
    >>> cross_entropy({"a": 1, "b": 1}, {"a": "1/2", "b": "1/4"})
    Enclosure(3/2)
    """
    table, model = _aligned(p, q)
    terms = ((x, 1 / y) for x, y in _pairs(table, model))
    return _in_unit(_cross_entropy(table, model), terms, unit)


def kl(
    p: Weights, q: Weights | WFA, *, unit: str = "bits", singular: str = "infinite"
) -> Enclosure:
    """The Kullback-Leibler divergence: the sum of p log(p / q).

    Parameters
    ----------
    p : mapping or array_like
        Counts or probabilities, which are normalized.
    q : mapping, array_like or WFA
        Probabilities, which are not normalized: q may have mass outside the words of p. A total
        that exceeds 1 by up to 1e-6 is taken to be rounded, and is made 1.
    unit : {"bits", "nats"}
    singular : {"infinite", "ignore", "censor"}
        What to do if q gives 0 to a word of p. "ignore" leaves those terms out, which can make
        the sum negative. "censor" restricts p and q to their common words and normalizes both.

    Returns
    -------
    Enclosure

    Raises
    ------
    InputError
        If a weight is negative, or q adds up to more than 1.

    Examples
    --------
    >>> kl({"a": 1, "b": 1}, {"a": "1/2", "b": "1/8"})
    Enclosure(1)
    """
    require_choice(singular, ("infinite", "ignore", "censor"), "treatment of singular words")
    table, model = _aligned(p, q)
    if singular == "infinite":
        return table_kl(table, model, unit)
    if not (is_common := model.is_positive()).any():
        raise InputError("the two distributions have no word in common")
    rest, model = table.where(is_common).normalized(), model.where(is_common)
    if singular == "censor":
        return table_kl(rest, model.normalized(), unit)
    share = rest.total / table.total
    return table_kl(rest, replace(model, total=model.total * share), unit) * Enclosure.of(share)


def singular_mass(p: Weights, q: Weights | WFA) -> Fraction:
    """The probability under p of the words to which q gives 0.

    Parameters
    ----------
    p, q
        As for `kl`.

    Returns
    -------
    Fraction

    Examples
    --------
    >>> singular_mass({"a": 3, "b": 1}, {"a": 1})
    Fraction(1, 4)
    """
    return fraction(exact_sum([x for x, y in _pairs(*_aligned(p, q)) if not y]))


def escape_cost(p: Weights, q: Weights | WFA) -> Enclosure:
    """The mean bits for a word of p, if the words that q lacks get an escape code.

    Let there be n such words, of mass P. A flag costs H(P, 1 - P). Then the word costs -log2 q,
    or log2 n after the escape.

    Parameters
    ----------
    p, q
        As for `kl`.

    Returns
    -------
    Enclosure

    Examples
    --------
    >>> escape_cost({"a": 2, "x": 1, "y": 1}, {"a": 1})
    Enclosure(3/2)
    """
    pairs = list(_pairs(*_aligned(p, q)))
    lacking = [x for x, y in pairs if not y]
    mass = exact_sum(lacking)
    code = [(1 - mass) * y if y else mass / len(lacking) for _, y in pairs]
    return cross_entropy([x for x, _ in pairs], code)


def table_entropy(p: Table[Key], unit: str = "bits") -> Enclosure:
    terms = ((mass / p.total, p.total / x) for mass, x in zip(p.masses, p.levels, strict=True))
    return _in_unit(p.entropy_in_nats, terms, unit)


def table_kl(p: Table[Key], q: Table[Key], unit: str = "bits") -> Enclosure:
    """For two tables that list the same words in the same order."""
    terms = ((x, x / y) for x, y in _pairs(p, q))
    return _in_unit(_cross_entropy(p, q) - p.entropy_in_nats, terms, unit)


def _cross_entropy(p: Table[Key], q: Table[Key]) -> Enclosure:
    """Words that share their level in p and their level in q are counted together."""
    pairs, counts = np.unique(q.index * len(p.levels) + p.index, return_counts=True)
    masses = [ZERO] * len(q.levels)
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        j, i = divmod(pair, len(p.levels))
        masses[j] += p.levels[i] * count
    return q.mean_surprise(masses) if q.is_positive().all() else INFINITY


def _pairs(p: Table[Key], q: Table[Key]) -> Iterator[tuple[fmpq, fmpq]]:
    return ((x, y) for (_, x), (_, y) in zip(p.items(), q.items(), strict=True))


def _in_unit(nats: Enclosure, terms: Iterable[tuple[fmpq, fmpq]], unit: str) -> Enclosure:
    """The sum of weight * log(ratio). It is rational, in bits, if each ratio is a power of two."""
    require_choice(unit, ("bits", "nats"), "unit")
    if nats.is_infinite:
        return nats
    bits = ZERO
    for weight, ratio in terms:
        if ratio != fmpq(2) ** (exponent := floor_log2(ratio)):
            return nats if unit == "nats" else nats / LN_2
        bits += weight * exponent
    return Enclosure.of(bits) * LN_2 if unit == "nats" and bits else Enclosure.of(bits)


def _aligned(p: Weights, q: Weights | WFA) -> tuple[Table[Hashable], Table[Hashable]]:
    """p, and what q gives to the words of p."""
    if is_positional(p) and is_positional(q) and (m := len(items(p))) != (n := len(items(q))):
        raise InputError(f"p has {m} weights and q has {n}: they must be equally long")
    table = to_table(p)
    if isinstance(q, WFA):
        return table, _values_of(q, table.words)
    model = to_table(q) if isinstance(q, Distribution) else as_given(q)
    if not isinstance(q, Distribution):
        mass, is_array = exact_sum(model.masses), not isinstance(q, Mapping)
        model = replace(model, total=_divisor(mass, "Distribution.from_floats(q)", is_array))
    if model.words == table.words:
        return table, model
    place, keys = dict(zip(model.words, model.index.tolist(), strict=True)), table.words
    if not all(key in place for key in keys):  # perhaps "ab" here and ("a", "b") there
        place = {one_spelling(word): j for word, j in place.items()}
        keys = list(map(one_spelling, keys))
    index = np.array([place.get(key, len(model.levels)) for key in keys])
    return table, Table(table.words, index, [*model.levels, ZERO], model.total)


def _values_of(q: WFA, keys: list[Hashable]) -> Table[Hashable]:
    require_scalar(f := q.representation, "a divergence")
    require_rational(f, "a divergence")
    if not f.is_nonnegative:
        raise InputError("an automaton with negative weights is not known to be a distribution")
    words = to_words(keys)
    values = exact_values(WFA.from_representation(with_symbols(f, set().union(*words))), words)
    divisor = _divisor(to_scalar(q.component(0).total()), "q.normalize()")
    return Table(keys, np.arange(len(keys)), [x for [x] in values], divisor)


def _divisor(mass: fmpq, normalized: str, is_array: bool = False) -> fmpq:
    """The mass of q if only rounding keeps it from being 1, and otherwise 1.

    A mapping or an automaton may have a little mass elsewhere, but an array lists every outcome.
    """
    if mass > 1 + NEARLY:
        cause = f"q adds up to {rounded_text(mass, 20)}, which is more than 1"
        raise InputError(f"{cause}: to normalize it, pass {normalized}")
    return mass if mass > 1 or (is_array and mass >= 1 - NEARLY) else ONE
