"""Quantize the weights of an automaton, and bound the damage over all words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.weights import ONE
from exactwfa.automata.distance import l2_distance
from exactwfa.automata.wfa import WFA, checked
from exactwfa.compression.information import NEARLY
from exactwfa.compression.quantizers import Quantizer, quantization_error, quantized
from exactwfa.compression.table import Table, summed
from exactwfa.kernels.analysis.probabilistic import is_probabilistic
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.linalg.geometric import geometric_sum
from exactwfa.linalg.matrix import Entry, Matrix
from exactwfa.linalg.spectral_radius import has_radius_below_one
from exactwfa.types import Value, WordLike

_START = -1  # a state before all others, whose choices are the initial weights


@dataclass(frozen=True)
class QuantizedAutomaton:
    """The result of `quantize`.

    Attributes
    ----------
    original, automaton : WFA
        Before and after quantization.
    measure : {"KL", "KL bound", "l2"}
        What `error` is. A KL is in bits.
    error : Enclosure
        Over all words. It is computed when first asked for.

    Examples
    --------
    >>> from exactwfa.compression import FixedPointQuantizer
    >>> quantize(WFA.from_expression("<-1/3>a"), FixedPointQuantizer(2)).error
    Enclosure(1/12)
    """

    original: WFA
    automaton: WFA
    measure: str
    _error: Callable[[], Enclosure]

    @cached_property
    def error(self) -> Enclosure:
        return self._error()

    def word_error(self, word: WordLike) -> Value:
        """The exact value of the quantized automaton on a word, minus that of the original.

        Examples
        --------
        >>> from exactwfa.compression import FixedPointQuantizer
        >>> quantize(WFA.from_expression("<-1/3>a"), FixedPointQuantizer(2)).word_error("a")
        Fraction(1, 12)
        """
        return self._difference(word)

    @cached_property
    def _difference(self) -> WFA:
        return self.automaton - self.original

    def __repr__(self) -> str:
        return f"<QuantizedAutomaton: {self.automaton.n_states} states, error by {self.measure}>"

    def __getstate__(self) -> object:
        return vars(replace(self, _error=partial(Enclosure.of, self.error)))


def quantize(f: WFA, quantizer: Quantizer) -> QuantizedAutomaton:
    """Quantize each weight of an automaton.

    In a probabilistic automaton, each state's choices are renormalized, and the error is the KL
    between the distributions over paths. That is the KL over words if the automaton is
    deterministic, and a bound on it otherwise. Rows and a total within 1e-6 of 1 are made exact
    as by `normalize`. In any other automaton the magnitudes are quantized, in units of the least
    power of two from 1 up that holds them all, and the error is the l2 distance.

    Parameters
    ----------
    f : WFA
    quantizer : Quantizer

    Returns
    -------
    QuantizedAutomaton

    Raises
    ------
    InputError
        If f has parameters.

    Examples
    --------
    >>> from exactwfa.compression import LogQuantizer
    >>> result = quantize(WFA([1], {"a": [["1/3"]]}, ["2/3"]), LogQuantizer(8))
    >>> result.measure, result.error < 1e-3
    ('KL', True)
    """
    return quantizing(f)(quantizer)


def quantizing(f: WFA) -> Callable[[Quantizer], QuantizedAutomaton]:
    """`quantize` for one automaton, where the work that all quantizers share is done once."""
    require_rational(g := checked(f).representation, "quantization")
    if is_probabilistic(g, NEARLY) and has_radius_below_one((g := trim(g)).any_symbol()):
        ahead = geometric_sum(g.any_symbol(), g.final)
        if abs((g.initial @ ahead)[0, 0] - 1) <= NEARLY:
            return _Chain(f, g, *ahead.T.lists()).quantized
    return partial(_quantized_magnitudes, f)


class _Chain:
    """The choices of a probabilistic automaton, and how often each state is expected to choose."""

    def __init__(self, original: WFA, f: Representation, ahead: list[fmpq]) -> None:
        """`ahead` has the total from each state. A choice is an entry (part, column)."""
        self._original, self._f = original, f
        choices: dict[int, list[tuple[tuple[int, int], fmpq]]] = {}
        for k, part in enumerate(f.parts):
            for i, j, x in sorted(part.entries()):
                mass = x if k > len(f.alphabet) else x * ahead[j]
                choices.setdefault(i if k else _START, []).append(((k, j), mass))
        self._rows = {i: summed(row) for i, row in choices.items()}
        [behind] = geometric_sum(f.any_symbol().T, f.initial.T).T.lists()
        visits = (x * y / self._rows[_START].total for x, y in zip(behind, ahead, strict=True))
        self._visits = {_START: ONE} | dict(enumerate(visits))

    def quantized(self, quantizer: Quantizer) -> QuantizedAutomaton:
        entries: list[list[Entry]] = [[] for _ in self._f.parts]
        for i, row in self._rows.items():
            sent = quantized(quantizer, row)  # every quantizer keeps a lone choice certain
            if any(sent.levels):
                for (k, j), x in sent.normalized().items():
                    entries[k].append((max(i, 0), j, x))
        parts = map(Matrix.from_entries, [part.shape for part in self._f.parts], entries)
        g, measure = self._f.with_parts(parts), "KL" if self._f.is_deterministic else "KL bound"
        return QuantizedAutomaton(
            self._original, WFA.from_representation(g), measure, partial(self._error, quantizer)
        )

    def _error(self, quantizer: Quantizer) -> Enclosure:
        """The chain rule of the divergence."""
        terms = (quantization_error(quantizer, x) * self._visits[i] for i, x in self._rows.items())
        return sum(terms, Enclosure.of(0))


def _quantized_magnitudes(f: WFA, quantizer: Quantizer) -> QuantizedAutomaton:
    largest = max(
        (abs(x) for part in f.representation.parts for _, _, x in part.entries()), default=ONE
    )
    unit = fmpq(2) ** max(0, -floor_log2(1 / largest))

    def rounded(part: Matrix) -> Matrix:
        entries = list(part.entries())
        sizes = Table(entries, np.arange(len(entries)), [abs(x) for _, _, x in entries], unit)
        sent = quantized(quantizer, sizes).items()
        signed = ((i, j, y * unit if x > 0 else -y * unit) for (i, j, x), y in sent)
        return Matrix.from_entries(part.shape, signed)

    g = WFA.from_representation(f.representation.mapped(rounded))
    return QuantizedAutomaton(f, g, "l2", partial(l2_distance, f, g))
