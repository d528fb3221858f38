import pytest

from exactwfa import learning
from experiments.comparison import compare
from tests.learning.helpers import TARGET


def test_the_experiments_compare_every_method():
    results = compare(
        TARGET.sample(300), TARGET.sample(500, seed=1), [TARGET.sample(300, seed=2)], 0
    )
    truth = learning.measure(TARGET, TARGET.sample(500, seed=1)).perplexity
    assert len(results) == 5
    assert all(result.perplexity == pytest.approx(truth, rel=0.15) for result in results.values())
