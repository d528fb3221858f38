"""Every limit of the verdict from both sides, on a reference whose errors are set by hand."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from exactwfa import InputError
from exactwfa.testing import Expected, Precision, compare
from exactwfa.testing.bounds.scaled import Scaled
from exactwfa.testing.typical.errors import Typical
from exactwfa.testing.verdict.reference import EXACT, Bound, Reference
from tests.cases import powers

MANY = 10_000
TYPICAL = 1e-5
JUST_BELOW = 0.99
JUST_ABOVE = 1.01


class Given(Reference):
    def __init__(self, values, typical=TYPICAL, proven=1e-2, *, are_alike=False, **attributes):
        self.values = np.array(values, float)
        self.by_method = typical if isinstance(typical, dict) else {"steps": typical}
        self.proven = proven
        self.are_alike = are_alike
        self.methods = tuple(name for name in self.by_method if name != "tree")
        self.rare_methods = tuple(name for name in self.by_method if name == "tree")
        self.around = self.values
        self.lost = 0.0
        vars(self).update(attributes)

    def _full(self, numbers):
        return Scaled.of(np.broadcast_to(numbers, self.values.shape).astype(float))

    def bound(self, form):
        allowed = self._full(0.0 if form == EXACT else self.proven)
        return Bound(Scaled.of(self.values), self._full(0.0), allowed)

    def typical(self, precision, method):
        samples = np.random.default_rng(0).normal(size=(4, *self.values.shape))
        if self.are_alike:
            samples[:] = 1
        coarseness = 2**16 if precision.operands == "bfloat16" else 1
        return Typical(self._full(self.by_method[method] * coarseness), tuple(samples))

    def sizes(self, form):
        return abs(self._full(self.around))

    def underflow(self, form):
        return self._full(self.lost)


def judged(reference, errors, **options):
    options = {"dtype": "float32"} | options
    return compare(reference.values + errors, Expected(reference), **options)


def at_first(error, count=MANY):
    return np.append(error, np.zeros(count - 1))


def test_one_value_among_many_may_err_sixteen_times_the_typical_error():
    reference = Given(np.ones(MANY))
    assert judged(reference, at_first(16 * TYPICAL * JUST_BELOW))
    result = judged(reference, at_first(16 * TYPICAL * JUST_ABOVE))
    assert (result.passed, result.n_failed, result.verdict[0]) == (False, 1, "suspect")
    assert result.worst_position == (0,)
    assert result.typical == pytest.approx(TYPICAL)
    assert result.allowed == pytest.approx(16 * TYPICAL)


def test_many_independent_values_may_err_three_times_together():
    reference = Given(np.ones(MANY))
    assert judged(reference, 3 * TYPICAL)
    result = judged(reference, 3.1 * TYPICAL)
    assert result.n_failed == MANY
    assert "together they are 3.1 times the typical ones, where 3" in str(result)


@pytest.mark.parametrize("reference", [Given(1.0), Given(np.ones(MANY), are_alike=True)])
def test_one_value_or_many_that_err_alike_may_err_seven_times(reference):
    assert judged(reference, 7 * TYPICAL * JUST_BELOW)
    assert not judged(reference, 7 * TYPICAL * JUST_ABOVE)


def test_exact_and_hopeless_values_do_not_dilute_the_others():
    values = np.repeat([1.0, 0.0, 1e-9], MANY)
    reference = Given(values, np.repeat([TYPICAL, 0, TYPICAL], MANY))
    assert judged(reference, 3.5 * TYPICAL * (values == 1)).n_failed == MANY


def test_a_gross_error_brings_down_no_other_value():
    errors = at_first(1.0) + 2 * TYPICAL
    assert judged(Given(np.ones(MANY)), errors).n_failed == 1


@pytest.mark.parametrize(("factor", "verdict"), [(JUST_BELOW, "suspect"), (JUST_ABOVE, "wrong")])
def test_only_the_proof_makes_a_value_wrong(factor, verdict):
    result = judged(Given(1.0), 1e-2 * factor, allow_unchecked=True)
    assert (result.verdict, result.passed) == (verdict, False)
    assert f"1 of 1 values are {verdict}" in str(result)
    assert judged(Given(1.0), 1e-2 * factor, bound="proven").passed == (verdict == "suspect")


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("result", "verdict"),
    [(1 + 6 * TYPICAL, "suspect"), (1 + 8 * TYPICAL, "wrong"), (0, "suspect"), (-0.01, "wrong")],
)
def test_an_impossible_value_is_wrong_whatever_the_bound(result, verdict, sign):
    reference = Expected(Given(0.5, proven=math.inf, possible=(0, 1))) / sign
    assert compare(sign * result, reference, dtype="float32").verdict == verdict


@pytest.mark.parametrize(("factor", "verdict"), [(JUST_BELOW, "right"), (JUST_ABOVE, "unchecked")])
def test_a_limit_must_exclude_zero_and_twice_the_value(factor, verdict):
    assert judged(Given(3.0, factor * 3 / 7), 0).verdict == verdict
    assert judged(Given(3.0, proven=factor * 3), 0, bound="proven").verdict == verdict
    for value, gross in (-50.0, 50), (1e-3, math.log(2)):
        reference = Given(value, factor * gross / 7, is_logarithm=True)
        assert judged(reference, 0).verdict == verdict


@pytest.mark.parametrize(
    ("neighbour", "around", "verdict"),
    [(1, 1, "right"), (1, 10 * TYPICAL, "unchecked"), (1e-6, 1, "unchecked")],
)
def test_a_zero_crossing_has_the_size_of_the_checked_values_around_it(neighbour, around, verdict):
    values = np.append(1e-9, np.full(99, neighbour))
    reference = Given(values, np.append(TYPICAL, np.full(99, 1e-12)), around=around)
    assert judged(reference, 0).verdict[0] == verdict


def test_the_proof_can_exclude_a_value_that_cannot_be_checked():
    reference = Given(1.0, math.inf, proven=2)
    assert judged(reference, 2 * JUST_BELOW).verdict == "unchecked"
    assert judged(reference, 2 * JUST_ABOVE).verdict == "wrong"


@pytest.mark.parametrize(
    ("dtype", "unit"), [("float32", 2**-24), (Precision("float32", output="float16"), 2**-11)]
)
def test_any_code_may_round_its_result(dtype, unit):
    assert judged(Given(1.0, 0.0), 7 * unit * JUST_BELOW, dtype=dtype)
    assert not judged(Given(1.0, 0.0), 7 * unit * JUST_ABOVE, dtype=dtype)


def test_a_zero_that_no_rounding_reaches_must_be_zero():
    reference = Given([0.0, 1.0], 0.0, proven=0.0)
    assert judged(reference, 0)
    assert judged(reference, [1e-44, 0]).verdict.tolist() == ["wrong", "right"]


def test_underflow_is_allowed_and_may_leave_a_value_unchecked():
    assert judged(Given(1.0, lost=0.01), 0.01).verdict == "right"
    assert judged(Given(1.0, lost=0.01), 0.03).n_failed
    assert judged(Given(1.0, lost=1.0, proven=2), -1).verdict == "unchecked"
    assert judged(Given(1.0, lost=0.01, is_logarithm=True), 0.01).n_failed


def test_by_default_the_worst_finite_method_counts():
    reference = Given(1.0, {"steps": math.inf, "rescaled": 1e-6, "logsumexp": 1e-4})
    assert judged(reference, 6e-4)
    assert not judged(reference, 8e-4)
    assert 'method="logsumexp" would explain' in str(judged(reference, 6e-4, method="rescaled"))
    assert "No other method" in str(judged(reference, 8e-4, method="rescaled"))
    with pytest.raises(InputError, match="choose one of steps, rescaled, logsumexp"):
        judged(reference, 0, method="chunks")


def test_a_rare_method_is_an_excuse_up_to_half_of_the_digits_or_the_proven_bound():
    reference = Given(np.ones(MANY), {"steps": 1e-7, "tree": 1e-3}, proven=1e-5)
    result = judged(reference, 2**-12 * JUST_BELOW)
    assert result
    assert 'those of method="tree"' in str(result)
    result = judged(reference, 2**-12 * 1.05)
    assert (result.passed, result.typical[0]) == (False, pytest.approx(1e-7))
    assert 'method="tree" would explain' in str(judged(reference, 1e-3))
    assert not judged(reference, at_first(2**-13), method="steps")
    wide = Given(np.ones(MANY), {"steps": 1e-7, "tree": 1e-3}, proven=1e-3)
    assert judged(wide, 1e-3 * JUST_BELOW)
    assert not judged(wide, 1e-3 * 1.05)


def test_a_precision_explains_only_errors_of_its_own_size():
    reference = Given(np.ones(MANY), 1e-7)
    assert "dtype=Precision(operands='bfloat16'" in str(judged(reference, 5e-3))
    assert "No other method" in str(judged(reference, 1e-4))


def test_a_pass_says_what_it_could_have_seen():
    assert "about 1.5e-05 in all values would have shown, or of 8e-05" in str(
        judged(Given(np.full(MANY, 2.0)), 0)
    )
    assert "An error of about 7e-05 would" in str(judged(Given(-9.0, is_logarithm=True), 0))


def test_a_multiple_of_a_reference_has_that_multiple_of_its_limit():
    reference = -Expected(Given([5.0, 1.0]))[1] / 4
    assert compare(-(1 + 7 * TYPICAL * JUST_BELOW) / 4, reference, dtype="float32")
    assert not compare(-(1 + 7 * TYPICAL * JUST_ABOVE) / 4, reference, dtype="float32")


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("excess", [0, Fraction(1, 10**80)])
@pytest.mark.parametrize("length", [1, 101])
def test_a_tolerance_of_the_user_holds_to_the_last_digit(length, excess, side, sign):
    """The long word is first evaluated to 128 bits, which cannot decide."""
    ratio = Fraction(1000 * sign, 1001)
    true = ratio**length
    result = true + side * (abs(true) / 8 + excess)
    for options in (
        {"rtol": "1/8"},
        {"atol": abs(true) / 8},
        {"rtol": "1/16", "atol": abs(true) / 16},
    ):
        assert compare({"a" * length: result}, powers(ratio), **options).passed == (excess == 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_only_a_tiny_result_counts_as_an_underflow(sign):
    f = powers(Fraction(sign, 10**50))
    options = {"dtype": "float32", "rtol": 1e-5}
    assert compare({"a": 0.0}, f, **options).verdict == "unchecked"
    assert compare({"a": -1.0}, f, **options).verdict == "wrong"
    assert compare({"a": 0.0}, powers(-1), **options).verdict == "wrong"


def test_a_check_is_blind_only_if_zero_would_pass_everywhere():
    f = powers("-1/2")
    assert compare({"a": -0.5, "aaaa": 0.0625}, f, atol=0.1)
    assert compare({"a": -0.5}, f, atol=0.4)
    assert "zero for every word" in str(compare({"a": -0.5}, f, atol=0.5))


def test_the_proven_bound_allows_for_flushing():
    result = compare(
        {"a" * 130: 0.0, "a" * 110: 0.0}, powers("1/2"), dtype="float32", bound="proven"
    )
    assert result.verdict.tolist() == ["unchecked", "wrong"]


def test_an_error_of_our_own_centre_is_not_charged_to_the_code():
    class Precisely(Given):
        has_precise_values = True

        def take(self, indices):
            return Precisely(self.values[indices], self.by_method)

        def precise(self, exactly):
            return [fmpq(2**40 + 1, 2**40)] * len(self.values)

    assert judged(Precisely(np.ones(3), 2.0**-47), 2.0**-40, dtype="float64")
    assert not judged(Precisely(np.ones(3), 2.0**-47), -(2.0**-40), dtype="float64")


def test_only_a_huge_negative_result_stands_for_the_logarithm_of_zero():
    reference = Expected(Given([-math.inf, -1], is_logarithm=True, has_masks=True))
    assert compare([-1e300, -1], reference)
    assert compare([-5.0, -1], reference).verdict[0] == "wrong"


def test_an_unknown_method_is_refused_with_a_list_of_all():
    with pytest.raises(InputError, match="logaddexp"):
        judged(Given(1.0), 0, method="fast")


@pytest.mark.parametrize(
    "options",
    [
        {"method": "fast"},
        {"bound": "tight"},
        {"method": "steps", "bound": "proven"},
        {"method": "steps", "rtol": 1},
        {"bound": "proven", "atol": 1},
        {"rtol": -1},
    ],
)
def test_options_that_would_have_no_effect_are_refused(options):
    with pytest.raises(InputError):
        judged(Given(1.0), 0, **options)
