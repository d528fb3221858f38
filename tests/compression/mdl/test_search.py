import pytest

from exactwfa import compression as c
from tests.compression.helpers import HUB


def test_the_search_finds_a_planted_outlier_and_no_other():
    p = {(f"prefix{i}", f"suffix{j}"): (i + 2) * (j + 2) for i in range(8) for j in range(8)}
    outlier = ("prefix1", "suffix2")
    assert not c.is_learnable(p, HUB, HUB.with_arc(outlier))
    p[outlier] = 3000
    assert c.is_learnable(p, HUB, HUB.with_arc(outlier))
    assert c.describe(p, HUB.with_arc(outlier), 40).kl < 1e-15
    assert c.search(p, kinds=["hub"])[0].model.outliers == (outlier,)


@pytest.mark.parametrize("conventions", ["bits", "kornai2013"])
def test_the_search_finds_hogy(proquants, conventions):
    assert ("hogy",) in c.search(proquants, kinds=["hub"], conventions=conventions)[
        0
    ].model.outliers
