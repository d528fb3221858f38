import itertools
import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from sympy.abc import s

from exactwfa.systems import LinearSystem


def system(function):
    return LinearSystem.from_transfer_function(function, s, continuous=True)


def test_rational_roots_are_exact_and_hidden_modes_are_left_out():
    g = system((3 * s - 1) ** 2 / (s + 2) ** 3) * system((s + 2) / (s**2 + 4))
    assert g.poles() == [-2, -2, -2j, 2j]
    assert g.zeros() == [Fraction(1, 3)] * 2
    assert (g - g).poles() == (g - g).zeros() == []


def test_roots_on_the_boundary_of_stability_are_proven_to_be():
    on_axis = system(1 / (s**4 + 3 * s**2 + 1)).poles()
    assert all(pole.real == 0 for pole in on_axis)
    assert not any(pole.real == 0 for pole in system(1 / (s**4 + 1)).poles())
    salem = system(1 / (s**4 - s**3 - s**2 - s + 1)).poles()
    assert [abs(pole) == 1 for pole in salem] == [True, True, False, False]
    assert [pole.imag == 0 for pole in salem] == [False, False, True, True]


def test_a_nearly_double_root_is_told_from_a_real_one():
    tiny = sympy.Rational(1, 10**200)
    for sign, n_real in (1, 1), (-1, 3):
        poles = system(1 / ((s - 1) ** 2 * (s + 1) + sign * tiny)).poles()
        assert sum(pole.imag == 0 for pole in poles) == n_real


def test_roots_narrow_to_those_of_mpmath():
    poles = system(1 / (s**5 - s - 1)).poles()
    with mpmath.workprec(900):
        expected = mpmath.polyroots([1, 0, 0, 0, -1, -1], maxsteps=500, extraprec=200)
        expected.sort(key=lambda z: (float(z.real), float(z.imag)))
        for pole, z in zip(poles, expected, strict=True):
            assert complex(pole) == pytest.approx(complex(z))
            lower = pole.real.refined(600).lower
            assert abs(mpmath.mpf(lower.numerator) / lower.denominator - z.real) < 2.0**-590


def test_roots_print():
    assert str(system(1 / (4 * s**2 + 4 * s + 2)).poles()[0]) == "-1/2 - (1/2)j"
    assert f"{system(1 / (s**2 + s + 1)).poles()[1]:.2f}" == "-0.50 + 0.87j"


@pytest.mark.parametrize(("height", "width"), list(itertools.product([1, 2, 3, 4], repeat=2)))
def test_transmission_zeros_are_those_of_the_smith_mcmillan_form(height, width):
    """Each matrix is made from that form, by factors of determinant 1."""
    rng = random.Random(10 * height + width)

    def unimodular(n):
        def entry(i, j):
            return rng.randint(-2, 2) + rng.randint(-1, 1) * s if i < j else int(i == j)

        return sympy.Matrix(n, n, entry) * sympy.Matrix(n, n, entry).T

    for rank in range(1, min(height, width) + 1):
        form = sympy.zeros(height, width)
        zeros = []
        growing = []
        for i in range(rank):
            growing += [rng.randint(1, 2)] * rng.randint(0, 1)
            zeros += growing
            form[i, i] = sympy.prod(s - z for z in growing)
        g = system((unimodular(height) * form * unimodular(width)).expand() / (s + 1) ** 8)
        assert g.zeros() == sorted(zeros)


def test_a_zero_may_lie_at_a_pole_of_another_channel():
    g = system([[(s + 1) / (s + 2), 0], [0, (s + 2) / (s + 3)]])
    assert (g.zeros(), g.poles()) == ([-2, -1], [-3, -2])
