"""A word, and the chain of its matrices, get the same verdict."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactwfa as ew
from benchmarks import implementations as code
from exactwfa.testing import Chain, compare, error_bounds
from tests.testing.helpers import evaluator, random_word, small_models


def both_verdicts(arrays, word, result, log=False, **options):
    initial, transitions, final = arrays
    chain = Chain(initial, [transitions[a] for a in word], final)
    as_word = compare([result], ew.WFA.from_floats(*arrays), [word], log=log, **options)
    as_chain = compare(result, chain.log_value if log else chain.value, **options)
    return as_word.verdict.item(), as_chain.verdict.item()


RESULTS = {
    "exact": lambda exact, computed, bound: exact,
    "computed": lambda exact, computed, bound: computed,
    "inside the bound": lambda exact, computed, bound: exact + bound / 2,
    "outside the bound": lambda exact, computed, bound: exact - 3 * bound,
    "zero": lambda exact, computed, bound: 0.0,
    "twice": lambda exact, computed, bound: 2 * exact,
    "NaN": lambda exact, computed, bound: math.nan,
    "infinite": lambda exact, computed, bound: math.inf,
}


@settings(max_examples=200)
@given(
    small_models(),
    st.sampled_from([1, 2**-2, 2**2]),
    st.sampled_from([0, 3, 12, 40, 200]),
    st.sampled_from(sorted(RESULTS)),
    st.sampled_from(["float16", "float32", "float64"]),
    st.sampled_from([{}, {}, {}, {"rtol": 1e-5}, {"rtol": 1e-13}, {"atol": 1e-3}]),
    st.booleans(),
)
def test_a_word_and_its_chain_agree(arrays, scale, length, kind, dtype, tolerance, log):
    initial, transitions, final = (abs(x) for x in arrays) if log else arrays
    arrays = initial, transitions * scale, final
    word = (0, 1, *random_word(arrays, length))  # a chain knows only the matrices that it uses
    f = ew.WFA.from_floats(*arrays)
    with np.errstate(all="ignore"):
        exact = np.log(float(f(word))) if log else float(f(word))
        computed = evaluator(arrays, dtype, code.log_sum_exp if log else code.left_to_right)(word)
        [bound] = error_bounds(f, [word], dtype=dtype, log=log)
        result = float(RESULTS[kind](exact, computed, bound))
    as_word, as_chain = both_verdicts(arrays, word, result, log, dtype=dtype, **tolerance)
    assert as_word == as_chain


HALVES = np.ones(1), np.full((1, 1, 1), 0.5), np.ones(1)
CANCELLING = np.ones(2), np.eye(2)[None] * 0.3, np.array([1.0, -1])
SLOW = np.ones(1), np.full((1, 1, 1), 0.999), np.ones(1)


@pytest.mark.parametrize(
    ("arrays", "length", "result", "options", "verdict"),
    [
        (HALVES, 200, 0.0, {"dtype": "float32", "rtol": 1e-5}, "unchecked"),
        (SLOW, 900, 0.999**900, {"rtol": 1e-13}, "right"),
        (CANCELLING, 20, 0.0, {}, "right"),
    ],
)
def test_cases_on_which_two_judges_could_differ(arrays, length, result, options, verdict):
    assert both_verdicts(arrays, (0,) * length, result, **options) == (verdict, verdict)


CHAINS = [
    Chain([1, 1], [[[1, 2], [0, 1]], [[1], [3]]], [2]),
    Chain([0, 0], [[[0, -1], [-2, 0]]], [0, 0], log=True),
    Chain.hmm([1, 0], [[0.5, 0.5], [0, 1]], [[0.75, 0.25], [0.5, 0.5]], [0, 1]),
    Chain.crf([[0, 1], [2, 0]], [[0, 1], [1, 0]], start=[0, 1]),
    Chain.ctc(np.log([[0.5, 0.5]] * 2), [1]),
    Chain.scan(0.5j, [1, 1, 1]),
    Chain.filter([1], [1, -0.5], [1, 0, 0]),
    Chain.linear_system([[0.5]], [[1]], [[2]], [[0]], [1, 0, 0]),
]


def arrays_of(references):
    return (
        [arrays_of(x) for x in references]
        if isinstance(references, tuple)
        else np.asarray(references)
    )


@pytest.mark.parametrize("chain", CHAINS, ids=repr)
def test_chains_references_and_comparisons_can_be_pickled(chain):
    def copied(x):
        return pickle.loads(pickle.dumps(x))

    assert isinstance(chain, Chain)
    results, references = arrays_of((chain.value, chain.gradient)), (chain.value, chain.gradient)
    assert compare(results, copied(references))
    assert compare(results, (copied(chain).value, copied(chain).gradient))
    failed = compare(3 * results[0], copied(-chain.value / 2))
    assert (str(copied(failed)), copied(failed).n_failed) == (str(failed), 1)


def test_a_comparison_of_words_can_be_pickled():
    result = compare(lambda word: 0.4 ** len(word), ew.WFA.from_expression("(<1/2>a)*"))
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.error.tolist()) == (str(result), result.error.tolist())
