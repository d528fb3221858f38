"""How many bits a distribution or an automaton needs."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from exactwfa import progress
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information.distribution import Weights, to_table
from exactwfa.compression.information.noise import usable_noise
from exactwfa.compression.quantizers.log_quantizer import LogQuantizer
from exactwfa.compression.quantizers.quantizer import Quantizer, quantization_error
from exactwfa.compression.quantizing.automata import QuantizedAutomaton, quantizing
from exactwfa.errors import InputError, UndecidedError, allow_choice, to_count
from exactwfa.types import WeightLike

_SHOWN_BITS = 56  # a few more than a float has, so that a printed error has its digits right


def fewest_bits(
    source: Weights | WFA,
    max_error: WeightLike | Enclosure | None = None,
    *,
    quantizer: Callable[[int], Quantizer] = LogQuantizer,
    max_bits: int = 64,
    measure: str | None = None,
    per: str | None = None,
) -> int | None:
    """Find the fewest bits with which the error is proved to be at most `max_error`.

    Each number of bits is tried, since the error need not fall with each further bit.

    The noise is refused as a target if it leaves out more than half of the probability, or if it is
    0 although it leaves out some. For a `BackoffModel`, use `quantize` or `binned_like_kenlm`.

    Parameters
    ----------
    source : mapping, array_like or WFA
        Counts or probabilities, or an automaton.
    max_error : weight or Enclosure, optional
        For counts, it is a KL in bits for one draw, and by default their internal noise. For an
        automaton, it is the error of `quantize`: a KL per sequence, a KL per token if the process
        never stops, or else an l2 distance.
    quantizer : function
        From a number of bits to a quantizer.
    max_bits : int
    measure, per
        For an automaton, as in `quantize`. They make sure of what `max_error` means.

    Returns
    -------
    int or None
        None if no number up to `max_bits` is enough.

    Raises
    ------
    InputError
        If `max_error` is missing, and the source is not a table of whole counts that repeat
        enough to have a noise.

    Examples
    --------
    >>> fewest_bits({"a": 5, "b": 3, "c": 1}, "1e-4")
    9
    """
    if max_error is None:
        if isinstance(source, WFA):
            raise InputError("an automaton has no noise of its own: give max_error")
        max_error = usable_noise(source).kl
    error = _error_by_quantizer(source, measure, per)
    limit = Enclosure.of(max_error)
    for bits in range(1, to_count(max_bits, "max_bits", 1) + 1):
        progress.report(f"trying {bits} bits")
        with suppress(UndecidedError):
            if error(quantizer(bits)) <= limit:
                return bits
    return None


def _error_by_quantizer(
    source: Weights | WFA, measure: str | None, per: str | None
) -> Callable[[Quantizer], Enclosure]:
    if not isinstance(source, WFA):
        allow_choice(measure, ("kl",), "measure for a table")
        allow_choice(per, ("sequence",), "unit of the KL for a table")
        return partial(quantization_error, p=to_table(source))
    quantized = quantizing(source, measure, per)
    return lambda quantizer: quantized(quantizer).error


class Trial(NamedTuple):
    bits: int
    cost: int
    result: QuantizedAutomaton
    error: Enclosure | None  # None if it could not be decided


def trials(
    quantized: Callable[[Quantizer], QuantizedAutomaton], quantizers: Mapping[int, Quantizer]
) -> list[Trial]:
    """The automaton under each of these quantizers, which are given by their bits."""
    found = []
    for bits, quantizer in quantizers.items():
        progress.report(f"quantizing to {bits} bits")
        result = quantized(quantizer)
        error = None
        with suppress(UndecidedError):
            error = result.error.refined(_SHOWN_BITS)
        found.append(Trial(bits, math.ceil(result.model_cost.upper), result, error))
    return found


def first_within(found: list[Trial], target: Enclosure) -> Trial | None:
    return next((x for x in found if x.error is not None and x.error.upper <= target.lower), None)
