import random

import pytest
from flint import fmpq

from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.contraction import contracted_sum
from exactwfa.linalg.solving.geometric import geometric_sum
from exactwfa.linalg.solving.spectral_radius import has_radius_below_one

N = 45
SHAPES = {
    "band": lambda i: {max(i - 1, 0), i, min(i + 1, N - 1)},
    "cycle": lambda i: {(i + 1) % N},
    "ring": lambda i: {(i - 1) % N, i, (i + 1) % N},
    "restarts": lambda i: {0, (i + 1) % N},
    "forward": lambda i: {i, min(i + 1, N - 1), min(i + 5, N - 1)} if i < 12 else {i},
    "tree": lambda i: {i, i // 2},
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(4))
def test_contraction_agrees_with_a_dense_solve(shape, seed):
    rng = random.Random(seed)

    def weight():
        return fmpq(rng.choice([-2, -1, 1, 2, 3]), rng.randint(10, 20))

    arcs = [(i, j, weight()) for i in range(N) for j in SHAPES[shape](i)]
    ratio = Matrix.from_entries((N, N), arcs)
    left, right = (Matrix.column([weight() * rng.randint(0, 1) for _ in range(N)]) for _ in "lr")
    expected = left.T.dense * (Matrix.identity(N) - ratio).dense.solve(right.dense)
    assert contracted_sum(left.T, ratio, right).dense == expected


def test_contraction_gives_up_on_a_graph_that_would_fill_in():
    arcs = [(i, (2 * i + k) % 64, fmpq(1, 4)) for i in range(64) for k in range(3)]
    ones = Matrix.column([fmpq(1)] * 64)
    assert contracted_sum(ones.T, Matrix.from_entries((64, 64), arcs), ones) is None


@pytest.mark.parametrize("last", [fmpq(3), fmpq(4)])
def test_a_solution_is_constant_only_if_every_equation_says_so(last):
    ratio = Matrix.from_entries((N, N), [(i, (i + 1) % N, fmpq(1, 2)) for i in range(N)])
    right = Matrix.column([fmpq(3)] * (N - 1) + [last])
    expected = (Matrix.identity(N) - ratio).dense.solve(right.dense)
    assert geometric_sum(ratio, right).dense == expected


@pytest.mark.parametrize("closing", [fmpq(1), fmpq(-1), fmpq(1, 2)])
@pytest.mark.parametrize("target", [N - 5, N - 1])
def test_a_leak_counts_only_if_the_cycle_reaches_it(closing, target):
    arcs = [(0, 1, fmpq(1, 2)), *((i, i + 1, fmpq(1)) for i in range(1, N - 1))]
    ratio = Matrix.from_entries((N, N), [*arcs, (N - 1, target, closing)])
    assert has_radius_below_one(ratio) == (abs(closing) < 1)
