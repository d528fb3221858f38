import textwrap
import threading
import time
from contextlib import nullcontext

import numpy as np
import pytest

from benchmarks import implementations as code
from exactwfa.testing import UncheckedWarning, check_evaluator, check_learner, check_minimizer


@pytest.mark.parametrize(
    ("name", "check", "function", "options"), code.FAULTY, ids=[x[0] for x in code.FAULTY]
)
def test_each_faulty_implementation_is_caught_under_default_settings(
    name, check, function, options
):
    with pytest.raises(AssertionError, match="To reproduce"):
        check(function, **options)


@pytest.mark.parametrize("seed", [0, 1])
def test_correct_implementations_pass(seed):
    for check, functions, cases in (
        (check_evaluator, code.EVALUATORS, 60),
        (check_minimizer, code.MINIMIZERS, 40),
        (check_learner, code.LEARNERS, 40),
    ):
        for function in functions:
            assert check(function, cases=cases, seed=seed) is None


@pytest.mark.parametrize("kind", code.SUITES)
def test_vector_valued_forms(kind):
    assert code.SUITES[kind](code.VECTOR_VALUED[kind], vector_valued=True, cases=40) is None


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_narrow_formats_pass_correct_code_and_catch_a_fault(dtype):
    def stored(x):
        x = np.asarray(x, "float32" if dtype == "bfloat16" else dtype)
        if dtype != "bfloat16":
            return x
        return ((x.view("uint32") + np.uint32(0x8000)) & np.uint32(0xFFFF0000)).view("float32")

    rounding = code.with_step(lambda v, a: stored(v @ a))
    with nullcontext() if dtype == "float32" else pytest.warns(UncheckedWarning, match="up to 500"):
        check_evaluator(lambda *arguments: stored(rounding(*arguments)), dtype=dtype, cases=60)
    with pytest.raises(AssertionError):
        check_evaluator(code.FAULTY_EVALUATORS["reversed word"], dtype=dtype)


def test_logarithms_pass_correct_code_and_catch_a_fault():
    for function in (code.log_sum_exp, code.log_sum_exp_backward):
        check_evaluator(function, log=True, cases=60)
    for function in (code.with_result(np.log), lambda *a: np.float32(code.log_sum_exp(*a))):
        with pytest.raises(AssertionError):
            check_evaluator(function, log=True)


def test_the_hard_level_finds_an_absolute_tolerance():
    def absolute(flat, shifted, rank):
        return code.spectral(flat, shifted, min(rank, np.linalg.matrix_rank(flat, tol=1e-10)))

    check_learner(absolute, cases=30)
    check_learner(code.spectral, level="hard", cases=60)
    check_minimizer(code.exact_minimizer, level="hard", cases=60)
    with pytest.raises(AssertionError):
        check_learner(absolute, level="hard")


def test_the_printed_case_is_small_and_reproduces_the_fault():
    function = code.FAULTY_EVALUATORS["transposed matrices"]
    with pytest.raises(AssertionError) as error:
        check_evaluator(function)
    names = {"evaluator": function}
    exec(textwrap.dedent(str(error.value).partition("To reproduce:\n")[2]), names)
    arguments = [names[name] for name in ("initial", "transitions", "final", "word")]
    assert (arguments[1].shape, len(arguments[3])) == ((1, 2, 2), 1)
    assert function(*arguments) != code.left_to_right(*arguments)


@pytest.mark.parametrize("check", code.SUITES.values())
@pytest.mark.parametrize(
    "function", [lambda *_: None, lambda *_: 1 / 0, lambda *_: ([np.nan], [[[1]]], [1])]
)
def test_nonsense_is_a_failure_and_not_a_crash(check, function):
    with pytest.raises(AssertionError):
        check(function)


def test_a_format_in_which_nothing_can_be_checked_is_inconclusive():
    with pytest.raises(AssertionError, match="Inconclusive"):
        check_evaluator(code.log_sum_exp, log=True, dtype="bfloat16", cases=30)


@pytest.mark.parametrize("letters", [1, 2, 5])
@pytest.mark.parametrize("kind", code.SUITES)
def test_the_number_of_letters_can_be_fixed(kind, letters):
    seen = set()

    def function(*arguments):
        seen.add(len(arguments[1]))
        return code.VECTOR_VALUED[kind](*arguments)

    code.SUITES[kind](function, letters=letters, cases=30)
    assert seen == {letters}


def test_an_evaluator_may_be_batched_and_refuse_the_empty_word():
    def function(initial, transitions, final, words):
        assert all(1 <= len(word) <= 40 for word in words)
        return [code.left_to_right(initial, transitions, final, word[:30]) for word in words]

    check_evaluator(function, batched=True, min_length=1, max_length=30, cases=20)
    with pytest.raises(AssertionError, match=r"(?s)length 31.*words = "):
        check_evaluator(function, batched=True, min_length=1, max_length=40)


def test_a_function_that_hangs_is_reported_and_stopped():
    stopped = threading.Event()

    def minimize(*arrays):
        try:
            while not len((result := code.exact_minimizer(*arrays))[0]):
                time.sleep(0.01)
        except SystemExit:
            stopped.set()
            raise
        return result

    with pytest.raises(AssertionError, match=r"(?s)minimize hangs.*To reproduce"):
        check_minimizer(minimize, cases=5, timeout=1)
    assert stopped.wait(30)
