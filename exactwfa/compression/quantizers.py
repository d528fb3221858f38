"""Quantizers of probabilities. Zeros are not sent, and the receiver renormalizes.

docs/compression.md proves the guarantees.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure, dyadic
from exactwfa.arithmetic.float_formats import float_format, floor_log2
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ONE, to_scalar, to_weight
from exactwfa.compression.distribution import Distribution, as_distribution, from_levels
from exactwfa.compression.information import INFINITY, LN_2, kl
from exactwfa.errors import InputError, brief, to_count
from exactwfa.limits import MAX_QUANTIZER_BITS, require_at_most


@dataclass(frozen=True)
class Bound:
    """A bound on the KL in bits. Rely on it only if `is_guarantee`."""

    name: str
    value: Enclosure
    condition: str
    condition_holds: bool
    is_guarantee: bool


class Quantizer(ABC):
    """Call it on counts or probabilities to get the distribution that the receiver rebuilds."""

    def __call__(self, p: Any) -> Distribution:
        if (q := self._received(as_distribution(p))) is None:
            raise InputError(f"{self} rounds every probability to 0")
        return q

    def _received(self, p: Distribution) -> Distribution | None:
        codes, levels = self._quantized(p._levels, p._total)
        return from_levels(p._words, codes[p._index], levels) if any(levels) else None

    def representative(self, probability: Any) -> Fraction:
        """What one probability is sent as, before the receiver renormalizes."""
        if type(x := to_scalar(probability)) is not fmpq or not 0 <= x <= 1:
            raise InputError(f"{brief(probability)} is not a probability")
        return to_weight(self._quantized([x], ONE)[1][0] if x else x)  # type: ignore[no-any-return]

    def error(self, p: Any) -> Enclosure:
        """The true error: `kl(p, self(p))`."""
        p = as_distribution(p)
        return kl(p, self._received(p) or {})

    def guarantee(self, p: Any) -> Enclosure:
        """The sharpest bound on the error that we can prove from the bins of p alone."""
        return min(self._proven(as_distribution(p)).values(), key=lambda x: x.upper)

    def bounds(self, p: Any) -> list[Bound]:
        """Our bounds, and then those of the slides with their conditions checked."""
        p = as_distribution(p)
        proven = [Bound(name, value, "none", True, True) for name, value in self._proven(p).items()]
        return proven + self._from_slides(p)

    @abstractmethod
    def _quantized(self, levels: Sequence[fmpq], total: fmpq) -> tuple[Any, list[fmpq]]:
        """For the probabilities `levels / total`: their places in a list of representatives."""

    @abstractmethod
    def _proven(self, p: Distribution) -> dict[str, Enclosure]: ...

    def _from_slides(self, p: Distribution) -> list[Bound]:
        return []


def checked_quantizer(quantizer: Any) -> Quantizer:
    if not isinstance(quantizer, Quantizer):
        raise InputError(f"expected a quantizer such as LogQuantizer(8), got {brief(quantizer)}")
    return quantizer


def spread_bound(width: Enclosure) -> Enclosure:
    """The largest KL, in bits, when the ln(p / representative) span at most `width`."""

    def compute() -> Any:
        lost = max(0, -floor_log2(dyadic(width._current().mid())))  # the result is near width^2 / 8
        with working_precision(working_bits() + 2 * lost + 16):
            ratio = width._current() / width._current().expm1()
            return (ratio - 1 - ratio.log()) / arb.const_log2()

    return Enclosure(compute)


def check_bits(bits: int) -> None:
    require_at_most(MAX_QUANTIZER_BITS, to_count(bits, "the number of bits", 1), "bits")


def distinct(codes: Sequence[Any]) -> tuple[Any, list[Any]]:
    place: dict[Any, int] = {}
    return np.array([place.setdefault(code, len(place)) for code in codes], int), list(place)


class _Rounding(Quantizer):
    """Quantizers whose bins are intervals around their representatives."""

    @abstractmethod
    def _half_width(self, representative: fmpq) -> fmpq: ...

    def _proven(self, p: Distribution) -> dict[str, Enclosure]:
        codes, levels = self._quantized(p._levels, p._total)
        if not all(levels):
            return {"spread": INFINITY}
        halves, counts = list(map(self._half_width, levels)), np.bincount(codes[p._index]).tolist()
        slack = max(half / x for half, x in zip(halves, levels, strict=True))
        width = Enclosure(lambda: arb(2 * slack / (1 - slack)).log1p())
        terms = [
            count * half * half / x for count, half, x in zip(counts, halves, levels, strict=True)
        ]
        chi_square = Enclosure(lambda: sum(map(arb, terms))) / LN_2
        return {"spread": spread_bound(width) if slack < 1 else INFINITY, "chi-square": chi_square}


@dataclass(frozen=True)
class _EvenBins(_Rounding):
    """Every bin is 2^-bits wide."""

    bits: int

    def __post_init__(self) -> None:
        check_bits(self.bits)

    def _half_width(self, representative: fmpq) -> fmpq:
        return fmpq(1, 2 ** (int(self.bits) + 1))


@dataclass(frozen=True)
class UniformQuantizer(_EvenBins):
    """The midpoint of the bin [i / n, (i + 1) / n), for n = 2^bits. The last bin holds 1 too."""

    def _quantized(self, levels: Sequence[fmpq], total: fmpq) -> tuple[Any, list[fmpq]]:
        n = 2 ** int(self.bits)
        scale = n / total
        codes, bins = distinct([min(int((x * scale).floor()), n - 1) for x in levels])
        return codes, [fmpq(2 * i + 1, 2 * n) for i in bins]

    def _from_slides(self, p: Distribution) -> list[Bound]:
        n, condition = 2 ** int(self.bits), "the first four bins are empty"
        holds = n > 4 and min(p._levels) * n >= 4 * p._total
        return [
            Bound("slides, worst case", 1 / (8 * LN_2), condition, holds, holds),
            Bound("slides, expected", 1 / (8 * n * LN_2), condition, holds, False),
        ]


@dataclass(frozen=True)
class FixedPointQuantizer(_EvenBins):
    """The nearest multiple of 2^-bits, ties to even. A word that is rounded to 0 is lost."""

    def _quantized(self, levels: Sequence[fmpq], total: fmpq) -> tuple[Any, list[fmpq]]:
        n = 2 ** int(self.bits)
        codes, multiples = distinct([int(round(x * n / total)) for x in levels])  # noqa: RUF046
        return codes, [fmpq(i, n) for i in multiples]


@dataclass(frozen=True)
class FloatQuantizer(_Rounding):
    """The nearest float32, float16, bfloat16 or float64. A word that is rounded to 0 is lost."""

    dtype: Any

    def __post_init__(self) -> None:
        float_format(self.dtype)

    def _quantized(self, levels: Sequence[fmpq], total: fmpq) -> tuple[Any, list[fmpq]]:
        form = float_format(self.dtype)
        return np.arange(len(levels)), [form.rounded(x / total) for x in levels]

    def _half_width(self, representative: fmpq) -> fmpq:
        return float_format(self.dtype).ulp(representative) / 2
