"""The one rule for when weights are a distribution whose total was moved from 1 by rounding."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import ONE, to_fraction, to_scalar
from exactwfa.kernels.analysis.probabilistic import is_probabilistic
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import thresholds
from exactwfa.linalg.export import flat_entries
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.geometric import bound_on_geometric_sum

# A float32 softmax misses 1 by about 2e-5, and logarithms with four decimals by up to 1.2e-4.
_USUAL_MISS = fmpq(5, 10_000)
_MISS_OF_16_BITS = fmpq(1, 257)  # the largest relative error of rounding to bfloat16
_DIGITS_OF_16_BITS = 11  # float16 has so many, and bfloat16 has 8
# The misses of the states add up along a word. Past this, they have made another distribution.
_MISS_OF_ALL_STATES = fmpq(1, 10)
_SMALL_DRIFT = _MISS_OF_ALL_STATES / 2  # which leaves room for the miss of the initial weights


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


def is_plainly_rounded(f: Representation, sums: Sequence[fmpq]) -> bool:
    """Whether a quick proof shows that f has a finite total and `has_rounded_states`.

    f is trim, with positive weights, one input and one output. `sums` has the sum of its initial
    weights, and then that of the weights that leave each state.
    """
    misses = [abs(x - 1) for x in sums]
    return max(misses) <= allowed_miss(f.weights()) and _has_small_drift(f, misses[1:])


def _has_small_drift(f: Representation, misses: Sequence[fmpq]) -> bool:
    """Let M be the sum of the matrices, and x the weight of all paths from each state.

    Then x = (I - M)^-1 final, and x - 1 = (I - M)^-1 (sums - 1).
    """
    stops = flat_entries(f.final)
    if all(miss <= _SMALL_DRIFT * stop for miss, stop in zip(misses, stops, strict=True)):
        # No row of M adds up to more than 1, and each state leads to one that adds up to less.
        # So the sum converges, and |x - 1| <= _SMALL_DRIFT x.
        return True
    if f.n_states <= thresholds.EXACT_SUM:  # the total itself is cheap
        return False
    steps = bound_on_geometric_sum(f.transition_sum(), Matrix.column([ONE] * f.n_states))
    if steps is None:
        return False
    mean_steps = sum(x * steps[j] for j, x in f.initial.row(0).items())
    return bool(max(misses) * mean_steps <= _SMALL_DRIFT)
