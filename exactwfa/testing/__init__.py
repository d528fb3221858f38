"""Test floating-point automaton code against exact references, and test conjectures.

Hypothesis strategies are in `exactwfa.testing.strategies`.
"""

from exactwfa.testing.assertions import (
    assert_close,
    assert_equivalent,
    compare,
    error_bounds,
)
from exactwfa.testing.chains.chain import Chain
from exactwfa.testing.chains.expected import Expected
from exactwfa.testing.comparison import Comparison
from exactwfa.testing.conjectures import Findings, refute
from exactwfa.testing.evaluators import check_evaluator
from exactwfa.testing.evidence import UncheckedWarning
from exactwfa.testing.numerical_rank import NumericalRank, numerical_rank
from exactwfa.testing.probes import complete_test_set, probe_words
from exactwfa.testing.quantizers import check_quantizer
from exactwfa.testing.reducers import check_learner, check_minimizer

__all__ = [
    "Chain",
    "Comparison",
    "Expected",
    "Findings",
    "NumericalRank",
    "UncheckedWarning",
    "assert_close",
    "assert_equivalent",
    "check_evaluator",
    "check_learner",
    "check_minimizer",
    "check_quantizer",
    "compare",
    "complete_test_set",
    "error_bounds",
    "numerical_rank",
    "probe_words",
    "refute",
]
