import math
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.arithmetic.float_formats import (
    FLOAT_FORMATS,
    float_format,
    floor_log2,
    nearest_integer,
)
from exactwfa.arithmetic.weights import binary_value


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_rounding_agrees_with_numpy(dtype):
    form, info, rng = float_format(dtype), np.finfo(dtype), random.Random(0)
    assert form.unit_roundoff == float(info.eps) / 2
    assert form.ulp(fmpq(0)) == binary_value(float(info.smallest_subnormal))
    for _ in range(2000):
        mantissa = rng.choice([1, rng.random(), rng.getrandbits(form.digits + 1) / 2**form.digits])
        exponent = rng.choice([form.least_exponent, form.least_exponent + 9, 0, form.max_exponent])
        x = math.ldexp(rng.choice([-1, 1]) * mantissa, exponent + rng.randint(-2, 2))
        with np.errstate(over="ignore"):
            nearest = float(dtype(x))
        assert form.rounded(binary_value(x)) == (
            None if math.isinf(nearest) else binary_value(nearest)
        )


def test_floor_log2_of_any_fraction():
    for x in (fmpq(p, q) for p in range(1, 20) for q in range(1, 20)):
        assert fmpq(2) ** floor_log2(x) <= x < fmpq(2) ** (floor_log2(x) + 1)


def test_a_format_is_named_by_a_type_a_string_or_a_dtype():
    assert [float_format(x).digits for x in (float, "torch.bfloat16", np.dtype("f4"))] == [
        53,
        8,
        24,
    ]


def test_a_type_of_integers_names_no_format():
    with pytest.raises(ew.InputError, match="dtype"):
        float_format(int)


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["float16", "float32"]))
def test_rounding_to_a_format_is_numpys(number, name):
    with np.errstate(all="ignore"):
        expected = float(np.float64(number).astype(name))
    assert FLOAT_FORMATS[name].rounded(binary_value(number)) == (
        binary_value(expected) if math.isfinite(expected) else None
    )


@pytest.mark.parametrize("offset", [0, 10**40, -(10**40) - 1])
def test_the_nearest_integer_is_that_of_fraction_with_ties_to_even(offset):
    for x in (offset + Fraction(p, q) for p in range(-20, 21) for q in range(1, 7)):
        assert nearest_integer(fmpq(x.numerator, x.denominator)) == round(x)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_least_normal_number_is_numpys(dtype):
    assert 2.0 ** float_format(dtype).least_normal_exponent == np.finfo(dtype).smallest_normal


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_flushed_underflow_can_lose_the_least_normal_number(dtype):
    most_lost = 2.0 ** float_format(dtype).flushing().least_exponent / 2
    assert most_lost == np.finfo(dtype).smallest_normal


def test_float16_keeps_its_subnormal_numbers():
    assert float_format("float16").flushing() == float_format("float16")
