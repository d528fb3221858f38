import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
import scipy.signal
import sympy
from sympy.abc import k, s

import exactwfa as ew
from exactwfa.systems import LinearSystem


def system(function, continuous=True):
    return LinearSystem.from_transfer_function(function, s, continuous=continuous)


def drawn(rng, outputs, inputs):
    def matrix(height, width):
        return [[Fraction(rng.randint(-9, 9), 7) for _ in range(width)] for _ in range(height)]

    n = rng.randint(0, 3)
    return LinearSystem(
        matrix(n, n), matrix(n, inputs), matrix(outputs, n), matrix(outputs, inputs)
    )


def value(g):
    """The transfer matrix at a point that is no pole."""
    a, b, c, d = map(sympy.Matrix, g.matrices())
    return d + c * (101 * sympy.eye(g.n_states) - a).inv() * b if g.n_states else d


@pytest.mark.parametrize("seed", range(20))
def test_connections_are_the_operations_on_transfer_matrices(seed):
    rng = random.Random(seed)
    p, m, q = (rng.randint(1, 3) for _ in range(3))
    g, h, before, back = drawn(rng, p, m), drawn(rng, p, m), drawn(rng, m, q), drawn(rng, m, p)
    assert value(g * before) == value(g) * value(before)
    assert value(g + h) == value(g) + value(h)
    assert value(g - h) == value(g) - value(h)
    assert value(-g) == -value(g)
    assert value(2 - g) == 2 * sympy.ones(p, m) - value(g)
    assert value("1/3" * g) == value(g * Fraction(1, 3)) == value(g) / 3
    gain = np.arange(m * p).reshape(m, p)
    assert value(gain * g) == sympy.Matrix(gain) * value(g)
    assert value(g * gain) == value(g) * sympy.Matrix(gain)
    assert sympy.Matrix(gain) * g == gain.tolist() * g == gain * g
    for sign in -1, 1:
        closed = (sympy.eye(p) - sign * value(g) * value(back)).inv() * value(g)
        assert value(g.feedback(back, sign)) == closed


def test_a_cancellation_survives_the_loop_but_not_its_rounding():
    plant = system(1 / ((10 * s + 1) * (10 * s + 7) * (10 * s + 3)))
    loop = (plant * system((10 * s + 1) / (3 * s))).feedback()
    assert (loop.n_states, loop.order()) == (4, 3)
    above, below = scipy.signal.ss2tf(*loop.to_numpy())
    rounded = scipy.signal.lti(above[0, -2:], below)
    assert LinearSystem.from_lti(rounded, "binary").order() == 4


def test_symbolic_gains():
    assert (k * system(1 / s)).feedback() == system(k / (s + k))
    assert system(s / (s + 1)).feedback(k) == system(s / ((1 + k) * s + 1))


LAG = system(1 / (s + 1))
WIDE = system([[1 / s, 1]])


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: (LAG + 1).feedback(sign=1), "ill-posed"),
        (lambda: LAG.feedback(sign=2), "-1 or 1"),
        (lambda: WIDE.feedback(), "path of 2 x 1"),
        (lambda: WIDE * WIDE, "an input for each output"),
        (lambda: WIDE + LAG, "1 x 2 and 1 x 1"),
        (lambda: LAG * system(1 / s, continuous=False), "discrete time"),
        (lambda: LAG * 0.1, "0.1"),
        (lambda: LinearSystem.from_sections([[1, 0, 0, 1, 0]]), "6 weights"),
        (lambda: LinearSystem.from_sections([]), "6 weights"),
        (lambda: LinearSystem.from_sections([[1, 0, 0, 0, 1, 0]]), "a0"),
        (lambda: ew.l2_distance(LAG, LAG.impulse_response()), "only from another"),
        (lambda: ew.l2_distance(LAG, LAG, max_length=3), "for automata"),
        ((LAG * k).zeros, "rational"),
    ],
)
def test_the_error_names_the_cause(misuse, cause):
    with pytest.raises(ew.InputError, match=cause):
        misuse()


def test_sampling_times_must_agree():
    def sampled(dt):
        return LinearSystem.from_lti(scipy.signal.dlti([1], [2, 1], dt=dt))

    derived = (sampled(True) * sampled(0.3) + 1).feedback().minimize()
    derived = pickle.loads(pickle.dumps(derived))
    assert derived * sampled(3 * 0.1) == derived * sampled(True)
    with pytest.raises(ew.InputError, match="different sampling times"):
        derived - sampled(0.2)


def test_sections_give_what_sosfilt_does():
    sos = scipy.signal.ellip(7, 1, 40, 0.3, output="sos")
    response = LinearSystem.from_sections(sos, "binary").impulse_response()
    expected = scipy.signal.sosfilt(sos, scipy.signal.unit_impulse(30))
    assert [float(response("a" * j)) for j in range(30)] == pytest.approx(expected)


def test_the_distance_is_the_h2_norm_of_the_difference():
    unstable = system(1 / (s - 1))
    assert ew.l2_distance(unstable + system(1 / (s + 2)), unstable) == Fraction(1, 2)
    assert ew.l2_distance(unstable + 1, 1 + unstable) == 0
    halving = LinearSystem.from_filter([1], [1, "-1/2"])
    assert float(ew.l2_distance(halving, 0 * halving)) == pytest.approx((4 / 3) ** 0.5)
    assert ew.l2_distance(halving + 3, halving) == 3
    for other, reason in (LAG + 1, "D is not"), (unstable, "pole at 1"), (system(1 / s), "axis"):
        with pytest.raises(ew.DivergenceError, match=reason):
            ew.l2_distance(LAG, other)


@pytest.mark.parametrize("gain", [1 / s, [[k * s]], sympy.Symbol("z", positive=True) - 1])
def test_a_transfer_function_is_not_taken_for_a_constant_gain(gain):
    plant = LinearSystem([[-1]], [1], [1], continuous=True)
    for connect in (plant.__mul__, plant.__rmul__, plant.__add__, plant.feedback):
        with pytest.raises(ew.InputError, match="from_transfer_function"):
            connect(gain)
