import json
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import exactwfa as ew
from tests.cases import dense, disguised, invertible, powers


def small(rng):
    return Fraction(rng.randint(-9, 9), 30)


SCALAR, VECTOR = dense(5, 0, weight=small), dense(5, 1, outputs=2, weight=small)
MATRIX = ew.WFA([[1, 0, 2, 0, 0], [0, 1, 0, 0, -1]], VECTOR.transitions, VECTOR.final)
MODELS = {
    "scalar": SCALAR,
    "vector": VECTOR,
    "matrix": MATRIX,
    "slow decay": sum(powers(Fraction(10**i - 1, 10**i)) for i in range(1, 6)),
    "equal values": ew.WFA.from_expression("aaaa"),
    "redundant": disguised(dense(3, 0, weight=small), powers(7), 0),
}


def test_singular_values_of_a_finite_language_are_those_of_its_block():
    f = ew.WFA.from_words({"": (1, 0), "ab": (2, -1), "abb": ("1/3", 5), "ba": (0, 7)})
    words = ew.words_up_to("ab", 3)
    expected = np.linalg.svd(ew.hankel(f, words, words).to_numpy()[0], compute_uv=False)
    assert list(map(float, f.singular_values())) == pytest.approx(expected[: f.rank()], rel=1e-12)


def test_the_smallest_singular_value_is_as_sharp_as_the_largest():
    """Both Gramians of a sum of powers are the matrix of the 1 / (1 - r s)."""
    ratios = [Fraction(1, i) for i in range(2, 16)]
    with mpmath.workdps(120):
        gramian = mpmath.matrix(
            [[1 / (1 - mpmath.mpf(1) / (i * j)) for i in range(2, 16)] for j in range(2, 16)]
        )
        expected = sorted(mpmath.eigsy(gramian, eigvals_only=True), reverse=True)
    found = sum(map(powers, ratios)).singular_values()
    assert expected[-1] < 1e-30
    assert list(map(float, found)) == pytest.approx(list(map(float, expected)), rel=1e-15, abs=0)


def test_the_zero_function_has_no_singular_values():
    assert (SCALAR - SCALAR).singular_values() == []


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


def test_approximate_writes_a_model_at_the_distance_that_it_prints(run):
    ew.save(SCALAR, "f.json")
    status, printed, _ = run("approximate", "f.json", "--states", 2, "-o", "g.json", "--json")
    assert (status, ew.load("g.json").n_states) == (0, 2)
    distance = float(json.loads(run("distance", "f.json", "g.json", "--json")[1])["l2"])
    assert float(json.loads(printed)["rows"][0]["error"]) == pytest.approx(distance, rel=1e-5)


def test_approximate_tabulates_and_plots(run, tmp_path):
    ew.save(SCALAR, "f.json")
    status, printed, _ = run("approximate", "f.json", "--plot", "errors.png")
    assert (status, [line.split()[0] for line in printed.splitlines()[2:]]) == (0, list("01234"))
    assert (tmp_path / "errors.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("more", [["-o", "g.json"], ["--states", 1, "-o", "f.json"]])
def test_approximate_needs_a_size_and_keeps_its_input(run, more):
    ew.save(SCALAR, "f.json")
    assert run("approximate", "f.json", *more)[0] == 2
    assert ew.load("f.json") == SCALAR


def test_singular_values_do_not_depend_on_the_scales_of_the_states():
    scales = [[Fraction(10) ** (-40 * i) * (i == j) for j in range(5)] for i in range(5)]
    found = SCALAR.change_basis(scales).singular_values()
    assert list(map(float, found)) == pytest.approx(list(map(float, SCALAR.singular_values())))


def test_the_error_does_not_depend_on_the_basis():
    skewed = SCALAR.change_basis(invertible(5, 0, size=10**12))
    assert float(ew.approximate(skewed, 3).error) == pytest.approx(
        float(ew.approximate(SCALAR, 3).error)
    )
