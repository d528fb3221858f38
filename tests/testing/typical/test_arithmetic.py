"""The trials, against exact rounding and against the errors that NumPy really makes."""

from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from exactwfa import InputError
from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.testing import Precision
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import SHORT_DOUBLE, rounded
from exactwfa.testing.typical.errors import along_time, typical_errors
from exactwfa.testing.typical.precision import narrowest, to_precision


@pytest.mark.parametrize("form", [*FLOAT_FORMATS.values(), SHORT_DOUBLE], ids=lambda x: x.name)
def test_rounding_is_to_nearest_with_ties_to_even(form, rng):
    ties = 1 + np.arange(8) * form.unit_roundoff
    numbers = np.concatenate([rng.normal(size=200).astype("float32"), ties, -ties])
    exact = [float(form.rounded(fmpq(*x.as_integer_ratio()))) for x in numbers.tolist()]
    assert rounded(numbers, form).tolist() == exact
    assert rounded(numbers * 1j, form).imag.tolist() == exact
    assert rounded(np.array([-np.inf]), form)[0] == -np.inf


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float64"])
def test_arrays_keep_rounding_whatever_is_done_to_them(dtype, rng):
    x = Arithmetic(to_precision(dtype)).signals(rng.random((6, 6)))
    total = x.copy()
    total *= x
    results = [
        total,
        np.where(x > 0.5, x, 0) / 3,
        np.stack([x, x]) / 3,
        np.exp(x.swapaxes(1, 2)),
        (x * x).cumsum(axis=1),
        x.sum(axis=-1, keepdims=True),
        x @ x,
    ]
    form = SHORT_DOUBLE if dtype == "float64" else FLOAT_FORMATS[dtype]
    for result in map(np.asarray, results):
        assert (rounded(result, form) == result).all()


def test_equal_inputs_move_equally_and_exact_weights_stay():
    arithmetic = Arithmetic(to_precision("float32"))
    moved = arithmetic.signals(np.array([0.75, 0.75, -0.75, 0.0]))
    assert moved[0].tolist() == [0.75, 0.75, -0.75, 0]
    assert (moved == moved[:, :1] * [1, 1, -1, 0]).all()
    assert len(set(moved[:, 0])) > 4
    weights = arithmetic.weights(np.array([0.75, 0.1]))
    assert set(weights[:, 0]) == {0.75}
    assert 0 < np.ptp(weights[:, 1]) < 1e-7


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16"])
@pytest.mark.parametrize("terms", [3, 64])
def test_the_typical_error_of_a_product_is_the_real_one(dtype, terms, rng):
    left, right = rng.random((2, 24, terms)).astype(dtype)

    def product(arithmetic):
        return {"": arithmetic.matmul(arithmetic.signals(left), arithmetic.weights(right.T))}

    fractions = np.vectorize(lambda x: Fraction(float(x)))
    errors = fractions(left @ right.T) - fractions(left) @ fractions(right.T)
    typical = typical_errors(product, to_precision(dtype), {})[""].errors.doubles()
    assert 0.4 < np.linalg.norm(errors.astype(float)) / np.linalg.norm(typical) < 2.5


def test_an_input_errs_only_if_it_must_be_rounded():
    def typical(number, precision, **options):
        def copy(arithmetic):
            return {"": arithmetic.signals(np.array([number]), **options)}

        return typical_errors(copy, precision, {})[""].errors.doubles()[0]

    mixed = Precision("bfloat16", "float32")
    assert typical(0.75, mixed) == 0
    assert 1e-4 < typical(0.7, mixed) < 2e-3
    assert 0 < typical(0.7, mixed, is_operand=False) < 1e-7


def test_pooling_keeps_channels_apart_and_exact_values_exact():
    errors = np.array([[1, 1, 0.01, 1, 1, 0], [1e-9] * 6]).T
    pooled = along_time(errors, errors)
    assert pooled[2, 0] == pytest.approx(0.8**0.5, rel=1e-3)
    assert pooled[5, 0] == 0
    assert pooled[:, 1] == pytest.approx(1e-9)


def test_a_precision_names_its_formats():
    precision = Precision(np.float16, output="bfloat16")
    assert precision == Precision("float16", "float32", "bfloat16")
    assert narrowest(precision)[1:3] == (8, 15)
    assert str(to_precision(np.float32)) == "float32"
    with pytest.raises(InputError, match="dtype"):
        Precision("int8")
