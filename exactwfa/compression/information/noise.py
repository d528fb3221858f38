"""The internal noise of a sample: no model need be more exact than its two halves agree."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import binary_value
from exactwfa.compression.information.distribution import Distribution, Weights, as_given
from exactwfa.compression.information.divergences import kl, singular_mass
from exactwfa.compression.information.table import Index
from exactwfa.errors import InputError, to_count

_MOST_LEFT_OUT = Fraction(1, 2)  # past this, the common words are not typical of the sample
_COUNT_LIMIT = 2**62  # NumPy draws the halves in 64-bit integers


@dataclass(frozen=True)
class Noise:
    """The result of `internal_noise`.

    Attributes
    ----------
    kl : Enclosure
        The KL in bits between the halves of the median split, on their common words. It is per
        sequence: for one whole word of the table, and not for each of its symbols.
    singular_mass : Fraction
        The mass of the words that this leaves out of the first half.
    singular_splits, splits : int
        How many splits had an infinite KL on all words, and how many there were.

    Examples
    --------
    >>> internal_noise({"a": 500, "b": 300}).singular_splits
    0
    """

    kl: Enclosure
    singular_mass: Fraction
    singular_splits: int
    splits: int


def internal_noise(counts: Weights, *, splits: int = 51, seed: int = 0) -> Noise:
    """Measure how far two random halves of a sample are from each other.

    The KL of a split is taken on the words that its halves have in common, and the median is given.
    Most splits leave some words out, and the result says how much probability they have.

    Parameters
    ----------
    counts : mapping or array_like
        Whole numbers.
    splits : int
        How many times each token is tossed into one of two halves.
    seed : int

    Returns
    -------
    Noise

    Raises
    ------
    InputError
        If the counts are not whole, or most splits have no word in common.

    Examples
    --------
    >>> 0 < internal_noise({"a": 500, "b": 300}).kl < 0.01
    True
    """
    table = as_given(counts, binary_value)
    seed = to_count(seed, "a seed")
    if isinstance(counts, Distribution) or any(x.q != 1 or x >= _COUNT_LIMIT for x in table.levels):
        cause = "probabilities do not tell the sample size"
        raise InputError(f"the internal noise needs whole counts: {cause}")
    whole = np.array([int(x.p) for x in table.levels], np.int64)[table.index]

    def halves(number: int) -> tuple[Index, Index]:
        # Each split has its own seed, so the median one can be drawn again and none is kept.
        first = np.random.default_rng([seed, number]).binomial(whole, 0.5)
        return first, whole - first

    ranked = []  # floating point only ranks the splits
    singular = 0
    for number in range(to_count(splits, "the number of splits", 1)):
        first, second = halves(number)
        singular += bool(((first > 0) & (second == 0)).any())
        common = (first > 0) & (second > 0)
        if common.any():
            p, q = (half[common] / half[common].sum(dtype=float) for half in (first, second))
            ranked.append((float(p @ np.log(p / q)), number))
    if 2 * len(ranked) <= splits:
        cause = "most splits have no word in common"
        raise InputError(f"the sample is too small for its noise: {cause}")
    _, median = sorted(ranked)[len(ranked) // 2]
    left, right = (Distribution(half.tolist()) for half in halves(median))
    return Noise(kl(left, right, singular="censor"), singular_mass(left, right), singular, splits)


def usable_noise(counts: Weights, seed: int = 0) -> Noise:
    """The internal noise, where it says enough about the sample to serve as a target."""
    noise = internal_noise(counts, seed=seed)
    if noise.singular_mass > _MOST_LEFT_OUT or (noise.singular_mass and noise.kl.upper == 0):
        share = f"{float(noise.singular_mass):.0%} of one half is missing from the other"
        raise InputError(
            f"the sample is too small for its noise, which compares whole sequences: {share}"
        )
    return noise
