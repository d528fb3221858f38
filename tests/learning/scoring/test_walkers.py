import random
from dataclasses import astuple
from fractions import Fraction

import numpy as np
import pytest

import exactwfa as ew
from exactwfa.learning.hankel.samples import Sample, count_words
from exactwfa.learning.scoring.measures import FLOOR, measured, next_symbols, word_values
from exactwfa.learning.scoring.walkers import DenseWalker, SparseWalker, walker_of
from exactwfa.learning.spectral.algorithm import Arrays


def test_the_sparse_and_the_dense_walker_agree_with_each_other_and_with_exact_values():
    rng, n = random.Random(0), 30
    arcs = [
        (i, rng.choice("abc"), rng.randrange(n), Fraction(rng.randint(-200, 900), 9973))
        for i in range(n)
        for _ in range(8)
    ]
    f = ew.WFA.from_arcs({0: 1, 1: "1/3"}, arcs, {i: Fraction(i + 1, 41) for i in range(n)})
    words = [rng.choices("abc", k=rng.randrange(7)) for _ in range(200)]
    sample = Sample.of(count_words([*words, "axb", "abc" * 400]), f.alphabet)
    sparse, dense = SparseWalker(f.representation), DenseWalker(Arrays(*f.to_numpy()))
    assert astuple(measured(sparse, sample)) == pytest.approx(astuple(measured(dense, sample)))
    exact = list(map(float, f.evaluate(words)))
    assert word_values(sparse, f.alphabet, words) == pytest.approx(exact, rel=1e-9, abs=1e-20)


def padded(f, states):
    """The same function, with a chain of states that cancel."""
    chain = ew.WFA.from_words({f.alphabet[:1] * states: 1}, f.alphabet)
    return f + chain - chain


@pytest.mark.parametrize("states", [1, 150], ids=["dense", "sparse"])
def test_the_next_symbols_of_an_hmm_are_its_conditional_probabilities(states):
    f = ew.from_hmm([1, 0], [["1/2", "1/2"], ["1/4", "3/4"]], [["3/4", "1/4"], ["1/8", "7/8"]])
    shares = next_symbols(padded(f, states), [0, 1])
    for a in f.alphabet:
        expected = (1 - FLOOR) * f([0, 1, a]) / f([0, 1]) + FLOOR / 4
        assert shares[a] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("states", [1, 150], ids=["dense", "sparse"])
def test_a_loop_of_weight_one_on_a_useless_state_changes_no_prediction(states):
    coin = ew.WFA([1], {"a": [["1/2"]]}, ["1/2"])
    with_loop = ew.WFA([1, 0], {"a": [["1/2", 0], [1, 1]]}, ["1/2", 1])
    assert next_symbols(padded(with_loop, states), "") == pytest.approx(next_symbols(coin, ""))


def mixture_of_hmms(dtype):
    moves = np.array(
        [[0.1, 0.9, 0, 0], [0.3, 0.7, 0, 0], [0, 0, 0.2, 0.8], [0, 0, 0.6, 0.4]], dtype
    )
    return ew.from_hmm([0.5, 0, 0.5, 0], moves, [[1, 0], [1, 0], [0, 1], [0, 1]], floats="binary")


@pytest.mark.parametrize(("copies", "walker"), [(1, DenseWalker), (80, SparseWalker)])
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16"])
def test_rounding_does_not_decide_between_the_parts_of_a_mixture_of_hmms(dtype, copies, walker):
    f = sum([mixture_of_hmms(dtype)] * copies) / copies
    assert type(walker_of(f)) is walker
    expected = (1 - FLOOR) * f([0]) / (f([0]) + f([1])) + FLOOR / 4
    assert next_symbols(f, [])[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("states", [1, 150], ids=["dense", "sparse"])
def test_a_sum_that_is_singular_up_to_rounding_is_discounted(states):
    shares = next_symbols(padded(mixture_of_hmms("float64"), states), [])
    assert shares[0] == pytest.approx(0.5 * (1 - FLOOR) + FLOOR / 4, abs=1e-6)


def test_a_model_that_stops_rarely_is_not_taken_for_an_hmm():
    stops = [Fraction(1, 10**6), Fraction(3, 10**6)]
    loops = {"a": [[1 - stops[0], 0], [0, 0]], "b": [[0, 0], [0, 1 - stops[1]]]}
    shares = next_symbols(ew.WFA(["1/2", "1/2"], loops, stops), "")
    assert shares["a"] == pytest.approx(0.5 * (1 - FLOOR) + FLOOR / 4, abs=1e-5)


def test_a_long_chain_of_final_states_is_not_taken_for_an_hmm():
    n = 4000
    chain = ew.WFA.from_arcs(
        {0: 1}, [(i, "a", i + 1, 1) for i in range(n)], dict.fromkeys(range(n + 1), 1)
    )
    shares = next_symbols(chain, "a" * (n - 1))
    assert shares[None] == pytest.approx(0.5 * (1 - FLOOR) + FLOOR / 3)
