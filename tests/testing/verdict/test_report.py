import pytest

import exactwfa as ew
from benchmarks import models
from exactwfa.testing import assert_close, compare, error_bounds
from tests.cases import powers
from tests.testing.helpers import evaluator, samples


def test_the_report_shows_the_shortest_and_the_worst_wrong_word():
    table = {"": 1.0, "a": 0.5 + 2**-30, "aa": 0.26, "aaa": 0.125}
    with pytest.raises(AssertionError) as error:
        assert_close(table, powers("1/2"), bound="proven")
    assert str(error.value).splitlines()[:6] == [
        "2 of 4 words are wrong by more than the float64 rounding bound.",
        "  shortest: a (length 1)",
        "    actual    0.5000000009313226",
        "    expected  0.5",
        "    error     9.31e-10 (8.39e+6 ulps, relative 1.86e-9)",
        "    allowed   1.50e-15",
    ]
    assert "worst: aa " in str(error.value)


def test_the_arrays_of_a_comparison():
    arrays, words = models.biquad(), samples(100)
    values = list(map(evaluator(arrays), words))
    values[7] += 1e-9
    result, exact = (
        compare(values, arrays, words, bound="proven"),
        ew.WFA.from_floats(*arrays).evaluate(words),
    )
    errors = [float(abs(x - type(x)(y))) for x, y in zip(exact, values, strict=True)]
    assert result.error == pytest.approx(errors, rel=1e-3, abs=0)
    assert result.allowed.tolist() == error_bounds(arrays, words).tolist()
    assert (result.verdict == "wrong").nonzero()[0].tolist() == [7]


def test_the_report_says_how_many_typical_errors_were_seen():
    result = compare({"a": 0.5 + 2**-30, "aaa": 0.125}, powers("1/2"))
    ratio = result.error[0] / result.typical[0]
    assert f"(the error is {float(f'{ratio:.2g}'):g} times that)" in str(result)
    assert str(result).startswith("1 of 2 words are wrong: their errors are beyond the usual")
