import math

import pytest

from exactwfa import learning


def test_the_closest_tasks():
    near, *_ = tasks = learning.related_tasks(2, 3, 0, "abc", seed=0)
    [far] = learning.related_tasks(1, 3, 0, "abc", seed=5)
    others = [far.sample(5000), tasks[1].sample(5000)]
    assert learning.closest_tasks(near.sample(5000, seed=1), others, 2, rank=3) == [1, 0]


def test_the_perturbation_bound_on_a_rotation():
    result = learning.perturbation_bound(
        [[1, 0], [0, 0]], [[0, 0], [0.01, 0]], 1, delta=math.exp(-1.5)
    )
    assert result.error == pytest.approx(math.sqrt(2) * math.sin(math.atan(0.01)))
    assert result.bound == pytest.approx(0.0404)


def test_the_chance_of_failure_may_be_a_fraction_in_text():
    arguments = [[1, 0], [0, 0]], [[0, 0], ["1/10", 0]], 1
    assert learning.perturbation_bound(*arguments, "1/20") == learning.perturbation_bound(
        *arguments
    )
