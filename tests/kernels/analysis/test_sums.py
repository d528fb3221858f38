from fractions import Fraction

import pytest
import sympy
from hypothesis import given

import exactwfa as ew
from proofs_checks import naive
from tests.cases import dense, disguised, large_lexicons, powers, scalar_automata
from tests.kernels.analysis.helpers import COIN, languages

expression = ew.WFA.from_expression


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


def test_the_expected_length_of_the_words_of_a_coin():
    assert COIN.expected_length() == 3


def test_the_inner_product_of_large_lexicons():
    *_, f, g, both = large_lexicons()
    assert f.inner(g) == sum(map(sum, both.values()))
