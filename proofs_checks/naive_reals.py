"""Plain mpmath, at the caller's precision."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

import mpmath

if TYPE_CHECKING:
    from exactwfa import Enclosure

Real: TypeAlias = Any  # a rational number, an Enclosure, or a number of mpmath, which has no types
Weights: TypeAlias = Mapping[Any, Real]  # of words, or of any other outcomes


def real(x: Real) -> Real:
    return (
        x
        if isinstance(x, mpmath.mpf)
        else mpmath.mpf(Fraction(x).numerator) / Fraction(x).denominator
    )


def plain_kl(p: Weights, q: Weights) -> Real:
    return sum(real(x) * mpmath.log(real(x) / real(q[word]), 2) for word, x in p.items())


def encloses(enclosure: Enclosure, value: Real, bits: int = 400) -> bool:
    narrow, slack = enclosure.refined(bits), mpmath.mpf(2) ** -500
    is_narrow = narrow.upper - narrow.lower <= Fraction(max(1, abs(int(value)) + 1), 2**bits)
    return bool(is_narrow and real(narrow.lower) - slack <= value <= real(narrow.upper) + slack)


def log_representative(x: Real, bits: int, cutoff: Real, rule: str) -> Real:
    n, depth, cutoff = 2**bits, -mpmath.log(real(x)), real(cutoff)
    if rule == "midpoint":
        return mpmath.exp(
            -cutoff * (min(mpmath.floor(depth * n / cutoff), n - 1) + mpmath.mpf(0.5)) / n
        )
    step = (cutoff + 2 * cutoff / (n - 1)) / n
    return mpmath.exp(-2 * cutoff if depth >= cutoff else -step * mpmath.floor(depth / step + 0.5))
