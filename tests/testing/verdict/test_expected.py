import math

import numpy as np

from exactwfa.testing import Chain, compare
from tests.testing.chains.helpers import sequential_scan


def test_a_result_may_be_rounded_to_a_narrower_format(rng):
    a, b = np.full(256, 0.99, "float32"), rng.normal(size=256).astype("float32")
    states, reference = sequential_scan(a, b), Chain.scan(a, b).states
    assert compare(states.astype("float16"), reference.rounded_to("float16"), dtype="float32")
    assert not compare(states * 1.01, reference.rounded_to("float16"), dtype="float32")
    assert 'dtype="float32" would explain' in str(compare(states, reference))


def test_a_reference_can_be_negated_and_divided_into_a_mean_loss():
    chain = Chain.ctc(np.log([[0.5, 0.5]] * 2), [1])
    assert compare(-math.log(0.75) / 3, -chain.log_value / 3)
    assert not compare(-math.log(0.75), -chain.log_value / 3)
