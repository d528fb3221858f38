from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactwfa as ew
from tests.cases import SCALAR, powers


def test_singular_values_of_a_finite_language_are_those_of_its_block():
    f = ew.WFA.from_words({"": (1, 0), "ab": (2, -1), "abb": ("1/3", 5), "ba": (0, 7)})
    words = ew.words_up_to("ab", 3)
    expected = np.linalg.svd(ew.hankel(f, words, words).to_numpy()[0], compute_uv=False)
    assert list(map(float, f.singular_values())) == pytest.approx(expected[: f.rank()], rel=1e-12)


def test_the_smallest_singular_value_is_as_sharp_as_the_largest():
    """Both Gramians of a sum of powers are the matrix of the 1 / (1 - r s)."""
    ratios = [Fraction(1, i) for i in range(2, 16)]
    with mpmath.workdps(120):
        gramian = mpmath.matrix(
            [[1 / (1 - mpmath.mpf(1) / (i * j)) for i in range(2, 16)] for j in range(2, 16)]
        )
        expected = sorted(mpmath.eigsy(gramian, eigvals_only=True), reverse=True)
    found = sum(map(powers, ratios)).singular_values()
    assert expected[-1] < 1e-30
    assert list(map(float, found)) == pytest.approx(list(map(float, expected)), rel=1e-15, abs=0)


def test_the_zero_function_has_no_singular_values():
    assert (SCALAR - SCALAR).singular_values() == []


def test_singular_values_do_not_depend_on_the_scales_of_the_states():
    scales = [[Fraction(10) ** (-40 * i) * (i == j) for j in range(5)] for i in range(5)]
    found = SCALAR.change_basis(scales).singular_values()
    assert list(map(float, found)) == pytest.approx(list(map(float, SCALAR.singular_values())))


@pytest.mark.parametrize("text", ["a*b", "ba*", "a*b*", "(ab)*c", "(<3/5>a + <4/5>b)*c"])
def test_divergence_on_the_very_edge_is_proved(text):
    with pytest.raises(ew.DivergenceError):
        ew.WFA.from_expression(text).singular_values()
