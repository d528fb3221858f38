"""A fitted model whose weights are bin numbers: what `describe` costs, and a packed file holds."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from exactwfa.arithmetic.weights import ONE, ZERO
from exactwfa.automata.wfa import WFA
from exactwfa.compression.packing.coding import Reader, Writer, require
from exactwfa.compression.packing.parts import (
    BinReader,
    levels,
    read_alphabet,
    read_quantizer,
    read_row,
    renormalized,
    write_alphabet,
    write_quantizer,
    write_row,
)
from exactwfa.compression.packing.states import END, ROLES, START, State
from exactwfa.compression.quantizers.quantizer import Quantizer
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import positions
from exactwfa.types import Symbol, Word

# The two outcomes of the first choice: a word comes from the machine, or is spelled out.
NO_ESCAPE = 0
ESCAPE = 1


def in_order(states: Iterable[State], alphabet: Word) -> list[State]:
    """By role and then by emission, as a packed file lists them."""
    number = positions(alphabet)
    return sorted(states, key=lambda x: (ROLES.index(x.role), [number[a] for a in x.emission]))


def write_strings(writer: Writer, alphabet: Word, states: Sequence[State]) -> None:
    write_alphabet(writer, alphabet)
    number = positions(alphabet)
    for role in ROLES:
        emissions = [[number[a] for a in x.emission] for x in states if x.role == role]
        writer.strings("letter", emissions, len(alphabet))


@dataclass(frozen=True)
class BinnedMachine:
    """Each row maps its choices to their bins. States and symbols are listed in order."""

    quantizer: Quantizer
    alphabet: Word
    rows: Mapping[State, Mapping[State, int]]
    escape: Mapping[int, int]  # the bins of NO_ESCAPE and ESCAPE
    splits: Mapping[Symbol, Mapping[Symbol, int]]  # what each merged symbol stands for

    @cached_property
    def weights(self) -> dict[State, dict[State, fmpq]]:
        level = levels(self.quantizer)
        return {state: renormalized(row, level) for state, row in self.rows.items()}

    @cached_property
    def _members(self) -> dict[Symbol, dict[Symbol, fmpq]]:
        """For each symbol of the machine, the symbols of the data with their shares."""
        level = levels(self.quantizer)
        splits = {y: renormalized(row, level) for y, row in self.splits.items()}
        return {a: {a: ONE} for a in self.alphabet} | splits

    @cached_property
    def _escape(self) -> fmpq:
        return renormalized(self.escape, levels(self.quantizer)).get(ESCAPE, ZERO)

    @cached_property
    def _letter(self) -> fmpq:
        """After an escape, each symbol and the end of the word are equally likely."""
        return fmpq(1, len(self.alphabet) + 1)

    def probability(self, word: Word, merged: Word, in_machine: fmpq) -> fmpq:
        """Of a word, given what the machine gives it when its symbols are merged."""
        if self.splits or word != merged:
            pairs = zip(word, merged, strict=True)
            in_machine = in_machine * math.prod(self._members[y].get(a, ZERO) for a, y in pairs)
        if not self._escape:
            return in_machine
        return (1 - self._escape) * in_machine + self._escape * self._letter ** (len(word) + 1)

    def rebuilt(self) -> Representation:
        # The state (x, i) is x after i symbols of its emission. A choice reads no symbol.
        arcs: list[tuple[Hashable, Symbol | None, Hashable, fmpq]] = []
        for state, row in self.weights.items():
            arcs += [((state, len(state.emission)), None, (to, 0), x) for to, x in row.items()]
        for state in self.rows:
            for i, y in enumerate(state.emission):
                arcs += [((state, i), a, (state, i + 1), x) for a, x in self._members[y].items()]
        arcs += [("escape", a, "escape", self._letter) for a in self.alphabet]
        initial: dict[Hashable, fmpq] = {(START, 0): 1 - self._escape, "escape": self._escape}
        final: dict[Hashable, fmpq] = {(END, 0): ONE, "escape": self._letter}
        return WFA.from_arcs(initial, arcs, final, self.alphabet).trim().representation

    def write(self, writer: Writer) -> None:
        write_strings(writer, self.alphabet, list(self.rows))
        self.write_arcs(writer)

    def write_arcs(self, writer: Writer) -> None:
        """It shares no context with the strings, so that the two costs add up."""
        write_quantizer(writer, self.quantizer)
        place = positions([END, *self.rows])
        for state, row in self.rows.items():
            write_row(writer, state.role, {place[target]: x for target, x in row.items()})
        write_row(writer, "split", self.escape)
        number = positions(self.alphabet)
        writer.number("splits", len(self.splits))
        for y, members in self.splits.items():
            writer.index("merged", number[y], len(number))
            write_row(writer, "split", {number[a]: x for a, x in members.items()})

    @staticmethod
    def read(reader: Reader) -> BinnedMachine:
        alphabet = read_alphabet(reader)
        k = len(alphabet)
        states = [END]
        for role in ROLES:
            emissions = reader.strings("letter", k)
            states += [State(role, tuple(alphabet[a] for a in x)) for x in emissions]
        quantizer = read_quantizer(reader)
        bins = BinReader(reader, quantizer)
        rows = {}
        splits = {}
        for state in states[1:]:
            row = read_row(bins, state.role, len(states))
            rows[state] = {states[j]: x for j, x in row.items()}
        escape = read_row(bins, "split", 2)
        for _ in range(reader.count("splits")):
            y = alphabet[reader.index("merged", k)]
            splits[y] = {alphabet[a]: x for a, x in read_row(bins, "split", k).items()}
        machine = BinnedMachine(quantizer, alphabet, rows, escape, splits)
        bins.count_products(machine._most_arcs())
        return machine

    def _most_arcs(self) -> int:
        """A bound on the arcs of `rebuilt`, where paths that emit nothing are multiplied out."""
        onward = {END: 1}  # the arcs that can follow on arrival at a state
        widths = {y: len(row) for y, row in self.splits.items()}
        onward |= {x: widths.get(x.emission[0], 1) for x in self.rows if x.emission}
        for state in reversed(list(self.rows)):
            if not state.emission:  # such a state leads only to later ones
                require(all(target in onward for target in self.rows[state]))
                onward[state] = sum(onward[target] for target in self.rows[state])
        inner = sum(widths.get(y, 1) for state in self.rows for y in state.emission)
        leaving = ((x, sum(onward[to] for to in row)) for x, row in self.rows.items())
        return inner + sum(n * widths.get(x.emission[-1], 1) for x, n in leaving if x.emission)
