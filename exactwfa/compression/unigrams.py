"""What each letter contributes to a weighted language, and what discarding it costs."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import ZERO, to_weight
from exactwfa.compression.distribution import add_up, exact_sum, over_words
from exactwfa.compression.information import cross_entropy
from exactwfa.kernels.words import Symbol, symbol_order, to_alphabet


class Unigram(NamedTuple):
    """A letter's share of all letters, the mass of the words with it, and its `discard_cost`."""

    frequency: Fraction
    mass: Fraction
    discard_cost: Enclosure


def unigram_table(p: Any) -> dict[Symbol, Unigram]:
    """For each letter of a distribution over words."""
    items = list(over_words(p)._exact_items())
    uses = add_up((a, x) for word, x in items for a in word)
    masses = add_up((a, x) for word, x in items for a in set(word))
    letters = sum(uses.values(), ZERO)
    return {
        a: Unigram(to_weight(uses[a] / letters), to_weight(masses[a]), _surprise(1 - masses[a]))
        for a in sorted(uses, key=symbol_order)
    }


def discard_cost(p: Any, symbols: Any) -> Enclosure:
    """-log2 of the mass of the words without these symbols: the KL from what remains to p."""
    gone = set(to_alphabet(symbols))
    return _surprise(
        exact_sum([x for word, x in over_words(p)._exact_items() if gone.isdisjoint(word)])
    )


def _surprise(probability: Any) -> Enclosure:
    return cross_entropy({(): 1}, {(): probability})
