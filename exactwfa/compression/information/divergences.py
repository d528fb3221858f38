"""Entropy, cross-entropy and Kullback-Leibler divergence, as proven enclosures."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ONE, ZERO, rounded_text, to_fraction, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information import automaton_divergences, word_scores
from exactwfa.compression.information.distribution import (
    Distribution,
    Weights,
    as_distribution,
    as_given,
    is_positional,
    one_spelling,
    to_table,
)
from exactwfa.compression.information.paths import LN_2, Paths
from exactwfa.compression.information.results import InfiniteDivergence, Interval
from exactwfa.compression.information.table import Key, Table, exact_sum, listed
from exactwfa.errors import DivergenceError, InputError, require_choice, to_count
from exactwfa.kernels.analysis.probabilistic import never_stops
from exactwfa.kernels.analysis.rounded_totals import has_rounded_total, is_rounded
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_rational, require_scalar
from exactwfa.kernels.words import to_words
from exactwfa.limits import MAX_PREFIXES, require_at_most
from exactwfa.linalg.balls import ball_sum

INFINITY = Enclosure.of(math.inf)


def entropy(p: Weights | WFA, *, unit: str = "bits", work: int | None = None) -> Enclosure:
    """The mean of -log p over p, per sequence: for a whole word, not for each of its symbols.

    Parameters
    ----------
    p : mapping, array_like or WFA
        Counts or probabilities, which are normalized.
    unit : {"bits", "nats"}
    work : int, optional
        How many prefixes are examined where an automaton is not deterministic. By default, as
        many as take about a second.

    Returns
    -------
    Enclosure
        For automata it is as sharp as asked if p is deterministic, and otherwise an `Interval`.

    Examples
    --------
    >>> entropy({"a": 2, "b": 1, "c": 1})
    Enclosure(3/2)
    >>> entropy(WFA([1], {"a": [["1/2"]]}, ["1/2"]))
    Enclosure(2)
    """
    if isinstance(p, WFA):
        return _from_bits(automaton_divergences.entropy(_paths(p), _checked(work)), unit)
    return table_entropy(to_table(p), unit)


def cross_entropy(
    p: Weights | WFA, q: Weights | WFA, *, unit: str = "bits", work: int | None = None
) -> Enclosure:
    """The mean of -log q over p, per sequence. It is infinite if q gives 0 to a word of p.

    Parameters
    ----------
    p, q, unit, work
        As for `kl`.

    Returns
    -------
    Enclosure
        For automata it is as sharp as asked if q is deterministic, and otherwise an `Interval`.
        If it is infinite, it is an `InfiniteDivergence`.

    Examples
    --------
    >>> cross_entropy({"a": 1, "b": 1}, {"a": "1/2", "b": "1/4"})
    Enclosure(3/2)
    """
    if isinstance(p, WFA):
        return _between_automata(p, q, unit, work, is_kl=False)
    if isinstance(q, WFA):
        return _against_automaton(p, q, unit, is_kl=False)
    return _table_cross_entropy(*_aligned(p, q), unit)


def kl(
    p: Weights | WFA,
    q: Weights | WFA,
    *,
    unit: str = "bits",
    singular: str = "infinite",
    work: int | None = None,
) -> Enclosure:
    """The Kullback-Leibler divergence: the sum of p log(p / q).

    It is per sequence: for a whole word, not for each of its symbols. `kl(p, p)` is 0.

    Parameters
    ----------
    p : mapping, array_like or WFA
        Counts or probabilities, which are normalized.
    q : mapping, array_like or WFA
        Probabilities, which are not normalized: q may have mass outside the words of p. A total
        within 0.0005 of 1 is taken to be rounded, and is made 1. So is that of an automaton in
        which each state is that close. Weights that are all 16-bit floats may miss by 1/257.
        A total below 1 is left as it is if some weight, such as 1/3, is no decimal or float.
    unit : {"bits", "nats"}
    singular : {"infinite", "ignore", "censor"}
        What to do if q gives 0 to a word of p. "ignore" leaves those terms out, which can make
        the sum negative. "censor" restricts p and q to their common words and normalizes both.
        These two need a table as p.
    work : int, optional
        How many prefixes are examined where an automaton is not deterministic. By default, as
        many as take about a second.

    Returns
    -------
    Enclosure
        For automata it is as sharp as asked if both are deterministic, and otherwise an `Interval`.
        If it is infinite, it is an `InfiniteDivergence`, whose `word` shows why.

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
    if isinstance(p, WFA):
        if singular != "infinite":
            raise InputError(f"singular={singular!r} needs a table of words as p")
        if isinstance(q, WFA) and _is_process(p) and p == q:
            return _from_bits(Enclosure.of(0), unit)
        return _between_automata(p, q, unit, work, is_kl=True)
    if isinstance(q, WFA) and singular == "infinite":
        return _against_automaton(p, q, unit, is_kl=True)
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


def total_variation(p: Weights | WFA, q: Weights | WFA, *, work: int | None = None) -> Enclosure:
    """Half the sum of `|p - q|`: the most by which the two differ on any set of words.

    Parameters
    ----------
    p, q : mapping, array_like or WFA
        Counts or probabilities. Both are normalized.
    work : int, optional
        How many prefixes are examined if both are automata. By default, as many as take about
        a second.

    Returns
    -------
    Enclosure
        It is exact if one side is a table or a prefix tree. For two other automata that differ, it
        is an `Interval`.

    Raises
    ------
    InputError
        If a weight is negative, or the sum of an automaton diverges.

    Examples
    --------
    >>> total_variation({"a": 3, "b": 1}, {"a": 1, "b": 1})
    Enclosure(1/4)
    """
    if isinstance(p, WFA):
        if isinstance(q, WFA):
            ours, theirs = _paths(p), _paths(q)
            for paths, other in (ours, q), (theirs, p):
                if sample := word_scores.listed_words(paths.f):
                    return total_variation(sample, other)
            return automaton_divergences.total_variation(ours, theirs, _checked(work))
        return total_variation(q, p)
    if isinstance(q, WFA):
        table = to_table(p)
        model = _values_of(_paths(q).f, table.words, to_scalar(q.component(0).total()))
    else:
        _require_equal_lengths(p, q)
        table, model = _aligned(p, as_distribution(q))
    return Enclosure.of(exact_sum([x - y for x, y in _pairs(table, model) if x > y]))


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
    return to_fraction(exact_sum([x for x, y in _pairs(*_aligned(p, q)) if not y]))


def escape_cost(p: Weights, q: Weights | WFA) -> Enclosure:
    """The mean bits for a whole word of p, if the words that q lacks get an escape code.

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
    places = list(range(len(pairs)))  # the code is exact, so the rule for rounding must not see it
    return _table_cross_entropy(listed(places, [x for x, _ in pairs]), listed(places, code), "bits")


def table_entropy(p: Table[Key], unit: str = "bits") -> Enclosure:
    terms = ((mass / p.total, p.total / x) for mass, x in zip(p.masses, p.levels, strict=True))
    return _in_unit(p.entropy_in_nats, terms, unit)


def table_kl(p: Table[Key], q: Table[Key], unit: str = "bits") -> Enclosure:
    """For two tables that list the same words in the same order."""
    terms = ((x, x / y) for x, y in _pairs(p, q))
    nats = _cross_entropy(p, q)
    return _in_unit(nats if nats.is_infinite else nats - p.entropy_in_nats, terms, unit)


def _table_cross_entropy(p: Table[Key], q: Table[Key], unit: str) -> Enclosure:
    return _in_unit(_cross_entropy(p, q), ((x, 1 / y) for x, y in _pairs(p, q)), unit)


def _cross_entropy(p: Table[Key], q: Table[Key]) -> Enclosure:
    """Words that share their level in p and their level in q are counted together."""
    pairs, counts = np.unique(q.index * len(p.levels) + p.index, return_counts=True)
    masses = [ZERO] * len(q.levels)
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        j, i = divmod(pair, len(p.levels))
        masses[j] += p.levels[i] * count
    if (is_positive := q.is_positive()).all():
        return q.mean_surprise(masses)
    return InfiniteDivergence(p.words[is_positive.argmin()])


def _pairs(p: Table[Key], q: Table[Key]) -> Iterator[tuple[fmpq, fmpq]]:
    return zip(p.probabilities(), q.probabilities(), strict=True)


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
    return _from_bits(Enclosure.of(bits), unit)


def _require_equal_lengths(p: object, q: object) -> None:
    if is_positional(p) and is_positional(q) and (m := len(items(p))) != (n := len(items(q))):
        raise InputError(f"p has {m} weights and q has {n}: they must be equally long")


def _aligned(p: Weights, q: Weights | WFA) -> tuple[Table[Hashable], Table[Hashable]]:
    """p, and what q gives to the words of p."""
    _require_equal_lengths(p, q)
    table = to_table(p)
    if isinstance(q, WFA):
        paths, mass = _paths(q, may_be_zero=True), to_scalar(q.component(0).total())
        values = _values_of(paths.f, table.words, ONE)
        is_whole = has_rounded_total(paths.f, paths.total) or _is_copy(p, table, values, mass)
        return table, replace(values, total=_divisor(mass, is_whole, "q.normalize()"))
    if isinstance(q, Distribution):
        return table, _on_words_of(table, to_table(q))
    model = as_given(q)
    values, mass = _on_words_of(table, model), exact_sum(model.masses)
    is_whole = is_rounded(mass, model.levels) or _is_copy(p, table, values, mass)
    return table, replace(values, total=_divisor(mass, is_whole, "Distribution.from_floats(q)"))


def _is_copy(p: Weights, table: Table[Hashable], values: Table[Hashable], mass: fmpq) -> bool:
    """Whether q, which has these values on the words of p and this mass, is p as it was given."""
    if isinstance(p, Distribution) or mass != table.total:
        return False
    return all(x * mass == y for x, y in _pairs(table, values))


def _on_words_of(table: Table[Hashable], model: Table[Hashable]) -> Table[Hashable]:
    if model.words == table.words:
        return model
    place, keys = dict(zip(model.words, model.index.tolist(), strict=True)), table.words
    if not all(key in place for key in keys):  # perhaps "ab" here and ("a", "b") there
        place = {one_spelling(word): j for word, j in place.items()}
        keys = list(map(one_spelling, keys))
    index = np.array([place.get(key, len(model.levels)) for key in keys])
    return Table(table.words, index, [*model.levels, ZERO], model.total)


def _values_of(f: Representation, keys: list[Hashable], total: fmpq) -> Table[Hashable]:
    return listed(keys, word_scores.values(f, to_words(keys)), total)


def _paths(f: WFA, *, may_be_zero: bool = False) -> Paths:
    require_scalar(g := f.representation, "a divergence")
    require_rational(g, "a divergence")
    if not (g := trim(g)).is_nonnegative:
        cause = "an automaton with negative weights is not known to be a distribution"
        raise InputError(f"{cause}; for a learned model, see exactwfa.learning.Repaired")
    if not (g.n_states or may_be_zero):
        raise InputError("a distribution needs a word of positive weight")
    if never_stops(g):  # its sum diverges, or is finite only by the rounding of its rows
        cause = "this is a process that never stops, so it has no distribution over whole sequences"
        raise DivergenceError(f"{cause}; if its values are counts, pass f.normalize()")
    return Paths(g)


def _is_process(f: WFA) -> bool:
    require_rational(f.representation, "a divergence")
    g = trim(f.representation)
    return g.is_nonnegative and never_stops(g)


def _checked(work: int | None) -> int | None:
    if work is not None:
        require_at_most(MAX_PREFIXES, to_count(work, "the work", 1), "prefixes to examine")
    return work


def _automaton_divisor(q: Paths, is_copy: Callable[[], bool]) -> Enclosure:
    """As `_divisor`, where the total may be known only as an enclosure."""
    if has_rounded_total(q.f, q.total) or is_copy():
        return q.total
    return Enclosure.of(_divisor(to_scalar(q.total.lower), False, "q.normalize()"))


def _between_automata(
    p: WFA, q: Weights | WFA, unit: str, work: int | None, *, is_kl: bool
) -> Enclosure:
    """A table is taken as its prefix tree, which is deterministic."""
    if not isinstance(q, WFA):
        table = to_table(q) if isinstance(q, Distribution) else as_given(q)
        q = WFA.from_words(dict(zip(to_words(table.words), table.probabilities(), strict=True)))
    ours, theirs = _paths(p), _paths(q, may_be_zero=True)
    if not theirs.f.is_deterministic and (sample := word_scores.listed_words(ours.f)):
        return _against_automaton(sample, q, unit, is_kl=is_kl)
    may_be_copy = ours.total.lower <= theirs.total.upper and theirs.total.lower <= ours.total.upper
    divisor = _automaton_divisor(theirs, lambda: may_be_copy and p.component(0) == q.component(0))
    bits = automaton_divergences.divergence(ours, theirs, divisor, _checked(work), is_kl=is_kl)
    return _from_bits(bits, unit)


def _against_automaton(weights: Weights, q: WFA, unit: str, *, is_kl: bool) -> Enclosure:
    """The long exact values of q are needed only to see whether the result is rational."""
    p = to_table(weights)
    paths, words = _paths(q, may_be_zero=True), to_words(p.words)

    def is_copy() -> bool:
        if not paths.total.lower <= to_fraction(p.total) <= paths.total.upper:
            return False
        mass = to_scalar(q.component(0).total())
        return _is_copy(weights, p, _values_of(paths.f, p.words, ONE), mass)

    divisor = _automaton_divisor(paths, is_copy)
    balls = cache(lambda bits: word_scores.enclosed_values(paths.f, words))
    with working_precision(FIRST_BITS):
        lacking = [key for key, y in zip(p.words, balls(FIRST_BITS), strict=True) if y.is_zero()]
    if lacking:
        return _from_bits(InfiniteDivergence(lacking[0]), unit)

    def surprise() -> arb:
        pairs = zip(p.probabilities(), balls(working_bits()), strict=True)
        return -ball_sum(y.log() * x for x, y in pairs)

    def terms() -> Iterator[tuple[fmpq, fmpq]]:
        """The shortest word comes first, and usually settles the matter."""
        weighted = sorted(zip(words, p.probabilities(), strict=True), key=lambda x: len(x[0]))
        for part in weighted[:1], weighted[1:]:
            values = word_scores.values(paths.f, [word for word, _ in part])
            for (_, x), y in zip(part, values, strict=True):
                yield x, (x if is_kl else ONE) * to_scalar(divisor.lower) / y

    nats = Enclosure(surprise) + divisor.log() - (p.entropy_in_nats if is_kl else 0)
    if divisor.lower == divisor.upper:
        return _in_unit(nats, terms(), unit)
    return _from_bits(nats / LN_2, unit)


def _from_bits(bits: Enclosure, unit: str) -> Enclosure:
    require_choice(unit, ("bits", "nats"), "unit")
    if unit == "bits" or bits.is_infinite or bits.upper == 0:
        return bits
    if isinstance(bits, Interval):
        return Interval(bits.lower * LN_2.lower, bits.upper * LN_2.upper)
    return bits * LN_2


def _divisor(mass: fmpq, is_whole: bool, normalized: str) -> fmpq:
    """The mass of q if q is a whole distribution. Otherwise 1: q has the rest elsewhere."""
    if is_whole:
        return mass
    if mass > 1:
        cause = f"q adds up to {rounded_text(mass, 20)}, which is more than 1"
        raise InputError(f"{cause}: to normalize it, pass {normalized}")
    return ONE
