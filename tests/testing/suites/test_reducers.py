import numpy as np
import pytest

from benchmarks import implementations as code
from exactwfa.testing import check_learner, check_minimizer


def test_the_hard_level_finds_an_absolute_tolerance():
    def absolute(flat, shifted, rank):
        return code.spectral(flat, shifted, min(rank, np.linalg.matrix_rank(flat, tol=1e-10)))

    check_learner(absolute, cases=30)
    check_learner(code.spectral, level="hard", cases=60)
    check_minimizer(code.exact_minimizer, level="hard", cases=60)
    with pytest.raises(AssertionError):
        check_learner(absolute, level="hard")
