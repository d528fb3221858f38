import json
import pickle

import numpy as np
import pytest
import scipy.linalg
import scipy.signal
import scipy.sparse
import sympy
from sympy.abc import p, s, z

import exactwfa as ew
from exactwfa.systems import LinearSystem

A, B = [["-1/2", "1/4", 0], ["-1/4", "-1/8", "1/2"], [0, 0, "-3/4"]], [[1, 0], [0, 2], [1, -1]]
C, D = [[1, 0, 1], [0, 3, 0], [1, 1, 1]], [[0, 1], [0, 0], [2, 0]]
G = 1 / (2 * s + 3)
U, V, W = 4 / (5 * s + 6), 7 / (8 * s + 9), 10 / (11 * s + 12)
PLANT = sympy.Matrix([[U, -U * G], [0, V], [0, W * G], [1, -G]])


def gramians(system):
    a, b, c, _ = system.to_numpy()
    if system.continuous:
        solve = scipy.linalg.solve_continuous_lyapunov
        return solve(a, -b @ b.T), solve(a.T, -c.T @ c)
    solve = scipy.linalg.solve_discrete_lyapunov
    return solve(a, b @ b.T), solve(a.T, c.T @ c)


def test_a_weighted_plant_has_order_four():
    system = LinearSystem.from_transfer_function(PLANT, s, continuous=True)
    assert system.order() == system.n_states == 4
    assert (system.transfer_function() - PLANT).applyfunc(sympy.cancel).is_zero_matrix


def test_the_transfer_function_against_its_definition():
    a, b, c, d = map(sympy.Matrix, LinearSystem(A, B, C, D).matrices())
    expected = d + c * (z * sympy.eye(3) - a).inv() * b
    found = LinearSystem(A, B, C, D).transfer_function()
    assert (found - expected).applyfunc(sympy.cancel).is_zero_matrix


def test_the_impulse_response_has_a_row_for_each_input():
    system = LinearSystem(A, B, C, D)
    _, by_input = scipy.signal.dimpulse((*system.to_numpy(), 1), n=6)
    found = np.array(system.impulse_response().evaluate(["a" * k for k in range(6)]), float)
    assert found.transpose(1, 0, 2) == pytest.approx(np.array(by_input))


def test_a_pole_cancels_only_if_it_cancels_exactly():
    assert LinearSystem.from_filter([1, "-0.1"], [1, "-0.3", "0.02"]).order() == 1
    assert LinearSystem.from_filter([1, -0.1], [1, -0.3, 0.02], floats="binary").order() == 2


def test_equality_is_that_of_transfer_functions():
    hidden = LinearSystem([[2, 0], [0, 3]], [1, 0], [1, 1])
    assert hidden == hidden.minimize() == pickle.loads(pickle.dumps(hidden))
    assert hash(hidden) == hash(LinearSystem([[2]], [1], [1]))
    assert hidden != LinearSystem([[2]], [1], [1], 1)
    assert hidden != LinearSystem([[2]], [1], [1], continuous=True)


@pytest.mark.parametrize("continuous", [False, True])
def test_a_static_gain(continuous):
    system = LinearSystem([], [], [], [[1, 2]], continuous)
    assert (system.order(), system.is_stable(), system.singular_values()) == (0, True, [])
    assert system.transfer_function().tolist() == [[1, 2]]


def test_a_system_with_parameters_has_an_order_but_no_verdict_on_stability():
    system = LinearSystem.from_transfer_function((s + p) / (s**2 - 1), s, continuous=True)
    assert system.order() == 2
    with pytest.raises(ew.InputError, match="rational weights"):
        system.is_stable()


def test_a_hidden_mode_is_unstable_and_has_no_singular_value():
    system = LinearSystem([["1/2", 0], [0, 3]], [1, 0], [1, 1])
    assert (system.is_stable(), system.minimize().is_stable()) == (False, True)
    assert list(map(float, system.singular_values())) == [pytest.approx(4 / 3)]


@pytest.mark.parametrize("continuous", [False, True])
def test_singular_values_against_scipy(continuous):
    system = LinearSystem(A, B, C, D, continuous)
    expected = sorted(np.linalg.eigvals(np.matmul(*gramians(system))).real ** 0.5, reverse=True)
    assert list(map(float, system.singular_values())) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("states", [0, 1, 2])
def test_the_error_of_a_reduced_system_against_scipy(continuous, states):
    system = LinearSystem(A, B, C, D, continuous)
    reduced = system.approximate(states)
    (a, b, c, d), (ar, br, cr, dr) = system.to_numpy(), reduced.system.to_numpy()
    both = scipy.linalg.block_diag(a, ar), np.vstack([b, br]), (out := np.hstack([c, -cr]))
    into, _ = gramians(LinearSystem(*both, continuous=continuous, floats="binary"))
    assert float(reduced.error) == pytest.approx(np.trace(out @ into @ out.T) ** 0.5, rel=1e-9)
    assert (reduced.system.n_states, dr.tolist()) == (states, d.tolist())


def test_the_peak_bound_is_met_by_a_sum_of_lags():
    system = LinearSystem([[-1, 0], [0, -2]], [1, 1], [1, 1], continuous=True)
    reduced = system.approximate(1)
    gap = (system.transfer_function() - reduced.system.transfer_function()).subs(s, 0)
    assert float(gap) == pytest.approx(float(reduced.peak_bound), rel=1e-3)


def test_a_narrow_filter_in_companion_form():
    """Its Gramians are far too ill conditioned for floats, and its impulse response is not."""
    system = LinearSystem.from_filter(*scipy.signal.butter(10, 0.1), floats="binary")
    response = system.impulse_response().evaluate(["a" * k for k in range(1, 700)])
    expected = scipy.linalg.svdvals(scipy.linalg.hankel(np.array(response, float)))
    assert list(map(float, system.singular_values())) == pytest.approx(expected[:10], rel=1e-8)


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: LinearSystem([[1, 2]], [1], [1]), "A"),
        (lambda: LinearSystem(A, [[1, 2, 3]], C), "B: expected 3 rows"),
        (lambda: LinearSystem(A, B, C, 1), "D: expected 3 rows"),
        (lambda: LinearSystem([[0.1]], [1], [1]), "floats="),
        (lambda: LinearSystem.from_filter([1], [0, 1]), "cannot be 0"),
        (lambda: LinearSystem.from_transfer_function(s, s, continuous=True), "higher degree"),
        (
            lambda: LinearSystem.from_transfer_function(sympy.exp(-s), s, continuous=True),
            "rational",
        ),
        (lambda: LinearSystem.from_transfer_function("1/s", s, continuous=True), "not a rational"),
        (lambda: LinearSystem.from_lti((A, B, C)), "SciPy or python-control"),
        (lambda: LinearSystem.from_lti(scipy.signal.lti([], [1j], 1)), "conjugate"),
    ],
)
def test_what_describes_no_system_is_refused(misuse, cause):
    with pytest.raises(ew.InputError, match=cause):
        misuse()


@pytest.mark.parametrize(
    ("name", "order", "is_stable"),
    [("j100_jet_engine", 24, True), ("b767_flutter", 48, False), ("drum_boiler", 9, True)],
)
def test_published_systems(data, name, order, is_stable):
    given = json.loads((data / "systems" / f"{name}.json").read_text())
    system = LinearSystem(given["A"], given["B"], given["C"], continuous=True)
    assert (system.order(), system.is_stable()) == (order, is_stable)
