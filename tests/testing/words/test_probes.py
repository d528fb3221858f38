import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models
from exactwfa import testing
from exactwfa.learning import SpectralLearner
from exactwfa.testing import compare, probe_words
from tests.cases import automata, powers
from tests.testing.helpers import evaluator, from_length


@given(
    automata(max_states=3, alphabet="ab", outputs=[None]),
    automata(max_states=4, alphabet="ab", outputs=[None]),
)
def test_a_complete_test_set_is_complete(f, g):
    words = testing.complete_test_set(f, max_states=4)
    assert (f.evaluate(words) == g.evaluate(words)) == (f == g)


def test_a_complete_test_set_reaches_the_deepest_difference():
    impostor = ew.from_recurrence([0, 0, 0, 0], [1, 1, 1, 1])
    assert max(map(len, testing.complete_test_set(powers(1), 4))) == len(
        ew.counterexample(powers(1), impostor).word
    )


@pytest.mark.parametrize(("dtype", "length"), [("float32", 9), ("float16", 3)])
def test_a_learned_model_is_checked_on_its_likeliest_words(data, dtype, length):
    lines = (data / "ud-upos" / "en_ewt.upos.txt").read_text().splitlines()
    arrays = SpectralLearner().fit([line.split() for line in lines]).model_.to_numpy()
    wrong = from_length(length, 0.0, evaluator(arrays, dtype))
    assert len(compare(wrong, arrays, dtype=dtype).shortest_failing_word) == length


@pytest.mark.parametrize("sharpness", [0.99, 0.7])
def test_default_words_find_a_state_that_underflows_and_later_dominates(sharpness):
    emissions = np.array([[sharpness, 1 - sharpness], [1 - sharpness, sharpness]])
    arrays = np.eye(2)[0], emissions.T[:, :, None] * np.array([[0.9, 0.1], [0, 1]]), np.ones(2)
    assert compare(evaluator(arrays, function=code.log_sum_exp), arrays, log=True)
    assert compare(evaluator(arrays, function=code.log_of_scales), arrays, log=True).n_failed


def test_another_model_is_probed_where_it_differs():
    arrays = models.hmm(3, 2)
    f = ew.WFA.from_floats(*arrays) / 3
    rounded = ew.WFA.from_floats(*f.to_numpy())
    assert compare(rounded, f)
    for extra in ("<1/1000>010011011", "2", "<1e-80>(<2>01)*"):
        assert compare(rounded + ew.WFA.from_expression(extra), f).n_failed


def test_every_word_of_a_lexicon_is_probed():
    rng = random.Random(0)
    counts = Counter("".join(rng.choices("abcdefgh", k=rng.randint(3, 9))) for _ in range(500))
    f, fewer = ew.WFA.from_words(counts), dict(list(counts.items())[20:])
    assert set(map(tuple, counts)) <= set(probe_words(f))
    assert compare(ew.WFA.from_words(fewer), f).n_failed == 20


@pytest.mark.parametrize("seed", [0, 3, 5, 7])
def test_default_words_find_the_underflow_in_ordinary_left_to_right_hmms(seed):
    emissions = np.random.default_rng(seed).dirichlet(np.ones(3), 4)
    moves = np.diag([0.8, 0.8, 0.8, 1]) + np.eye(4, k=1) * 0.2
    arrays = np.eye(4)[0], emissions.T[:, :, None] * moves, np.ones(4)
    assert compare(evaluator(arrays, function=code.log_of_scales), arrays, log=True).n_failed


def test_default_words_reach_the_length_that_is_asked_for():
    f, g = powers(1), powers(1) + powers("1.02") * "1e-30"
    assert (compare(g, f).n_failed, compare(g, f, max_length=3000).n_failed) == (0, 1)
