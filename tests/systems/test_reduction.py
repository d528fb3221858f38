import math
from fractions import Fraction

import numpy as np
import pytest
import scipy.signal
import sympy
from sympy.abc import s

import exactwfa as ew
from exactwfa.kernels.analysis.padding import Paddings
from exactwfa.systems import LinearSystem
from tests.hankel_reference import singular_values

A = [[-1, 5, 0, 0], [-5, -1, 1, 0], [0, 0, -300, 1], [0, 0, 0, "-1/100"]]
B = [[1, 0], [0, 2], [1, 1], [0, -1]]
C = [[1, 0, 2, 0], [0, 1, 0, -1], [1, 1, 1, 1]]
TWINS = np.kron(np.eye(2, dtype=int), [[-1, 0], [0, -2]])
PORTS = np.kron(np.eye(2, dtype=int), [[1, 1]])
PADE = [(-1) ** k * math.comb(6, k) * math.factorial(12 - k) for k in reversed(range(7))]
HEAT = 100 * (np.eye(9, k=1, dtype=int) + np.eye(9, k=-1, dtype=int) - 2 * np.eye(9, dtype=int))
GRADED = LinearSystem(-np.diag(range(1, 6)), [f"1e-{15 * i}" for i in range(5)], [1] * 5, 0, True)
SYSTEMS = {
    "heat": LinearSystem(HEAT, np.eye(9, dtype=int)[0], np.eye(9, dtype=int)[5], continuous=True),
    "continuous": LinearSystem(A, [1, 0, 1, 1], C[0], 7, continuous=True),
    "several ports": LinearSystem(A, B, C, [[1, 2], [3, 4], [5, 6]], continuous=True),
    "twins": LinearSystem(TWINS, PORTS.T, PORTS, continuous=True),
    "elliptic": LinearSystem.from_filter(*scipy.signal.ellip(5, 1, 60, 0.1), floats="binary"),
    "finite response": LinearSystem.from_filter([9, 4, 3, 2, 1], [1]),
}


def _reference(system):
    a, b, c, _ = system.minimize().matrices()
    parts = ew.WFA(c, {"a": a}, b).representation.parts
    return singular_values(*parts, continuous=system.continuous)


def _sampled_peak(system):
    a, b, c, d = system.to_numpy()
    angles = np.linspace(0, np.pi, 500)
    points = 1j * np.logspace(-4, 4, 500) if system.continuous else np.exp(1j * angles)
    gains = (d + c @ np.linalg.solve(z * np.eye(len(a)) - a, b) for z in points)
    return max(np.linalg.norm(gain, 2) for gain in gains)


@pytest.mark.parametrize("states", range(4))
@pytest.mark.parametrize("name", SYSTEMS)
def test_the_hankel_error_is_true_and_least_and_the_peak_is_bounded(name, states):
    system = SYSTEMS[name]
    reduced = system.approximate(states, norm="hankel")
    gap = system - reduced.system
    assert reduced.system.n_states <= states
    assert reduced.system.matrices()[3] == system.matrices()[3]
    assert reduced.error.lower <= _reference(gap)[0] <= reduced.error.upper
    assert reduced.error.upper <= _reference(system)[states] * (1 + Fraction(1, 10**6))
    assert _sampled_peak(gap) <= reduced.peak_bound


def test_the_hankel_matrix_leaves_out_d():
    system = LinearSystem.from_filter([100, 3, 2], [1])  # [[3, 2], [2, 0]] has the values 4 and 1
    errors = [float(system.approximate(k, norm="hankel").error) for k in range(3)]
    assert errors == pytest.approx([4, 1, 0], rel=1e-6)


def test_max_error_gives_the_fewest_states():
    system = SYSTEMS["twins"]  # its values are 0.731 and 0.019, twice each
    results = [system.approximate(max_error=x, norm="hankel") for x in (1, 0.1, 0.01)]
    assert [result.system.n_states for result in results] == [0, 2, 4]


@pytest.mark.parametrize("states", [2, 9])
@pytest.mark.parametrize("norm", ["l2", "hankel"])
def test_a_result_says_its_norm(norm, states):
    assert f"norm={norm!r}" in repr(SYSTEMS["continuous"].approximate(states, norm=norm))


def test_refusals():
    with pytest.raises(ew.InputError, match='norm="hankel"'):
        SYSTEMS["twins"].approximate(max_error=1)
    with pytest.raises(ew.InputError, match="l2, hankel"):
        SYSTEMS["twins"].approximate(1, norm="inf")
    with pytest.raises(ew.DivergenceError, match="pole at 1 "):
        LinearSystem([[1]], [1], [1], continuous=True).approximate(0, norm="hankel")


@pytest.mark.parametrize("states", [1, 5])
def test_a_delay_whose_singular_values_are_all_one_can_be_truncated(states):
    ratio = sympy.Poly(PADE, s) / sympy.Poly(list(map(abs, PADE)), s)
    delay = LinearSystem.from_transfer_function(ratio, s, continuous=True)
    assert all(x.lower <= 1 <= x.upper for x in delay.singular_values())
    reduced = delay.approximate(states)
    assert reduced.system.is_stable()
    assert _sampled_peak(delay - reduced.system) <= reduced.peak_bound


@pytest.mark.parametrize("states", range(5))
@pytest.mark.parametrize("norm", ["l2", "hankel"])
def test_values_far_below_the_reach_of_floats_are_kept_apart(norm, states):
    reduced = GRADED.approximate(states, norm=norm)
    gap = GRADED - reduced.system
    value = _reference(GRADED)[states]
    response = gap.transfer_function()
    peak = max(abs(response.subs(s, sympy.I * x).expand(complex=True)) for x in (0, 1, 3, 10))
    assert value <= peak <= reduced.peak_bound.upper <= 4 * (states + 1) * value
    if norm == "hankel":
        assert reduced.error.lower <= _reference(gap)[0] <= reduced.error.upper
        assert reduced.error.upper <= value * (1 + Fraction(1, 10**6))


@pytest.mark.parametrize("system", [*SYSTEMS.values(), GRADED], ids=[*SYSTEMS, "graded"])
def test_padding_raises_no_singular_value_by_more_than_it_says(system):
    a, b, c, _ = system.minimize().matrices()
    paddings = Paddings(ew.WFA(c, {"a": a}, b).representation, system.continuous)
    padded = paddings.for_size(1)  # too strong a padding for the smallest values
    for i, value in enumerate(_reference(system)):
        assert Fraction(str(padded.least(i))) <= value <= padded.balancing.values[i].upper
