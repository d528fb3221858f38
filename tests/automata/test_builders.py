from fractions import Fraction

import numpy as np
import pytest
import sympy

import exactwfa as ew
from proofs_checks import naive

MOVES, EMITS = [["0.9", "0.1"], ["0.4", "0.6"]], [["0.2", "0.8"], [1, 0]]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (([1, 1], MOVES, EMITS), "initial: this row adds up to 2,"),
        (([1, 0], [MOVES[0], ["1/3", "1/3"]], EMITS), r"transition\[1\]: .* 0.666667,.* to 1$"),
        (([1, 0], np.transpose(MOVES), EMITS), r"transition\[0\]: .* transposed"),
        (([1, 0], MOVES, [EMITS[0], [2, -1]]), r"emission\[1\]: the probability -1 is negative"),
        (([1, 0], MOVES, [[0, 0], [1, 0]]), r"emission\[0\]: this row adds up to 0,"),
        (([1, 0], MOVES, [["0.5", "0.49"], [1, 0]]), r"emission\[0\]: .* 0.99,"),
    ],
)
def test_an_hmm_is_checked(model, cause):
    with pytest.raises(ew.InputError, match=cause):
        ew.from_hmm(*model)


def test_the_rows_of_an_hmm_may_be_rounded():
    assert ew.from_hmm([1], [[1]], [["0.333"] * 3])([0]) == Fraction(333, 1000)
    row = np.random.default_rng(0).dirichlet([1] * 50, 1).astype(np.float16)
    assert ew.from_hmm([1], [[1]], row, floats="binary")([7]) == Fraction(float(row[0, 7]))


def test_an_hmm_may_be_symbolic():
    p, q = sympy.symbols("p q")
    assert ew.from_hmm([1], [[1]], [[p, q]])([0, 1]) == p * q


SHORT_WORDS = naive.words("ab", 5)


def test_count_gives_the_occurrences_of_a_factor():
    for word in SHORT_WORDS:
        text = "".join(word)
        assert ew.count("aba", "ab")(word) == sum(text.startswith("aba", i) for i in range(5))
        assert ew.count("", "ab")(word) == len(word) + 1


def test_length_gives_the_length_of_a_word():
    for word in SHORT_WORDS:
        assert ew.length("ab")(word) == len(word)


def test_a_constant_has_one_value_on_all_words():
    for word in SHORT_WORDS:
        assert ew.constant((1, 2), "ab")(word) == (1, 2)


def test_a_dfa_gives_one_on_the_words_that_it_accepts():
    moves = {("even", "a"): "odd", ("odd", "a"): "even", ("even", "b"): "even"}
    for word in SHORT_WORDS:
        accepted = all(len(run) % 2 == 0 for run in "".join(word).split("b"))
        assert ew.from_dfa("even", moves, {"even"})(word) == accepted


def test_a_hidden_markov_model_sums_over_its_paths():
    start, move, emit = (
        ["0.6", "0.4"],
        [["0.7", "0.3"], ["0.4", "0.6"]],
        [["0.1", "0.9"], ["0.8", "0.2"]],
    )
    f = ew.from_hmm(start, move, emit, alphabet="yx")
    paths = [(start[i], emit[i][0], move[i][j], emit[j][1]) for i in (0, 1) for j in (0, 1)]
    assert f("yx") == sum(np.prod(list(map(Fraction, path))) for path in paths)
    assert f.total_of_length(9) == 1


def test_the_final_states_of_a_dfa_may_have_weights():
    assert ew.from_dfa(0, {(0, "a"): 1}, {1: 7})("a") == 7
