"""Test floating-point automaton code against exact references, and test conjectures.

Hypothesis strategies are in `exactwfa.testing.strategies`.
"""

from exactwfa.testing.assertions import (
    assert_best_path,
    assert_close,
    assert_equivalent,
    compare,
    error_bounds,
)
from exactwfa.testing.baseline import Baseline
from exactwfa.testing.chains.chain import Chain
from exactwfa.testing.conjectures import Findings, refute
from exactwfa.testing.numerical_rank import NumericalRank, numerical_rank
from exactwfa.testing.suites.evaluators import check_evaluator
from exactwfa.testing.suites.quantizers import check_quantizer
from exactwfa.testing.suites.reducers import check_learner, check_minimizer
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.words.coverage import UncheckedWarning
from exactwfa.testing.words.probes import complete_test_set, probe_words

__all__ = [
    "Baseline",
    "Chain",
    "Comparison",
    "Expected",
    "Findings",
    "NumericalRank",
    "Precision",
    "UncheckedWarning",
    "assert_best_path",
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
