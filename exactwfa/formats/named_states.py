"""Collect the arcs of a file whose states have names."""

from collections.abc import Hashable, Iterable, Sequence

from exactwfa.arithmetic.weights import ONE, Scalar
from exactwfa.kernels.algebra.relabel import with_empty_transitions
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Symbol
from exactwfa.linalg.matrix import Entry, Matrix


class NamedStates:
    def __init__(self, alphabet: Iterable[Symbol] = ()) -> None:
        self.states: dict[Hashable, None] = {}
        self.initial: list[tuple[Hashable, Scalar]] = []
        self.final: list[tuple[Hashable, Scalar]] = []
        self._arcs: dict[Symbol | None, list[tuple[Hashable, Hashable, Scalar]]]
        self._arcs = {symbol: [] for symbol in (None, *alphabet)}

    def add_path(
        self, source: Hashable, word: Sequence[Symbol], target: Hashable, weight: Scalar
    ) -> None:
        """An arc, an empty transition, or a chain of arcs through new states."""
        self.states.update({source: None, target: None})
        for symbol in word[:-1]:
            self.states[between := object()] = None
            self._arcs.setdefault(symbol, []).append((source, between, ONE))
            source = between
        self._arcs.setdefault(word[-1] if word else None, []).append((source, target, weight))

    def automaton(self) -> Representation:
        """Numbered states come first, in order; then the others as they appear."""
        names = [*self.states, *(name for name, _ in self.initial + self.final)]
        ordered = sorted(dict.fromkeys(names), key=lambda x: (0, x) if type(x) is int else (1, 0))
        number = {name: i for i, name in enumerate(ordered)}
        arcs: dict[Symbol, list[Entry]] = {}
        empty: list[Entry] = []
        for symbol, listed in self._arcs.items():
            group = empty if symbol is None else arcs.setdefault(symbol, [])
            group += [(number[source], number[target], x) for source, target, x in listed]
        initial = [(number[name], x) for name, x in self.initial]
        final = [(number[name], 0, x) for name, x in self.final]
        n = len(number)
        return with_empty_transitions(
            from_entries(n, initial, arcs, final), Matrix.from_entries((n, n), empty)
        )
