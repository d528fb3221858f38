"""The conventions by which a description is costed: a packed file's, or those of the slides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import product

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import binary_value, to_scalar
from exactwfa.compression.information.divergences import entropy
from exactwfa.compression.information.table import summed
from exactwfa.compression.information.table_divergences import table_entropy
from exactwfa.compression.information.units import LN_2
from exactwfa.compression.mdl.families import KINDS
from exactwfa.compression.mdl.maximum_likelihood import Machine
from exactwfa.compression.packing.binned_machines import BinnedMachine, write_strings
from exactwfa.compression.packing.coding import Writer
from exactwfa.compression.packing.states import END, START, State
from exactwfa.compression.quantizers.log_quantizer import (
    MIDPOINT,
    NEAREST_MULTIPLE,
    LogQuantizer,
    Rule,
)
from exactwfa.errors import InputError, require_choice
from exactwfa.kernels.words import to_alphabet
from exactwfa.limits import MAX_WORDS, require_at_most
from exactwfa.types import Symbol, Word


class Conventions(ABC):
    """All that depends on the argument `conventions`."""

    name: str
    rule: Rule  # of the logarithmic quantizer
    kinds: tuple[str, ...]  # the families that have a cost
    covers_symbol_transforms: bool  # whether discarding and merging have one
    weighting_of_counts: str  # the default weight of the residual, for whole counts

    def require_covered(self, kind: str, has_symbol_transforms: bool) -> None:
        if kind not in self.kinds or (has_symbol_transforms and not self.covers_symbol_transforms):
            families = " and ".join(f"the {kind}" for kind in self.kinds)
            raise InputError(f"the conventions {self.name} cover only {families}")

    @abstractmethod
    def string_cost(
        self, states: Sequence[State], symbol_masses: Mapping[Symbol, fmpq]
    ) -> Enclosure:
        """Of what the states emit. It is the same at every precision."""

    @abstractmethod
    def arc_cost(self, binned: BinnedMachine, quantizer: LogQuantizer) -> Enclosure:
        """Of the structure and the weights."""

    @abstractmethod
    def residual(self, machine: Machine, kl: Enclosure) -> Enclosure:
        """For one word, from the quantized machine and its KL in bits."""


class _PackedFile(Conventions):
    """A model costs what it takes in a packed file."""

    name = "bits"
    rule = MIDPOINT
    kinds = KINDS
    covers_symbol_transforms = True
    weighting_of_counts = "tokens"

    def string_cost(
        self, states: Sequence[State], symbol_masses: Mapping[Symbol, fmpq]
    ) -> Enclosure:
        writer = Writer()
        write_strings(writer, to_alphabet(symbol_masses), states)
        return writer.bits()

    def arc_cost(self, binned: BinnedMachine, quantizer: LogQuantizer) -> Enclosure:
        writer = Writer()
        binned.write_arcs(writer)
        return writer.bits()

    def residual(self, machine: Machine, kl: Enclosure) -> Enclosure:
        return kl


class _Slides(Conventions):
    """The costs that reproduce the tables of the slides. No file attains them."""

    name = "kornai2013"
    rule = NEAREST_MULTIPLE
    kinds = ("list", "hub")
    covers_symbol_transforms = False
    weighting_of_counts = "words"

    def string_cost(
        self, states: Sequence[State], symbol_masses: Mapping[Symbol, fmpq]
    ) -> Enclosure:
        """Each symbol costs the entropy of the symbols in the data."""
        length = sum(len(state.emission) for state in states)
        if not length:
            return Enclosure.of(0)
        return table_entropy(summed(symbol_masses.items())) * length

    def arc_cost(self, binned: BinnedMachine, quantizer: LogQuantizer) -> Enclosure:
        """An arc names its ends, but for start and end, and its weight unless it is alone.

        A lone arc to the end is free, and so is an arc below the cutoff.
        """
        weights = ends = 0
        floor = to_scalar(Enclosure(lambda: arb(-binary_value(quantizer.cutoff)).exp()).upper)
        for state, row in binned.weights.items():
            has_choice = len(row) > 1
            for target, x in row.items():
                if (has_choice or target != END) and x > floor:
                    weights += has_choice
                    ends += (state != START) + (target != END)
        bits_per_end = entropy([1] * len(binned.weights))  # log2 of the number of states
        return bits_per_end * ends + weights * int(quantizer.bits)

    def residual(self, machine: Machine, kl: Enclosure) -> Enclosure:
        """The printed tables add the KL in nats to the entropy of the model in bits."""
        prefixes = _emissions(machine, "prefix")
        suffixes = _emissions(machine, "suffix")
        require_at_most(MAX_WORDS, len(prefixes) * len(suffixes), "words in a hub")
        of_hub = [u + v for u, v in product([(), *prefixes], suffixes)]
        words = dict.fromkeys(_emissions(machine, "word") + of_hub)
        model = summed((word, machine.probability(word)) for word in words)
        return kl * LN_2 + table_entropy(model)


def _emissions(machine: Machine, role: str) -> list[Word]:
    return [state.emission for state in machine.weights if state.role == role]


_BY_NAME = {conventions.name: conventions for conventions in (_PackedFile(), _Slides())}


def conventions_named(name: str) -> Conventions:
    require_choice(name, tuple(_BY_NAME), "set of conventions")
    return _BY_NAME[name]
