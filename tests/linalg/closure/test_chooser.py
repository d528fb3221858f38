"""Each method is checked exactly and has another behind it, so a broken one would only be slow.
The tests in this folder make each do its job alone."""

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.closure import chooser as closure
from exactwfa.linalg.closure import lifting
from exactwfa.linalg.closure.chooser import matrix_rank
from exactwfa.linalg.closure.elimination import Elimination
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.closure.subspace import ROOT
from exactwfa.linalg.matrix import Matrix
from tests.cases import dense, disguised, sparse
from tests.linalg.helpers import as_sympy, sizes, stored


def test_one_point_settles_a_space_that_no_parameter_moves():
    p = sympy.Symbol("p")
    f = ew.WFA([1, p], {"a": [[p, 1], [2, 1 / p]]}, [1, 1])
    for g, dimension in ((f, 2), (disguised(f + f, ew.WFA.zero(), 0), 2)):
        assert (
            closure.AtOnePoint(g.representation.initial, g.representation.matrices)
            .space()
            .dimension
            == dimension
        )


def test_one_point_gives_up_on_a_space_that_a_parameter_moves():
    p = sympy.Symbol("p")
    moving = ew.WFA([1, p], {"a": [[2, 0], [0, 2]]}, [1, 1]).representation
    with pytest.raises(GaveUp):
        closure.AtOnePoint(moving.initial, moving.matrices).space()


def first_engine(f):
    return next(closure.engines(f.initial, f.matrices))


def test_elimination_finishes_a_corpus_within_its_budget():
    corpus = ew.WFA.from_words({format(i**3, "b"): 1 + i % 5 for i in range(300)})
    engine = first_engine(corpus.representation.transposed())
    assert (type(engine), engine.space().dimension) == (Elimination, corpus.rank())


def test_elimination_gives_up_on_a_random_graph():
    with pytest.raises(GaveUp):
        first_engine(sparse(300, 0, arcs_per_state=2).representation).space()


def test_a_dense_automaton_goes_straight_to_the_primes():
    assert type(first_engine(dense(20, 0).representation)) is lifting.Lifting


def test_the_first_of_several_nonzero_products_is_taken(engine):
    start, ends = Matrix.identity(4), to_matrix([[0], [1], [1], [1]], 4, 1)
    assert closure.nonzero_product(start, [], ends, least=True).steps[-1] == (ROOT, 1)


def test_each_search_refuses_fill_in_past_the_dense_limit(monkeypatch):
    monkeypatch.setattr(closure, "MAX_DENSE_STATES", 50)
    monkeypatch.setattr("exactwfa.linalg.closure.elimination.MAX_FILL", 100)
    f = sparse(200, 0, arcs_per_state=2).representation
    with pytest.raises(ew.LimitError, match="fills in"):
        closure.basis_steps(f.initial, f.matrices, 200, least=False)
    with pytest.raises(ew.LimitError, match="fills in"):
        closure.nonzero_product(f.initial, f.matrices, Matrix.zeros(200, 1), least=False)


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


@given(st.data(), sizes, sizes)
def test_the_rank_of_a_matrix_agrees_with_sympy(engine, data, m, n):
    a = data.draw(stored(m, n))
    if m and n:
        assert matrix_rank(a) == as_sympy(a).rank()
