import math

import mpmath
import pytest

import exactwfa as ew
from benchmarks import models
from exactwfa.kernels.ball_evaluation import enclosed_logs

WORD = (0, 1, 1) * 400


@pytest.mark.parametrize("arrays", [models.hmm(10, 2), models.orthogonal_rnn(10)])
def test_the_logarithm_on_a_long_word_encloses_that_of_the_exact_value(arrays):
    f = ew.WFA.from_floats(*arrays)
    f = f if f(WORD) > 0 else -f
    [log], value = enclosed_logs(f.representation, WORD), f(WORD)
    sharp = log.refined(300)
    with mpmath.workprec(500):
        expected = mpmath.log(mpmath.mpf(value.numerator) / value.denominator)
        lower, upper = (mpmath.mpf(x.numerator) / x.denominator for x in (sharp.lower, sharp.upper))
    assert lower <= expected <= upper


def uniform(final):
    return ew.WFA(["1/10"] * 10, [[["1/10"] * 10] * 10] * 2, final)


def test_a_value_of_exactly_one_has_the_logarithm_zero():
    assert uniform([1] * 10).log_value(WORD) == 0


def test_a_value_that_cancels_to_zero_has_an_infinite_logarithm():
    assert float(uniform([1, -1] * 5).log_value(WORD)) == -math.inf


def test_a_negative_value_has_no_logarithm():
    with pytest.raises(ew.InputError, match="no logarithm"):
        uniform([-2] * 10).log_value(WORD)
