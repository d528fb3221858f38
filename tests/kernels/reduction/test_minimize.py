import json
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given

import exactwfa as ew
from exactwfa.linalg.closure import modular
from proofs_checks import naive
from tests.cases import automata, dense, disguised, matrices_of, powers, redundant_automata


@given(redundant_automata())
def test_the_minimal_automaton_has_the_rank_and_the_values(engine, f):
    g = f.minimize()
    assert g.n_states == f.rank() == naive.rank(f)
    assert g.alphabet == f.alphabet
    assert g.is_vector_valued == f.is_vector_valued
    assert naive.first_nonzero_word(f - g) is None


@given(automata(max_states=3, alphabet="ab"))
def test_the_rank_is_sympys_rank_of_the_hankel_matrix(f):
    words = naive.words("ab", 2)
    rows = [sympy.flatten([naive.value(f, u + v) for v in words]) for u in words]
    assert f.rank() == sympy.Matrix(rows).rank()


@given(redundant_automata())
def test_a_minimal_automaton_is_left_as_it_is(engine, f):
    parts = matrices_of(f.minimize())
    if f.rank():
        assert matrices_of(ew.WFA(*parts).minimize()) == parts


@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_prime_that_we_use_cannot_hide_a_word(engine, count):
    p = sympy.prod(p for p, _ in zip(modular.primes(12), range(count), strict=False))
    junk = dense(4, 0)
    f = disguised(ew.WFA.from_words({"a": p, "aa": 1}), junk, 0)
    assert ew.counterexample(f, ew.WFA.zero()).word == ("a",)
    assert disguised(ew.WFA.from_words({"b": p}), junk, 1).rank() == 2
    assert disguised(ew.WFA.from_words({"b": Fraction(1, p)}), junk, 1).rank() == 2
    # Modulo p the rank is the same, but the letter a seems to add nothing.
    g = ew.WFA([1, 0], {"a": [[1, p], [0, 1]], "b": [[0, 1], [1, 1]]}, [1, 0])
    assert g.canonical().features("a") == (0, 1)


@pytest.mark.parametrize(
    "zero",
    [
        ew.WFA([], {}, []),
        ew.WFA.zero("ab"),
        ew.WFA([0], {"a": [[1]]}, [1]),
        ew.WFA([1], {"a": [[1]]}, [0]),
        ew.WFA([1, 1], {"a": [[2, 0], [0, 2]]}, [1, -1]),
        0 * dense(10, 0),
        dense(10, 0) - dense(10, 0),
    ],
)
def test_the_zero_function_in_its_disguises(zero):
    assert zero.rank() == zero.canonical().n_states == zero.total() == 0
    assert zero == ew.WFA.zero() == zero.minimize().reverse() == zero.hadamard(powers(2))
    assert zero == zero.minimize().concat(powers(2)) == zero.minimize().shuffle(zero)
    assert hash(zero) == hash(ew.WFA.zero())
    assert zero.minimize().star() == ew.WFA.from_words({"": 1})
    assert ew.realize(ew.hankel(zero, *ew.complete_basis(zero))).n_states == 0


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"alphabet": "a"},
        {"alphabet": "abcdefghijklmnopqrstuvwxyz"},
        {"outputs": 40},
        {"weight": lambda rng: rng.getrandbits(200) - 2**199},
        {"weight": lambda rng: Fraction(rng.gauss(0, 1))},
    ],
    ids=["two letters", "one letter", "26 letters", "40 outputs", "200 bits", "float64"],
)
def test_larger_dense_automata(options):
    core = dense(20, 0, **options)
    f = disguised(core, dense(8, 1, **options), 2)
    assert f.rank() == 20
    word = f.alphabet * 2
    assert f.minimize()(word) == naive.value(core, word)


def test_weights_stay_small():
    g = disguised(dense(32, 0), dense(8, 1), 2).minimize()
    assert max(abs(x.numerator) * x.denominator for *_, x in g.arcs()) < 2**100


def test_unrelated_denominators():
    f = dense(12, 0, weight=lambda rng: Fraction(rng.getrandbits(60), rng.getrandbits(60) + 1))
    assert (f + f).rank() == 12
    assert (f + f).minimize()("abba") == 2 * naive.value(f, "abba")


def test_a_long_cycle():
    n = 10_000
    f = ew.WFA.from_arcs({0: 1}, [(i, "a", (i + 1) % n, 1) for i in range(n)], {0: 1, n // 2: 1})
    assert f.rank() == n // 2
    assert f.minimize() == f


def test_two_different_ratios_need_two_states():
    assert (powers("1/2") + powers("1/3")).rank() == 2


def test_representations_from_the_literature(engine, data):
    catalogue = json.loads((data / "linreps" / "linreps.json").read_text())
    series = {}
    for entry in catalogue["representations"]:
        f = series[entry["name"]] = ew.WFA(entry["left"], entry["mu"], entry["right"])
        assert f.rank() == entry["computed_minimal_dimension"]
        assert entry["stated_minimal_dimension"] in (None, f.rank())
        if stated := entry.get("stated_equivalent"):
            assert f == ew.WFA(stated["left"], stated["mu"], stated["right"])
        if entry.get("numeration") == "binary-lsd-first":
            assert f.minimize().evaluate(map(ew.digits, range(24))) == entry["computed_terms"]
    assert len(series) == 24
    equal = [
        {a, b}
        for a in series
        for b in series
        if a < b and series[a] == series[b] and series[a].rank()
    ]
    assert sorted(map(sorted, equal)) == sorted(map(sorted, catalogue["computed_equivalent_pairs"]))


@pytest.mark.parametrize(
    ("name", "rank"), [("en_ewt", 22_592), ("da_ddt", 11_577), ("fi_ftb", 8_375)]
)
def test_a_corpus(data, tmp_path, name, rank):
    counts = Counter(ew.load_words(data / "ud-upos" / f"{name}.upos.txt"))
    f = ew.WFA.from_words(counts)
    ew.save(f.minimize(), tmp_path / "minimal.json")
    g = ew.load(tmp_path / "minimal.json")
    assert g.n_states == rank
    assert g.evaluate(counts) == list(counts.values())
    assert g.total() == counts.total()
    assert g == f
