"""How many bits a distribution or an automaton needs."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from exactwfa import progress
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.automata.wfa import WFA
from exactwfa.compression.automata import quantizing
from exactwfa.compression.distribution import as_distribution
from exactwfa.compression.log_quantizer import LogQuantizer
from exactwfa.compression.noise import internal_noise
from exactwfa.compression.quantizers import Quantizer, checked_quantizer
from exactwfa.errors import InputError, UndecidedError, to_count


def _error_by_quantizer(source: Any) -> Callable[[Quantizer], Enclosure]:
    """For a distribution or an automaton; what all quantizers share is done once."""
    if isinstance(source, WFA):
        quantized = quantizing(source)
        return lambda quantizer: quantized(quantizer).error
    p = as_distribution(source)
    return lambda quantizer: checked_quantizer(quantizer).error(p)


def fewest_bits(
    source: Any,
    max_error: Any = None,
    *,
    quantizer: Callable[[int], Quantizer] = LogQuantizer,
    max_bits: int = 64,
) -> int | None:
    """The fewest bits with which the error is proved to be at most `max_error`, or None.

    `source` is a mapping of counts or probabilities, or an automaton. For counts, `max_error` is by
    default their internal noise. The error need not fall with each further bit.
    """
    if max_error is None:
        if isinstance(source, WFA):
            raise InputError("an automaton has no noise of its own: give max_error")
        max_error = internal_noise(source).kl
    error, limit = _error_by_quantizer(source), Enclosure.of(max_error)
    for bits in range(1, to_count(max_bits, "max_bits", 1) + 1):
        progress.report(f"trying {bits} bits")
        with suppress(UndecidedError):
            if error(quantizer(bits)) <= limit:
                return bits
    return None
