"""Dense storage and dense closures over the other fields, beside sympy's exact matrices."""

import pickle
import random
from itertools import product

import pytest
import sympy
from sympy.polys.matrices import DomainMatrix

import exactwfa as ew
from exactwfa.kernels import evaluation
from exactwfa.linalg import thresholds
from exactwfa.linalg.closure.chooser import closure
from tests.engines import ENGINES, using

SIZE = 10  # so that the matrices are stored dense
ROOTS = {
    "sqrt 5": [sympy.sqrt(5)],
    "i": [sympy.I],
    "cubic": [sympy.cbrt(2)],
    "two roots": [sympy.sqrt(2), sympy.I],
}
FIELDS = [2, 3, 1_000_003, 2**31 - 1, 2**61 - 1, 2**64 - 2**32 + 1, 2**127 - 1, *ROOTS]


class Case:
    """An automaton with two inputs and two outputs, and with hidden states on both sides."""

    def __init__(self, field, seed):
        self.rng = random.Random(seed)
        self.roots = ROOTS.get(field)
        self.modulus = None if self.roots else field
        self.domain = sympy.QQ.algebraic_field(*self.roots) if self.roots else sympy.GF(field)
        self.units = [self.domain.from_sympy(x) for x in self.roots or []]
        part = [0, 0, 1, 1, 1, 1, 1, 1, 2, 2]
        lower = self.drawn(SIZE, SIZE, lambda i, j: i > j) + DomainMatrix.eye(SIZE, self.domain)
        mix = lower.to_dense() * lower.transpose().to_dense()
        back = mix.inv()
        self.initial = self.drawn(2, SIZE, lambda i, j: part[j] > 0) * mix
        self.matrices = {
            a: back * self.drawn(SIZE, SIZE, lambda i, j: part[i] <= part[j]) * mix for a in "ab"
        }
        self.final = back * self.drawn(SIZE, 2, lambda i, j: part[i] < 2)

    def weight(self):
        if self.modulus:
            return self.domain(self.rng.randrange(self.modulus))
        return self.rng.choice([*self.units, self.domain.one]) * self.rng.randint(-1, 1)

    def drawn(self, height, width, is_free):
        zero = self.domain.zero
        rows = [
            [self.weight() if is_free(i, j) else zero for j in range(width)] for i in range(height)
        ]
        return DomainMatrix(rows, (height, width), self.domain)

    def listed(self, matrix):
        rows = matrix.to_Matrix().tolist()
        if self.modulus:
            return tuple(tuple(int(x) % self.modulus for x in row) for row in rows)
        return tuple(tuple(map(sympy.expand, row)) for row in rows)

    def automaton(self):
        transitions = {a: self.listed(matrix) for a, matrix in self.matrices.items()}
        initial = self.listed(self.initial)
        return ew.WFA(initial, transitions, self.listed(self.final), modulus=self.modulus)

    def vectors(self, word):
        vectors = self.initial
        for a in word:
            vectors = vectors * self.matrices[a]
        return vectors

    def hankel_rank(self):
        rows = DomainMatrix.vstack(*map(self.vectors, words(3)))
        columns = [self.final]
        for _ in range(3):
            columns = [
                self.final,
                *(matrix * x for matrix in self.matrices.values() for x in columns),
            ]
        return (rows * DomainMatrix.hstack(*columns)).rank()


def words(length):
    return ["".join(word) for k in range(length + 1) for word in product("ab", repeat=k)]


@pytest.fixture(scope="module", params=FIELDS, ids=str)
def case(request):
    return Case(request.param, 1)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_minimal_automaton_has_the_rank_and_the_values_of_the_hankel_matrix(case, engine):
    f = case.automaton()
    assert all(matrix.is_full for matrix in f.representation.matrices)
    with using(engine):
        minimal = f.minimize()
        canonical = f.canonical()
        assert minimal == f == canonical
    assert minimal.n_states == case.hankel_rank() < SIZE
    expected = [case.listed(case.vectors(word) * case.final) for word in words(2)]
    for g in f, minimal, canonical:
        assert g.evaluate(words(2)) == expected
        assert hash(g) == hash(f)
    assert canonical.transitions == minimal.canonical().transitions


@pytest.mark.parametrize("engine", ENGINES)
def test_the_counterexample_is_the_least_word(case, engine):
    f = case.automaton().select_input(0).component(0)
    changes = ew.WFA.from_words({"bab": 1, "bba": 1, "aaaa": 1}, modulus=case.modulus)
    with using(engine):
        assert ew.counterexample(f, (f + changes).minimize()).word == tuple("bab")


def test_a_change_of_basis_keeps_the_function(case):
    f = case.automaton()
    lower = case.drawn(SIZE, SIZE, lambda i, j: i > j) + DomainMatrix.eye(SIZE, case.domain)
    g = f.change_basis(case.listed(lower))
    assert g.final == case.listed(lower.to_dense().inv() * case.final)
    assert pickle.loads(pickle.dumps(g)) == f
    with pytest.raises(ew.InputError, match="singular"):
        f.change_basis([[1] * SIZE] * SIZE)


def test_a_long_word_has_the_value_of_its_matrices(case):
    word = "aab" * 30
    assert case.automaton()(word) == case.listed(case.vectors(word) * case.final)


def test_dense_weights_that_become_rational_allow_a_total():
    root = sympy.sqrt(5)
    f = ew.WFA([1] * SIZE, {"a": [["1/20"] * SIZE] * SIZE}, [[root] * SIZE] * SIZE)
    assert (f * root).total() == (100,) * SIZE


def test_a_dense_rational_automaton_is_reduced_weight_by_weight():
    rng = random.Random(0)
    rows = [
        [sympy.Rational(rng.randint(-9, 9), rng.randint(1, 6)) for _ in range(SIZE)]
        for _ in range(SIZE)
    ]
    f = ew.WFA([1] * SIZE, {"a": rows}, [1] * SIZE)
    assert f.mod(7).transitions["a"] == tuple(
        tuple(x.p * pow(x.q, -1, 7) % 7 for x in row) for row in rows
    )
    i, j = next((i, j) for i in range(SIZE) for j in range(SIZE) if rows[i][j].q == 5)
    with pytest.raises(ew.InputError, match=f"weight {rows[i][j]}, in row {i} and column {j} of"):
        f.mod(5)


@pytest.mark.parametrize("p", [2, 101, 2**31 - 1, 2**61 - 1])
def test_sparse_matrices_stay_sparse_in_the_dense_closure(p, monkeypatch):
    monkeypatch.setattr(thresholds, "SPARSE_RESIDUES", 0)
    rng = random.Random(p)
    n = 150
    arcs = [(i, a, rng.randrange(n), rng.randrange(1, p)) for i in range(n) for a in "aab"]
    f = ew.WFA.from_arcs({0: 1}, arcs, {0: 1, 1: 1}, modulus=p).representation
    with using("elimination"):
        expected = closure(f.initial, f.matrices)
    with using("modular"):
        found = closure(f.initial, f.matrices)
    assert 0 < found.dimension == expected.dimension < n
    assert found.is_closed()


def test_matrices_too_large_to_write_out_are_evaluated_as_they_are(monkeypatch):
    monkeypatch.setattr(thresholds, "DENSE_CELLS", 0)
    monkeypatch.delattr(evaluation, "over_rationals")
    case = Case("cubic", 1)
    assert case.automaton()("ab") == case.listed(case.vectors("ab") * case.final)
