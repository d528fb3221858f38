"""Minimization over prime fields and number fields, beside Sage, and with integer weights."""

import random
from fractions import Fraction

import numpy as np
import sympy
from flint import fmpq, fmpq_poly

import exactwfa as ew
from benchmarks.inputs import hidden
from benchmarks.timing import PEER_LIMIT, beside, best, heading, isolated, row, seconds
from exactwfa.linalg.residue_arrays import in_flint

PRIMES = {"GF(2)": 2, "GF(3)": 3, "GF(2^61 - 1)": 2**61 - 1, "GF(2^127 - 1)": 2**127 - 1}
# Each with the minimal polynomial of its generator, from the constant term up.
ROOTS = {
    "Q(sqrt 5)": (sympy.sqrt(5), [-5, 0, 1]),
    "Q(i)": (sympy.I, [1, 0, 1]),
    "Q(exp(i pi/4))": (sympy.exp(sympy.I * sympy.pi / 4), [1, 0, 0, 0, 1]),
}


def hidden_residues(n, p, seed=1):
    """A Kalman block form of rank about n/2, in a random basis."""
    rng = random.Random(seed)

    def drawn(height, width, is_free):
        entries = [rng.randrange(p) * is_free(i, j) for i in range(height) for j in range(width)]
        return in_flint(np.array(entries, object).reshape(height, width), p)

    def part(i):
        return (i >= n // 4) + (i >= 3 * n // 4)

    def listed(matrix):
        return [list(map(int, values)) for values in matrix.tolist()]

    mix = drawn(n, n, lambda i, j: True)
    while mix.rank() < n:
        mix = drawn(n, n, lambda i, j: True)
    unmix = mix.inv()
    initial = drawn(1, n, lambda i, j: part(j) > 0) * mix
    matrices = [unmix * drawn(n, n, lambda i, j: part(i) <= part(j)) * mix for _ in range(2)]
    final = unmix * drawn(n, 1, lambda i, j: part(i) < 2)
    return listed(initial)[0], list(map(listed, matrices)), listed(final.transpose())[0]


def hidden_algebraic(n, polynomial, seed=1):
    """As `hidden`, with each weight as its coefficients. The shears are not rational either."""
    rng = random.Random(seed)
    modulus = fmpq_poly(polynomial)
    d = len(polynomial) - 1

    def drawn(is_free):
        return fmpq_poly([fmpq(rng.randint(-9, 9), rng.randint(1, 9)) for _ in range(d)]) * is_free

    def part(i):
        return (i >= n // 4) + (i >= 3 * n // 4)

    initial = [drawn(int(part(j) > 0)) for j in range(n)]
    final = [drawn(int(part(i) < 2)) for i in range(n)]
    matrices = [
        [[drawn(int(part(i) <= part(j))) for j in range(n)] for i in range(n)] for _ in "ab"
    ]
    for _ in range(3 * n):
        i, j = rng.sample(range(n), 2)
        c = fmpq_poly([0, 1]) ** rng.randrange(d) * rng.choice([-1, 1])
        for values in [initial, *matrices[0], *matrices[1]]:
            values[j] = (values[j] + c * values[i]) % modulus
        for matrix in matrices:
            matrix[i] = [(x - c * y) % modulus for x, y in zip(matrix[i], matrix[j], strict=True)]
        final[i] = (final[i] - c * final[j]) % modulus
    return _mapped(
        lambda x: [Fraction(int(x[k].p), int(x[k].q)) for k in range(d)], initial, matrices, final
    )


def _mapped(function, initial, matrices, final):
    images = [[list(map(function, values)) for values in matrix] for matrix in matrices]
    return list(map(function, initial)), images, list(map(function, final))


def _in_sage(field, lists):
    from sage.all__sagemath_combinat import RecognizableSeriesSpace
    from sage.all__sagemath_modules import matrix, vector

    initial, matrices, final = lists
    space = RecognizableSeriesSpace(field, [0, 1])
    return space([matrix(field, x) for x in matrices], vector(field, initial), vector(field, final))


def _row(name, n, build, sage_series):
    building, _ = best(lambda _: build(), budget=0)
    ours, minimal = best(ew.WFA.minimize, build)
    cell = ""
    if sage_series:
        peer = isolated(lambda series: series.minimized().dimension(), sage_series, 8 * PEER_LIMIT)
        assert peer is None or peer[1] == minimal.n_states
        cell = beside(ours, peer, 8 * PEER_LIMIT)
    row(name, n, minimal.n_states, seconds(building), seconds(ours), cell)


def _heading(title):
    heading(title, "Field", "States", "Rank", "From lists", "Minimize", "Sage")


def prime_fields():
    from sage.all__sagemath_modules import GF

    _heading("Dense minimization modulo a prime")
    for name, p in PRIMES.items():
        for n in (16, 64, 256, 1024):
            lists = hidden_residues(n, p)
            sage = (lambda p=p, lists=lists: _in_sage(GF(p), lists)) if n <= 64 else None
            _row(name, n, lambda p=p, lists=lists: ew.WFA(*lists, modulus=p), sage)


def number_fields():
    import sage.all__sagemath_flint  # which has the number fields
    from sage.all__sagemath_modules import QQ
    from sage.rings.number_field.number_field import NumberField

    _heading("Dense minimization over a number field")
    for name, (root, polynomial) in ROOTS.items():
        field = NumberField(QQ["x"](polynomial), "t")
        powers = [root**k for k in range(len(polynomial) - 1)]

        def in_sympy(x, powers=powers):
            return sympy.Add(*(c * power for c, power in zip(x, powers, strict=True)))

        def in_sage(x, field=field):
            return field([QQ((c.numerator, c.denominator)) for c in x])

        for n in (16, 64, 128):
            lists = hidden_algebraic(n, polynomial)
            ours = _mapped(in_sympy, *lists)
            theirs = _mapped(in_sage, *lists)
            sage = (lambda field=field, theirs=theirs: _in_sage(field, theirs)) if n <= 64 else None
            _row(name, n, lambda ours=ours: ew.WFA(*ours), sage)


def integer_weights():
    heading("Minimal automata with integer weights", "States", "Rank", "Minimize", "With integers")
    for n in (16, 64, 128, 256):
        lists = hidden(n, weight=lambda rng: rng.randint(-9, 9), seed=1)
        plain, minimal = best(ew.WFA.minimize, lambda lists=lists: ew.WFA(*lists))
        whole, _ = best(lambda f: f.minimize(integers=True), lambda lists=lists: ew.WFA(*lists))
        row(n, minimal.n_states, seconds(plain), seconds(whole))


TABLES = [prime_fields, number_fields, integer_weights]
