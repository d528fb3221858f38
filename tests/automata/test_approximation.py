from fractions import Fraction

import pytest
import sympy

import exactwfa as ew
from tests.cases import SCALAR, VECTOR, dense, disguised, invertible, powers, small

MATRIX = ew.WFA([[1, 0, 2, 0, 0], [0, 1, 0, 0, -1]], VECTOR.transitions, VECTOR.final)
MODELS = {
    "scalar": SCALAR,
    "vector": VECTOR,
    "matrix": MATRIX,
    "slow decay": sum(powers(Fraction(10**i - 1, 10**i)) for i in range(1, 6)),
    "equal values": ew.WFA.from_expression("aaaa"),
    "redundant": disguised(dense(3, 0, weight=small), powers(7), 0),
}


def test_the_zero_function_is_approximated_without_error():
    assert ew.approximate(SCALAR - SCALAR, max_error=1).error == 0


@pytest.mark.parametrize("job", [ew.WFA.singular_values, lambda f: ew.approximate(f, 9)])
def test_an_infinite_norm_or_a_parameter_is_an_error(job):
    with pytest.raises(ew.DivergenceError, match="l2 norm is infinite"):
        job(powers(1))
    with pytest.raises(ew.InputError, match="rational weights"):
        job(powers(sympy.Symbol("p")))


@pytest.mark.parametrize("f", MODELS.values(), ids=MODELS)
def test_the_error_is_that_of_the_very_automaton_and_within_the_bound(f):
    for states in range(f.rank()):
        result = ew.approximate(f, states=states)
        square = (f - result.automaton).inner(f - result.automaton)
        assert result.automaton.n_states == states
        assert result.error.lower**2 <= square <= result.error.upper**2
        assert square <= result.bound.upper**2


def test_weights_are_short():
    weights = [x for *_, x in ew.approximate(SCALAR, 3).automaton.arcs()]
    assert all(10**8 % x.denominator == 0 for x in weights)


def test_with_enough_states_nothing_is_lost():
    result = ew.approximate(SCALAR + SCALAR, 7)
    assert (result.automaton, result.automaton.n_states, result.error) == (2 * SCALAR, 5, 0)


@pytest.mark.parametrize("allowed", [0, 1e-9, 0.003, "1/20", 0.5, 1e9])
@pytest.mark.parametrize("name", ["scalar", "slow decay"])
def test_max_error_is_met_and_one_state_fewer_would_not_do(name, allowed):
    result = ew.approximate(MODELS[name], max_error=allowed)
    assert result.error <= allowed
    if states := result.automaton.n_states:
        assert ew.approximate(MODELS[name], states - 1).error > allowed


@pytest.mark.parametrize("arguments", [{}, {"states": 1, "max_error": 1}, {"max_error": -1}])
def test_the_size_must_be_given_in_one_way(arguments):
    with pytest.raises(ew.InputError, match="max_error"):
        ew.approximate(SCALAR, **arguments)


def test_a_pautomac_target_against_floating_point_figures(data):
    result = ew.approximate(ew.load(data / "pautomac" / "8.pautomac_model.txt"), 10)
    assert (f"{result.error:.3g}", f"{result.bound:.3g}") == ("0.013", "0.0143")


def test_the_error_does_not_depend_on_the_basis():
    skewed = SCALAR.change_basis(invertible(5, 0, size=10**12))
    assert float(ew.approximate(skewed, 3).error) == pytest.approx(
        float(ew.approximate(SCALAR, 3).error)
    )


@pytest.mark.parametrize("text", ["<1/3>\\e", "a + b"])
def test_a_tight_bound_is_not_below_the_error(text):
    f = ew.WFA.from_expression(text)
    result = ew.approximate(f, f.rank() - 1)
    assert result.error.upper <= result.bound.lower
    assert result.error <= result.bound


UNEVEN = {
    "none would do": ew.WFA.from_words({"aa": 3, "aaa": 1, "aaaa": -1}),
    "one would do": ew.WFA.from_words({"": 3, "a": 3, "aa": 2, "aaa": 2, "aaaa": -3}),
}


@pytest.mark.parametrize("f", (MODELS | UNEVEN).values(), ids=MODELS | UNEVEN)
def test_max_error_gives_the_fewest_states_though_the_error_may_rise(f):
    errors = [ew.approximate(f, k).error.upper for k in range(f.rank() + 1)]
    for allowed in errors:
        fewest = min(k for k, error in enumerate(errors) if error <= allowed)
        assert ew.approximate(f, max_error=allowed).automaton.n_states == fewest


def test_the_kept_states_have_positive_initial_weights():
    f = ew.WFA.from_expression("(<1/2>a + <1/4>b)* + (<1/3>a + <1/3>b)* + (<2/5>a + <1/4>b)*")
    for g in f, -f, f.canonical():
        assert all(x > 0 for x in ew.approximate(g, states=2).automaton.initial)
