import random
from fractions import Fraction
from itertools import product

import pytest
from flint import arb, fmpq, fmpq_mat

import exactwfa as ew
from exactwfa.arithmetic.precision import working_precision
from exactwfa.linalg.gramians.gramian import gramian
from exactwfa.linalg.gramians.substitution import Substituted
from exactwfa.linalg.matrix import Matrix


def nearly_triangular(rng, n, letters, core):
    """In a random order of states, with signed weights, and loops of which some are very slow."""
    order = rng.sample(range(n), n)
    entries = [[] for _ in range(letters)]
    for a, i, j in product(range(letters), range(n), range(n)):
        if j < max(i, core) and rng.random() < 0.7:
            weight = fmpq(rng.randint(-9, 9), 60 if i < core else 2)
            entries[a].append((order[i], order[j], weight))
    for state in order[core:]:
        loop = rng.choice([0, fmpq(1, 3), 1 - fmpq(1, 10**40)]) * rng.choice([-1, 1])
        rng.choice(entries).append((state, state, fmpq(loop)))
    return [Matrix.from_entries((n, n), arcs) for arcs in entries]


def exact_gramian(matrices, factor):
    pairs = list(product(range(factor.shape[0]), repeat=2))
    system = [
        [int((i, j) == (k, m)) - sum(a[i, k] * a[j, m] for a in matrices) for k, m in pairs]
        for i, j in pairs
    ]
    start = factor @ factor.T
    solution = fmpq_mat(system).solve(fmpq_mat([[start[pair]] for pair in pairs]))
    return dict(zip(pairs, solution.entries(), strict=True))


@pytest.mark.parametrize(("letters", "core", "seed"), list(product([1, 3], [0, 2, 3], range(4))))
def test_the_balls_hold_the_exact_solution(letters, core, seed):
    rng = random.Random(seed)
    matrices = nearly_triangular(rng, 6, letters, core)
    factor = Matrix.from_lists([[fmpq(rng.randint(-2, 2)) for _ in "xy"] for _ in range(6)], 2)
    proven = gramian(matrices, factor)
    assert isinstance(proven, Substituted)
    with working_precision(100):
        found = proven.enclosure()
    with working_precision(3000):
        for pair, exact in exact_gramian(matrices, factor).items():
            assert found[pair].overlaps(arb(exact))
            assert found[pair].rad() <= found.trace() / 2**100


@pytest.mark.parametrize(
    "arcs",
    [
        [(0, "a", 0, "3/5"), (0, "b", 0, "-4/5")],
        [(2, "a", 3, 2), (3, "a", 2, 1)],
    ],
    ids=["a loop on the very edge", "the core"],
)
def test_divergence_is_proved(arcs):
    steps = [(i, "a", i + 1, 1) for i in range(2)]
    f = ew.WFA.from_arcs({0: 1}, steps + arcs, {2: 1, 3: 1}).representation
    with pytest.raises(ew.DivergenceError):
        gramian(f.matrices, f.final)


def test_a_decay_chain_with_rates_over_many_decades_is_approximated():
    rates = [Fraction(1, 10**i) for i in range(1, 21)]
    arcs = [(i, "a", i, 1 - rate) for i, rate in enumerate(rates)]
    arcs += [(i, "a", i + 1, rate) for i, rate in enumerate(rates[:-1])]
    f = ew.WFA.from_arcs({0: 1}, arcs, {len(rates) - 1: rates[-1]})
    result = ew.approximate(f, 3)
    gap = f - result.automaton
    assert result.error.lower**2 <= gap.inner(gap) <= result.error.upper**2
