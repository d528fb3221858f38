import math

import pytest

from exactwfa import compression as c


def test_the_noise_is_what_the_chi_square_law_predicts():
    counts = dict.fromkeys(range(201), 10_000)
    noise = c.internal_noise(counts, seed=3)
    assert float(noise.kl) == pytest.approx(2 * 200 / 2_010_000 / math.log(2), rel=0.06)
    assert (noise.singular_splits, noise.singular_mass) == (0, 0)
    assert float(noise.kl) == float(c.internal_noise(counts, seed=3).kl)
