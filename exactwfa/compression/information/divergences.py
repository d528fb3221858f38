"""Entropy, cross-entropy and Kullback-Leibler divergence, as proven enclosures."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import to_fraction, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information import automaton_divergences, backoff_divergences, word_scores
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
from exactwfa.compression.information.results import Interval
from exactwfa.compression.information.table import exact_sum, listed
from exactwfa.compression.information.table_divergences import (
    probability_pairs,
    table_cross_entropy,
    table_entropy,
    table_kl,
)
from exactwfa.compression.information.units import from_bits
from exactwfa.errors import InputError, require_choice
from exactwfa.ngrams import BackoffModel


def entropy(
    p: Weights | WFA | BackoffModel,
    *,
    unit: str = "bits",
    per: str = "sequence",
    work: int | None = None,
) -> Enclosure:
    """The mean of -log p over p, by default for a whole sequence and not for each symbol.

    Parameters
    ----------
    p : mapping, array_like, WFA or BackoffModel
        Counts or probabilities, which are normalized.
    unit : {"bits", "nats"}
    per : {"sequence", "token"}
        "token" divides by the mean number of tokens in a sequence of p, which is its length plus
        one for the end. It needs an automaton or a back-off model as p.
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
    >>> entropy(WFA([1], {"a": [["1/2"]]}, ["1/2"]), per="token")
    Enclosure(1)
    """
    _require_per(per, p)
    if isinstance(p, BackoffModel):
        return backoff_divergences.divergence(p, p, unit, per, is_kl=False)
    if isinstance(p, WFA):
        bits = automaton_divergences.entropy(paths_of(p), checked_work(work))
        return _per(per, p, from_bits(bits, unit))
    return table_entropy(to_table(p), unit)


def cross_entropy(
    p: Weights | WFA | BackoffModel,
    q: Weights | WFA | BackoffModel,
    *,
    unit: str = "bits",
    per: str = "sequence",
    work: int | None = None,
) -> Enclosure:
    """The mean of -log q over p. It is infinite if q gives 0 to a word of p.

    Parameters
    ----------
    p, q, unit, per, work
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
    _require_per(per, p)
    if isinstance(p, BackoffModel) or isinstance(q, BackoffModel):
        return backoff_divergences.divergence(p, q, unit, per, is_kl=False)
    if isinstance(p, WFA):
        return _per(per, p, between_automata(p, q, unit, work, is_kl=False))
    if isinstance(q, WFA):
        return against_automaton(p, q, unit, is_kl=False)
    return table_cross_entropy(*aligned(p, q), unit)


def kl(
    p: Weights | WFA | BackoffModel,
    q: Weights | WFA | BackoffModel,
    *,
    unit: str = "bits",
    per: str = "sequence",
    singular: str = "infinite",
    work: int | None = None,
) -> Enclosure:
    """The Kullback-Leibler divergence: the sum of p log(p / q).

    By default it is for a whole sequence, and not for each of its symbols. `kl(p, p)` is 0.
    Two back-off models are compared with each state divided by its sum.

    For back-off models, a word that only q has takes some of the probability of q. If q lacks a
    word of p, the `word` of the infinite result is a sentence that shows it. A logarithm of -99 is
    a small probability and not 0. An entropy has about eleven certain digits, and a KL of 0.00001
    bits per token has about eight. More precision cannot be asked for. Further calls with the same
    p are much quicker than the first, unless q has n-grams that p lacks.

    The words of a list or an array are its positions. Floats in a list, an array or a pandas Series
    are taken at their binary values. For a mapping with floats, use `Distribution`.

    Parameters
    ----------
    p : mapping, array_like, WFA or BackoffModel
        Counts or probabilities, which are normalized.
    q : mapping, array_like, WFA or BackoffModel
        Probabilities, which are not normalized: q may have mass outside the words of p. A total
        within 0.0005 of 1 is taken to be rounded, and is made 1. So is that of an automaton in
        which the start and each state are that close, if the total is within 0.1 of 1. Weights
        that are all binary fractions of at most 11 digits, as in float16 and bfloat16, may miss by
        1/257. A q that has the very weights of p is normalized too.
        A total below 1 is left as it is if some weight, such as 1/3, is no decimal or float.
    unit : {"bits", "nats"}
    per : {"sequence", "token"}
        "token" divides by the mean number of tokens in a sequence of p, which is its length plus
        one for the end. It needs an automaton or a back-off model as p.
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
    DivergenceError
        If a back-off model may never end a sentence.
    LimitError
        If its sentences are too long for a proof in double precision.

    Examples
    --------
    >>> kl({"a": 1, "b": 1}, {"a": "1/2", "b": "1/8"})
    Enclosure(1)
    """
    require_choice(singular, ("infinite", "ignore", "censor"), "treatment of singular words")
    _require_per(per, p)
    if singular != "infinite" and isinstance(p, WFA | BackoffModel):
        raise InputError(f"singular={singular!r} needs a table of words as p")
    if isinstance(p, BackoffModel) or isinstance(q, BackoffModel):
        return backoff_divergences.divergence(p, q, unit, per, is_kl=True)
    if isinstance(p, WFA):
        if isinstance(q, WFA) and is_process(p) and p == q:
            return from_bits(Enclosure.of(0), unit)
        return _per(per, p, between_automata(p, q, unit, work, is_kl=True))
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


def _require_per(per: str, p: object) -> None:
    require_choice(per, ("sequence", "token"), "value of per")
    if per == "token" and not isinstance(p, WFA | BackoffModel):
        cause = "per='token' needs an automaton or a back-off model as p"
        raise InputError(f"{cause}; for a table of sequences, pass WFA.from_words(p)")


def _per(per: str, p: WFA, per_sequence: Enclosure) -> Enclosure:
    if per == "sequence" or per_sequence.is_infinite or per_sequence.upper == 0:
        return per_sequence
    tokens = paths_of(p).tokens
    if isinstance(per_sequence, Interval):
        return Interval(per_sequence.lower / tokens.upper, per_sequence.upper / tokens.lower)
    return per_sequence / tokens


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
