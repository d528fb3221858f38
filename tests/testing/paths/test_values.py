import math
from fractions import Fraction
from functools import partial

import pytest

import exactwfa as ew
from benchmarks import implementations as code
from exactwfa import testing
from exactwfa.testing import compare
from tests.cases import powers


def test_explicit_tolerances_are_exact():
    assert compare({"a": 0.75}, powers("1/2"), rtol=0.5)
    assert not compare({"a": math.nextafter(0.75, 1)}, powers("1/2"), rtol=0.5)
    assert compare({"a": 0.5}, powers("1/2"), rtol=0)
    assert not compare({"a": 1 / 3}, powers("1/3"), rtol=0)


@pytest.mark.parametrize("text", ["(<1/30>a + <1/70>b)*", "(<30>a + <70>b)*"])
def test_values_outside_the_range_of_doubles_under_explicit_tolerances(text):
    f = ew.WFA.from_expression(text)
    assert compare(f, f, rtol=0)
    assert compare(f.__call__, f, rtol=0)
    assert compare(f * (1 + Fraction(1, 10**30)), f, ["ab" * 200], rtol=0).n_failed == 1
    floats = partial(code.left_to_right, *f.to_numpy())
    with pytest.warns(testing.UncheckedWarning):
        assert compare(floats, f.rename({"a": 0, "b": 1}), rtol=1e-6)
