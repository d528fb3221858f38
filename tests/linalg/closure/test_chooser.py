"""Each method is checked exactly and has another behind it, so a broken one would only be slow.
Here each must do its job alone."""

import math
import random
from itertools import islice

import pytest
import sympy
from flint import fmpq

import exactwfa as ew
from exactwfa.kernels.construct import to_matrix
from exactwfa.linalg.closure import chooser as closure
from exactwfa.linalg.closure import lifting, modular
from exactwfa.linalg.closure.elimination import Differences, Elimination
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.closure.subspace import ROOT
from exactwfa.linalg.matrix import Matrix
from tests.cases import dense, disguised, sparse


@pytest.mark.parametrize("bits", [3, 20, 60, 300])
def test_chinese_remainders_find_the_basis_with_the_fewest_primes(bits, monkeypatch):
    rng = random.Random(bits)

    def weight():
        return fmpq(rng.randint(-(2**bits), 2**bits), rng.choice([1, 2**bits + 1, 2**bits - 1]))

    basis = Matrix.from_lists(
        [[fmpq(i == j) for j in range(3)] + [weight() for _ in range(4)] for i in range(3)], 7
    )
    rows = to_matrix([[1, 2, 3], [0, 1, 5], [1, 1, 1]], 3, 3) @ basis
    monkeypatch.setattr(lifting._Lift, "has_outgrown_products", lambda *_: False)
    enough = islice(modular.closures(rows, []), 1 + (2 * bits + 6) * 9 // 8 // 23)
    assert lifting.lifted(rows, [], enough).basis == basis


def test_a_long_basis_is_solved_for_after_a_few_primes():
    rows = dense(12, 0, "a", weight=lambda rng: rng.getrandbits(200)).representation.matrices[0]
    rows = rows.select(rows={i: i for i in range(8)})
    assert lifting.lifted(rows, [], islice(modular.closures(rows, []), 6)).dimension == 8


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


def test_elimination_takes_products_in_the_order_of_the_letters():
    f = ew.WFA.from_arcs(
        {0: 1, 1: 1}, [(0, "b", 2, 1), (1, "a", 3, 1)], {2: 1, 3: 1}
    ).representation
    steps = Elimination(f.initial, f.matrices, math.inf).basis_steps(3, True)
    assert steps == [(ROOT, 0), (0, 0), (0, 1)]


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


def test_a_prime_that_divides_a_denominator_of_the_outputs_shows_nothing():
    start = Matrix.identity(2).select(rows={0: 0})
    image = next(modular.closures(start, []))
    assert not image.shows_nonzero_product(to_matrix([[0], [f"1/{image.prime}"]], 2, 1))


@pytest.mark.parametrize(("up", "dimension"), [("1/3", 30), ("1/2", 60)])
def test_a_walk_with_constant_rates_is_closed_through_its_differences(up, dimension):
    arcs = [arc for i in range(59) for arc in ((i, "a", i + 1, up), (i + 1, "a", i, "1/3"))]
    f = ew.WFA.from_arcs({0: 1}, arcs, dict.fromkeys(range(60), 1)).representation.transposed()
    space = Differences(f.initial, f.matrices).space()
    assert (space.dimension, space.is_closed()) == (dimension, True)


def test_elimination_goes_on_where_it_gave_up():
    f = sparse(40, 0, arcs_per_state=2).representation
    engine = Elimination(f.initial, f.matrices, 50)
    with pytest.raises(GaveUp):
        engine.space()
    engine.budget = math.inf
    at_once = Elimination(f.initial, f.matrices, math.inf)
    assert engine.basis_steps(40, True) == at_once.basis_steps(40, True)
