import json
import random
import re
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from sympy.matrices.normalforms import hermite_normal_form

import exactwfa as ew
from exactwfa import limits
from exactwfa.kernels.reduction import integers
from exactwfa.kernels.words import parse_word
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure import lattice
from proofs_checks import naive
from tests.cases import dense, powers


@pytest.fixture(params=["plain", "in bulk", "sparse", "sparse, given up"])
def route(request, monkeypatch):
    """Sends small cases the ways of large ones."""
    if request.param == "in bulk":
        monkeypatch.setattr(lattice, "_TRIALS_PER_INVERSE", 1)
    if request.param.startswith("sparse"):
        monkeypatch.setattr(integers.Representation, "is_sparse", True)
        monkeypatch.setattr(thresholds, "LARGE_AUTOMATON", 0)
    if request.param == "sparse, given up":
        monkeypatch.setattr(integers, "_LOCAL_STEPS_PER_WEIGHT", 0)


def over_the_integers(f):
    return ew.WFA.from_representation(integers.with_integer_weights(f.minimize().representation))


def checked(f):
    g = over_the_integers(f)
    assert all(x.q == 1 for x in g.representation.weights())
    assert g.n_states == f.rank()
    assert g.alphabet == f.alphabet
    assert g == f
    return g


def named_word(f):
    """The word in the error, after checking what the error says about it."""
    with pytest.raises(ew.InputError, match="no automaton with integer weights") as caught:
        over_the_integers(f)
    pattern = r"the word (.+) has the value (\S+)(?: from input (\d+))?(?: at output (\d+))?$"
    text, value, i, j = re.search(pattern, str(caught.value)).groups()
    word = parse_word(text, f.alphabet)
    assert Fraction(value).denominator > 1
    assert Fraction(value) == f.select_input(int(i or 0)).component(int(j or 0))(word)
    return word


def fraction(rng):
    return Fraction(rng.randint(-4, 4), rng.randint(1, 4))


def hidden(f, rng):
    n = f.n_states
    while True:
        basis = [[fraction(rng) for _ in range(n)] for _ in range(n)]
        if naive.matrix_rank(basis) == n:
            return f.change_basis(basis)


def random_parts(rng):
    """Mostly integers, with initial weights that put off the first fraction."""
    n = rng.randint(1, 4)
    scale = rng.choice([1, 6, 72, 6**5])

    def block(height, width):
        weights = [0] * 8 + [1, -1, 2, 3, 6] * 2 + [Fraction(1, 2), Fraction(2, 3)]
        return sympy.Matrix(height, width, lambda *_: rng.choice(weights))

    matrices = {a: block(n, n) for a in "ab"[: rng.randint(1, 2)]}
    return scale * block(rng.randint(1, 2), n), matrices, block(n, rng.randint(1, 2))


def naive_first_fraction(initial, matrices, final):
    """The length of the first word with a fraction, by the whole lattice of each length."""
    rows = initial
    for length in range(200):
        if not all(x.is_integer for x in rows * final):
            return length
        before = rows
        rows = sympy.Matrix.vstack(rows, *(rows * matrix for matrix in matrices.values()))
        common = sympy.lcm([1, *(x.q for x in rows)])
        rows = hermite_normal_form(sympy.Matrix((common * rows.T).tolist())).T / common
        if rows == before or not rows.rows:
            return None
    raise AssertionError("undecided")


def test_it_agrees_with_the_naive_lattice(route):
    lengths = Counter()
    for seed in range(120):
        rng = random.Random(seed)
        initial, matrices, final = random_parts(rng)
        f = ew.WFA(initial.tolist(), {a: m.tolist() for a, m in matrices.items()}, final.tolist())
        if seed % 2:
            f = hidden(f, rng)
        minimal = f.minimize().representation
        parts = [sympy.Matrix(*p.shape, lambda i, j, p=p: str(p[i, j])) for p in minimal.parts]
        length = naive_first_fraction(parts[0], dict(enumerate(parts[1:-1])), parts[-1])
        lengths[length] += 1
        if length is None:
            assert checked(f).representation.value_shape == minimal.value_shape
        else:
            assert len(named_word(f)) == length
    assert lengths[None] > 20
    assert len(lengths) > 6


@pytest.mark.parametrize("seed", range(15))
def test_the_values_stay_and_a_planted_fraction_is_found(route, seed):
    rng = random.Random(seed)
    f = hidden(dense(rng.randint(1, 5), seed, weight=lambda r: r.randint(-3, 3)), rng)
    g = checked(f)
    assert all(naive.value(g, word) == naive.value(f, word) for word in naive.words("ab", 4))
    word = tuple(rng.choices("ab", k=rng.randint(0, 6)))
    assert named_word(f + ew.WFA.from_words({word: "1/3"})) == word


def test_a_binomial_coefficient_needs_more_than_rescaling(route):
    f = ew.WFA([1, 0, 0], {"a": [[1, 1, "1/2"], [0, 1, 1], [0, 0, 1]]}, [0, "1/2", 1])
    assert [checked(f)("a" * n) for n in range(6)] == [0, 1, 3, 6, 10, 15]


def test_the_first_fraction_may_come_late(route):
    assert named_word(ew.WFA([2**200], {"a": [["1/2"]]}, [1])) == ("a",) * 201


def test_a_lattice_may_grow_for_ever_though_each_matrix_is_nilpotent(route):
    f = ew.WFA([3**20, 0], {"a": [[0, 1], [0, 0]], "b": [[0, 0], ["1/3", 0]]}, [1, 0])
    assert named_word(f) == ("a", "b") * 21


def test_the_error_names_the_input_and_the_output():
    f = ew.WFA([[2], [1]], {"a": [[1]]}, [[2, 4, "1/2"]])
    with pytest.raises(ew.InputError, match="the value 1/2 from input 1 at output 2"):
        over_the_integers(f)


def test_integer_weights_are_left_alone():
    for f in powers(3), powers(3) - powers(3):
        minimal = f.minimize().representation
        assert integers.with_integer_weights(minimal) is minimal


def test_an_empty_alphabet():
    assert checked(ew.WFA(["1/2"], {}, [6]))("") == 3


def test_parameters_are_refused():
    with pytest.raises(ew.InputError, match="needs rational weights"):
        over_the_integers(powers(sympy.Symbol("p")))


def test_the_weights_come_out_small():
    f = hidden(dense(16, 0, weight=lambda r: r.randint(-9, 9)), random.Random(0))
    assert max(x.height_bits() for x in f.representation.weights()) > 50
    assert max(abs(x) for x in checked(f).representation.weights()) < 1000


def test_a_rescaled_sparse_automaton_keeps_its_arcs():
    rng = random.Random(0)
    n = 300
    scales = [Fraction(rng.randint(1, 6), rng.randint(1, 6)) for _ in range(n)]
    arcs = [(i, "a", (i + 1) % n) for i in range(n)]
    arcs += [(i, rng.choice("ab"), rng.randrange(n)) for i in range(n)]
    weighted = [(i, a, j, rng.randint(1, 3) * scales[i] / scales[j]) for i, a, j in arcs]
    f = ew.WFA.from_arcs({0: 1 / scales[0]}, weighted, {n - 1: scales[-1]})
    assert checked(f).representation.n_arcs == f.representation.n_arcs


def test_a_late_fraction_beside_a_large_automaton():
    rng = random.Random(0)
    n = 500
    arcs = [(i, "a", (i + 1) % n, 1) for i in range(n)]
    arcs += [(i, rng.choice("ab"), rng.randrange(n), 2) for i in range(n)]
    f = ew.WFA.from_arcs({0: 1}, arcs, {n - 1: 1}) + ew.WFA([2**200], {"a": [["1/2"]]}, [1])
    assert named_word(f) == ("a",) * 201


def test_too_much_work_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LATTICE_WORK", 1000)
    with pytest.raises(ew.LimitError, match="search for integer weights"):
        over_the_integers(ew.WFA([2**200], {"a": [["1/2"]]}, [1]))


def test_representations_from_the_literature(route, data):
    entries = json.loads((data / "linreps" / "linreps.json").read_text())["representations"]
    assert len(entries) == 24
    for entry in entries:
        f = ew.WFA(entry["left"], entry["mu"], entry["right"])
        assert checked(f).n_states == entry["computed_minimal_dimension"]
        checked(hidden(f.minimize(), random.Random(0)))


def test_counts_of_sentences(data):
    lines = (data / "ud-upos" / "en_ewt.upos.txt").read_text().splitlines()
    counts = Counter(tuple(line.split()[:6]) for line in lines)
    f = ew.WFA.from_words(counts)
    assert any(x.q != 1 for x in f.minimize().representation.weights())
    assert checked(f).evaluate(counts) == list(counts.values())
