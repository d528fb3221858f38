import math
from fractions import Fraction

import pytest
from hypothesis import given

import exactwfa as ew
from proofs_checks import naive
from tests.cases import (
    automata,
    dense,
    disguised,
    invertible,
    large_lexicons,
    on_the_edge_of_divergence,
    powers,
)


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
def test_the_distance_scales_with_huge_weights(weight):
    f = dense(20, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 100))
    scales = [[Fraction(weight) ** (i % 3) * (i == j) for j in range(20)] for i in range(20)]
    ratio = ew.l2_distance(f.change_basis(scales) * weight, 0 * f) / ew.l2_distance(f, 0 * f)
    assert float(ratio / weight) == pytest.approx(1, rel=1e-14)


@pytest.mark.parametrize("weight", ["1e30", "1e400"])
def test_a_huge_weight_on_a_loop_diverges(weight):
    f = dense(20, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 100))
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


@given(automata(3, "ab", [2]), automata(3, "ab", [2]))
def test_the_l2_distance_against_exact_sums(f, g):
    square = sum(x * x for word in naive.words("ab", 4) for x in naive.value(f - g, word))
    distance = ew.l2_distance(f, g, max_length=4)
    assert (
        distance.lower <= distance.upper
        and max(distance.lower, 0) ** 2 <= square <= distance.upper**2
    )
    try:
        square = (f - g).inner(f - g)
    except ew.DivergenceError:
        assert ew.l2_distance(f, g).is_infinite
    else:
        distance = ew.l2_distance(f, g)
        assert distance.lower**2 <= square <= distance.upper**2
        assert float(distance) == pytest.approx(math.sqrt(square), rel=1e-14)


def test_the_distance_of_a_rounded_model_in_another_basis():
    f = dense(4, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 23))
    arrays = disguised(f, f, 1).to_numpy()
    difference = ew.WFA.from_floats(*arrays).rename({0: "a", 1: "b"}) - f
    distance = ew.l2_distance(arrays, f)
    assert 0 < distance < 1e-9
    assert float(distance) == pytest.approx(
        float(ew.l2_distance(arrays, f, max_length=150)), rel=1e-12
    )
    assert float(distance) > abs(difference("ab"))


def test_a_change_of_basis_is_at_distance_zero():
    f = dense(20, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 60))
    assert ew.l2_distance(f, f.change_basis(invertible(20, 0))) == 0


def test_a_divergent_part_counts_only_where_it_does_not_cancel():
    f = dense(20, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 60))
    assert float(ew.l2_distance(f + powers(2), powers(2))) == pytest.approx(
        float(ew.l2_distance(f, 0 * f)), rel=1e-14
    )
    assert ew.l2_distance(f, powers(2)).is_infinite


def test_the_distance_of_one_long_word_from_zero_is_its_value():
    assert float(ew.l2_distance(ew.WFA.from_expression("(<3>a){17}"), ew.WFA.zero())) == 3**17


def test_a_rational_distance_is_known_to_equal_its_fraction():
    assert ew.l2_distance(powers("3/5"), ew.WFA.zero()) == Fraction(5, 4)


def test_the_distance_of_large_lexicons():
    left, right, f, g, _ = large_lexicons()
    for length in (None, 9):
        words = [w for w in left | right if len(w) <= (length or 99)]
        gaps = (
            x - y
            for w in words
            for x, y in zip(*(t.get(w, (0, 0)) for t in (left, right)), strict=True)
        )
        found = ew.l2_distance(f, g, max_length=length)
        assert found.lower**2 <= sum(gap**2 for gap in gaps) <= found.upper**2


@pytest.mark.parametrize("length", [5000, 10**9])
@pytest.mark.parametrize(
    ("text", "square"),
    [
        ("a*", lambda n: n + 1),
        ("a*b", lambda n: n),
        ("(<-1>a)*b*", lambda n: (n + 1) * (n + 2) // 2),
        ("a*a*", lambda n: (n + 1) * (n + 2) * (2 * n + 3) // 6),
        ("(<3/5>a + <-4/5>b)*", lambda n: n + 1),
    ],
)
def test_a_long_sum_of_values_that_do_not_decay(text, square, length):
    found = ew.l2_distance(ew.WFA.from_expression(text), ew.WFA.zero(), max_length=length)
    assert found.lower**2 <= square(length) <= found.upper**2
    assert float(found) == pytest.approx(square(length) ** 0.5, rel=1e-14)


@pytest.mark.parametrize("slowness", [10**3, 10**7, 10**8, 10**9, 10**12])
def test_a_long_sum_leaves_out_the_tail_of_a_slow_decay(slowness):
    found = ew.l2_distance(powers(1 - Fraction(1, slowness)), ew.WFA.zero(), max_length=10**9)
    rate = 2 * math.log1p(-1 / slowness)
    square = math.expm1(rate * (10**9 + 1)) / math.expm1(rate)
    assert float(found) == pytest.approx(square**0.5, rel=1e-13)


@pytest.mark.parametrize("length", [10**9, 10**100])
def test_a_long_sum_of_a_large_model_that_decays(length):
    f = dense(20, 0, weight=lambda rng: Fraction(rng.randint(-9, 9), 100))
    found = ew.l2_distance(f, ew.WFA.zero(), max_length=length)
    assert float(found) == pytest.approx(float(f.norm()), rel=1e-14)


@pytest.mark.parametrize(("f", "length"), [(dense(30, 0), 10**9), (powers(2), 10**15)])
def test_a_long_sum_that_is_out_of_reach_is_refused(f, length):
    with pytest.raises(ew.LimitError):
        ew.l2_distance(f, ew.WFA.zero(), max_length=length)
