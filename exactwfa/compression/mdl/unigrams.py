"""What each letter contributes to a weighted language, and what discarding it costs."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import to_fraction
from exactwfa.compression.information.distribution import Weights, over_words
from exactwfa.compression.information.results import INFINITY
from exactwfa.compression.information.table import add_up, exact_sum
from exactwfa.compression.information.units import log2
from exactwfa.kernels.words import to_alphabet
from exactwfa.types import AlphabetLike, Symbol


class Unigram(NamedTuple):
    """One row of `unigram_table`.

    Attributes
    ----------
    frequency : Fraction
        The letter's share of all letters.
    mass : Fraction
        The probability of the words that have it.
    discard_cost : Enclosure
        See `discard_cost`.

    Examples
    --------
    >>> unigram_table({"a": 1, "ab": 1})["b"]
    Unigram(frequency=Fraction(1, 3), mass=Fraction(1, 2), discard_cost=Enclosure(1))
    """

    frequency: Fraction
    mass: Fraction
    discard_cost: Enclosure


def unigram_table(p: Weights) -> dict[Symbol, Unigram]:
    """Tabulate what each letter contributes to a distribution over words.

    Parameters
    ----------
    p : mapping
        Counts or probabilities of words.

    Returns
    -------
    dict of Unigram

    Examples
    --------
    >>> unigram_table({"a": 1, "ab": 1})["a"].frequency
    Fraction(2, 3)
    """
    items = list(over_words(p).items())
    uses = add_up((a, x) for word, x in items for a in word)
    masses = add_up((a, x) for word, x in items for a in set(word))
    letters = sum(uses.values())
    return {
        a: Unigram(to_fraction(uses[a] / letters), to_fraction(masses[a]), _surprise(1 - masses[a]))
        for a in to_alphabet(uses)
    }


def discard_cost(p: Weights, symbols: AlphabetLike) -> Enclosure:
    """The KL in bits per sequence to p from what remains without the words with these symbols.

    Parameters
    ----------
    p : mapping
        Counts or probabilities of words.
    symbols : iterable of symbols

    Returns
    -------
    Enclosure
        -log2 of the mass that remains.

    Examples
    --------
    >>> discard_cost({"a": 1, "ab": 3}, "b")
    Enclosure(2)
    """
    gone = set(to_alphabet(symbols))
    return _surprise(exact_sum([x for word, x in over_words(p).items() if gone.isdisjoint(word)]))


def _surprise(probability: fmpq) -> Enclosure:
    return -log2(Enclosure.of(probability)) if probability else INFINITY
