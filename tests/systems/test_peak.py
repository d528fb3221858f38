import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

import exactwfa as ew
from exactwfa.systems import LinearSystem


def exact_gap(system, reduced, point):
    gap = system.transfer_function("z") - reduced.system.transfer_function("z")
    return abs(Fraction(str(gap.subs("z", point))))


def responses(system, points):
    a, b, c, d = system.to_numpy()
    return np.array([d + c @ np.linalg.solve(z * np.eye(len(a)) - a, b) for z in points])


def assert_is_useful(system, reduced):
    tail = 2 * sum(map(float, system.singular_values()[reduced.system.n_states :]))
    assert float(reduced.peak_bound) == pytest.approx(tail, rel=1e-3)


@pytest.mark.parametrize("slowness", [3, 3 * 10**4, 3 * 10**9, 7 * 10**30])
@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("states", [0, 1])
def test_the_bound_holds_after_a_slow_pole_is_rounded(slowness, continuous, states):
    edge = 0 if continuous else 1
    poles = [[edge - Fraction(1, slowness), 0], [0, edge - Fraction(9, 10)]]
    system = LinearSystem(poles, [1, 1], [1, 1], continuous=continuous)
    reduced = system.approximate(states)
    assert exact_gap(system, reduced, edge) <= reduced.peak_bound.lower
    assert_is_useful(system, reduced)


@pytest.mark.parametrize("states", range(5))
def test_the_bound_holds_for_a_sum_of_lags_which_attains_it(states):
    lags = sum(1 / (sympy.Symbol("s") + k) for k in (1, 2, 3, 7, 11))
    system = LinearSystem.from_transfer_function(lags, sympy.Symbol("s"), continuous=True)
    reduced = system.approximate(states)
    assert 0.999 < exact_gap(system, reduced, 0) / reduced.peak_bound.lower <= 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("continuous", [False, True])
def test_the_bound_holds_on_a_grid_with_several_inputs_and_outputs(seed, continuous):
    rng = random.Random(seed)
    a, b, c = (
        np.array([[Fraction(rng.randint(-9, 9), 37) for _ in range(width)] for _ in range(height)])
        for height, width in [(4, 4), (4, 2), (3, 4)]
    )
    system = LinearSystem(a - np.eye(4, dtype=int) * continuous, b, c, continuous=continuous)
    angles = np.linspace(0, np.pi, 200)
    points = 1j * np.tan(angles / 2) if continuous else np.exp(1j * angles)
    for states in range(4):
        reduced = system.approximate(states)
        gaps = responses(system, points) - responses(reduced.system, points)
        assert np.linalg.norm(gaps, 2, axis=(1, 2)).max() <= reduced.peak_bound.lower
        assert_is_useful(system, reduced)


def test_a_cut_between_equal_values_is_bounded_or_refused():
    delay = LinearSystem.from_filter([0, 0, 0, 1], [1])
    assert exact_gap(delay, reduced := delay.approximate(1), 1) <= reduced.peak_bound.lower
    all_pass = LinearSystem([[0, 1], [-1, -1]], [0, 1], [0, 1], continuous=True)
    try:
        reduced = all_pass.approximate(1)
    except ew.UndecidedError:
        return
    assert reduced.system.is_stable()
    assert exact_gap(all_pass, reduced, 0) <= reduced.peak_bound.lower
