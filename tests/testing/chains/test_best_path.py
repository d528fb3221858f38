import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest

from exactwfa.errors import InputError
from exactwfa.testing import Chain, Precision, assert_best_path, assert_close, compare


def viterbi(scores, moves):
    """In the type of the scores."""
    vector, pointers = scores[0], []
    for row in scores[1:]:
        terms = vector[:, None] + moves + row
        pointers.append(terms.argmax(axis=0))
        vector = terms.max(axis=0)
    path = [int(vector.argmax())]
    for pointer in reversed(pointers):
        path.append(int(pointer[path[-1]]))
    return vector.max(), path[::-1]


def accepts(path, chain, dtype="float32"):
    try:
        return assert_best_path(path, chain, dtype=dtype).passed
    except AssertionError:
        return False


def assert_accepts_just_the_best(chain, exact_scores):
    best = max(x for x in exact_scores.values() if x is not None)
    lower, upper = chain.best_log_value.bounds()
    assert Fraction(float(lower)) <= best <= Fraction(float(upper)) < float(lower) + 1e-11
    for path, score in exact_scores.items():
        assert accepts(path, chain) == (score == best), path


def exact_sum(numbers):
    return None if -np.inf in numbers else sum(map(Fraction, numbers))


@pytest.mark.parametrize("seed", range(4))
def test_every_path_of_a_crf(seed):
    rng = np.random.default_rng(seed)
    scores, moves = np.split(rng.normal(size=(7, 3)).round(0 if seed % 2 else 9), [4])
    moves[0, 1] = -np.inf
    exact = {
        p: exact_sum([*scores[range(4), p], *moves[p[:-1], p[1:]]])
        for p in itertools.product(range(3), repeat=4)
    }
    assert_accepts_just_the_best(Chain.crf(scores, moves), exact)


@pytest.mark.parametrize(("target", "blank"), [([1, 1], 0), ([0, 1], 2), ([], 0)])
def test_every_alignment(target, blank):
    scores = -np.random.default_rng(1).random((4, 3))
    exact = {}
    for p in itertools.product(range(3), repeat=4):
        spelled = [x for x, _ in itertools.groupby(p) if x != blank]
        exact[p] = exact_sum(list(scores[range(4), p])) if spelled == target else None
    assert_accepts_just_the_best(Chain.ctc(scores, target, blank), exact)


def test_every_path_of_a_rectangular_chain():
    rng = np.random.default_rng(2)
    first, a, b, last = (rng.normal(size=x) for x in (2, (2, 3), (3, 2), 2))
    exact = {
        (i, j, k): exact_sum([first[i], a[i, j], b[j, k], last[k]]) if max(i, k) < 2 else None
        for i, j, k in itertools.product(range(3), repeat=3)
    }
    assert_accepts_just_the_best(Chain(first, [a, b], last, log=True), exact)


def test_an_hmm_and_its_copy():
    chain = Chain.hmm([1, 0], [[0.5, 0.5], [0, 1]], [[0.75, 0.25], [0, 1]], [0, 1])
    assert_close(np.log(0.375), chain.best_log_value)
    assert accepts([0, 1], pickle.loads(pickle.dumps(chain)))
    with pytest.raises(AssertionError, match=r"position 1, with 0 in place of 1.*by 1\.39 nats"):
        assert_best_path([0, 0], chain)
    with pytest.raises(AssertionError, match=r"impossible.*cannot have 1 at position 0"):
        assert_best_path([1, 1], chain)
    with pytest.raises(AssertionError, match="cannot have -1 at position 1"):
        assert_best_path([0, -1], chain)
    with pytest.raises(AssertionError, match="length 3, not 2"):
        assert_best_path([0, 1, 1], chain)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("noise", [0, 1e-5, 1e-3, 1, 2**10])
def test_plain_code_passes(dtype, noise):
    rng = np.random.default_rng(3)
    scores, moves = np.split((noise * rng.normal(size=(205, 5)) - 1.1).astype(dtype), [200])
    chain = Chain.crf(scores, moves)
    score, path = viterbi(scores, moves)
    assert_close(score, chain.best_log_value, dtype=dtype)
    assert_close(score, chain.best_log_value, dtype=dtype, bound="proven")
    assert not compare(score * 1.001, chain.best_log_value, dtype=dtype).passed
    assert accepts(path, chain, dtype)
    assert accepts(viterbi(scores[::-1], moves.T)[1][::-1], chain, dtype)


def test_only_the_rounding_on_a_detour_excuses_it():
    scores = np.tile([-1.1, -5.0], (1000, 1))
    scores[500, 1] = -1.1005
    path = np.arange(1000) == 500
    chain = Chain.crf(scores, np.zeros((2, 2)))
    assert not accepts(path, chain)
    assert accepts(path, chain, Precision(operands="bfloat16", accumulate="float32"))


@pytest.mark.parametrize(
    ("scores", "dtype"),
    [
        (np.tile([-3.0, -3.1], (100, 1)), "bfloat16"),
        ([[1000, 1000 - 1e-5]], "float32"),
        ([[-1e30, -1e30], [1, 0]], "float32"),
    ],
)
def test_a_check_that_tells_nothing_is_inconclusive(scores, dtype):
    with pytest.raises(AssertionError, match="inconclusive"):
        assert_best_path([1] * len(scores), Chain.crf(scores, np.zeros((2, 2))), dtype=dtype)


@pytest.mark.parametrize("mask", [-1e4, -1e30])
def test_a_path_through_a_mask_is_wrong(mask):
    chain = Chain.crf([[0, 1], [1, 0]], [[0, 0], [mask, -2]])
    assert accepts([0, 0], chain)
    with pytest.raises(AssertionError, match="not the best"):
        assert_best_path([1, 0], chain, dtype="float32")


@pytest.mark.parametrize(
    ("path", "chain", "cause"),
    [
        ([0.5], Chain.crf([[0]], [[0]]), "whole numbers"),
        ([np.nan], Chain.crf([[0]], [[0]]), "whole numbers"),
        ([0], Chain.scan(0.5, [1]), "your path first"),
        ([0, 0], Chain([1], [[[-1]]], [1]), "negative"),
        ([1, 1], Chain.ctc(np.zeros((2, 2)), [1, 1]), "no best path"),
    ],
)
def test_bad_input(path, chain, cause):
    with pytest.raises(InputError, match=cause):
        assert_best_path(path, chain)


@pytest.mark.parametrize("bits", [8, 10, 20])
def test_scores_of_a_wide_range(bits):
    scores, moves = np.split(np.random.default_rng(4).normal(size=(42, 12)) * 2**bits, [30])
    vector = scores[0]
    for row in scores[1:]:
        vector = np.logaddexp.reduce(vector[:, None] + moves, axis=0) + row
    assert float(Chain.crf(scores, moves).log_value) == pytest.approx(
        np.logaddexp.reduce(vector), rel=1e-13
    )
