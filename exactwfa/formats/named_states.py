"""Collect the arcs of a file whose states have names."""

from collections.abc import Hashable, Iterable, Sequence

from exactwfa.arithmetic.weights import ONE, Scalar
from exactwfa.kernels.algebra.relabel import with_empty_transitions
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.types import Symbol

Arc = tuple[Hashable, Hashable, Scalar]


class NamedStates:
    def __init__(self, alphabet: Iterable[Symbol] = ()) -> None:
        self.states: dict[Hashable, None] = {}
        self.initial: list[tuple[Hashable, Scalar]] = []
        self.final: list[tuple[Hashable, Scalar]] = []
        self._arcs: dict[Symbol, list[Arc]] = {symbol: [] for symbol in alphabet}
        self._empty: list[Arc] = []

    def add_path(
        self, source: Hashable, word: Sequence[Symbol], target: Hashable, weight: Scalar
    ) -> None:
        """An arc, an empty transition, or a chain of arcs through new states."""
        self.states.update({source: None, target: None})
        for symbol in word[:-1]:
            between = object()
            self.states[between] = None
            self._arcs.setdefault(symbol, []).append((source, between, ONE))
            source = between
        group = self._arcs.setdefault(word[-1], []) if word else self._empty
        group.append((source, target, weight))

    def automaton(self) -> Representation:
        """Numbered states come first, in order; then the others as they appear."""
        names = [*self.states, *(name for name, _ in self.initial + self.final)]
        ordered = sorted(dict.fromkeys(names), key=lambda x: (0, x) if type(x) is int else (1, 0))
        number = positions(ordered)
        n = len(number)
        initial = [(number[i], x) for i, x in self.initial]
        arcs = {a: [(number[i], number[j], x) for i, j, x in xs] for a, xs in self._arcs.items()}
        f = from_entries(n, initial, arcs, [(number[i], 0, x) for i, x in self.final])
        empty = [(number[i], number[j], x) for i, j, x in self._empty]
        return with_empty_transitions(f, Matrix.from_entries((n, n), empty))
