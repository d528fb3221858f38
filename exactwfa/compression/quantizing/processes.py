"""Processes that never stop, such as HMMs: their choices, and the KL per token of rounding them.

The value of a word is the probability that the process starts with it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure, ball_of
from exactwfa.arithmetic.weights import ONE, ZERO
from exactwfa.compression.information.divergences import INFINITY, table_kl
from exactwfa.compression.information.table import add_up, exact_sum, listed
from exactwfa.compression.packing import parts as packing
from exactwfa.compression.packing.binned_machines import SOLE_CHOICE_BIN, read_row, write_row
from exactwfa.compression.packing.coding import Reader, Writer, require
from exactwfa.compression.quantizers.quantizer import Quantizer, bin_numbers, level_of
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.balls import ball_sum
from exactwfa.linalg.matrix import Entry
from exactwfa.types import Word

Choice: TypeAlias = dict[int, fmpq]  # positive probabilities that add up to 1, in order of outcome
Bins: TypeAlias = dict[int, int]

# A state of an HMM makes two independent choices: a letter, and the next state. Any other state
# makes one choice, where the letter a and the next state j of n are the outcome a * n + j.


class Process(NamedTuple):
    f: Representation
    start: Choice
    states: list[list[Choice]]

    @staticmethod
    def of(f: Representation) -> Process:
        """For a trim f with positive weights. They are pushed so that each final weight is 1."""
        ahead = [f.final[i, 0] for i in range(f.n_states)]
        arcs: list[dict[int, fmpq]] = [{} for _ in ahead]
        for a, matrix in enumerate(f.matrices):
            for i, j, x in matrix.entries():
                arcs[i][a * f.n_states + j] = x * ahead[j]
        start = _normalized({j: x * ahead[j] for j, x in f.initial.row(0).items()})
        return Process(f, start, [_independent_choices(row, f.n_states) for row in arcs])

    def binned(self, quantizer: Quantizer) -> BinnedProcess:
        start = _bins(quantizer, self.start)
        states = [[_bins(quantizer, choice) for choice in state] for state in self.states]
        return BinnedProcess(quantizer, self.f.alphabet, self.f.value_axes, start, states)

    def kl_per_token(self, binned: BinnedProcess) -> Enclosure:
        """The KL of the first n symbols is at most n times this, for every n.

        By the chain rule, the KL of the paths is that of the start plus the mean KL of the state
        at each step. The first step bears the start, and no later one costs more than the worst
        state. Forgetting the paths never raises a KL.
        """
        at_start = _kl(self.start, binned.probabilities(binned.start))
        in_states = [
            [_kl(p, binned.probabilities(q)) for p, q in zip(ours, theirs, strict=True)]
            for ours, theirs in zip(self.states, binned.states, strict=True)
        ]
        terms = [at_start, *(x for state in in_states for x in state)]
        if any(x.is_infinite for x in terms):
            return INFINITY
        if all(x.upper == 0 for x in terms):
            return Enclosure.of(0)

        def worst_step() -> arb:
            steps = [ball_sum(map(ball_of, state)) for state in in_states]
            first = ball_of(at_start) + ball_sum(steps[i] * x for i, x in self.start.items())
            return reduce(arb.max, steps, first)

        return Enclosure(worst_step)


def _normalized(weights: dict[int, fmpq]) -> Choice:
    total = exact_sum(list(weights.values()))
    return {outcome: weights[outcome] / total for outcome in sorted(weights)}


def _independent_choices(arcs: dict[int, fmpq], n: int) -> list[Choice]:
    letters = _normalized(add_up((outcome // n, x) for outcome, x in arcs.items()))
    targets = _normalized(add_up((outcome % n, x) for outcome, x in arcs.items()))
    joint = _normalized(arcs)
    if all(x == letters[outcome // n] * targets[outcome % n] for outcome, x in joint.items()):
        return [letters, targets]
    return [joint]


def _bins(quantizer: Quantizer, choice: Choice) -> Bins:
    if len(choice) == 1:
        return dict.fromkeys(choice, SOLE_CHOICE_BIN)
    bins = dict(zip(choice, bin_numbers(quantizer, list(choice.values()), ONE), strict=True))
    likeliest = max(choice, key=choice.__getitem__)
    if not level_of(quantizer, bins[likeliest]):  # all are rounded to 0, and the process would end
        bins[likeliest] = SOLE_CHOICE_BIN
    return bins


def _kl(p: Choice, q: dict[int, fmpq]) -> Enclosure:
    outcomes = list(p)
    return table_kl(listed(outcomes, list(p.values())), listed(outcomes, [q[x] for x in outcomes]))


class BinnedProcess(NamedTuple):
    """A process whose weights are bin numbers: what `quantize` makes, and a packed file holds."""

    quantizer: Quantizer
    alphabet: Word
    n_axes: int  # of a value
    start: Bins
    states: Sequence[Sequence[Bins]]

    def probabilities(self, bins: Bins) -> dict[int, fmpq]:
        return packing.renormalized(bins, packing.levels(self.quantizer))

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
        start, ends = self.probabilities(self.start).items(), [(i, 0, ONE) for i in range(n)]
        f = from_entries(n, start, dict(zip(self.alphabet, arcs, strict=True)), ends)
        return f._replace(value_axes=self.n_axes)

    def write(self, writer: Writer) -> None:
        packing.write_quantizer(writer, self.quantizer)
        packing.write_alphabet(writer, self.alphabet)
        writer.number("count", len(self.states))
        writer.index("axes", self.n_axes, 3)
        write_row(writer, "start", self.start)
        for state in self.states:
            writer.index("independent", len(state) - 1, 2)
            for role, bins in zip(_ROLES[len(state) - 1], state, strict=True):
                write_row(writer, role, bins)

    @staticmethod
    def read(reader: Reader) -> BinnedProcess:
        quantizer, alphabet = packing.read_quantizer(reader), packing.read_alphabet(reader)
        n, n_axes = reader.count(), reader.index("axes", 3)
        sizes = {"start": n, "arc": len(alphabet) * n, "letter": len(alphabet), "target": n}
        bin_reader, level = packing.BinReader(reader, quantizer), packing.levels(quantizer)

        def choice(role: str) -> Bins:
            bins = read_row(bin_reader, role, sizes[role])
            require(any(level(x) > ZERO for x in bins.values()))
            return bins

        start = choice("start")
        states = [list(map(choice, _ROLES[reader.index("independent", 2)])) for _ in range(n)]
        bin_reader.count_products(sum(len(x[0]) * len(x[1]) for x in states if len(x) == 2))
        return BinnedProcess(quantizer, alphabet, n_axes, start, states)


_ROLES = (("arc",), ("letter", "target"))  # of the choices of a state, as a packed file names them
