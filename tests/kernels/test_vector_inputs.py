"""`on_vectors` beside a plain second-order network, and beside its expansion into words."""

import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy

import exactwfa as ew


def drawn(rng, *shape):
    fractions = [Fraction(rng.randint(-3, 3), rng.randint(1, 3)) for _ in range(math.prod(shape))]
    return np.array(fractions, object).reshape(shape)


@pytest.mark.parametrize(("n", "length"), [(1, 0), (3, 4), (12, 5), (2, 150)])
def test_the_output_is_that_of_a_plain_network(n, length):
    rng = random.Random(n)
    state, tensor, final = drawn(rng, 2, n), drawn(rng, 3, n, n), drawn(rng, n, 2)
    f = ew.WFA(state, tensor, final)
    xs = drawn(rng, length, 3)
    for x in xs:
        state = sum(weight * state @ matrix for weight, matrix in zip(x, tensor, strict=True))
    expected = tuple(map(tuple, state @ final))
    assert f.on_vectors(xs) == f.minimize().on_vectors(xs) == expected
    assert f.mod(7).on_vectors(xs) == tuple(
        tuple(x.numerator * pow(x.denominator, -1, 7) % 7 for x in row) for row in expected
    )


@pytest.mark.parametrize("weight", [sympy.Symbol("x"), sympy.sqrt(2), sympy.I])
def test_the_output_is_linear_in_each_vector(weight):
    f = ew.count("ab", "ab")
    xs = [{"a": weight, "b": 1}, {"a": 2, "b": weight}, {"b": 3}]
    terms = (
        f(word) * math.prod(x.get(a, 0) for x, a in zip(xs, word, strict=True))
        for word in product("ab", repeat=3)
    )
    assert sympy.expand(f.on_vectors(xs) - sum(terms)) == 0


def test_a_zero_vector_gives_zero_and_a_unit_vector_is_a_symbol():
    f = ew.count("a", "ab")
    assert f.on_vectors([[1, 0], [0, 0]]) == 0
    assert f.on_vectors([[1, 0], [0, 1], [1, 0]]) == f("aba")
    assert f.on_vectors(np.array([[0.1, 0]]), floats="decimal") == Fraction(1, 10)


@pytest.mark.parametrize(
    ("xs", "message"),
    [
        ([[1]], "expected 2 weights"),
        ([{"c": 1}], "c"),
        ([[0.1, 0]], "ambiguous"),
        ([1, 2], "a list"),
    ],
)
def test_bad_vectors_are_refused(xs, message):
    with pytest.raises(ew.InputError, match=message):
        ew.count("a", "ab").on_vectors(xs)
