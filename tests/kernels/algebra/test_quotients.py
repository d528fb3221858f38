import pytest
import sympy
from hypothesis import given

import exactwfa as ew
from tests.cases import automata, powers
from tests.fields import FIELDS, example
from tests.kernels.algebra.helpers import WORDS, function, table


@given(automata())
def test_a_quotient_by_a_word_puts_it_before_or_after_the_argument(f):
    x = function(f)
    if word := f.alphabet[::-1]:
        assert table(f.left_quotient(word)) == [x(word + w) for w in WORDS]
        assert table(f.right_quotient(word)) == [x(w + word) for w in WORDS]


@given(automata(alphabet="ab"))
def test_a_quotient_by_a_function_is_linear_in_it(f):
    g = ew.WFA.from_words({"ab": 2, "b": "-1/3"})
    assert f.left_quotient(g) == 2 * f.left_quotient("ab") - f.left_quotient("b") / 3
    assert f.right_quotient(g) == 2 * f.right_quotient("ab") - f.right_quotient("b") / 3


def test_a_quotient_by_an_infinite_series():
    assert powers("1/2").left_quotient(powers(1)) == 2 * powers("1/2")
    with pytest.raises(ew.DivergenceError):
        powers(1).left_quotient(powers(1))


def test_a_right_quotient_of_two_outputs_by_a_function():
    f = ew.WFA.from_words({"ab": (1, 2), "aa": (3, 5)})
    assert f.right_quotient(ew.WFA.from_words({"a": 10, "b": 1}))("a") == (31, 52)


@pytest.mark.parametrize("field", FIELDS)
def test_a_finite_sum_needs_no_limit(field):
    f = example(field)
    g = ew.WFA.from_words({"": 1, "a": 3, "ab": -1}, modulus=f.modulus)
    with_cycles = g.change_basis([[1, 1, 0], [0, 1, 1], [1, 0, 0]])
    for quotient in ew.WFA.left_quotient, ew.WFA.right_quotient:
        assert quotient(f, g) == f + 3 * quotient(f, "a") - quotient(f, "ab")
        assert quotient(f, with_cycles) == quotient(f, g)
        assert quotient(f, 0 * g) == 0 * f
        with pytest.raises(ew.InputError, match="infinitely many terms"):
            quotient(f, ew.WFA.from_expression("(a+b)*", modulus=f.modulus))


def test_a_quotient_of_a_finite_language_by_a_symbolic_series():
    p = sympy.Symbol("p")
    assert ew.WFA.from_words({"aab": 2}).left_quotient(powers(p))("b") == 2 * p**2
