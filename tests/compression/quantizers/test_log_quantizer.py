import math
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given

from exactwfa import compression as c
from proofs_checks.naive_reals import log_representative, real
from tests.compression.helpers import languages, log_quantizers


@given(languages, log_quantizers)
def test_log_representatives_are_the_ideal_ones(p, quantizer):
    with mpmath.workprec(600):
        for x in p.values():
            ideal = log_representative(x, quantizer.bits, quantizer.cutoff, quantizer.rule)
            assert abs(real(quantizer.representative(x)) / ideal - 1) < mpmath.mpf(2) ** -(
                quantizer.bits + 128
            )


def test_logarithmic_bins_are_decided_on_their_edges():
    tiny = Fraction(1, 10**300)
    with mpmath.workprec(2000):
        edge = Fraction(int(mpmath.exp(-5) * 10**300), 10**300)
    p = {"below": edge, "above": edge + tiny} | dict.fromkeys(range(20), (1 - 2 * edge - tiny) / 20)
    q = c.LogQuantizer(2)(p)
    assert float(q["above"] / q["below"]) == pytest.approx(math.exp(5))
