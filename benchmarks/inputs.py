"""Seeded automata for the benchmarks, as plain lists of Fractions that every tool can take."""

import random
from fractions import Fraction

from flint import fmpq, fmpq_mat

import exactwfa as ew


def small_fraction(rng):
    return Fraction(rng.randint(-9, 9), rng.randint(1, 9))


def hidden(
    n,
    *,
    letters=2,
    outputs=1,
    weight=small_fraction,
    shears=None,
    shear=None,
    is_minimal=False,
    seed=0,
):
    """n dense states of rank n/2: a Kalman block form, mixed by 3n random shears.

    The first quarter of the states is unreachable and the last quarter unobservable.
    """
    rng = random.Random(seed)
    low, high = (0, n) if is_minimal else (n // 4, n // 4 + n // 2)

    def part(i):
        return (i >= low) + (i >= high)

    initial = [weight(rng) if part(j) > 0 else 0 for j in range(n)]
    final = [[weight(rng) if part(i) < 2 else 0 for _ in range(outputs)] for i in range(n)]
    matrices = [
        [[weight(rng) if part(i) <= part(j) else 0 for j in range(n)] for i in range(n)]
        for _ in range(letters)
    ]
    mix, unmix = _shears(rng, n, 3 * n if shears is None else shears, shear)
    initial = _fractions(flint_matrix([initial]) * mix)[0]
    matrices = [_fractions(unmix * flint_matrix(matrix) * mix) for matrix in matrices]
    final = _fractions(unmix * flint_matrix(final))
    return initial, matrices, final if outputs > 1 else [row[0] for row in final]


def _shears(rng, n, count, shear):
    columns = [[int(i == j) for i in range(n)] for j in range(n)]
    rows = [list(column) for column in columns]
    for _ in range(count):
        i, j = rng.sample(range(n), 2)
        c = shear(rng) if shear else rng.choice([-1, 1])
        columns[j] = [x + c * y for x, y in zip(columns[j], columns[i], strict=True)]
        rows[i] = [x - c * y for x, y in zip(rows[i], rows[j], strict=True)]
    return flint_matrix(columns).transpose(), flint_matrix(rows)


def flint_matrix(rows):
    return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows])


def _fractions(matrix):
    return [[Fraction(int(x.p), int(x.q)) for x in row] for row in matrix.tolist()]


def random_sparse(n, seed=0):
    """A cycle through all the states, and one more random arc from each."""
    rng = random.Random(seed)
    arcs = [(i, "a", (i + 1) % n, rng.randint(1, 3)) for i in range(n)]
    arcs += [(i, rng.choice("ab"), rng.randrange(n), rng.randint(1, 3)) for i in range(n)]
    return ew.WFA.from_arcs({0: 1}, arcs, {n - 1: 1})


def symbolic(n, *, hide, seed=0):
    """Each weight is a + b p + c q."""
    import sympy

    p, q = sympy.symbols("p q")
    parts = [ew.WFA(*hidden(n, seed=seed + i, shears=0, is_minimal=not hide)) for i in range(3)]

    def mixed(part):
        a, b, c = (sympy.Matrix(part(f)) for f in parts)
        return a + b * p + c * q

    matrices = [mixed(lambda f, a=a: f.transitions[a]) for a in (0, 1)]
    f = ew.WFA(list(mixed(lambda f: f.initial)), matrices, list(mixed(lambda f: f.final)))
    return f.change_basis(_fractions(_shears(random.Random(seed), n, 3 * n, None)[0]))
