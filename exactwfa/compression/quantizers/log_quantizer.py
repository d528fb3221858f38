"""Quantization of ln p. Floating point sorts the plain cases, and balls decide the rest."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weights import ZERO, binary_value
from exactwfa.compression.information.table import Table
from exactwfa.compression.information.units import LN_2
from exactwfa.compression.quantizers.quantizer import (
    Bound,
    BuiltInQuantizer,
    check_bits,
    spread_bound,
)
from exactwfa.errors import InputError, brief, require_choice
from exactwfa.limits import MAX_CUTOFF, require_at_most
from exactwfa.types import WeightLike

_BELOW = -1  # the bin of a probability below the cutoff

_ACCURATE_BITS = 128  # a representative is within a relative 2^-(bits + this) of the ideal one
_SPARE_PLACES = 152  # that and a reserve; packed files depend on it
_GUARD_BITS = 64  # of a ball, beyond those that are to be decided

# Floating point sorts a table only within these limits.
_FEWEST_FOR_FLOATS = 16  # with fewer weights, balls are quicker
_MOST_BITS_FOR_FLOATS = 32  # narrower bins come close to the margin
_MOST_TOTAL_EXPONENT = 900  # the total and the weights must not overflow
_LEAST_LOG = -700  # smaller weights are near the subnormals, which have lost digits
_MARGIN = 2.0**-40  # thousands of ulps, where NumPy's logarithm is good to a few


class Rule(NamedTuple):
    """How n bins are laid over the depths -ln p from 0 to the cutoff."""

    name: str
    # Both are functions of n, in units of the cutoff.
    step: Callable[[int], fmpq]  # the width of a bin
    depth_below: Callable[[int], fmpq]  # what a probability below the cutoff is sent as
    shift: fmpq  # bin j holds the p for which -ln(p) / step + shift is from j to j + 1


MIDPOINT = Rule(
    "midpoint", step=lambda n: fmpq(1, n), depth_below=lambda n: 1 - fmpq(1, 2 * n), shift=ZERO
)
NEAREST_MULTIPLE = Rule(
    "kornai2013",
    step=lambda n: fmpq(n + 1, n * (n - 1)),
    depth_below=lambda n: fmpq(2),
    shift=fmpq(1, 2),
)
_RULES = {rule.name: rule for rule in (MIDPOINT, NEAREST_MULTIPLE)}


@dataclass(frozen=True)
class LogQuantizer(BuiltInQuantizer):
    """Send a probability by the bin of its logarithm x = ln p.

    The representatives are rationals within a relative 2^-(bits + 128) of the ideal ones.

    Parameters
    ----------
    bits : int
        There are n = 2^bits bins.
    cutoff : weight
        The bins reach down to x = -C, where C is this number.
    rule : {"midpoint", "kornai2013"}
        With "midpoint", x goes to the midpoint of its bin among n equal bins of (-C, 0], and to
        that of the lowest bin if it is below -C. With "kornai2013", it goes to the nearest multiple
        of C (n + 1) / (n (n - 1)), and to -2C if it is below -C.

    Examples
    --------
    >>> round(float(LogQuantizer(8).representative("1/3")), 4)
    0.3221
    """

    bits: int
    cutoff: WeightLike = 20
    rule: str = "midpoint"

    def __post_init__(self) -> None:
        check_bits(self.bits)
        require_choice(self.rule, tuple(_RULES), "rule")
        if type(self._cutoff) is not fmpq or self._cutoff <= 0:
            raise InputError(f"the cutoff is a number above 0, not {brief(self.cutoff)}")
        require_at_most(MAX_CUTOFF, int(self._cutoff.ceil()), "nats in the cutoff")

    @cached_property
    def _cutoff(self) -> fmpq:
        return binary_value(self.cutoff)

    @property
    def _rule(self) -> Rule:
        return _RULES[self.rule]

    @cached_property
    def _step(self) -> fmpq:
        return self._cutoff * self._rule.step(2 ** int(self.bits))

    def _depth(self, number: int) -> fmpq:
        """-ln of the ideal representative."""
        if number == _BELOW:
            return self._cutoff * self._rule.depth_below(2 ** int(self.bits))
        return (fmpq(2 * number + 1, 2) - self._rule.shift) * self._step

    def _level(self, number: int) -> fmpq:
        """Rounded down at a stated binary place, so that every machine finds the same number."""
        depth = self._depth(number)
        leading_zeros = int((3 * depth / 2).ceil())  # at most, since 3/2 > 1 / ln 2
        places = int(self.bits) + _SPARE_PLACES + leading_zeros
        bits = places
        while True:
            bits += _GUARD_BITS
            with working_precision(bits):
                digits = (arb(-depth).exp() * 2**places).floor().unique_fmpz()
                if digits is not None:
                    return fmpq(digits, 2**places)

    def _bins(self, weights: Sequence[fmpq], total: fmpq) -> list[int]:
        return self._bins_of_rows([weights], [total])

    def _bins_of_rows(self, rows: Sequence[Collection[fmpq]], totals: Sequence[fmpq]) -> list[int]:
        weights = [x for row in rows for x in row]
        own_totals = [total for row, total in zip(rows, totals, strict=True) for _ in row]
        is_in_range = len(weights) >= _FEWEST_FOR_FLOATS and all(
            abs(floor_log2(total)) < _MOST_TOTAL_EXPONENT for total in totals
        )
        if not is_in_range or self.bits > _MOST_BITS_FOR_FLOATS or self._cutoff < 1:
            return [
                self._exact_bin(x / total) for x, total in zip(weights, own_totals, strict=True)
            ]
        cutoff, step, shift = map(float, (self._cutoff, self._step, self._rule.shift))
        with np.errstate(all="ignore"):
            logs = np.log(list(map(float, weights)))
            log_total = np.log(list(map(float, totals))).repeat(list(map(len, rows)))
            depths = log_total - logs
            # A bin is certain if the depth falls in it at both ends of its margin.
            margin = _MARGIN * (1 + abs(logs) + abs(log_total))
            low, high = (np.floor((depths + x) / step + shift) for x in (-margin, margin))
            is_inside = (low == high) & (depths < cutoff - margin)
            is_certain = (logs > _LEAST_LOG) & (is_inside | (depths > cutoff + margin))
        numbers: list[int] = np.where(is_inside, low, _BELOW).astype(np.int64).tolist()
        for i in (~is_certain).nonzero()[0].tolist():
            numbers[i] = self._exact_bin(weights[i] / own_totals[i])
        return numbers

    def _exact_bin(self, probability: fmpq) -> int:
        """The logarithm of a rational other than 1 is irrational, so it is on no edge."""
        bits = int(self.bits) + _GUARD_BITS
        while probability != 1:
            with working_precision(bits):
                depth = -arb(probability).log()
                if depth > self._cutoff:
                    return _BELOW
                number = (depth / self._step + self._rule.shift).floor().unique_fmpz()
                if number is not None and depth < self._cutoff:
                    return int(number)
            bits *= 2
        return 0

    def _proven(self, p: Table[Hashable]) -> list[Bound]:
        numbers = self._bins(p.levels, p.total)
        below = sum(count for j, count in zip(numbers, p.counts, strict=True) if j == _BELOW)
        rounding = fmpq(4, 2 ** (int(self.bits) + _ACCURATE_BITS))  # of the representatives
        width = self._step + rounding
        depth = self._depth(_BELOW)

        def cost_of_cutoff() -> arb:
            # The two terms under "Cutoff" in the header of quantizer.py.
            overshoot = max(ZERO, depth - self._cutoff + rounding)
            taken = (below * arb(width - depth).exp()).log1p()
            return taken + below * arb(-self._cutoff).exp() * overshoot

        bound = spread_bound(lambda: arb(width), width)
        return [Bound("spread", bound + Enclosure(cost_of_cutoff) / LN_2 if below else bound)]

    def _from_slides(self, p: Table[Hashable]) -> list[Bound]:
        n = 2 ** int(self.bits)
        numbers = self._bins(p.levels, p.total)
        condition = "the midpoint rule, nothing below the cutoff, and four empty bins at one end"
        has_room = min(numbers) >= 4 or max(numbers) < n - 4
        holds = self._rule is MIDPOINT and _BELOW not in numbers and has_room
        width = self._cutoff / n
        [ours] = self._proven(p)
        values = {"worst case": width / 2, "expected": width * width / 4}
        bits = {f"slides, {name}": Enclosure.of(x) / LN_2 for name, x in values.items()}
        # The first fails for wide bins. Either is a guarantee only where ours implies it.
        return [
            Bound(name, x, condition, holds, holds and ours.value.upper <= x.lower)
            for name, x in bits.items()
        ]


def bin_width(quantizer: LogQuantizer) -> float:
    """In nats."""
    return float(quantizer._step)
