"""Entropy, cross-entropy and Kullback-Leibler divergence, as proven enclosures."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import to_fraction, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information import automaton_divergences, word_scores
from exactwfa.compression.information.against_automata import against_automaton, between_automata
from exactwfa.compression.information.distribution import (
    Weights,
    as_distribution,
    to_table,
)
from exactwfa.compression.information.operands import (
    aligned,
    checked_work,
    is_process,
    paths_of,
    require_equal_lengths,
    values_of,
)
from exactwfa.compression.information.table import exact_sum, listed
from exactwfa.compression.information.table_divergences import (
    probability_pairs,
    table_cross_entropy,
    table_entropy,
    table_kl,
)
from exactwfa.compression.information.units import from_bits
from exactwfa.errors import InputError, require_choice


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
        return from_bits(automaton_divergences.entropy(paths_of(p), checked_work(work)), unit)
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
        return between_automata(p, q, unit, work, is_kl=False)
    if isinstance(q, WFA):
        return against_automaton(p, q, unit, is_kl=False)
    return table_cross_entropy(*aligned(p, q), unit)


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
        if isinstance(q, WFA) and is_process(p) and p == q:
            return from_bits(Enclosure.of(0), unit)
        return between_automata(p, q, unit, work, is_kl=True)
    if isinstance(q, WFA) and singular == "infinite":
        return against_automaton(p, q, unit, is_kl=True)
    table, model = aligned(p, q)
    if singular == "infinite":
        return table_kl(table, model, unit)
    is_common = model.is_positive()
    if not is_common.any():
        raise InputError("the two distributions have no word in common")
    rest = table.where(is_common).normalized()
    model = model.where(is_common)
    if singular == "censor":
        return table_kl(rest, model.normalized(), unit)
    # On the common words p = share * rest, so the sum is share * KL(rest, q / share).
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
            ours, theirs = paths_of(p), paths_of(q)
            for paths, other in (ours, q), (theirs, p):
                sample = word_scores.listed_words(paths.f)
                if sample:
                    return total_variation(sample, other)
            return automaton_divergences.total_variation(ours, theirs, checked_work(work))
        return total_variation(q, p)
    if isinstance(q, WFA):
        table = to_table(p)
        model = values_of(paths_of(q).f, table.words, to_scalar(q.component(0).total()))
    else:
        require_equal_lengths(p, q)
        table, model = aligned(p, as_distribution(q))
    # Both add up to 1, so half the sum of |p - q| is the sum where p is larger.
    return Enclosure.of(exact_sum([x - y for x, y in probability_pairs(table, model) if x > y]))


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
    return to_fraction(exact_sum([x for x, y in probability_pairs(*aligned(p, q)) if not y]))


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
    pairs = list(probability_pairs(*aligned(p, q)))
    lacking = [x for x, y in pairs if not y]
    mass = exact_sum(lacking)
    code = [(1 - mass) * y if y else mass / len(lacking) for _, y in pairs]
    places = list(range(len(pairs)))  # the code is exact, so the rule for rounding must not see it
    return table_cross_entropy(listed(places, [x for x, _ in pairs]), listed(places, code), "bits")
