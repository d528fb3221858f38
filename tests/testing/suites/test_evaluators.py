from contextlib import nullcontext

import numpy as np
import pytest

from benchmarks import implementations as code
from exactwfa.testing import UncheckedWarning, check_evaluator


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_narrow_formats_pass_correct_code_and_catch_a_fault(dtype):
    def stored(x):
        x = np.asarray(x, "float32" if dtype == "bfloat16" else dtype)
        if dtype != "bfloat16":
            return x
        return ((x.view("uint32") + np.uint32(0x8000)) & np.uint32(0xFFFF0000)).view("float32")

    rounding = code.with_step(lambda v, a: stored(v @ a))
    with (
        nullcontext() if dtype != "bfloat16" else pytest.warns(UncheckedWarning, match="up to 500")
    ):
        check_evaluator(lambda *arguments: stored(rounding(*arguments)), dtype=dtype, cases=60)
    with pytest.raises(AssertionError):
        check_evaluator(code.FAULTY_EVALUATORS["reversed word"], dtype=dtype)


def test_logarithms_pass_correct_code_and_catch_a_fault():
    for function in (code.log_sum_exp, code.log_sum_exp_backward):
        check_evaluator(function, log=True, cases=60)
    for function in (code.with_result(np.log), lambda *a: np.float32(code.log_sum_exp(*a))):
        with pytest.raises(AssertionError):
            check_evaluator(function, log=True)


def test_a_format_in_which_nothing_can_be_checked_is_inconclusive():
    options = {"log": True, "dtype": "bfloat16", "bound": "proven", "cases": 30}
    with pytest.raises(AssertionError, match="Inconclusive"):
        check_evaluator(code.log_sum_exp, min_length=400, **options)
    with pytest.warns(UncheckedWarning, match="up to 500"):
        check_evaluator(code.log_sum_exp, **options)


def test_an_evaluator_may_be_batched_and_refuse_the_empty_word():
    def function(initial, transitions, final, words):
        assert all(1 <= len(word) <= 40 for word in words)
        return [code.left_to_right(initial, transitions, final, word[:30]) for word in words]

    check_evaluator(function, batched=True, min_length=1, max_length=30, cases=20)
    with pytest.raises(AssertionError, match=r"(?s)length 31.*words = "):
        check_evaluator(function, batched=True, min_length=1, max_length=40)
