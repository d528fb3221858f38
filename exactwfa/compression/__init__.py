"""Quantization and description length of weighted languages, with proven error bounds."""

from exactwfa.compression.automata import QuantizedAutomaton, quantize
from exactwfa.compression.description import Description, describe
from exactwfa.compression.distribution import Distribution
from exactwfa.compression.information import (
    cross_entropy,
    entropy,
    escape_cost,
    kl,
    singular_mass,
    total_variation,
)
from exactwfa.compression.log_quantizer import LogQuantizer
from exactwfa.compression.models import Model
from exactwfa.compression.noise import Noise, internal_noise
from exactwfa.compression.precision import fewest_bits
from exactwfa.compression.quantizers import (
    Bound,
    FixedPointQuantizer,
    FloatQuantizer,
    Quantizer,
    UniformQuantizer,
)
from exactwfa.compression.results import InfiniteDivergence, Interval
from exactwfa.compression.transforms import is_learnable, search
from exactwfa.compression.unigrams import Unigram, discard_cost, unigram_table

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
    "Quantizer",
    "UniformQuantizer",
    "Unigram",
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
