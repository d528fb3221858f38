"""The KL and the cross-entropy where q is an automaton, or is made into one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ONE, to_fraction, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information import automaton_divergences, word_scores
from exactwfa.compression.information.distribution import (
    Distribution,
    Weights,
    as_given,
    to_table,
)
from exactwfa.compression.information.operands import (
    automaton_divisor,
    checked_work,
    is_copy_of,
    paths_of,
    values_of,
)
from exactwfa.compression.information.results import InfiniteDivergence
from exactwfa.compression.information.units import LN_2, from_bits, in_unit
from exactwfa.kernels.words import to_words
from exactwfa.linalg.balls import ball_sum


def between_automata(
    p: WFA, q: Weights | WFA, unit: str, work: int | None, *, is_kl: bool
) -> Enclosure:
    """A table is taken as its prefix tree, which is deterministic."""
    if not isinstance(q, WFA):
        table = to_table(q) if isinstance(q, Distribution) else as_given(q)
        q = WFA.from_words(dict(zip(to_words(table.words), table.probabilities(), strict=True)))
    ours, theirs = paths_of(p), paths_of(q, may_be_zero=True)
    if not theirs.f.is_deterministic:
        # Scoring the words of a tree one by one gives a sharp result, and not just an interval.
        sample = word_scores.listed_words(ours.f)
        if sample:
            return against_automaton(sample, q, unit, is_kl=is_kl)
    # Deciding equality is costly, so it is tried only if the totals may be equal.
    may_be_copy = ours.total.lower <= theirs.total.upper and theirs.total.lower <= ours.total.upper
    divisor = automaton_divisor(theirs, lambda: may_be_copy and p.component(0) == q.component(0))
    bits = automaton_divergences.divergence(ours, theirs, divisor, checked_work(work), is_kl=is_kl)
    return from_bits(bits, unit)


def against_automaton(weights: Weights, q: WFA, unit: str, *, is_kl: bool) -> Enclosure:
    """The long exact values of q are needed only to see whether the result is rational."""
    p = to_table(weights)
    paths = paths_of(q, may_be_zero=True)
    words = to_words(p.words)

    def is_copy() -> bool:
        if not paths.total.lower <= to_fraction(p.total) <= paths.total.upper:
            return False
        mass = to_scalar(q.component(0).total())
        return is_copy_of(weights, p, values_of(paths.f, p.words, ONE), mass)

    divisor = automaton_divisor(paths, is_copy)
    # The balls depend on the working precision, so that is the key of the cache.
    balls = cache(lambda bits: word_scores.enclosed_values(paths.f, words))
    with working_precision(FIRST_BITS):
        lacking = [key for key, y in zip(p.words, balls(FIRST_BITS), strict=True) if y.is_zero()]
    if lacking:
        return from_bits(InfiniteDivergence(lacking[0]), unit)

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
        return in_unit(nats, terms(), unit)
    return from_bits(nats / LN_2, unit)
