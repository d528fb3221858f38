import json
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.linalg.closure import chooser as closure
from exactwfa.linalg.closure import modular
from proofs_checks import naive
from tests.cases import (
    automata,
    dense,
    disguised,
    invertible,
    matrices_of,
    powers,
    redundant_automata,
    sparse,
)
from tests.engines import using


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


@given(redundant_automata(), st.integers(0, 99))
def test_a_change_of_basis_keeps_equality_and_the_hash(engine, f, seed):
    g = f.change_basis(invertible(f.n_states, seed))
    assert f == g
    assert hash(f) == hash(g) == hash(f.minimize())


@given(redundant_automata(), st.integers(0, 99))
def test_equal_functions_have_one_canonical_form(engine, f, seed):
    g = f.change_basis(invertible(f.n_states, seed))
    assert matrices_of(f.canonical()) == matrices_of(g.canonical())
    assert f.canonical() == f


@given(redundant_automata())
def test_the_canonical_states_are_the_shortlex_least_words(engine, f):
    minimal, n = f.minimize(), f.rank()
    words = [word for word, _ in naive.reachable([minimal.initial], minimal.transitions)]
    identity = [tuple(int(i == j) for j in range(n)) for i in range(n)]
    assert [f.canonical().features(word) for word in words] == identity


@given(automata(outputs=[2]), automata(outputs=[2]))
def test_the_counterexample_is_the_shortlex_least(engine, f, g):
    g = g - ew.WFA.from_words({(): naive.value(g - f, ())})  # or most would differ at once
    found, expected = ew.counterexample(f, g), naive.first_nonzero_word(f - g)
    assert (f == g) == (found is None) == (expected is None)
    if found:
        assert found.word == expected
        assert (found.left, found.right) == (naive.value(f, expected), naive.value(g, expected))


@pytest.mark.parametrize(
    ("f", "g", "word"),
    [
        (powers("1/2"), powers("1/3"), ("a",)),
        (ew.WFA.from_words({"a": "1e-9"}), ew.WFA.from_words({"a": "2e-9"}), ("a",)),
        (powers(2), ew.WFA([1], {"a": [[2]], "b": [[1]]}, [1]), ("b",)),
        (powers(1), powers(1) + ew.WFA.from_words({"a" * 300: "1e-999"}), ("a",) * 300),
    ],
)
def test_pairs_that_other_tools_call_equal(engine, f, g, word):
    assert f != g
    assert ew.counterexample(f, g).word == word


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


def test_hashes_tell_functions_apart():
    words = naive.words("ab", 3) + [("a",) * 9 + w for w in naive.words("ab", 2)]
    assert len({hash(ew.WFA.from_words({word: 1})) for word in words}) == len(words)


def test_an_automaton_equals_no_number_and_no_function_of_another_shape():
    assert powers(2) != 2
    assert powers(2) != ew.stack([powers(2), powers(2)])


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


@pytest.mark.parametrize("alphabet", ["a", "ab"])
def test_an_echelon_basis_that_needs_hundreds_of_primes(alphabet):
    core = dense(6, 0, alphabet)
    f = (core + 0 * dense(6, 1, alphabet)).change_basis(invertible(12, 0, shears=200, size=2**200))
    assert f.rank() == 6
    assert matrices_of(f.canonical()) == matrices_of(core.canonical())


def test_unrelated_denominators():
    f = dense(12, 0, weight=lambda rng: Fraction(rng.getrandbits(60), rng.getrandbits(60) + 1))
    assert (f + f).rank() == 12
    assert (f + f).minimize()("abba") == 2 * naive.value(f, "abba")


def test_sparse_automata_that_fill_in_move_to_the_modular_path():
    f = sparse(800, 0, arcs_per_state=2)
    doubled = (f + f).minimize()
    assert doubled.n_states == f.rank() > 780
    words = [tuple("aab" * k) for k in range(25)]
    assert doubled.evaluate(words) == [2 * x for x in f.evaluate(words)]


def test_fill_in_past_the_dense_limit_is_refused(monkeypatch):
    monkeypatch.setattr(closure, "MAX_DENSE_STATES", 100)
    monkeypatch.setattr("exactwfa.linalg.closure.elimination.MAX_FILL", 1000)
    with pytest.raises(ew.LimitError, match="fills in"):
        sparse(800, 0, arcs_per_state=2).rank()


def test_a_long_cycle():
    n = 10_000
    f = ew.WFA.from_arcs({0: 1}, [(i, "a", (i + 1) % n, 1) for i in range(n)], {0: 1, n // 2: 1})
    assert f.rank() == n // 2
    assert f.minimize() == f


def test_the_three_tasks_of_the_poster():
    a, b, c = (ew.count(letter, "abc") for letter in "abc")
    f1, f2 = "0.5" * a + "0.5" * b, "0.3" * b - "0.6" * c
    assert [f.rank() for f in (f1, f2, c)] == [2, 2, 2]
    assert ew.joint_rank([f1, f2]) == ew.joint_rank([f1, c]) == 3
    assert ew.shared_dimensions([f1, f2]) == 1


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


def test_different_functions_mostly_have_different_hashes():
    functions = [ew.WFA.from_words({"b": 1, word: 1}) for word in ["", "a", "ab", "ba", "aabab"]]
    functions += [ew.WFA.from_words({"a" * n: 1}) for n in (7, 8)]
    assert len(set(map(hash, functions))) == len(functions)


def test_the_least_word_when_a_prime_hides_it_and_earlier_words_are_many(engine):
    f = ew.WFA.from_words({"a" * 11 + "b": 3 * 2 * 5, "b" * 12: 1})
    assert ew.counterexample(f, ew.WFA.zero()).word == tuple("a" * 11 + "b")


def test_the_least_word_behind_the_first_prime_in_a_dense_automaton():
    p, long = next(modular.primes(20)), "a" * 8
    f = disguised(ew.WFA.from_words({long + "a": p, long + "b": 1}), dense(2, 0), 0)
    with using("modular"):
        assert ew.counterexample(f, ew.WFA.zero()).word == tuple(long + "a")
