"""Sums of powers of large sparse matrices, against FLINT's dense solver and planted solutions."""

import pytest
from flint import fmpq

import exactwfa as ew
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving import geometric
from exactwfa.linalg.solving.geometric import (
    geometric_sum,
    geometric_sum_between,
    short_geometric_sum,
)
from tests.linalg.helpers import by_flint, columns, contracting


def test_a_short_solution_with_unrelated_denominators_is_found_in_a_few_steps():
    ratio, solution = contracting(500), columns(500, 3, lambda i, j: fmpq(j * i, 1000 + i))
    assert short_geometric_sum(ratio, solution - ratio @ solution) == solution


def test_a_long_solution_is_not_short():
    assert short_geometric_sum(contracting(500), columns(500, 1, lambda i, j: fmpq(1))) is None


def test_a_sum_is_taken_from_the_short_side(monkeypatch):
    monkeypatch.setattr(geometric, "solve_without_fill", None)  # the next method
    ratio, visits = contracting(500), columns(500, 2, lambda i, j: fmpq(i + j, 77)).T
    right = columns(500, 1, lambda i, j: fmpq(i % 3))
    assert geometric_sum_between(visits - visits @ ratio, ratio, right) == visits @ right


@pytest.mark.parametrize("cells_per_entry", [0, 10**6], ids=["refinement", "dense"])
def test_a_long_solution_of_a_large_system(cells_per_entry, monkeypatch):
    monkeypatch.setattr(geometric.thresholds, "CELLS_PER_ENTRY", cells_per_entry)
    ratio, right = contracting(310, signs=(1, -1)), columns(310, 2, lambda i, j: fmpq(i % 3 - j))
    assert geometric_sum(ratio, right) == by_flint(ratio, right)


def test_a_walk_that_drifts_away_from_its_exit_is_too_ill_conditioned_for_floats():
    n = 320
    moves = [(i, min(i + 1, n - 1), fmpq(2, 3)) for i in range(n)]
    ratio = Matrix.from_entries((n, n), moves + [(i, i - 1, fmpq(1, 3)) for i in range(1, n)])
    steps = geometric_sum(ratio, columns(n, 1, lambda i, j: fmpq(1)))
    assert steps[0, 0] == 3 * (2**n - 1)


def test_a_solution_that_is_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(geometric, "MAX_SOLVING_WORK", 1000)
    monkeypatch.setattr(geometric.thresholds, "LAST_REFINEMENT", 1000)
    with pytest.raises(ew.LimitError, match="too long"):
        geometric_sum(contracting(1000), columns(1000, 1, lambda i, j: fmpq(1)))
