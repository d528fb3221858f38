import math
import pickle
import random
import tracemalloc
from collections import Counter
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import compression as c
from proofs_checks.naive_reals import encloses

WORDS = ew.words_up_to("ab", 8)
TAIL = 1e-7  # more than the longer words of `quickly_stopping` add to any of the sums


def coin(x):
    return ew.WFA([1], {"a": [[x]]}, [1 - Fraction(x)])


def quickly_stopping(seed, n, targets):
    """A state goes on with a probability below 1/16, to so many targets for each letter."""
    rng = random.Random(seed)
    arcs = [
        (i, a, j, Fraction(rng.randint(1, 9), 300 * targets))
        for i in range(n)
        for a in "ab"
        for j in rng.sample(range(n), targets)
    ]
    stops = {i: 1 - sum(x for source, *_, x in arcs if source == i) for i in range(n)}
    return ew.WFA.from_arcs(dict.fromkeys(range(targets), Fraction(1, targets)), arcs, stops)


def summed_over_words(p, q):
    pairs = list(zip(p.evaluate(WORDS), q.evaluate(WORDS), strict=True))
    entropy = -math.fsum(x * math.log2(x) for x, _ in pairs if x)
    cross = -math.fsum(x * math.log2(y) for x, y in pairs if x)
    return entropy, cross, cross - entropy, math.fsum(max(0, x - y) for x, y in pairs)


def all_four(p, q, **options):
    two_sided = (measure(p, q, **options) for measure in (c.cross_entropy, c.kl, c.total_variation))
    return c.entropy(p, **options), *two_sided


models = st.builds(quickly_stopping, st.integers(0, 999), st.integers(2, 3), st.integers(1, 2))


def test_two_geometric_coins_against_their_closed_form():
    with mpmath.workprec(600):
        x, y = mpmath.mpf(2) / 3, mpmath.mpf(1) / 5
        kl = x / (1 - x) * mpmath.log(x / y) + mpmath.log((1 - x) / (1 - y))
        assert encloses(c.kl(coin("2/3"), coin("1/5"), unit="nats").refined(400), kl)


@given(models, models, st.sampled_from([1, 2, 5, 30]))
def test_every_result_holds_the_sum_over_words(p, q, work):
    for result, value in zip(all_four(p, q, work=work), summed_over_words(p, q), strict=True):
        assert result.lower - TAIL <= value <= result.upper + TAIL


@given(models, st.integers(2, 6), st.sampled_from([1, 5]))
def test_automata_with_the_same_arcs(p, bits, work):
    q = c.quantize(p, c.LogQuantizer(bits)).automaton
    for result, value in zip(all_four(p, q, work=work), summed_over_words(p, q), strict=True):
        assert result.lower - TAIL <= value <= result.upper + TAIL


def test_intervals_narrow_with_work():
    p, q = quickly_stopping(1, 3, 2), quickly_stopping(2, 2, 2)
    for results in zip(*(all_four(p, q, work=work) for work in (1, 10, 300)), strict=True):
        first, second, third = (result.width for result in results)
        assert first > second > third
        assert third < 1e-8


def test_only_q_need_be_deterministic_for_a_sharp_cross_entropy():
    p, q = quickly_stopping(1, 3, 2), quickly_stopping(2, 3, 1)
    sharp = c.cross_entropy(p, q).refined(200)
    assert float(sharp) == pytest.approx(summed_over_words(p, q)[1], abs=TAIL)


def test_p_is_normalized_and_q_is_not():
    assert c.kl(5 * coin("1/3"), coin("1/3")) == 0
    assert float(c.kl(coin("1/3"), coin("1/3") / 4)) == pytest.approx(2)
    with pytest.raises(ew.InputError, match="more than 1"):
        c.kl(coin("1/3"), 2 * coin("1/3"))


def test_equal_functions_are_at_distance_zero():
    p = quickly_stopping(3, 3, 2)
    assert c.kl(p, (p + p) / 2) == c.total_variation(p, 3 * p) == 0


@pytest.mark.parametrize(
    "q", ["<1/4>(\\e + a + aa + aaaa)", "<1/8>(\\e + a + aa) + <1/4>(<1/2>aa)*"]
)
def test_an_infinite_divergence_has_a_shortest_word_that_shows_it(q):
    result = c.kl(coin("1/2"), ew.WFA.from_expression(q))
    assert (float(result), result.word) == (math.inf, ("a",) * 3)
    assert pickle.loads(pickle.dumps(result)).word == result.word


def test_where_the_sets_of_states_are_too_many_only_a_lower_bound_is_given():
    """The second part of q remembers the last 14 letters."""
    anything = ew.WFA.from_expression("(<1/3>a + <1/3>b)*<1/3>")
    q = (anything + ew.WFA.from_expression("(<1/3>a + <1/3>b)*a(a+b){14}").normalize()) / 2
    result = c.kl(anything, q, work=5)
    assert (0 < result.lower < 1, result.upper) == (True, math.inf)
    assert "no upper bound" in str(result)


def test_tables_and_automata_mix():
    table = {"": "1/2", "a": "1/2"}
    assert c.kl(ew.WFA.from_words(table), {"": "1/4", "a": "1/4"}) == 1
    assert c.total_variation(table, coin("1/2")) == Fraction(1, 4)
    assert c.total_variation(coin("1/2"), table) == Fraction(1, 4)


def test_long_weights_give_the_same_divergence_from_a_sample():
    q = quickly_stopping(4, 3, 2).change_basis([[3**200, 0, 0], [0, 1, 0], [0, 0, 7**150]])
    counts = Counter(WORDS[:20] + WORDS[:3])
    with mpmath.workprec(600):
        exact = c.kl(counts, dict(zip(WORDS, q.evaluate(WORDS), strict=True))).refined(500)
        middle = mpmath.mpf(exact.lower.numerator) / exact.lower.denominator
        assert encloses(c.kl(counts, q), middle)


@pytest.mark.parametrize(
    ("p", "message"),
    [("a*", "diverges"), ("<-1>a + b", "Repaired"), ("<0>a", "positive weight")],
)
def test_what_is_no_distribution_is_refused(p, message):
    with pytest.raises(ew.InputError, match=message):
        c.entropy(ew.WFA.from_expression(p))


def test_a_sample_as_an_automaton_is_as_sharp_as_its_table():
    counts, q = Counter(WORDS[:200] + WORDS[:3]), quickly_stopping(4, 3, 2)
    tree = ew.WFA.from_words(counts)
    assert float(c.kl(tree, q, work=1)) == float(c.kl(counts, q))
    assert c.total_variation(q, tree, work=1) == c.total_variation(counts, q)


def test_a_divergence_does_not_depend_on_how_q_is_written():
    p, last = ew.WFA.from_expression("a"), "4999999/10000000"
    with_two_paths = ew.WFA.from_expression(f"<1/2>a+<{last}>ab")
    as_a_tree = ew.WFA.from_words({"a": "1/2", "ab": last})
    assert float(c.kl(p, with_two_paths)) == pytest.approx(float(c.kl(p, as_a_tree)), rel=1e-13)


def test_memory_grows_in_proportion_to_the_work_on_one_letter():
    tracemalloc.start()
    try:
        found = c.entropy((coin("1/2") + coin("2/3")) / 2, work=5000)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    masses = [(2.0 ** -(n + 1) + (2 / 3) ** n / 3) / 2 for n in range(200)]
    assert float(found) == pytest.approx(-math.fsum(x * math.log2(x) for x in masses))
    assert peak < 3000 * 5000  # a copy of each prefix would take 20,000 bytes on average


def test_work_that_cannot_fit_in_memory_is_refused():
    f = ew.WFA(["1/2"] * 2, {a: [["1/300", "1/500"]] * 2 for a in range(100)}, ["1/3", "1/7"])
    with pytest.raises(ew.LimitError, match="room for a work of about"):
        c.entropy(f, work=100_000)
