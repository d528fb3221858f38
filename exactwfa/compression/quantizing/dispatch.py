"""`quantize`, for each kind of model."""

from __future__ import annotations

from typing import overload

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.automata.wfa import WFA, checked
from exactwfa.compression.quantizers.log_quantizer import LogQuantizer
from exactwfa.compression.quantizers.quantizer import Quantizer
from exactwfa.compression.quantizing.automata import QuantizedAutomaton, quantizing
from exactwfa.compression.quantizing.backoff import BackoffQuantizing, QuantizedBackoffModel
from exactwfa.compression.quantizing.bit_counts import fewest_bits
from exactwfa.errors import InputError, allow_choice
from exactwfa.ngrams import BackoffModel
from exactwfa.types import WeightLike


@overload
def quantize(
    f: WFA,
    quantizer: Quantizer | None = None,
    *,
    max_error: WeightLike | Enclosure | None = None,
    measure: str | None = None,
    per: str | None = None,
) -> QuantizedAutomaton: ...


@overload
def quantize(
    f: BackoffModel,
    *,
    max_error: WeightLike | Enclosure | None = None,
    max_size: int | None = None,
    per: str | None = None,
) -> QuantizedBackoffModel: ...


def quantize(
    f: WFA | BackoffModel,
    quantizer: Quantizer | None = None,
    *,
    max_error: WeightLike | Enclosure | None = None,
    max_size: int | None = None,
    measure: str | None = None,
    per: str | None = None,
) -> QuantizedAutomaton | QuantizedBackoffModel:
    """Quantize each weight of an automaton or of a back-off model.

    A probabilistic automaton stays one. Its error is the KL per sequence, from `f.normalize()`. For
    an automaton that is not deterministic, it is a bound on that KL.

    A process that never stops, such as an HMM, stays one too. Its error is a bound on the KL per
    token: for every n, the KL of the first n symbols is at most n times the error. It is measured
    from f with each row divided by its sum.

    In any other automaton the magnitudes are quantized, in units of the least power of two from 1
    up that holds them all, and the error is the l2 distance.

    A back-off model takes no quantizer, but either `max_error` or `max_size`. The more often an
    n-gram is used, the narrower its bins are. Each state of the result sums to 1, and its error is
    the proven KL from f with each state divided by its sum.

    In a probabilistic automaton, the probabilities of each state's arcs and of stopping are
    quantized, after they are divided by their sum. The error is the sum of each state's KL times
    its expected visits, which is the KL over paths.

    A process has at least two letters, and its rows may miss 1 by about 0.01, which covers all that
    `from_hmm` accepts. In the result, the words of each length add up to exactly 1, and states that
    are never reached are dropped. The start, the transitions and the emissions of an HMM are
    quantized apart.

    You must ask for `measure="l2"` if the rows are within 5% of probabilities but miss by more than
    rounding, or if a process is written with negative weights.

    Parameters
    ----------
    f : WFA or BackoffModel
    quantizer : Quantizer, optional
        For an automaton.
    max_error : weight or Enclosure, optional
        The error is proved to be at most this. An automaton gets the `LogQuantizer` with the fewest
        bits that meet it.
    max_size : int, optional
        For a back-off model, the most bytes that its packed file may have.
    measure : {"kl", "l2"}, optional
        With "kl", an automaton that has no KL is refused. With "l2", the weights of any automaton
        are quantized as magnitudes.
    per : {"sequence", "token"}, optional
        Ask for this KL, and refuse an automaton of another kind. For a back-off model, the default
        is "sequence", which is a whole sentence.

    Returns
    -------
    QuantizedAutomaton or QuantizedBackoffModel

    Raises
    ------
    InputError
        If f has parameters, or lacks the error that was asked for. Also if its weights are nearly
        probabilities but miss by more than rounding, unless `measure` is "l2". Also if `max_error`
        or `max_size` cannot be met.

    Examples
    --------
    >>> from exactwfa.compression import LogQuantizer
    >>> result = quantize(WFA([1], {"a": [["1/3"]]}, ["2/3"]), LogQuantizer(8))
    >>> result.measure, result.per, result.error < 1e-3
    ('KL', 'sequence', True)
    """
    if isinstance(f, BackoffModel):
        allow_choice(measure, ("kl",), "measure for a back-off model")
        if quantizer is None and max_error is None and max_size is not None:
            return BackoffQuantizing(f, per).within_size(max_size)
        if quantizer is None and max_size is None and max_error is not None:
            return BackoffQuantizing(f, per).within_error(max_error)
        raise InputError("a back-off model takes either max_error or max_size, and no quantizer")

    checked(f)
    if max_size is not None:
        raise InputError("max_size is for a back-off model; give a quantizer or max_error")
    if (quantizer is None) == (max_error is None):
        raise InputError("an automaton takes either a quantizer or max_error")
    if quantizer is None:
        bits = fewest_bits(f, max_error, measure=measure, per=per)
        if bits is None:
            raise InputError("no LogQuantizer of up to 64 bits is proved to meet max_error")
        quantizer = LogQuantizer(bits)
    return quantizing(f, measure, per)(quantizer)
