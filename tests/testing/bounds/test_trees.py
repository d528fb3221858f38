import numpy as np
import pytest

from benchmarks import implementations as code
from benchmarks import models
from exactwfa.testing import compare
from tests.testing.helpers import evaluator, samples


@pytest.mark.parametrize("function", [code.product_tree, code.parallel_scan, code.matrices_first])
def test_a_product_tree_passes_where_it_is_accurate(function):
    for arrays, dtype in ((models.biquad(), "float32"), (models.butterworth(4), "float64")):
        assert compare(evaluator(arrays, dtype, function), arrays, samples(200), dtype=dtype)


def test_a_product_tree_fails_where_it_is_not():
    arrays = models.butterworth(6)
    tree = evaluator(arrays, "float32", code.product_tree)
    assert compare(tree, arrays, [(0,) * 64], dtype="float32").n_failed == 1


def test_a_small_fault_cannot_pose_as_a_product_tree():
    arrays = models.butterworth(6)
    values = np.array(list(map(evaluator(arrays), samples(200))))
    values[64:] = values[64:].astype("float32")
    assert not compare(values, arrays, samples(200))
