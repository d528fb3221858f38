"""What each value should be, how far from that it may be, and whether that could show a fault."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import dyadic
from exactwfa.arithmetic.float_formats import FloatFormat, float_format
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weights import real_value, rounded_text
from exactwfa.errors import InputError
from exactwfa.kernels.words import Word, word_text
from exactwfa.testing.bounds.scaled import Flags, Indices, Scaled, error_of_log
from exactwfa.testing.bounds.stepwise import Balls
from exactwfa.testing.words.model import PRECISE_BITS, Place, Reference, pick

WIDEST = 1 / 4  # of the size of a value: an allowed error beyond it shows too little
WIDEST_IN_NATS, WIDEST_OF_LOG = 1 / 2, 1 / 50  # the same for a logarithm: the larger one counts
# Up to so many letters, or so many bits of weights, we find out whether terms cancel exactly.
_LONGEST_ZERO, _MOST_ZERO_BITS = 256, 20_000
_SIBLINGS, _LEAST_WINDOW = 4, 4

Target: TypeAlias = fmpq | Any  # or None, which stands for the logarithm of 0


class Tolerance(NamedTuple):
    """The rounding bound of `dtype`, unless (rtol, atol) are given."""

    dtype: FloatFormat
    explicit: tuple[fmpq, fmpq] | None = None
    is_log: bool = False
    may_flush: bool = True  # an error that flushing subnormals explains is unchecked, not wrong

    @staticmethod
    def of(dtype: object, rtol: object = None, atol: object = None, log: bool = False) -> Tolerance:
        if rtol is None and atol is None:
            return Tolerance(float_format(dtype), None, log)
        relative, absolute = (real_value(0 if x is None else x) for x in (rtol, atol))
        if min(relative, absolute) < 0:
            raise InputError("rtol and atol cannot be negative")
        return Tolerance(float_format(dtype), (relative, absolute), log)

    def __str__(self) -> str:
        if self.explicit is None:
            return f"the {self.dtype.name} rounding bound{' for logarithms' if self.is_log else ''}"
        return "rtol={}, atol={}".format(*(rounded_text(x, 3) for x in self.explicit))


class Targets(NamedTuple):
    """Each true value, or its logarithm, is within `radius` of `center`."""

    center: Scaled
    radius: Scaled
    allowed: Scaled
    size: Scaled  # against which the allowed error is judged
    terms: Scaled  # the size of the terms that add up to the value
    is_zero: Flags  # the value itself, and not its logarithm
    is_checkable: Flags
    is_out_of_range: Flags  # the true value is too large or too small for the dtype


def targets(reference: Reference, places: Sequence[Place], tolerance: Tolerance) -> Targets:
    form = None if tolerance.explicit else tolerance.dtype
    balls = reference.balls(places, form, log=tolerance.is_log)
    center, radius, allowed, terms = balls
    is_zero = center.is_zero
    least = Scaled.of(1.0, tolerance.dtype.least_normal_exponent)
    is_out_of_range = ~center.is_zero & (abs(center) <= least)
    is_out_of_range |= Scaled.of(1.0, tolerance.dtype.max_exponent) <= abs(center)
    if tolerance.is_log:
        center, radius = _logarithms(reference, places, balls)
        is_out_of_range[:] = False
        is_zero = center.mantissa == -np.inf
    size = abs(center)
    if tolerance.explicit:
        rtol, atol = (Scaled.of_rationals([x]) for x in tolerance.explicit)
        allowed, is_checkable = atol + rtol * size, np.ones(len(places), bool)
    elif tolerance.is_log:
        # Where terms cancel exactly, a rounded sum may have any sign, and so any logarithm.
        allowed = allowed.where(~is_zero, Scaled.of(np.where(terms.is_zero, 0, np.inf)))
        is_checkable = allowed <= widest_in_logs(size.where(~is_zero))
    else:
        size = _sizes(reference, places, balls)
        is_checkable = allowed <= size * WIDEST
    return Targets(center, radius, allowed, size, terms, is_zero, is_checkable, is_out_of_range)


def widest_in_logs(sizes: Scaled) -> Scaled:
    return (sizes * WIDEST_OF_LOG).maximum(Scaled.of(WIDEST_IN_NATS))


def _logarithms(
    reference: Reference, places: Sequence[Place], balls: Balls
) -> tuple[Scaled, Scaled]:
    center, radius = reference.sharp(places, balls)
    if len(negative := (center.mantissa < 0).nonzero()[0]):
        word = word_text(places[negative[0]][0])
        raise InputError(f"the reference is negative on {word}, and has no logarithm")
    logs = center.log()
    errors = 2 * (radius / center).doubles() + error_of_log(logs)
    return Scaled.of(logs), Scaled.of(errors).where(~center.is_zero)


def precise_targets(
    reference: Reference, places: Sequence[Place], tolerance: Tolerance, exactly: bool = False
) -> list[Target]:
    """The values or their logarithms, to PRECISE_BITS."""
    values = (reference.exact if exactly else reference.precise)(places)
    if not tolerance.is_log:
        return values
    with working_precision(PRECISE_BITS):
        logs = [arb(x - 1).log1p() if abs(x - 1) * 2 < 1 else arb(x).log() for x in values]
        return [dyadic(log.mid()) if x else None for x, log in zip(values, logs, strict=True)]


def _sizes(reference: Reference, places: Sequence[Place], balls: Balls) -> Scaled:
    """A value that is small because its terms cancel has the size of those terms.

    But in an ill-conditioned basis all terms are huge, and would excuse any error. So the size is
    no more than that of the values nearby or, for an exact zero, of the largest value of all.
    """
    size = abs(balls.center.copy())

    def doubtful() -> Indices:
        is_narrow_for = [balls.allowed <= x * WIDEST for x in (size, balls.terms)]
        return (is_narrow_for[1] & ~is_narrow_for[0]).nonzero()[0]

    chosen = doubtful()
    nearby = nearby_sizes(reference, pick(places, chosen))
    size[chosen] = nearby.minimum(balls.terms[chosen]).maximum(size[chosen])
    may_be_zero = abs(balls.center) <= balls.radius
    longest = max(_LONGEST_ZERO, _MOST_ZERO_BITS // reference.weight_bits) if len(chosen) else 0
    unsure = [i for i in doubtful() if may_be_zero[i] and len(places[i][0]) <= longest]
    values = reference.precise(pick(places, unsure))
    zeros = [i for i, value in zip(unsure, values, strict=True) if not value]
    size[zeros] = balls.terms[zeros]
    if zeros and len(logs := abs(balls.center[~may_be_zero]).log()):
        size[zeros] = size[zeros].minimum(Scaled.exp(logs.max(keepdims=True)))
    return size


def nearby_sizes(reference: Reference, places: Sequence[Place]) -> Scaled:
    """The size of the signal on both sides of a word, or of the words with another last letter."""
    alphabet, numbers = reference.f.alphabet, dict[Place, int]()

    def numbered(words: list[Word], output: int) -> list[int]:
        return [numbers.setdefault((word, output), len(numbers)) for word in words]

    groups = []
    for word, j in places:
        window = max(_LEAST_WINDOW, len(word) // 4)
        offsets = [2**k for k in range(window.bit_length())]
        period = word[-window:] or alphabet[:1]
        after = [word + (period * k)[:k] for k in offsets]
        before = [word[:-k] for k in offsets] if len(word) > 2 * _LEAST_WINDOW else after
        siblings = [word, *((*word[:-1], a) for a in alphabet[:_SIBLINGS] if word)]
        groups.append([numbered(words, j) for words in (before, after, siblings)])
    logs = reference.approximate(list(numbers)).log().tolist()
    largest = [[max(logs[i] for i in group) for group in near] for near in groups]
    sizes = [max(min(before, after), siblings) for before, after, siblings in largest]
    return Scaled.exp(np.array(sizes))
