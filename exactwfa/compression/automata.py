"""Quantize the weights of an automaton, and bound the damage over all words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from flint import fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.weights import ONE
from exactwfa.automata.distance import l2_distance
from exactwfa.automata.wfa import WFA, record, wrap
from exactwfa.compression.distribution import Distribution, summed
from exactwfa.compression.information import NEARLY, kl
from exactwfa.compression.quantizers import Quantizer, checked_quantizer
from exactwfa.kernels.analysis.probabilistic import is_probabilistic
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.reduction.trim import accessible_states, on_states
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.kernels.words import Symbol
from exactwfa.linalg.geometric import geometric_sum
from exactwfa.linalg.graph import rows_by_source
from exactwfa.linalg.matrix import Entry, Matrix
from exactwfa.linalg.spectral_radius import has_radius_below_one

_START = "start"  # chooses the initial state
_STOP = (None, None)  # the choice of no symbol and no next state


@dataclass(frozen=True)
class QuantizedAutomaton:
    """`error` is what `measure` says: "KL" in bits, a "KL bound", or the "l2" distance."""

    original: WFA
    automaton: WFA
    measure: str
    _error: Callable[[], Enclosure]

    @cached_property
    def error(self) -> Enclosure:
        return self._error()

    def word_error(self, word: Any) -> Any:
        """The exact value of the quantized automaton on a word, minus the original's."""
        return self._difference(word)

    @cached_property
    def _difference(self) -> WFA:
        return self.automaton - self.original

    def __repr__(self) -> str:
        return f"<QuantizedAutomaton: {self.automaton.n_states} states, error by {self.measure}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return QuantizedAutomaton, (
            self.original,
            self.automaton,
            self.measure,
            partial(Enclosure.of, self.error),
        )


def quantize(f: WFA, quantizer: Quantizer) -> QuantizedAutomaton:
    """Quantize each weight.

    In a probabilistic automaton, each state's choices are renormalized, and the error is the KL
    between the distributions over paths. That is the KL over words if the automaton is
    deterministic, and a bound on it otherwise. Rows and a total within 1e-6 of 1 are made exact
    as by `normalize`. In any other automaton the magnitudes are quantized, in units of the least
    power of two from 1 up that holds them all, and the error is the l2 distance.
    """
    return quantizing(f)(quantizer)


def quantizing(f: WFA) -> Callable[[Quantizer], QuantizedAutomaton]:
    require_rational(record(f), "quantization")
    if is_probabilistic(record(f), NEARLY):
        g = on_states(record(f), accessible_states(record(f)))
        if has_radius_below_one(ratio := g.any_symbol()):
            masses = geometric_sum(ratio, g.final)
            if abs((g.initial @ masses)[0, 0] - 1) <= NEARLY:
                return _Chain(f, g, ratio, masses).quantized
    return partial(_quantized_magnitudes, f)


class _Chain:
    """The choices of a probabilistic automaton, and how often each state is expected to choose."""

    def __init__(self, original: WFA, f: Representation, ratio: Matrix, masses: Matrix) -> None:
        """`ratio` is the sum of the matrices of f, and `masses` has the total from each state."""
        self._original, self._f = original, f
        [ahead], leaving, alphabet = masses.T.lists(), rows_by_source(f.matrices), f.alphabet
        [behind] = geometric_sum(ratio.T, f.initial.T).T.lists()
        start = summed(((None, j), x * ahead[j]) for j, x in sorted(f.initial.row(0).items()))
        self._choices: dict[Any, tuple[fmpq, Distribution]] = {_START: (ONE, start)}
        for i in range(f.n_states):
            rows = leaving.get(i, {}).items()
            arcs = [
                ((alphabet[a], j), x * ahead[j]) for a, row in rows for j, x in sorted(row.items())
            ]
            visits = behind[i] * ahead[i] / start._total
            self._choices[i] = visits, summed([*arcs, (_STOP, f.final[i, 0])])

    def quantized(self, quantizer: Quantizer) -> QuantizedAutomaton:
        checked_quantizer(quantizer)
        rows = {
            state: row if len(row) == 1 else quantizer._received(row)  # certainty is kept exactly
            for state, (_, row) in self._choices.items()
        }
        choices = {state: list(row._exact_items()) if row else [] for state, row in rows.items()}
        initial = [(j, x) for (_, j), x in choices[_START]]
        arcs: dict[Symbol, list[Entry]] = {symbol: [] for symbol in self._f.alphabet}
        final: list[Entry] = []
        for i in range(self._f.n_states):
            for (symbol, j), x in choices[i]:
                (final if symbol is None else arcs[symbol]).append((i, j or 0, x))

        def error() -> Enclosure:
            """The chain rule of the divergence."""
            terms = (
                kl(row, rows[state] or {}) * visits
                for state, (visits, row) in self._choices.items()
                if len(row) > 1
            )
            return sum(terms, Enclosure.of(0))

        g = wrap(from_entries(self._f.n_states, initial, arcs, final))
        return QuantizedAutomaton(
            self._original, g, "KL" if self._f.is_deterministic else "KL bound", error
        )


def _quantized_magnitudes(f: WFA, quantizer: Quantizer) -> QuantizedAutomaton:
    largest = max((abs(x) for part in record(f).parts for _, _, x in part.entries()), default=ONE)
    unit = fmpq(2) ** max(0, -floor_log2(1 / largest))

    def quantized(part: Matrix) -> Matrix:
        entries = list(part.entries())
        places, levels = checked_quantizer(quantizer)._quantized(
            [abs(x) for _, _, x in entries], unit
        )
        sizes = (levels[place] * unit for place in places.tolist())
        signed = ((i, j, y if x > 0 else -y) for (i, j, x), y in zip(entries, sizes, strict=True))
        return Matrix.from_entries(part.shape, signed)

    g = wrap(record(f).mapped(quantized))
    return QuantizedAutomaton(f, g, "l2", partial(l2_distance, f, g))
