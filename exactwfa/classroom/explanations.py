"""The textbook's steps with the user's own numbers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, overload

from exactwfa.automata.compare import Counterexample
from exactwfa.automata.wfa import WFA, checked
from exactwfa.classroom.constructions import equivalence, minimization
from exactwfa.classroom.fliess_steps import realization
from exactwfa.classroom.quantization import Counts, quantization
from exactwfa.display.document import Document
from exactwfa.errors import InputError, brief
from exactwfa.realization.hankel import HankelBlock

if TYPE_CHECKING:  # it loads NumPy
    from exactwfa.compression.information.distribution import Distribution
    from exactwfa.compression.quantizers.quantizer import Quantizer


@overload
def explain(subject: WFA | HankelBlock) -> Document[WFA]: ...
@overload
def explain(subject: WFA, other: WFA) -> Document[Counterexample | None]: ...
@overload
def explain(subject: Counts, other: Quantizer) -> Document[Distribution]: ...
def explain(
    subject: WFA | HankelBlock | Counts, other: WFA | Quantizer | None = None
) -> Document[object]:
    """Show every step of a construction, with your own numbers.

    The document states the question, works through the textbook's method, gives the answer, and
    checks it by direct calculation. For a rank, that takes a determinant of that size.

    Parameters
    ----------
    subject : WFA, HankelBlock, or mapping from words to counts
        An automaton is minimized, a block is realized, and counts are quantized.
    other : WFA or Quantizer, optional
        A second automaton is compared with the first. Counts need a quantizer.

    Returns
    -------
    Document
        Its `result` is the automaton, counterexample or distribution that the steps arrive at.
        It is always compared with the result of the library's fast method.

    Raises
    ------
    LimitError
        If there are more than 40 states or 400 words to show.

    Examples
    --------
    >>> explain(WFA.from_expression("a* + a*")).result.n_states
    1
    """
    if isinstance(subject, WFA | HankelBlock) and subject.is_matrix_valued:
        raise InputError("an explanation needs one input: choose one with select_input, in Python")
    if isinstance(subject, WFA):
        if other is None:
            return minimization(subject).document()
        return equivalence(subject, checked(other)).document()
    if isinstance(subject, HankelBlock) and other is None:
        return realization(subject).document()
    if isinstance(subject, Mapping):
        from exactwfa.compression.quantizers.quantizer import checked_quantizer

        return quantization(subject, checked_quantizer(other), with_error=True).document()
    raise InputError(f"expected an automaton, a Hankel block or counts, got {brief(subject)}")
