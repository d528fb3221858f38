"""A process that never stops, with bin numbers for its weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exactwfa.arithmetic.weights import ONE, ZERO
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
from exactwfa.compression.quantizers.quantizer import Quantizer
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.matrix import Entry
from exactwfa.types import Word

Bins: TypeAlias = dict[int, int]  # the bin of each outcome of a choice

# A state of an HMM makes two independent choices: a letter, and the next state. Any other state
# makes one choice, where the letter a and the next state j of n are the outcome a * n + j.
_ROLES = (("arc",), ("letter", "target"))  # of these choices, as a packed file names them
_SHAPES = 3  # a value is a weight, a vector or a matrix


class BinnedProcess(NamedTuple):
    """A process whose weights are bin numbers: what `quantize` makes, and a packed file holds."""

    quantizer: Quantizer
    alphabet: Word
    n_axes: int  # of a value
    start: Bins
    states: Sequence[Sequence[Bins]]

    def probabilities(self, bins: Bins) -> dict[int, fmpq]:
        return renormalized(bins, levels(self.quantizer))

    def rebuilt(self) -> Representation:
        n = len(self.states)
        arcs: list[list[Entry]] = [[] for _ in self.alphabet]
        for i, state in enumerate(self.states):
            if len(state) == 1:
                for outcome, x in self.probabilities(state[0]).items():
                    arcs[outcome // n].append((i, outcome % n, x))
            else:
                letters, targets = map(self.probabilities, state)
                for a, x in letters.items():
                    arcs[a] += [(i, j, x * y) for j, y in targets.items()]
        start = self.probabilities(self.start).items()
        ends = [(i, 0, ONE) for i in range(n)]
        f = from_entries(n, start, dict(zip(self.alphabet, arcs, strict=True)), ends)
        return f._replace(value_axes=self.n_axes)

    def write(self, writer: Writer) -> None:
        write_quantizer(writer, self.quantizer)
        write_alphabet(writer, self.alphabet)
        writer.number("count", len(self.states))
        writer.index("axes", self.n_axes, _SHAPES)
        write_row(writer, "start", self.start)
        for state in self.states:
            writer.index("independent", len(state) - 1, len(_ROLES))
            for role, bins in zip(_ROLES[len(state) - 1], state, strict=True):
                write_row(writer, role, bins)

    @staticmethod
    def read(reader: Reader) -> BinnedProcess:
        quantizer = read_quantizer(reader)
        alphabet = read_alphabet(reader)
        n = reader.count()
        n_axes = reader.index("axes", _SHAPES)
        sizes = {"start": n, "arc": len(alphabet) * n, "letter": len(alphabet), "target": n}
        bin_reader = BinReader(reader, quantizer)
        level = levels(quantizer)

        def choice(role: str) -> Bins:
            bins = read_row(bin_reader, role, sizes[role])
            require(any(level(x) > ZERO for x in bins.values()))
            return bins

        start = choice("start")
        states = [
            list(map(choice, _ROLES[reader.index("independent", len(_ROLES))])) for _ in range(n)
        ]
        # Two independent choices are rebuilt as an arc for each pair of outcomes.
        bin_reader.count_products(sum(len(x[0]) * len(x[1]) for x in states if len(x) == 2))
        return BinnedProcess(quantizer, alphabet, n_axes, start, states)
