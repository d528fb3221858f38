"""The internal noise of a sample: no model need be more exact than its two halves agree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import binary_value
from exactwfa.compression.distribution import Distribution, read_levels
from exactwfa.compression.information import kl, singular_mass
from exactwfa.errors import InputError, to_count


@dataclass(frozen=True)
class Noise:
    """Of the median split: the KL in bits on the common words, and the mass left out."""

    kl: Enclosure
    singular_mass: Fraction
    singular_splits: int  # those whose raw KL is infinite
    splits: int


def internal_noise(counts: Mapping[Any, Any], *, splits: int = 51, seed: int = 0) -> Noise:
    """Toss each token into one of two halves, `splits` times. The counts are whole numbers."""
    _, index, levels = read_levels(counts, binary_value)
    if isinstance(counts, Distribution) or any(x.q != 1 or x >= 2**62 for x in levels):
        raise InputError(
            "the internal noise needs whole counts: probabilities do not tell the sample size"
        )
    whole, seed = np.array([int(x.p) for x in levels], np.int64)[index], to_count(seed, "a seed")

    def halves(number: int) -> tuple[Any, Any]:
        first = np.random.default_rng([seed, number]).binomial(whole, 0.5)
        return first, whole - first

    # Floating point only ranks the splits.
    ranked, singular = [], 0
    for number in range(to_count(splits, "the number of splits", 1)):
        first, second = halves(number)
        singular += bool(((first > 0) & (second == 0)).any())
        if (common := (first > 0) & (second > 0)).any():
            p, q = (half[common] / half[common].sum(dtype=float) for half in (first, second))
            ranked.append((float(p @ np.log(p / q)), number))
    if 2 * len(ranked) <= splits:
        raise InputError(
            "the sample is too small for its noise: most splits have no word in common"
        )
    left, right = (
        Distribution(dict(enumerate(half.tolist())))
        for half in halves(sorted(ranked)[len(ranked) // 2][1])
    )
    return Noise(kl(left, right, singular="censor"), singular_mass(left, right), singular, splits)
