"""How many bits a distribution or an automaton needs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from exactwfa import progress
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.automata.wfa import WFA
from exactwfa.compression.information.distribution import Weights, to_table
from exactwfa.compression.information.divergences import kl
from exactwfa.compression.information.noise import usable_noise
from exactwfa.compression.quantizers.kenlm import KENLM_BITS, binned_like_kenlm
from exactwfa.compression.quantizers.log_quantizer import LogQuantizer
from exactwfa.compression.quantizers.quantizer import Quantizer, quantization_error
from exactwfa.compression.quantizing.automata import QuantizedAutomaton, quantizing
from exactwfa.errors import InputError, UndecidedError, allow_choice, to_count
from exactwfa.ngrams.model import BackoffModel
from exactwfa.types import WeightLike

_SHOWN_BITS = 56  # a few more than a float has, so that a printed error has its digits right


def fewest_bits(
    source: Weights | WFA | BackoffModel,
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
    0 although it leaves out some.

    Parameters
    ----------
    source : mapping, array_like, WFA or BackoffModel
        Counts or probabilities, or a model. For a back-off model, the bits are those of KenLM's
        options -q and -b, from 2 to 25, as in `binned_like_kenlm`.
    max_error : weight or Enclosure, optional
        For counts, it is a KL in bits for one draw, and by default their internal noise. For an
        automaton, it is the error of `quantize`: a KL per sequence, a KL per token if the process
        never stops, or else an l2 distance. For a back-off model it is a KL in bits, as `per` says.
    quantizer : function
        From a number of bits to a quantizer. A back-off model takes none.
    max_bits : int
    measure, per
        For a model, as in `quantize`. They make sure of what `max_error` means.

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
        if isinstance(source, WFA | BackoffModel):
            kind = "an automaton" if isinstance(source, WFA) else "a back-off model"
            raise InputError(f"{kind} has no noise of its own: give max_error")
        max_error = usable_noise(source).kl
    limit = Enclosure.of(max_error)
    most = to_count(max_bits, "max_bits", 1)
    if not isinstance(source, BackoffModel):
        error = _error_by_quantizer(source, measure, per)
        return first_enough(limit, range(1, most + 1), lambda bits: error(quantizer(bits)))
    allow_choice(measure, ("kl",), "measure for a back-off model")
    if quantizer is not LogQuantizer:
        raise InputError("a back-off model is rounded as KenLM does it: leave out the quantizer")
    choices = [bits for bits in KENLM_BITS if bits <= most]
    return first_enough(limit, choices, partial(cost_of_kenlm, source, per=per or "sequence"))


def first_enough(
    limit: Enclosure, choices: Iterable[int], error: Callable[[int], Enclosure]
) -> int | None:
    for bits in choices:
        progress.report(f"trying {bits} bits")
        with suppress(UndecidedError):
            if error(bits) <= limit:
                return bits
    return None


def cost_of_kenlm(model: BackoffModel, bits: int, per: str) -> Enclosure:
    progress.report(f"proving the KL of KenLM's {bits} bits")
    return kl(model, binned_like_kenlm(model, bits), per=per)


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
