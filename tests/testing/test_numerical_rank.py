from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import testing
from proofs_checks import naive
from tests.cases import powers


@given(st.data(), st.integers(1, 5), st.integers(1, 5))
def test_singular_values_against_mpmath(data, height, width):
    rows = data.draw(
        st.lists(
            st.lists(st.integers(-2, 2), min_size=width, max_size=width),
            min_size=height,
            max_size=height,
        )
    )
    report = testing.numerical_rank(rows)
    assert report.rank == report.float_rank == naive.matrix_rank(rows)
    assert len(report.singular_values) == report.rank
    with mpmath.workprec(400):
        expected = sorted(mpmath.svd_r(mpmath.matrix(rows), compute_uv=False), reverse=True)
        for enclosure, value in zip(report.singular_values, expected, strict=False):
            assert abs(enclosure.refined(100) - value).upper < 2**-90


def test_thresholds_and_their_absence():
    def report(gap):
        words = ew.words_up_to("a", 5)
        return testing.numerical_rank(
            ew.hankel(powers("1/3") + powers(Fraction(1, 3) + gap), words, words)
        )

    clear, lost = report(Fraction(1, 10**4)), report(Fraction(1, 10**12))
    low, high = clear.thresholds
    assert low < 1e-15 < 1e-9 < high < clear.singular_values[1]
    assert (lost.rank, lost.float_rank, lost.thresholds) == (2, 1, None)
    assert float(clear.singular_values[1] / lost.singular_values[1]) == pytest.approx(
        1e16, rel=1e-3
    )
