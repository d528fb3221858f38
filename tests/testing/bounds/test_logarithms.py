import mpmath
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models
from exactwfa.testing import error_bounds
from exactwfa.testing.bounds.scaled import quietly
from tests.testing.helpers import random_word


@given(
    st.integers(1, 6),
    st.integers(0, 400),
    st.integers(0, 2**32),
    st.sampled_from(["float16", "float32", "float64"]),
    st.booleans(),
)
def test_code_in_logarithms_stays_within_its_bound(n, length, seed, dtype, left_to_right):
    arrays = models.hmm(n, 3, seed, left_to_right=left_to_right)
    stored = [x.astype(dtype) for x in arrays]
    f, word = ew.WFA.from_floats(*stored), random_word(arrays, length, seed)
    [bound], exact = error_bounds(f, [word], dtype=dtype, log=True), f(word)
    functions = [code.log_sum_exp, code.log_sum_exp_backward]
    for function in functions + [code.log_of_scales] * (not left_to_right):
        with quietly(), mpmath.workprec(200):
            value = float(function(*stored, word))
            assert (
                not exact
                or abs(value - mpmath.log(mpmath.fdiv(*exact.as_integer_ratio()))) <= bound
            )


def test_an_hmm_of_1000_symbols_is_allowed_under_half_a_nat_in_float32():
    arrays = models.hmm(8, 5)
    assert error_bounds(arrays, [random_word(arrays, 1000)], dtype="float32", log=True) < 0.5
