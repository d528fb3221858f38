import math

import numpy as np
import pytest

from exactwfa import compression as c
from exactwfa.testing import check_quantizer


def float_log(p, bits=6, cutoff=20, shift=0.5, clamp=True):
    bins = np.floor(-np.log(np.where(p > 0, p, 1)) * 2**bits / cutoff)
    q = np.exp(-cutoff * ((np.minimum(bins, 2**bits - 1) if clamp else bins) + shift) / 2**bits) * (
        p > 0
    )
    return q / q.sum()


def float_uniform(p, rounding=np.floor):
    q = (np.minimum(rounding(p * 16), 15) + 0.5) * (p > 0)
    return q / q.sum()


def float_kl(p, q):
    return (p[p > 0] * np.log2(p[p > 0] / q[p > 0])).sum()


def test_correct_float_code_passes():
    assert check_quantizer(float_log, c.LogQuantizer(6), kl=float_kl) is None
    assert check_quantizer(float_uniform, c.UniformQuantizer(4), kl=float_kl) is None


@pytest.mark.parametrize(
    ("function", "reference", "kl"),
    [
        (lambda p: float_log(p, clamp=False), c.LogQuantizer(6), None),
        (lambda p: float_log(p + 1e-300), c.LogQuantizer(6), None),
        (lambda p: float_log(p).astype("f"), c.LogQuantizer(6), None),
        (lambda p: float_uniform(p, lambda x: np.ceil(x) - 1), c.UniformQuantizer(4), None),
        (None, c.LogQuantizer(6), lambda p, q: float_kl(p, q) * math.log(2)),
        (None, c.LogQuantizer(6), lambda p, q: float_kl(p, q + 1e-300)),
        (None, c.LogQuantizer(6), lambda p, q: (p * np.log2(p / q)).sum()),
    ],
)
def test_faulty_float_code_is_caught(function, reference, kl):
    with pytest.raises(AssertionError, match="To reproduce"):
        check_quantizer(function, reference, kl=kl)
