"""Arithmetic in number fields, beside mpmath's values and sympy's minimal polynomials."""

import operator
import pickle
import random

import mpmath
import pytest
import sympy
from flint import fmpq
from hypothesis import settings
from sympy import CRootOf, I, Rational, cbrt, cos, exp, pi, root, sin, sqrt, tan

import exactwfa as ew
from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weight_syntax import parse_weight
from exactwfa.arithmetic.weights import binary_value, real_value, to_scalar, to_weight
from exactwfa.limits import Allowance

X = sympy.Symbol("x")
DIGITS = 60
TINY = Rational(1, 10**40)
ZETA = exp(2 * pi * I / 7)
SMALL = [sqrt(2), sqrt(3), sqrt(-6), I, cbrt(2), sympy.GoldenRatio, exp(2 * pi * I / 3)]
NAMED = [
    *SMALL,
    *(root(base, n) for base in (-2, 12, I, -I, 1 - sqrt(2), -1 - I) for n in (2, 3, 4)),
    *(f(pi * Rational(k, n)) for f in (cos, sin, tan) for k, n in [(1, 7), (5, 9), (-3, 5)]),
    *(exp(pi * I * Rational(k, n)) for k, n in [(2, 7), (-3, 5), (1, 8), (11, 12), (7, 10)]),
    *(CRootOf(X**5 - X - 1, k) for k in (0, 1, 2)),
    CRootOf(3 * X**4 + X**2 + 5, 3),
    (-1) ** Rational(5, 7),
    (1 - sqrt(2)) ** Rational(-2, 3),
    sympy.TribonacciConstant,
    sympy.sec(pi / 7),
    sympy.csc(pi / 9),
    sqrt(sympy.GoldenRatio),
    sqrt(tan(pi / 7)),
]


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(2 * DIGITS):
        yield


def evaluated(expression):
    """By sympy and mpmath alone."""
    expression = sympy.S.One * expression
    roots = {r: r.eval_approx(2 * DIGITS) for r in expression.atoms(CRootOf)}
    return mpmath.mpc(*expression.xreplace(roots).evalf(2 * DIGITS).as_real_imag())


def read_back(x):
    return parse_weight(str(x), [], Allowance(str(x), "weights"))


def assert_has_value(x, expected):
    values = [evaluated(to_weight(x))]
    if type(x) is AlgebraicNumber:
        with working_precision(16 * DIGITS):
            ball = x.ball()
            parts = (part.mid().str(2 * DIGITS, radius=False) for part in (ball.real, ball.imag))
            values.append(mpmath.mpc(*parts))
    for value in values:
        assert abs(value - expected) <= (1 + abs(expected)) / 10**DIGITS
    assert read_back(x) == x
    assert read_back(to_weight(x)) == x


@pytest.mark.parametrize("expression", NAMED, ids=str)
def test_a_named_number_is_the_one_that_sympy_means(expression):
    x = to_scalar(expression)
    assert_has_value(x, evaluated(expression))
    assert_has_value(1 / (x + 3), 1 / (evaluated(expression) + 3))
    assert pickle.loads(pickle.dumps(x)) == x


@pytest.mark.parametrize(
    "expression", [sqrt(2) + cbrt(3), sqrt(2) * I + I, sqrt(5 + 2 * sqrt(6)) - sqrt(2)], ids=str
)
def test_minimal_polynomials(expression):
    x = to_scalar(expression)
    expected = sympy.minimal_polynomial(expression, X, polys=True).monic().all_coeffs()
    found = x.field.minimal_polynomial(x.polynomial).coeffs()
    assert found[::-1] == list(map(to_scalar, expected))


def test_random_calculations_across_fields():
    for seed in range(settings().max_examples):
        rng = random.Random(seed)
        atoms = [*rng.sample(SMALL, 3), Rational(-2, 3), sympy.Integer(5)]
        pool = [(to_scalar(atom), evaluated(atom)) for atom in atoms]
        for _ in range(6):
            (x, u), (y, v) = rng.choices(pool, k=2)
            operation = rng.choice([operator.add, operator.sub, operator.mul, operator.truediv])
            if y:
                pool.append((operation(x, y), operation(u, v)))
        x, u = pool[-1]
        assert_has_value(x, u)
        assert_has_value(x**3, u**3)
        for y, v in pool:
            assert (x == y) == (abs(u - v) < mpmath.mpf(10) ** -DIGITS)
            assert hash(x + y - y) == hash(x)


@pytest.mark.parametrize("n", [2, 3])
@pytest.mark.parametrize(
    "base",
    [
        -1 + TINY * I,
        -1 - TINY * I,
        sqrt(2) - Rational(14142135623730950488016887242097, 10**31),  # just below 0
        ZETA**3 + ZETA**4,  # negative, in a field that is not real
        (1 + I) ** 2 * I - sqrt(2),
    ],
    ids=str,
)
def test_the_principal_branch_on_and_beside_the_cut(base, n):
    value = mpmath.chop(evaluated(base), mpmath.mpf(10) ** -100)
    radical = sympy.Pow(base, Rational(1, n), evaluate=False)
    x = to_scalar(radical)
    assert x**n == to_scalar(base)
    with working_precision(16 * DIGITS):
        assert complex(x.ball()) == pytest.approx(complex(mpmath.root(value, n)), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2)),
        (sqrt(3 - 2 * sqrt(2)), sqrt(2) - 1),
        (sqrt(5 + 2 * sqrt(6)), sqrt(2) + sqrt(3)),
        (cbrt(2 + sqrt(5)), sympy.GoldenRatio),
        (cbrt(cbrt(2) - 1), (1 - cbrt(2) + cbrt(4)) / cbrt(9)),
        (sqrt(I), (1 + I) / sqrt(2)),
        (2 * cos(2 * pi / 7), ZETA + 1 / ZETA),
        (ZETA + ZETA**2 + ZETA**4, (sqrt(-7) - 1) / 2),
        (
            exp(2 * pi * I / 35) ** 5 * exp(2 * pi * I / 35) / exp(2 * pi * I / 5),
            1 / exp(2 * pi * I / 35),
        ),
        (CRootOf(X**3 - 2, 0), cbrt(2)),
        (CRootOf(X**3 - 2, 2), cbrt(2) * exp(2 * pi * I / 3)),
        (1.5 - 2j, Rational(3, 2) - 2 * I),
    ],
    ids=str,
)
def test_one_number_under_two_names(left, right):
    x, y = to_scalar(left), to_scalar(right)
    assert x == y and hash(x) == hash(y)
    assert type(x - y) is fmpq and not x - y
    assert x != -y and x != y + to_scalar(TINY)
    f, g = (ew.WFA([1], {"a": [[weight]]}, [1]) for weight in (left, right))
    assert f == g and hash(f) == hash(g) and (f + g).rank() == 1


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (sqrt(3 + 2 * sqrt(2)) - sqrt(2), 1),
        (sum(ZETA**k for k in range(7)), 0),
        (cos(pi / 7) * cos(2 * pi / 7) * cos(4 * pi / 7), fmpq(-1, 8)),
        (sqrt(sqrt(3 + 2 * sqrt(2)) - sqrt(2) - 1), 0),
        (sum(CRootOf(X**3 - X - 1, k) ** 2 for k in range(3)), 2),
    ],
    ids=str,
)
def test_a_hidden_rational_is_a_rational(expression, value):
    x = to_scalar(expression)
    assert type(x) is fmpq and x == value


def test_conjugates_differ():
    roots = [to_scalar(CRootOf(X**3 - 3 * X - 1, k)) for k in range(3)]
    assert len({*roots, to_scalar(2 * cos(pi / 9))}) == 3


def test_long_exponents():
    assert to_scalar(I) ** (10**1000 + 1) == to_scalar(I)
    with pytest.raises(ew.LimitError):
        to_scalar(1 + sqrt(2)) ** 10**1000


@pytest.mark.parametrize(
    "expression",
    [
        root(2, 65),
        root(2, 10**9),
        exp(2 * pi * I / 67),
        exp(pi * I / (2**127 - 1)),
        cos(pi / 10**30),
        root(2, 9) + root(3, 9),
        root(2, 32) + root(3, 32),
        sum(sqrt(p) for p in (2, 3, 5, 7, 11, 13, 17)),
    ],
    ids=str,
)
def test_a_large_field_is_refused(expression):
    with pytest.raises(ew.LimitError):
        to_scalar(expression)


@pytest.mark.parametrize(
    "expression",
    [
        pi,
        exp(I),
        cos(1),
        2 ** sqrt(2),
        sqrt(X),
        X * sqrt(2),
        sympy.zoo,
        complex("nan"),
        0.1j,
        1 / (sqrt(3 + 2 * sqrt(2)) - sqrt(2) - 1),
        1 / sqrt(sqrt(3 + 2 * sqrt(2)) - sqrt(2) - 1),
    ],
    ids=str,
)
def test_what_is_no_algebraic_number_is_refused(expression):
    with pytest.raises(ew.InputError):
        to_scalar(expression)


@pytest.mark.parametrize("read", [binary_value, real_value])
@pytest.mark.parametrize("number", [sqrt(2), 1j, mpmath.mpc(0, 1)], ids=str)
def test_readers_of_real_numbers_refuse_them(read, number):
    with pytest.raises(ew.InputError, match="expected a rational number"):
        read(number)


def test_numbers_are_compared_without_a_field_that_holds_both():
    left, right = (to_scalar(exp(2 * pi * I / n)) for n in (11, 13))
    assert left != right
    hidden = to_scalar(sqrt(2)) + left - left
    assert hidden == to_scalar(sqrt(2)) + right - right
    assert hidden != -to_scalar(sqrt(2)) + right - right


@pytest.mark.parametrize(
    "expression",
    [*SMALL, ZETA + 1 / ZETA, ZETA - 1 / ZETA, sqrt(2) + TINY**3 * I, TINY**3 + sqrt(-2)],
    ids=str,
)
def test_each_part_of_an_approximation_has_its_own_accuracy(expression):
    found = to_scalar(expression).approximate_parts()
    for part, exact in zip(found, expression.as_real_imag(), strict=True):
        expected = evaluated(exact).real
        assert abs(evaluated(to_weight(part)) - expected) <= abs(expected) / 2**127
