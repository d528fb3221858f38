from fractions import Fraction

import pytest

import exactwfa as ew
from tests.cases import dense, on_the_edge_of_divergence, powers


def chain(n, weight):
    arcs = [(i, "a", i + 1, weight) for i in range(n - 1)]
    arcs += [(i, "b", i, Fraction(1, i + 2)) for i in range(n)]
    return ew.WFA.from_arcs({0: 1}, arcs, {n - 1: 1})


@pytest.mark.parametrize("weight", ["1e30", "1e400", "1e-400"])
@pytest.mark.parametrize("n", [5, 20])
def test_weights_outside_the_range_of_doubles(n, weight):
    square = Fraction(weight) ** (2 * n - 2)
    for i in range(n):
        square /= 1 - Fraction(1, i + 2) ** 2
    distance = ew.l2_distance(chain(n, weight), ew.WFA.zero())
    assert distance.lower**2 <= square <= distance.upper**2 < square * (1 + Fraction(1, 10**15))


@pytest.mark.parametrize("weight", ["1e30", "1e400"])
def test_a_huge_scale_or_loop(weight):
    f = dense(20, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 100))
    scales = [[Fraction(weight) ** (i % 3) * (i == j) for j in range(20)] for i in range(20)]
    ratio = ew.l2_distance(f.change_basis(scales) * weight, 0 * f) / ew.l2_distance(f, 0 * f)
    assert float(ratio / weight) == pytest.approx(1, rel=1e-14)
    assert ew.l2_distance(f, powers(weight)).is_infinite
    assert ew.l2_distance(chain(5, 1), ew.WFA.from_expression(f"(<{weight}>ab)*")).is_infinite


def cycle(n, first, others):
    """One weight on the first arc, with small signed arcs on a second letter."""
    arcs = [(i, "a", (i + 1) % n, others if i else first) for i in range(n)]
    arcs += [(i, "b", i, Fraction((-1) ** i, 10)) for i in range(n)]
    return ew.WFA.from_arcs({0: 1}, arcs, {0: 1})


@pytest.mark.parametrize("n", [17, 80])
@pytest.mark.parametrize("weight", ["1e30", "-1e400"])
def test_a_huge_weight_on_a_long_cycle_diverges(n, weight):
    assert ew.l2_distance(cycle(n, weight, 1), ew.WFA.zero()).is_infinite


@pytest.mark.parametrize("small", ["1e-2", "1e-20"])
def test_a_huge_weight_that_the_rest_of_the_cycle_undoes(small):
    n = 24
    f = cycle(n, Fraction(small) ** (1 - n) / 2, small)
    distance, square = ew.l2_distance(f, ew.WFA.zero()), f.inner(f)
    assert distance.lower**2 <= square <= distance.upper**2 < square * (1 + Fraction(1, 10**15))


def test_a_cycle_of_ones_diverges():
    f = ew.WFA.from_arcs({0: 1}, [(i, "a", (i + 1) % 17, 1) for i in range(17)], {0: 1})
    assert ew.l2_distance(f, ew.WFA.zero()).is_infinite


def test_a_distance_on_the_edge_of_divergence_is_left_undecided():
    with pytest.raises(ew.UndecidedError, match="max_length"):
        ew.l2_distance(on_the_edge_of_divergence(), ew.WFA.zero())


def test_a_distance_far_below_the_size_of_the_functions():
    f = dense(9, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 40))
    g = dense(9, 1, weight=lambda rng: Fraction(rng.randint(-9, 9), 40))
    ratio = ew.l2_distance(f + g * "1e-400", f) * 10**400 / g.norm()
    assert 1 - Fraction(1, 10**15) < ratio.lower <= 1 <= ratio.upper
