from fractions import Fraction

import pytest

import exactwfa as ew
from exactwfa.systems import LinearSystem


@pytest.mark.parametrize(("margin", "expected"), [("1e-40", True), (0, False), ("-1e-40", False)])
def test_stability_at_the_boundary(margin, expected):
    margin = Fraction(margin)
    assert LinearSystem.from_filter([1], [1, "-6/5", 1 - margin]).is_stable() == expected
    assert LinearSystem([[0, 1], [-2, -margin]], [0, 1], [1, 0], 0, True).is_stable() == expected


@pytest.mark.parametrize(
    ("a", "continuous", "message"),
    [
        ([["-1.0003"]], False, r"at -1.0003 lies 0.0003\d* outside the unit circle"),
        ([["3/5", "4/5"], ["-4/5", "3/5"]], False, r"0.8j lies on the unit circle"),
        ([["1/2"]], True, r"at 0.5 lies 0.50* to the right"),
        ([["1e-30", 2], [-2, "1e-30"]], True, r"2j lies 1.0*e-30 to the right"),
        ([[0]], True, r"at 0 lies on the imaginary axis"),
    ],
)
def test_the_error_says_how_far_outside_the_worst_pole_is(a, continuous, message):
    with pytest.raises(ew.DivergenceError, match=message):
        LinearSystem(a, [1] * len(a), [1] * len(a), continuous=continuous).singular_values()
