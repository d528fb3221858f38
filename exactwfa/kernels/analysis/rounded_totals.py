"""The one rule for when weights are a distribution whose total was moved from 1 by rounding."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import to_fraction, to_scalar
from exactwfa.kernels.analysis.probabilistic import is_probabilistic
from exactwfa.kernels.representation import Representation

# A float32 softmax misses 1 by about 2e-5, and logarithms with four decimals by up to 1.2e-4.
_USUAL_MISS = fmpq(5, 10_000)
_MISS_OF_16_BITS = fmpq(1, 257)  # the largest relative error of rounding to bfloat16
_DIGITS_OF_16_BITS = 11  # float16 has so many, and bfloat16 has 8
# The misses of the states add up along a word. Past this, they have made another distribution.
_MISS_OF_ALL_STATES = fmpq(1, 10)


def allowed_miss(weights: Iterable[fmpq]) -> fmpq:
    """How far from 1 rounding may have moved the sum of one choice among such weights."""
    return _MISS_OF_16_BITS if all(map(_fits_16_bits, weights)) else _USUAL_MISS


def _fits_16_bits(x: fmpq) -> bool:
    return x.p.bit_length() <= _DIGITS_OF_16_BITS and int(x.q).bit_count() == 1


def is_rounded(total: fmpq, weights: Sequence[fmpq]) -> bool:
    return abs(total - 1) <= allowed_miss(weights) and not _lacks_on_purpose(total, weights)


def _lacks_on_purpose(total: fmpq, weights: Iterable[fmpq]) -> bool:
    """Rounding leaves decimals or floats. With a weight like 1/3, what is missing is elsewhere."""
    return total < 1 and any(pow(10, x.q.bit_length(), int(x.q)) for x in weights)


def has_rounded_total(f: Representation, total: Enclosure) -> bool:
    """Whether f is a rounded distribution, as one choice of a word or as a choice in each state."""
    upper = to_scalar(total.upper)
    weights = list(f.weights())
    if is_rounded(upper, weights):
        return True
    return has_rounded_states(f, total) and not _lacks_on_purpose(upper, weights)


def has_rounded_states(f: Representation, total: Enclosure) -> bool:
    is_near = abs(total - 1).upper <= to_fraction(_MISS_OF_ALL_STATES)
    return is_near and is_probabilistic(f, allowed_miss(f.weights()))
