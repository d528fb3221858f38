"""The costs under `conventions="kornai2013"`, which reproduce the tables of the slides."""

from collections.abc import Mapping
from itertools import product

from flint import arb, fmpq

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import binary_value, to_scalar
from exactwfa.compression.information.divergences import entropy
from exactwfa.compression.information.table import summed
from exactwfa.compression.information.table_divergences import table_entropy
from exactwfa.compression.information.units import LN_2
from exactwfa.compression.mdl.maximum_likelihood import Machine
from exactwfa.compression.packing.states import END, START
from exactwfa.compression.quantizers.log_quantizer import LogQuantizer
from exactwfa.limits import MAX_WORDS, require_at_most
from exactwfa.types import Symbol


def string_cost(machine: Machine, symbol_masses: Mapping[Symbol, fmpq]) -> Enclosure:
    """Each symbol costs the entropy of the symbols in the data."""
    length = sum(len(state.emission) for state in machine.weights)
    return table_entropy(summed(symbol_masses.items())) * length if length else Enclosure.of(0)


def arc_cost(machine: Machine, quantizer: LogQuantizer) -> Enclosure:
    """An arc names its ends, but for start and end, and its weight unless it is alone.

    A lone arc to the end is free, and so is an arc below the cutoff.
    """
    weights = ends = 0
    floor = to_scalar(Enclosure(lambda: arb(-binary_value(quantizer.cutoff)).exp()).upper)
    for state, row in machine.weights.items():
        for target, x in row.items():
            if (len(row) > 1 or target != END) and x > floor:
                weights += len(row) > 1
                ends += (state != START) + (target != END)
    return entropy([1] * len(machine.weights)) * ends + weights * int(quantizer.bits)


def residual(machine: Machine, kl: Enclosure) -> Enclosure:
    """For one word. The printed tables add the KL in nats to the entropy of the model in bits."""
    listed, prefixes, suffixes = (
        [state.emission for state in machine.weights if state.role == role]
        for role in ("word", "prefix", "suffix")
    )
    require_at_most(MAX_WORDS, len(prefixes) * len(suffixes), "words in a hub")
    words = dict.fromkeys(listed + [u + v for u, v in product([(), *prefixes], suffixes)])
    return kl * LN_2 + table_entropy(summed((word, machine.probability(word)) for word in words))
