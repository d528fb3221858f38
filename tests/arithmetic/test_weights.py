import math
import sys
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.arithmetic.weights import rounded_text
from exactwfa.compression import Distribution


def read(weight):
    return ew.WFA([1], {}, [weight])("")


@pytest.mark.parametrize(
    ("weight", "expected"),
    [
        (3, 3),
        (Fraction(3, 10), Fraction(3, 10)),
        (Decimal("0.3"), Fraction(3, 10)),
        (" -3 / 10", Fraction(-3, 10)),
        ("1e-5", Fraction(1, 10**5)),
        ("+.5E1", 5),
        ("\N{MINUS SIGN}2.", -2),
        (sympy.Rational(2, 7), Fraction(2, 7)),
        (sympy.Float(0.25), Fraction(1, 4)),
        (np.int8(-7), -7),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (np.True_, 1),
        (0.5, Fraction(1, 2)),
        (np.float32(3), 3),
        (1e22, 10**22),
    ],
)
def test_weights_are_read_exactly(weight, expected):
    assert read(weight) == expected
    assert type(read(weight)) is Fraction
    assert type(read(weight).numerator) is int


@pytest.mark.parametrize("weight", [0.3, np.float32(0.3), 1e23, sympy.Float(0.3), mpmath.mpf(0.3)])
def test_ambiguous_floats_are_refused_with_both_ways_out(weight):
    with pytest.raises(ValueError, match=r'"decimal".*"(0\.3|1e\+23).*"binary"'):
        read(weight)


@pytest.mark.parametrize(
    "weight",
    [
        *[float("nan"), float("inf"), Decimal("NaN"), Decimal("-Inf"), sympy.oo, sympy.nan],
        *[mpmath.inf, sympy.sqrt(sympy.pi), sympy.pi, complex("nanj"), None, b"1"],
        *["", ".", "1/0", "1/-2", "0,3", "1_0", "0x10", "p", "1e999999999", "\u0663"],
    ],
    ids=repr,
)
def test_what_is_not_a_weight_is_refused(weight):
    with pytest.raises(ew.InputError):
        read(weight)


@given(st.decimals(allow_nan=False, allow_infinity=False, places=30, min_value=-9, max_value=9))
def test_decimals_agree_with_fraction(number):
    assert read(str(number)) == read(f"{number:e}") == Fraction(number)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_floats_round_trip(number):
    f = ew.WFA.from_floats([1], {}, [number])
    assert f("") == Fraction(number)
    assert f.to_numpy()[2][0] == number


def test_long_numbers_leave_the_digit_limit_alone():
    limit = sys.get_int_max_str_digits()
    text = "7" * 9000 + "/" + "1" + "0" * 9000
    assert ew.weight_text(read(text)) == text
    assert sys.get_int_max_str_digits() == limit


def test_rounded_text_does_not_underflow():
    assert rounded_text(Fraction(2, 3 * 10**900)) == "6.6666666666666667e-901"


def test_signed_floats_of_other_libraries():
    f = ew.WFA.from_floats([mpmath.mpf(-0.75), sympy.Float(-3), mpmath.mpf(0)], {}, [1, 1, 1])
    assert f.initial == (Fraction(-3, 4), -3, 0)


TENTH = {
    "WFA": lambda x, **how: ew.WFA([1], {"a": [[x]]}, [1], **how)("a"),
    "arcs": lambda x, **how: ew.WFA.from_arcs({0: 1}, [(0, "a", 0, x)], {0: 1}, **how)("a"),
    "initial": lambda x, **how: ew.WFA.from_arcs({0: x}, [], {0: 1}, **how)(""),
    "words": lambda x, **how: ew.WFA.from_words({"a": (x, 1)}, **how)("a")[0],
    "constant": lambda x, **how: ew.constant(x, "a", **how)("a"),
    "dfa": lambda x, **how: ew.from_dfa(0, {}, {0: x}, **how)(""),
    "hmm": lambda x, **how: ew.from_hmm([1], [[1]], [[x, "9/10"]], **how)([0]),
    "recurrence": lambda x, **how: ew.from_recurrence([x], [1], **how)("a"),
    "basis": lambda x, **how: ew.constant(1, "a").change_basis([[x]], **how).initial[0],
    "hankel": lambda x, **how: ew.hankel({"": x}, [""], [""], "a", **how)["", ""],
    "distribution": lambda x, **how: 1 / Distribution([x, 1], **how)[1] - 1,
}


@pytest.mark.parametrize("value", TENTH.values(), ids=TENTH)
@pytest.mark.parametrize("x", [0.1, np.float32(0.1), np.array(0.1)])
def test_every_constructor_takes_floats_as_its_refusal_advises(value, x):
    with pytest.raises(ew.InputError, match=r'floats="decimal".*floats="binary"'):
        value(x)
    assert value(x, floats="decimal") == Fraction(1, 10)
    assert value(x, floats="binary") == Fraction(float(x))
    with pytest.raises(ew.InputError, match="binary, decimal"):
        value(x, floats="nearest")
    with pytest.raises(ew.InputError, match="finite"):
        value(math.nan, floats="decimal")
