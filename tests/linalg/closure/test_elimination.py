import math

import pytest

import exactwfa as ew
from exactwfa.linalg.closure.elimination import Differences, Elimination
from exactwfa.linalg.closure.engine import GaveUp
from exactwfa.linalg.closure.subspace import ROOT
from tests.cases import sparse


def test_elimination_takes_products_in_the_order_of_the_letters():
    f = ew.WFA.from_arcs(
        {0: 1, 1: 1}, [(0, "b", 2, 1), (1, "a", 3, 1)], {2: 1, 3: 1}
    ).representation
    steps = Elimination(f.initial, f.matrices, math.inf).basis_steps(3, True)
    assert steps == [(ROOT, 0), (0, 0), (0, 1)]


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
