from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, dense, disguised, powers, scalar_automata, weights

expression = ew.WFA.from_expression
languages = st.dictionaries(st.text("ab", max_size=4), weights.map(Fraction), max_size=6)


@pytest.mark.parametrize(
    ("f", "total"),
    [
        (powers("0.999"), 1000),
        (powers("-1/2"), Fraction(2, 3)),
        (ew.WFA([1, 0], {"a": [["1/2", 0], [0, 1]]}, [1, 0]), 2),
        (disguised(powers("1/2"), dense(5, 0, "a"), 0), 2),
        (expression("(<5>a+<-5>b)*"), 1),
        (powers(1 - Fraction(1, 10**99)), 10**99),
        (ew.stack([powers("1/2"), powers("1/3")]), (2, Fraction(3, 2))),
    ],
)
def test_totals_are_exact(f, total):
    assert f.total() == total


@pytest.mark.parametrize(
    "f",
    [
        powers(2),
        powers(1),
        powers(-1),
        powers(2) - powers(2, "b"),
        ew.from_recurrence([0, -1], [1, 0]),
    ],
)
def test_a_total_that_diverges_is_never_a_number(f):
    for job in (f.total, f.prefix_version, f.suffix_version, f.expected_length, f.norm):
        with pytest.raises(ew.DivergenceError):
            job()


@given(scalar_automata())
def test_total_against_sympy(f):
    g, n = f.minimize(), f.rank()
    ratio = sum(map(sympy.Matrix, g.transitions.values()), sympy.zeros(n)) if n else sympy.zeros(0)
    roots = (
        sympy.Poly(ratio.charpoly().as_expr()).sqf_part().nroots(n=40, maxsteps=500) if n else []
    )
    if all(abs(root) < 1 - sympy.Rational(1, 10**30) for root in roots):
        row, column = sympy.Matrix(1, n, g.initial), sympy.Matrix(n, 1, g.final)
        assert f.total() == (row * (sympy.eye(n) - ratio).inv() * column)[0]
    else:
        with pytest.raises(ew.DivergenceError):
            f.total()


@given(languages, languages)
def test_the_inner_product_of_finite_languages(p, q):
    f, g = ew.WFA.from_words(p, "ab"), ew.WFA.from_words(q, "ab")
    assert f.inner(g) == sum(x * q.get(w, 0) for w, x in p.items())


@given(languages)
def test_the_norm_of_a_finite_language_is_the_root_of_its_inner_product(p):
    f = ew.WFA.from_words(p, "ab")
    assert f.norm().lower ** 2 <= f.inner(f) <= f.norm().upper ** 2


@given(languages)
def test_the_expected_length_of_a_finite_language(p):
    f = ew.WFA.from_words(p, "ab")
    if f.total():
        assert f.expected_length() == sum(len(w) * x for w, x in p.items()) / sum(p.values())


@given(languages)
def test_sums_over_the_words_with_a_prefix_a_suffix_or_a_substring(p):
    f = ew.WFA.from_words(p, "ab")
    for u in ("", "a", "ab"):
        assert f.prefix_version()(u) == sum(x for w, x in p.items() if w.startswith(u))
        assert f.suffix_version()(u) == sum(x for w, x in p.items() if w.endswith(u))
        occurrences = (x for w, x in p.items() for i in range(len(w) + 1) if w.startswith(u, i))
        assert f.substring_version()(u) == sum(occurrences)


@given(scalar_automata())
def test_sums_by_length_and_their_generating_function(f):
    z = sympy.Symbol("z")
    sums = [
        sum(naive.value(f, w) for w in naive.words(f.alphabet, k) if len(w) == k) for k in range(5)
    ]
    assert [f.total_of_length(k) for k in range(5)] == sums
    above, below = sympy.fraction(sympy.cancel(f.generating_function()))
    error = sympy.expand(below * sum(x * z**k for k, x in enumerate(sums)) - above)
    assert all(error.coeff(z, k) == 0 for k in range(5))


def test_the_star_of_a_large_lexicon():
    words = [format(i**3, "b") for i in range(1, 1501)]
    f = ew.WFA.from_words(dict.fromkeys(words, Fraction(1, 2000))).star()
    assert f.n_states > 10_000
    assert f.total() == 4
    assert f.minimize() == f
    with pytest.raises(ew.DivergenceError):
        ew.WFA.from_words(dict.fromkeys(words, Fraction(1, 1500))).star().total()


COIN = ew.WFA([1], {"a": [["1/2"]], "b": [["1/4"]]}, ["1/4"])


def test_a_coin_is_probabilistic():
    assert COIN.is_probabilistic()


def test_the_expected_length_of_the_words_of_a_coin():
    assert COIN.expected_length() == 3


def test_too_much_mass_passes_only_within_a_tolerance():
    assert not (2 * COIN).is_probabilistic()
    assert (2 * COIN).is_probabilistic(tolerance="1/4")


def test_an_automaton_that_never_stops_or_has_a_negative_weight_is_not_probabilistic():
    assert not ew.WFA([1], {"a": [[1]]}, [0]).is_probabilistic()  # it never stops
    assert not ew.WFA([1], {"a": [[2]]}, [-1]).is_probabilistic()
    assert not ew.WFA.zero().is_probabilistic()


def test_normalizing_counts_divides_them_by_their_total():
    counts = ew.WFA.from_words({"a": 3, "ab": 1})
    assert counts.normalize().is_probabilistic()
    assert counts.normalize() == counts / 4


def test_samples_are_seeded_and_follow_the_distribution():
    f = 3 * COIN + ew.WFA.from_words({"bb": 1})
    words = f.sample(20_000, seed=1)
    assert words[:50] == f.sample(50, seed=1) != f.sample(50, seed=2)
    counts = Counter(words)
    for word in naive.words("ab", 2):
        expected = 20_000 * float(f(word)) / 4
        assert abs(counts[word] - expected) < 4 * expected**0.5


def test_negative_weights_cannot_be_sampled():
    with pytest.raises(ew.InputError, match="nonnegative"):
        powers("-1/2").sample(1)


@given(automata(outputs=[2]))
def test_the_search_for_a_negative_value_finds_the_first_one(f):
    negative = (w for w in naive.words(f.alphabet, 4) if min(naive.value(f, w)) < 0)
    assert f.find_negative(4) == next(negative, None)


def test_a_row_that_adds_up_to_too_little_is_not_probabilistic():
    assert not ew.WFA([1], {"a": [["1/4"]]}, ["1/4"]).is_probabilistic()


def test_the_search_for_a_negative_value_passes_over_positive_multiples_only():
    flipping = ew.WFA([1, 0], {"a": [[-2, 0], [0, 0]], "b": [[0, 1], [0, 0]]}, [0, 1])
    assert flipping.find_negative(3) == ("a", "b")
    assert ew.WFA([-1], {"a": [[2]]}, [-1]).find_negative(10**12) is None


def test_the_search_for_a_negative_value_takes_letters_in_order():
    two = ew.WFA.from_arcs({0: 1, 1: 1}, [(0, "b", 2, 1), (1, "a", 2, 1)], {2: -1})
    assert two.find_negative(1) == ("a",)


def test_a_right_quotient_of_two_outputs_by_a_function():
    f = ew.WFA.from_words({"ab": (1, 2), "aa": (3, 5)})
    assert f.right_quotient(ew.WFA.from_words({"a": 10, "b": 1}))("a") == (31, 52)
