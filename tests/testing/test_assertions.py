import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from benchmarks import implementations as code
from exactwfa import testing
from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.arithmetic.weights import binary_value
from exactwfa.testing import assert_close, compare, strategies
from proofs_checks import naive
from tests.cases import dense, powers, sparse

F = dense(4, 0, alphabet=(0, 1))
EVALUATE = partial(code.left_to_right, *F.to_numpy())


def test_callables_arrays_models_tables_and_lists_are_accepted():
    words = [(), (0,), (1, 0)]
    values = [EVALUATE(word) for word in words]
    for actual, given_words in (
        (EVALUATE, None),
        (F.to_numpy(), None),
        (F, None),
        (dict(zip(words, values, strict=True)), None),
        (values, words),
        (np.array(values), iter(words)),
    ):
        assert assert_close(actual, F, given_words).n_failed == 0


def test_a_callable_gets_strings_where_the_words_were_strings():
    assert assert_close(lambda word: word.count("a"), ew.count("a", "ab"), ["", "aba"]).n_words == 2


def test_arrays_take_the_alphabet_of_the_reference():
    letters = F.rename({0: "x", 1: "y"})
    assert compare(F.to_numpy(), letters)
    assert not compare(F.reverse().to_numpy(), letters)


def test_the_report_shows_the_shortest_and_the_worst_wrong_word():
    table = {"": 1.0, "a": 0.5 + 2**-30, "aa": 0.26, "aaa": 0.125}
    with pytest.raises(AssertionError) as error:
        assert_close(table, powers("1/2"))
    assert str(error.value).splitlines()[:6] == [
        "2 of 4 words are wrong by more than the float64 rounding bound.",
        "  shortest: a (length 1)",
        "    actual    0.5000000009313226",
        "    expected  0.5",
        "    error     9.31e-10 (8.39e+6 ulps, relative 1.86e-9)",
        "    allowed   1.50e-15",
    ]
    assert "worst: aa " in str(error.value)


@pytest.mark.parametrize("value", [math.nan, math.inf, None, "1", 1j, [1.0, 1.0]])
def test_what_is_not_the_number_fails(value):
    for options in ({}, {"atol": 1e9}, {"log": True}):
        with pytest.raises(AssertionError):
            assert_close(lambda word: value, powers(1), ["a"], **options)


def test_the_dtype_is_never_inferred():
    single = partial(code.left_to_right, *(x.astype("f") for x in F.to_numpy()))
    assert not compare(single, F)
    with pytest.warns(testing.UncheckedWarning):
        assert compare(single, F, dtype=np.float32)


@given(strategies.automata(elements=st.floats(-1e40, 1e40)), st.data())
def test_no_order_of_evaluation_exceeds_the_bound(f, data):
    words = data.draw(st.lists(strategies.words(f.alphabet, max_length=12), min_size=1, max_size=4))
    bounds = testing.error_bounds(f, words)
    for function in code.EVALUATORS[:5]:
        with np.errstate(all="ignore"):
            values = [function(*f.to_numpy(), word) for word in words]
        assert compare(values, f, words).n_failed == 0
        for word, value, bound in zip(words, values, bounds, strict=True):
            if math.isfinite(value) and math.isfinite(bound):
                assert abs(Fraction(value) - naive.value(f, word)) <= bound


@given(strategies.automata(), st.floats(0.5, 2))
def test_the_verdict_at_the_edge_of_the_bound_is_the_exact_one(f, factor):
    word = f.alphabet * 2
    [bound], exact = testing.error_bounds(f, [word]), naive.value(f, word)
    actual = float(exact + Fraction(bound * factor))
    error = abs(Fraction(actual) - exact)
    if bound > 1e-300 and abs(error / Fraction(bound) - 1) > 1e-9:
        assert compare([actual], f, [word]).n_failed == (error > bound)


def test_underflow_that_is_magnified_later_is_allowed():
    f = ew.WFA.from_floats([1e-200], {"a": [[1e-150]], "b": [[1e200]]}, [1.0])
    assert compare({"ab": 0.0}, f).n_failed == 0
    assert compare({"ab": 0.0}, f).n_uninformative == 1
    assert compare({"b": 0.0}, f).n_failed == 1


def test_overflow_is_no_failure_and_no_success():
    result = compare({"a" * 400: math.inf}, powers(10))
    assert (result.n_failed, result.passed) == (0, False)


def test_long_signed_words_are_checked():
    rotation = ew.WFA([1, 0], {0: [["3/5", "4/5"], ["-4/5", "3/5"]]}, [1, 0])
    assert compare(lambda word: 0.0, rotation, [(0,) * 200]).n_failed == 1
    result = assert_close(partial(code.left_to_right, *rotation.to_numpy()), rotation)
    assert result.n_uninformative == 0


def test_explicit_tolerances_are_exact():
    assert compare({"a": 0.75}, powers("1/2"), rtol=0.5)
    assert not compare({"a": math.nextafter(0.75, 1)}, powers("1/2"), rtol=0.5)
    assert compare({"a": 0.5}, powers("1/2"), rtol=0)
    assert not compare({"a": 1 / 3}, powers("1/3"), rtol=0)


def test_logarithms_far_below_the_range_of_floats():
    f, word = powers("1/3") + ew.WFA.zero("b"), "a" * 20_000
    right = -20_000 * math.log(3)
    assert compare({word: right, "b": -math.inf, "": 0.0}, f, log=True).n_uninformative == 0
    assert compare({word: right, "b": -math.inf, "": 0.0}, f, log=True)
    assert compare({word: right * (1 + 1e-7), "b": -1e300, "": 1e-9}, f, log=True).n_failed == 3


def test_a_negative_value_has_no_logarithm_to_compare():
    with pytest.raises(ew.InputError, match="negative"):
        compare({"a": 0.0}, powers(-1), log=True)


def test_a_large_sparse_reference_is_checked_closely():
    f = sparse(600, 0)
    words = [word for word in testing.probe_words(f)[::10] if len(word) <= 256]
    values = [float(x) for x in f.evaluate(words)]
    assert compare(values, f, words)
    assert (
        compare([x * (1 + 1e-7) for x in values], f, words).n_failed == sum(map(bool, values)) > 0
    )


def test_a_value_below_the_range_of_floats_is_unchecked():
    result = compare({"": 1.0, "a": 0.0}, powers("1e-9000"))
    assert result.verdict.tolist() == ["right", "unchecked"]


def test_assert_equivalent_allows_no_rounding():
    testing.assert_equivalent(F.minimize(), F + 0 * F)
    with pytest.raises(AssertionError, match=r"differ on \\e"):
        testing.assert_equivalent(F.to_numpy(), F)


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["float16", "float32"]))
def test_rounding_to_a_format_is_numpys(number, name):
    with np.errstate(all="ignore"):
        expected = float(np.float64(number).astype(name))
    assert FLOAT_FORMATS[name].rounded(binary_value(number)) == (
        binary_value(expected) if math.isfinite(expected) else None
    )


@pytest.mark.parametrize("text", ["(<1/30>a + <1/70>b)*", "(<30>a + <70>b)*"])
def test_values_outside_the_range_of_doubles_under_explicit_tolerances(text):
    f = ew.WFA.from_expression(text)
    assert compare(f, f, rtol=0)
    assert compare(f.__call__, f, rtol=0)
    assert compare(f * (1 + Fraction(1, 10**30)), f, ["ab" * 200], rtol=0).n_failed == 1
    floats = partial(code.left_to_right, *f.to_numpy())
    with pytest.warns(testing.UncheckedWarning):
        assert compare(floats, f.rename({"a": 0, "b": 1}), rtol=1e-6)
