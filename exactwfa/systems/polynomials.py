"""The polynomials whose roots are the poles and the transmission zeros of a minimal system.

Let p be the characteristic polynomial of A, and let the transfer matrix G have rank r. Then p times
any minor of G is a polynomial, and the zeros are the roots of the greatest common divisor of those
of size r (MacFarlane and Karcanias, 1976).
"""

from __future__ import annotations

from itertools import product
from typing import NamedTuple, TypeAlias

from flint import fmpq_poly

from exactwfa.systems.realizations import StateSpace

_Polynomials: TypeAlias = list[list[fmpq_poly]]


class _Minor(NamedTuple):
    rows: list[int]
    columns: list[int]
    value: fmpq_poly  # times p, and up to its sign


def pole_polynomial(minimal: StateSpace) -> fmpq_poly:
    return minimal.markov.matrices[0].dense.charpoly()


def zero_polynomial(minimal: StateSpace) -> fmpq_poly:
    """The minors of size r form a matrix of rank 1, so one row and one column of it suffice."""
    poles = pole_polynomial(minimal)
    numerators = _numerators(minimal, poles)
    minor = _largest_minor(numerators, poles)
    if not minor.rows:
        return fmpq_poly([1])
    tall = [[row[j] for j in minor.columns] for row in numerators]
    wide = [[numerators[i][j] for i in minor.rows] for j in range(len(numerators[0]))]
    down = _common_divisor(tall, poles, minor.value)
    across = _common_divisor(wide, poles, minor.value)
    return down * across // minor.value


def _numerators(system: StateSpace, poles: fmpq_poly) -> _Polynomials:
    """p G is a polynomial, so the first terms of G = D + CB/s + CAB/s^2 + ... determine it."""
    reached, step, out_of = system.markov.parts
    n = system.markov.n_states
    terms = [system.direct]
    for _ in range(n):
        terms.append(reached @ out_of)
        reached = reached @ step

    def numerator(i: int, j: int) -> fmpq_poly:
        return (poles * fmpq_poly([term[i, j] for term in reversed(terms)])).right_shift(n)

    height, width = system.direct.shape
    return [[numerator(i, j) for j in range(width)] for i in range(height)]


def _largest_minor(numerators: _Polynomials, poles: fmpq_poly) -> _Minor:
    """Bareiss's elimination. With p as the first divisor, each entry is p times a minor of G."""
    entries = {(i, j): x for i, row in enumerate(numerators) for j, x in enumerate(row)}
    minor = _Minor([], [], poles)
    while any(entries.values()):
        row, column = next(place for place, x in entries.items() if x)
        pivot = entries[row, column]
        entries = {
            (i, j): (pivot * x - entries[i, column] * entries[row, j]) // minor.value
            for (i, j), x in entries.items()
            if i != row and j != column
        }
        minor = _Minor([*minor.rows, row], [*minor.columns, column], pivot)
    return minor


def _common_divisor(tall: _Polynomials, poles: fmpq_poly, one_minor: fmpq_poly) -> fmpq_poly:
    """Of the minors of size r of a matrix with h rows and r independent columns.

    There are too many to list, so the rows are mixed by the r x h matrix L(t) = (k^i t^k). For a
    constant M of rank r, the Cauchy-Binet formula shows that det L(t) M is a power of t times a
    nonzero polynomial of degree at most r (h - r). So among r (h - r) + 1 values of t, one adds no
    false zero at any given point.
    """
    height = len(tall)
    rank = len(tall[0])
    divisor = one_minor
    if height == rank:
        return divisor
    for t in range(1, rank * (height - rank) + 2):
        if divisor.degree() == 0:
            break
        mixed = [[fmpq_poly() for _ in range(rank)] for _ in range(rank)]
        for i, j, k in product(range(rank), range(rank), range(height)):
            mixed[i][j] += k**i * t**k * tall[k][j]
        minor = _largest_minor(mixed, poles)
        if len(minor.rows) == rank:
            divisor = divisor.gcd(minor.value)
    return divisor
