import textwrap
import threading

import numpy as np
import pytest

from benchmarks import implementations as code
from exactwfa.testing import check_evaluator, check_learner, check_minimizer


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


@pytest.mark.parametrize("letters", [1, 2, 5])
@pytest.mark.parametrize("kind", code.SUITES)
def test_the_number_of_letters_can_be_fixed(kind, letters):
    seen = set()

    def function(*arguments):
        seen.add(len(arguments[1]))
        return code.VECTOR_VALUED[kind](*arguments)

    code.SUITES[kind](function, letters=letters, cases=30)
    assert seen == {letters}


def test_a_hang_is_reported_and_its_worker_makes_no_further_call():
    released = threading.Event()
    callers = []

    def minimize(*arrays):
        callers.append(threading.current_thread())
        released.wait(60)
        return code.exact_minimizer(*arrays)

    with pytest.raises(AssertionError, match=r"(?s)minimize hangs.*To reproduce"):
        check_minimizer(minimize, cases=5, timeout=0.1)
    released.set()
    worker = callers[0]
    worker.join(30)
    assert not worker.is_alive()
    assert callers == [worker]
