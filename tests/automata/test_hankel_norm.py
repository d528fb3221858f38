from fractions import Fraction

import pytest
import sympy

import exactwfa as ew
from exactwfa.kernels.analysis import glover
from tests.cases import SCALAR, disguised, powers
from tests.hankel_reference import singular_values

STEP = [["1/2", "1/3", 0, 0], ["-1/3", "1/2", "1/5", 0], [0, 0, "-2/3", 1], ["1/9", 0, 0, 0]]
ROWS = [[1, 0, 2, 0], [0, 1, 0, -1]]
COLUMNS = [[1, 0, 1], [0, 2, 1], [1, 1, 0], [0, -1, 3]]
THREE = powers("1/2") + powers("1/3") + powers("1/4")
MODELS = {
    "scalar": ew.WFA(ROWS[0], {"a": STEP}, [1, 0, 1, 3]),
    "vector": ew.WFA(ROWS[0], {"a": STEP}, COLUMNS),
    "matrix": ew.WFA(ROWS, {"a": STEP}, COLUMNS),
    "poles at 0": ew.WFA.from_expression("<3>a + <2>aa + aaa"),
    "nearly equal values": ew.WFA.from_expression("<1/100000000>a + aaa"),
    "poles at the edge": powers("0.999999999999") + powers("-0.999999999999999") + powers("1/2"),
    "a pole very near 1": powers(1 - Fraction(1, 10**40)) + powers("1/2") + powers("1/3"),
    "over twenty decades": sum(powers(Fraction(1, i)) for i in range(2, 12)),
    "redundant": disguised(THREE, powers(7), 0),
}


def _reference(f):
    initial, step, final = f.minimize().representation.parts
    return singular_values(initial, step, final)


@pytest.mark.parametrize("name", MODELS)
def test_the_error_is_the_true_one_and_the_least_possible(name):
    f = MODELS[name]
    values = _reference(f)
    for states in {0, 1, len(values) // 2, len(values) - 1}:
        result = ew.approximate(f, states, norm="hankel")
        true_error = _reference(f - result.automaton)[0]
        assert result.automaton.n_states <= states
        assert result.error.lower <= true_error <= result.error.upper <= result.bound.lower
        assert result.error.upper - result.error.lower < true_error / 10**15
        assert result.bound.upper <= values[states] * (1 + Fraction(1, 10**6))


def test_the_error_can_be_narrowed():
    result = ew.approximate(THREE, 2, norm="hankel")
    narrow = result.error.refined(200)
    assert narrow.lower <= _reference(THREE - result.automaton)[0] <= narrow.upper


def test_the_hankel_matrix_includes_the_empty_word():
    f = ew.WFA.from_expression("<3>(<0>a)* + <2>a")  # [[3, 2], [2, 0]] has the values 4 and 1
    errors = [float(ew.approximate(f, k, norm="hankel").error) for k in range(3)]
    assert errors == pytest.approx([4, 1, 0], rel=1e-6)


def test_a_cut_between_equal_values_keeps_fewer_states():
    result = ew.approximate(ew.WFA.from_expression("aaaa"), 3, norm="hankel")
    assert (result.automaton.n_states, float(result.error)) == (0, 1)


def test_it_beats_truncation_in_its_own_norm_with_short_weights():
    best = ew.approximate(THREE, 1, norm="hankel")
    assert best.error < _reference(THREE - ew.approximate(THREE, 1).automaton)[0]
    assert all(x.q <= 10**9 for x in best.automaton.representation.weights())


@pytest.mark.parametrize("gap", [Fraction(1, 10), Fraction(1, 10**9), Fraction(1, 10**15)])
@pytest.mark.parametrize("states", range(3))
def test_max_error_gives_the_fewest_states_on_both_sides_of_a_value(states, gap):
    value = _reference(THREE)[states]
    for allowed, expected in (value * (1 + gap), states), (value * (1 - gap), states + 1):
        result = ew.approximate(THREE, max_error=allowed, norm="hankel")
        assert result.automaton.n_states == expected
        assert result.error.upper <= allowed


def test_results_say_their_norm():
    assert ew.approximate(THREE, 1).norm == "l2"
    for result in (
        ew.approximate(THREE, 1, norm="hankel"),
        ew.approximate(THREE, 5, norm="hankel"),
        ew.approximate(THREE, max_error=0, norm="hankel"),
        ew.approximate(THREE - THREE, max_error=1, norm="hankel"),
    ):
        assert result.norm == "hankel"
        assert "Hankel error" in repr(result)


def test_letters_that_never_occur_do_not_count():
    zero = [[0] * 4] * 4
    result = ew.approximate(ew.WFA(ROWS, {"a": zero, "b": STEP}, COLUMNS), 2, norm="hankel")
    assert result.automaton.alphabet == ("a", "b")
    assert result.automaton.representation.matrix("a").is_zero()
    assert float(result.error) == pytest.approx(_reference(MODELS["matrix"])[2], rel=1e-6)


def test_without_letters_it_cuts_the_svd_of_the_one_value():
    result = ew.approximate(ew.WFA([[3, 2], [2, 0]], {}, [[1, 0], [0, 1]]), 1, norm="hankel")
    assert float(result.error) == pytest.approx(1, rel=1e-6)


def test_a_poor_guess_is_never_returned(monkeypatch):
    monkeypatch.setattr(glover, "nearest", lambda system, *_: system.first(1))
    with pytest.raises(ew.UndecidedError, match="least Hankel error"):
        ew.approximate(THREE, 1, norm="hankel")


def test_refusals():
    with pytest.raises(ew.InputError, match="one letter"):
        ew.approximate(SCALAR, 99, norm="hankel")
    with pytest.raises(ew.InputError, match="l2, hankel"):
        ew.approximate(THREE, 1, norm="Hankel")
    with pytest.raises(ew.DivergenceError):
        ew.approximate(powers(1), 0, norm="hankel")
    with pytest.raises(ew.InputError, match="rational weights"):
        ew.approximate(powers(sympy.Symbol("p")), 0, norm="hankel")
