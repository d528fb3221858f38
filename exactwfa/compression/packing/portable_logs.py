"""Powers and logarithms to base 10 that have the same bits on every machine.

Those of the C library differ in the last place, which would send a decoder astray. These use only
operations that IEEE 754 defines exactly, in a fixed order. They are good to about 13 digits.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

LARGEST_LOG = 300  # so that no power overflows, or underflows to zero
_LN_2 = 0.6931471805599453
_LN_10 = 2.302585092994046
_ROOT_OF_HALF = 0.7071067811865476
_EXP_TERMS = 11
_LOG_TERMS = 8


def exp10(logs: Floats) -> Floats:
    """A finite logarithm is first brought within `LARGEST_LOG` of zero."""
    nats = np.clip(logs, -LARGEST_LOG, LARGEST_LOG) * _LN_10
    twos = np.rint(nats / _LN_2)
    rest = nats - twos * _LN_2
    series = np.ones(len(logs))
    for term in range(_EXP_TERMS, 0, -1):
        series *= rest
        series /= term
        series += 1
    return np.where(logs == -np.inf, 0, np.ldexp(series, twos.astype(np.int32)))


def log10(values: Floats) -> Floats:
    """By the series of ln x = 2 artanh((x - 1) / (x + 1)), for x near 1."""
    fractions, twos = np.frexp(values)
    is_low = fractions < _ROOT_OF_HALF
    fractions = np.where(is_low, 2 * fractions, fractions)
    ratio = (fractions - 1) / (fractions + 1)
    square = ratio * ratio
    series = np.zeros(len(values))
    for term in range(_LOG_TERMS, -1, -1):
        series *= square
        series += 1 / (2 * term + 1)
    nats = 2 * ratio * series + (twos - is_low) * _LN_2
    return np.where(values == 0, -np.inf, nats / _LN_10)
