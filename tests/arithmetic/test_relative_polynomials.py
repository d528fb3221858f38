"""Joins of two large fields, whose compositum is far smaller than the product of their degrees."""

import cmath

import pytest
from flint import acb, fmpq_poly
from sympy import CRootOf, I, cos, exp, pi, root, sin
from sympy.abc import x

import exactwfa as ew
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.relative_polynomials import Extension, Root, _vanishes
from exactwfa.arithmetic.weights import to_scalar, to_weight


@pytest.mark.parametrize(
    ("left", "right", "degree"),
    [
        (cos(2 * pi / 37), sin(2 * pi / 37), 36),
        (cos(pi / 64), sin(pi / 64), 32),
        (exp(2 * pi * I / 37), cos(2 * pi / 37), 36),
        (exp(2 * pi * I / 31), sin(2 * pi / 31), 60),  # neither field holds the other
        (root(2, 32), root(2, 64), 64),
    ],
    ids=str,
)
def test_the_compositum_has_its_known_degree_and_the_right_conjugates(left, right, degree):
    value = (to_scalar(left) + 2) * (to_scalar(right) - 3)
    assert value.field.degree == degree
    expected = (complex(left) + 2) * (complex(right) - 3)
    assert cmath.isclose(complex(to_weight(value)), expected, rel_tol=1e-12)
    assert to_scalar(str(to_weight(value))) == value


def test_a_rotation_by_a_37th_of_a_turn_has_order_37():
    c, s = cos(2 * pi / 37), sin(2 * pi / 37)
    f = ew.WFA([1, 0], {"a": [[c, -s], [s, c]]}, [1, 0])
    assert [n for n in range(40) if f("a" * n) == 1] == [0, 37]


def test_unrelated_fields_are_refused():
    with pytest.raises(ew.LimitError, match="found no number field"):
        to_scalar(root(2, 23)) + to_scalar(CRootOf(x**23 - 3, 0))


def test_a_wrong_guess_is_not_accepted():
    square = fmpq_poly([-2, 0, 1])
    t = Root(square, lambda: acb(2).sqrt())
    with working_precision(100):
        guesses = ([0, -1], [0, 1], [1, 1])  # y = t; its conjugate; no factor at all
        verdicts = [_vanishes(Extension(square, [fmpq_poly(g)]), t, t) for g in guesses]
    assert verdicts == [True, False, False]
