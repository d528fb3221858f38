"""Quantization of ln p. Floating point sorts the plain cases, and balls decide the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure, dyadic
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weights import ZERO, binary_value
from exactwfa.compression.distribution import Distribution
from exactwfa.compression.information import LN_2
from exactwfa.compression.quantizers import Bound, Quantizer, check_bits, distinct, spread_bound
from exactwfa.errors import InputError, brief, require_choice
from exactwfa.limits import MAX_CUTOFF, require_at_most

_BELOW = -1  # the code of a probability below the cutoff


@dataclass(frozen=True)
class LogQuantizer(Quantizer):
    """With n = 2^bits and C = cutoff, for x = ln p.

    `rule="midpoint"`: x goes to the midpoint of its bin among n equal bins of (-C, 0], and to that
    of the lowest bin if it is below -C. `rule="kornai2013"`: x goes to the nearest multiple of
    C (n + 1) / (n (n - 1)), and to -2C if it is below -C.

    The representatives are rationals within a relative 2^-(bits + 128) of the ideal ones.
    """

    bits: int
    cutoff: Any = 20
    rule: str = "midpoint"

    def __post_init__(self) -> None:
        check_bits(self.bits)
        require_choice(self.rule, ("midpoint", "kornai2013"), "rule")
        if type(self._cutoff) is not fmpq or self._cutoff <= 0:
            raise InputError(f"the cutoff is a number above 0, not {brief(self.cutoff)}")
        require_at_most(MAX_CUTOFF, int(self._cutoff.ceil()), "nats in the cutoff")

    @cached_property
    def _cutoff(self) -> fmpq:
        return binary_value(self.cutoff)

    @cached_property
    def _step(self) -> fmpq:
        n = 2 ** int(self.bits)
        return (
            self._cutoff / n if self.rule == "midpoint" else self._cutoff * fmpq(n + 1, n * (n - 1))
        )

    @cached_property
    def _shift(self) -> fmpq:
        """Code j holds the -ln(p) / step + shift from j to j + 1, and stands for their middle."""
        return ZERO if self.rule == "midpoint" else fmpq(1, 2)

    def _depth(self, code: int) -> fmpq:
        """-ln of the ideal representative."""
        if code == _BELOW:
            return self._cutoff - self._step / 2 if self.rule == "midpoint" else 2 * self._cutoff
        return (fmpq(2 * code + 1, 2) - self._shift) * self._step

    def _quantized(self, levels: Sequence[fmpq], total: fmpq) -> tuple[Any, list[fmpq]]:
        places, codes = distinct(self._codes(levels, total))
        # The extra bits cover the rounding of a depth of up to 2^15.
        with working_precision(int(self.bits) + 152):
            return places, [dyadic(arb(-self._depth(code)).exp().mid()) for code in codes]

    def _codes(self, levels: Sequence[fmpq], total: fmpq) -> list[int]:
        is_in_range = len(levels) >= 16 and abs(floor_log2(total)) < 900
        if not is_in_range or self.bits > 32 or self._cutoff < 1:
            return [self._exact_code(x / total) for x in levels]
        with np.errstate(all="ignore"):
            logs, log_total = np.log(list(map(float, levels))), np.log(float(total))
            depths, cutoff, step = log_total - logs, float(self._cutoff), float(self._step)
            # A margin of thousands of ulps, where NumPy's logarithm is good to a few.
            margin = 2.0**-40 * (1 + abs(logs) + abs(log_total))
            low, high = (
                np.floor((depths + x) / step + float(self._shift)) for x in (-margin, margin)
            )
            is_plain = (
                (logs > -700)
                & (abs(depths - cutoff) > margin)
                & ((low == high) | (depths > cutoff))
            )
            codes: list[int] = (
                np.where(is_plain & (depths < cutoff), low, _BELOW).astype(np.int64).tolist()
            )
        for i in (~is_plain).nonzero()[0].tolist():
            codes[i] = self._exact_code(levels[i] / total)
        return codes

    def _exact_code(self, probability: fmpq) -> int:
        """The logarithm of a rational other than 1 is irrational, so it is on no edge."""
        bits = int(self.bits) + 64
        while probability != 1:
            with working_precision(bits):
                depth = -arb(probability).log()
                if depth > self._cutoff:
                    return _BELOW
                code = (depth / self._step + self._shift).floor().unique_fmpz()
                if code is not None and depth < self._cutoff:
                    return int(code)
            bits *= 2
        return 0

    def _proven(self, p: Distribution) -> dict[str, Enclosure]:
        codes = self._codes(p._levels, p._total)
        below = sum(count for code, count in zip(codes, p._counts, strict=True) if code == _BELOW)
        width = self._step + fmpq(4, 2 ** (int(self.bits) + 128))  # the representatives are rounded
        bound, depth, cutoff = spread_bound(Enclosure.of(width)), self._depth(_BELOW), self._cutoff

        def cost_of_cutoff() -> Any:
            taken = (below * arb(width - depth).exp()).log1p()
            return taken + below * arb(-cutoff).exp() * max(
                ZERO, depth - cutoff + width - self._step
            )

        return {"spread": bound + Enclosure(cost_of_cutoff) / LN_2 if below else bound}

    def _from_slides(self, p: Distribution) -> list[Bound]:
        n, codes = 2 ** int(self.bits), self._codes(p._levels, p._total)
        condition = "the midpoint rule, nothing below the cutoff, and four empty bins at one end"
        holds = (
            self.rule == "midpoint"
            and _BELOW not in codes
            and (min(codes) >= 4 or max(codes) < n - 4)
        )
        width, proven = Enclosure.of(self._cutoff / n), self.guarantee(p)
        values = {
            "slides, worst case": width / (2 * LN_2),
            "slides, expected": width * width / (4 * LN_2),
        }
        # The first fails for wide bins. Either is a guarantee only where ours implies it.
        return [
            Bound(name, x, condition, holds, holds and proven.upper <= x.lower)
            for name, x in values.items()
        ]
