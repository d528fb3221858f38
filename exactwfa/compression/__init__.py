"""Quantization and description length of weighted languages, with proven error bounds."""

from exactwfa.compression.information.distribution import Distribution
from exactwfa.compression.information.divergences import (
    cross_entropy,
    entropy,
    escape_cost,
    kl,
    singular_mass,
    total_variation,
)
from exactwfa.compression.information.noise import Noise, internal_noise
from exactwfa.compression.information.results import InfiniteDivergence, Interval
from exactwfa.compression.mdl.description import Description, describe
from exactwfa.compression.mdl.families import Model
from exactwfa.compression.mdl.search import is_learnable, search
from exactwfa.compression.mdl.unigrams import Unigram, discard_cost, unigram_table
from exactwfa.compression.quantizers.kenlm import binned_like_kenlm
from exactwfa.compression.quantizers.log_quantizer import LogQuantizer
from exactwfa.compression.quantizers.quantizer import Bound, Quantizer
from exactwfa.compression.quantizers.rounding import (
    FixedPointQuantizer,
    FloatQuantizer,
    UniformQuantizer,
)
from exactwfa.compression.quantizing.automata import QuantizedAutomaton
from exactwfa.compression.quantizing.backoff import QuantizedBackoffModel
from exactwfa.compression.quantizing.bit_counts import fewest_bits
from exactwfa.compression.quantizing.dispatch import quantize

__all__ = [
    "Bound",
    "Description",
    "Distribution",
    "FixedPointQuantizer",
    "FloatQuantizer",
    "InfiniteDivergence",
    "Interval",
    "LogQuantizer",
    "Model",
    "Noise",
    "QuantizedAutomaton",
    "QuantizedBackoffModel",
    "Quantizer",
    "UniformQuantizer",
    "Unigram",
    "binned_like_kenlm",
    "cross_entropy",
    "describe",
    "discard_cost",
    "entropy",
    "escape_cost",
    "fewest_bits",
    "internal_noise",
    "is_learnable",
    "kl",
    "quantize",
    "search",
    "singular_mass",
    "total_variation",
    "unigram_table",
]
