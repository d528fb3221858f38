import numpy as np
import pytest
from flint import acb

from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg import singular_values


def test_singular_values_by_the_characteristic_polynomial(monkeypatch):
    class Failing:
        def __init__(self, matrix):
            pass

        def eig(self, **options):
            return [acb(1), acb("nan")]

    monkeypatch.setattr(singular_values, "acb_mat", Failing)
    rows = [[1, 2, 3], [4, 5, 7], [5, 7, 10]]
    found = singular_values.nonzero_singular_values(to_matrix(rows, 3, 3))
    assert list(map(float, found)) == pytest.approx(np.linalg.svd(rows, compute_uv=False)[:2])
