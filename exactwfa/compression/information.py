"""Entropy, cross-entropy and Kullback-Leibler divergence, as proven enclosures."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sized
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.weights import ONE, ZERO, rounded_text, to_scalar, to_weight
from exactwfa.automata.wfa import WFA, exact_values, record, wrap
from exactwfa.compression.distribution import (
    Distribution,
    as_distribution,
    exact_sum,
    from_levels,
    is_positional,
    mean_surprise,
    read_levels,
)
from exactwfa.errors import InputError, require_choice
from exactwfa.kernels.algebra.linear import with_symbols
from exactwfa.kernels.construct import is_listlike
from exactwfa.kernels.representation import require_rational, require_scalar
from exactwfa.kernels.words import to_word, to_words

LN_2 = Enclosure(arb.const_log2)
INFINITY = Enclosure.of(math.inf)
NEARLY = fmpq(1, 10**6)  # how far rounding may have moved a total probability from 1


class _Estimate(NamedTuple):
    """What q gives the words of p: word i has `levels[index[i]] / total`."""

    index: Any
    levels: list[fmpq]
    total: fmpq


def entropy(p: Any, *, unit: str = "bits") -> Enclosure:
    """Of counts or probabilities, which are normalized. `unit` is "bits" or "nats"."""
    p = as_distribution(p)
    terms = (
        (x * count / p._total, p._total / x) for x, count in zip(p._levels, p._counts, strict=True)
    )
    return _in_unit(p._entropy_in_nats, terms, unit)


def cross_entropy(p: Any, q: Any, *, unit: str = "bits") -> Enclosure:
    """The mean of -log q over p; infinite if q gives 0 to a word of p. Arguments as for `kl`."""
    model = _on_words(p := _first_of(p, q), q)
    if (nats := _cross_entropy(p, model)).is_infinite:
        return nats
    return _in_unit(nats, ((x, 1 / y) for x, y in _pairs(p, model)), unit)


def kl(p: Any, q: Any, *, unit: str = "bits", singular: str = "infinite") -> Enclosure:
    """The sum of p log(p / q). p is normalized; q, which may also be a WFA, is not.

    q may have mass outside the words of p. A total that exceeds 1 by up to 1e-6 is taken to be
    rounded and is made 1; a larger one is refused. If q gives 0 to a word of p, the result is
    infinite. `singular="ignore"` leaves those terms out, which can make the sum negative;
    `"censor"` restricts p and q to their common words and normalizes both.
    """
    require_choice(singular, ("infinite", "ignore", "censor"), "treatment of singular words")
    model = _on_words(p := _first_of(p, q), q)
    if singular == "infinite":
        return _kl(p, model, unit)
    seen = np.array(list(map(bool, model.levels)), bool)[model.index].nonzero()[0]
    if not len(seen):
        raise InputError("the two distributions have no word in common")
    rest = from_levels([p._words[i] for i in seen.tolist()], p._index[seen], p._levels)
    model = model._replace(index=model.index[seen])
    if singular == "censor":
        common = exact_sum([model.levels[j] for j in model.index.tolist()])
        return _kl(rest, model._replace(total=common), unit)
    share = rest._total / p._total
    return _kl(rest, model._replace(total=model.total * share), unit) * Enclosure.of(share)


def singular_mass(p: Any, q: Any) -> Fraction:
    """The probability under p of the words to which q gives 0."""
    p = _first_of(p, q)
    return to_weight(exact_sum([x for x, y in _pairs(p, _on_words(p, q)) if not y]))  # type: ignore[no-any-return]


def escape_cost(p: Any, q: Any) -> Enclosure:
    """The mean bits an item when the n words that q lacks, of mass P, get an escape code.

    A flag costs H(P, 1 - P); then the word costs -log2 q, or log2 n after the escape.
    """
    pairs = list(_pairs(p := _first_of(p, q), _on_words(p, q)))
    lacking = [x for x, y in pairs if not y]
    mass = exact_sum(lacking)
    code = [(1 - mass) * y if y else mass / len(lacking) for _, y in pairs]
    return cross_entropy(p, dict(zip(p._words, code, strict=True)))


def _first_of(p: Any, q: Any) -> Distribution:
    are_arrays = all(is_positional(x) and isinstance(x, Sized) and is_listlike(x) for x in (p, q))
    if are_arrays and len(p) != len(q):
        raise InputError(f"p has {len(p)} weights and q has {len(q)}: they must be equally long")
    return as_distribution(p)


def _kl(p: Distribution, model: _Estimate, unit: str) -> Enclosure:
    require_choice(unit, ("bits", "nats"), "unit")
    if all(x == y for x, y in _pairs(p, model)):
        return Enclosure.of(0)
    if (nats := _cross_entropy(p, model)).is_infinite:
        return nats
    return _in_unit(nats - p._entropy_in_nats, ((x, x / y) for x, y in _pairs(p, model)), unit)


def _cross_entropy(p: Distribution, model: _Estimate) -> Enclosure:
    pairs, counts = np.unique(model.index * len(p._levels) + p._index, return_counts=True)
    masses = [ZERO] * len(model.levels)
    for j, i, count in zip(
        *(x.tolist() for x in (*np.divmod(pairs, len(p._levels)), counts)), strict=True
    ):
        masses[j] += p._levels[i] * count
    levels = [y for y, mass in zip(model.levels, masses, strict=True) if mass]
    if not all(levels):
        return INFINITY
    return mean_surprise(list(filter(None, masses)), p._total, levels, model.total)


def _pairs(p: Distribution, model: _Estimate) -> Iterable[tuple[fmpq, fmpq]]:
    places = zip(p._index, model.index, strict=True)
    return ((p._levels[i] / p._total, model.levels[j] / model.total) for i, j in places)


def _in_unit(nats: Enclosure, terms: Iterable[tuple[fmpq, fmpq]], unit: str) -> Enclosure:
    """The sum of weight * log(ratio). It is rational, in bits, if each ratio is a power of two."""
    require_choice(unit, ("bits", "nats"), "unit")
    bits = ZERO
    for weight, ratio in terms:
        if ratio != fmpq(2) ** (exponent := floor_log2(ratio)):
            return nats if unit == "nats" else nats / LN_2
        bits += weight * exponent
    return Enclosure.of(bits) * LN_2 if unit == "nats" and bits else Enclosure.of(bits)


def _on_words(p: Distribution, q: Any) -> _Estimate:
    if isinstance(q, WFA):
        return _automaton_on_words(p, q)
    if isinstance(q, Distribution):
        words, model = q._words, _Estimate(q._index, q._levels, q._total)
    else:
        words, index, levels = read_levels(q)
        mass = exact_sum([levels[j] for j in index.tolist()])
        is_array = not isinstance(q, Mapping)
        model = _Estimate(index, levels, _divisor(mass, "Distribution.from_floats(q)", is_array))
    if words == p._words:
        return model
    place, keys = dict(zip(words, model.index.tolist(), strict=True)), p._words
    if not all(key in place for key in keys):  # perhaps "ab" here and ("a", "b") there
        place, keys = {_spelling(word): j for word, j in place.items()}, list(map(_spelling, keys))
    index = np.array([place.get(key, len(model.levels)) for key in keys])
    return _Estimate(index, [*model.levels, ZERO], model.total)


def _spelling(key: Any) -> Any:
    try:
        return to_word(key)
    except InputError:
        return key


def _automaton_on_words(p: Distribution, q: WFA) -> _Estimate:
    require_scalar(record(q), "a divergence")
    require_rational(record(q), "a divergence")
    if not record(q).is_nonnegative:
        raise InputError("an automaton with negative weights is not known to be a distribution")
    divisor = _divisor(to_scalar(q.total()), "q.normalize()")
    words = to_words(p._words)
    values = exact_values(wrap(with_symbols(record(q), set().union(*words))), words)
    return _Estimate(np.arange(len(words)), [row[0] for row in values], divisor)


def _divisor(mass: fmpq, normalized: str, is_array: bool = False) -> fmpq:
    """The mass of q if only rounding keeps it from being 1, and otherwise 1.

    A mapping or an automaton may have a little mass elsewhere, but an array lists every outcome.
    """
    if mass > 1 + NEARLY:
        raise InputError(
            f"q adds up to {rounded_text(mass, 20)}, which is more than 1: "
            f"to normalize it, pass {normalized}"
        )
    return mass if mass > 1 or (is_array and mass >= 1 - NEARLY) else ONE
