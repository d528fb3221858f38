"""Information in bits or in nats, kept exact wherever it is rational."""

from __future__ import annotations

from collections.abc import Iterable

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.weights import ZERO, to_scalar
from exactwfa.compression.information.results import Interval
from exactwfa.errors import require_choice

LN_2 = Enclosure(arb.const_log2)


def in_unit(nats: Enclosure, terms: Iterable[tuple[fmpq, fmpq]], unit: str) -> Enclosure:
    """The sum of weight * log(ratio). It is rational, in bits, if each ratio is a power of two."""
    require_choice(unit, ("bits", "nats"), "unit")
    if nats.is_infinite:
        return nats
    bits = ZERO
    for weight, ratio in terms:
        exponent = floor_log2(ratio)
        if ratio != fmpq(2) ** exponent:
            return nats if unit == "nats" else nats / LN_2
        bits += weight * exponent
    return from_bits(Enclosure.of(bits), unit)


def from_bits(bits: Enclosure, unit: str) -> Enclosure:
    require_choice(unit, ("bits", "nats"), "unit")
    if unit == "bits" or bits.is_infinite or bits.upper == 0:
        return bits
    if isinstance(bits, Interval):
        return Interval(bits.lower * LN_2.lower, bits.upper * LN_2.upper)
    return bits * LN_2


def is_power_of_two(x: fmpq) -> bool:
    return bool(x == fmpq(2) ** floor_log2(x))


def log2(x: Enclosure) -> Enclosure:
    if x.lower == x.upper:
        exact = to_scalar(x.lower)
        if is_power_of_two(exact):
            return Enclosure.of(floor_log2(exact))
    return x.log() / LN_2
