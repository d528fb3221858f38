"""Approximate solutions of X = C + T(X), for the operators T of `gramian.py`.

Nothing here is proven. `gramian.py` checks each guess against its residual.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations_with_replacement, product
from typing import TypeAlias

import numpy as np
from flint import arb_mat

from exactwfa.arithmetic.precision import working_precision
from exactwfa.linalg import thresholds
from exactwfa.linalg.balls import congruence, identity, norm_bound, to_floats
from exactwfa.linalg.export import float_array
from exactwfa.linalg.graph import postorder, successors
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.types import FloatArray

Solver: TypeAlias = Callable[[arb_mat], arb_mat]  # from C to X, both symmetric
FloatGuess: TypeAlias = Callable[[FloatArray, float], FloatArray]
LinearMap: TypeAlias = Callable[[FloatArray], FloatArray]

_MOST_SQUARINGS_IN_FLOATS = 50
_MOST_STATES_TO_ELIMINATE = 64  # whose 2,080 pairs take a few tenths of a second
_FINEST_RESIDUAL, _COARSEST_RESIDUAL = 2.0**-38, 2.0**-10  # to ask of one guess
_ROUNDING = 2.0**-50  # of a few operations on doubles
_SLOW_LOOP = 0.01  # 1 - a^2 for a loop of weight a, below which it holds an iteration up


def in_floats(matrices: Sequence[Matrix], continuous: bool) -> FloatGuess:
    """A function from C, and the relative residual that would do, to X."""
    arrays = [float_array(matrix) for matrix in matrices]
    if len(arrays) == 1:
        return by_doubling(arrays[0], continuous)
    with np.errstate(all="ignore"):
        return _symmetric(_by_gmres(matrices, arrays))


def by_doubling(a: FloatArray, continuous: bool) -> FloatGuess:
    with np.errstate(all="ignore"):
        return _symmetric(_after_cayley(a) if continuous else _by_doubling(a))


def _symmetric(solve: FloatGuess) -> FloatGuess:
    def symmetric_solution(constant: FloatArray, tolerance: float) -> FloatArray:
        with np.errstate(all="ignore"):
            x = solve(constant, tolerance)
            return np.nan_to_num((x + x.T) / 2, posinf=0, neginf=0)

    return symmetric_solution


def on_balls(solve: FloatGuess, growth: float) -> Solver:
    """X can be so many times as large as C, and its rounding then leaves that much residual."""
    tolerance = min(max(_FINEST_RESIDUAL, growth * _ROUNDING), _COARSEST_RESIDUAL)
    return lambda constant: arb_mat(solve(to_floats(constant), tolerance).tolist())


def _by_doubling(a: FloatArray) -> FloatGuess:
    """Smith's method: each power A^(2^j) doubles the number of terms of C + A C A' + ..."""
    powers = [a]
    while len(powers) < _MOST_SQUARINGS_IN_FLOATS and 1e-9 < np.linalg.norm(powers[-1]) < np.inf:
        powers.append(powers[-1] @ powers[-1])

    def solve(x: FloatArray, tolerance: float) -> FloatArray:
        for power in powers:
            x = x + power @ x @ power.T
        return x

    return solve


def _after_cayley(a: FloatArray) -> FloatGuess:
    """The transform of `cayley.py`, in floats."""
    identity = np.eye(len(a))
    c = np.exp(np.linalg.slogdet(a).logabsdet / len(a))
    try:
        resolvent = np.linalg.inv(c * identity - a)
    except np.linalg.LinAlgError:  # c is a pole, and any guess fails its check
        resolvent = identity
    solve = _by_doubling(2 * c * resolvent - identity)
    return lambda constant, tolerance: solve(2 * c * resolvent @ constant @ resolvent.T, tolerance)


def by_precise_doubling(a: arb_mat, bits: int) -> Solver:
    """Smith's method with longer numbers, for a matrix that is too ill conditioned for floats."""
    with working_precision(bits):
        powers = [a.mid()]
        while len(powers) < bits and 2.0**-64 < norm_bound(powers[-1]) < 2**bits:
            powers.append((powers[-1] * powers[-1]).mid())

    def solve(x: arb_mat) -> arb_mat:
        with working_precision(bits):
            for power in powers:
                x = (x + congruence(power, x)).mid()
            return (x + x.transpose()).mid() / 2

    return solve


def by_precise_elimination(matrices: Sequence[Matrix], bits: int) -> Solver:
    """On the unordered pairs of a few states. It raises ZeroDivisionError if that is singular."""
    n = matrices[0].shape[0]
    pairs = positions(combinations_with_replacement(range(n), 2))
    place = {(i, j): pairs[min(i, j), max(i, j)] for i, j in product(range(n), repeat=2)}
    with working_precision(bits):
        system = identity(len(pairs))
        for a in matrices:
            rows = arb_mat(a.dense).tolist()
            for (i, j), (k, m) in product(pairs, place):
                system[place[i, j], place[k, m]] -= rows[i][k] * rows[j][m]
        inverse = system.solve(identity(len(pairs)), algorithm="approx")

    def solve(constant: arb_mat) -> arb_mat:
        with working_precision(bits):
            x = (inverse * arb_mat([[constant[pair]] for pair in pairs])).mid()
        return arb_mat(n, n, [x[row, 0] for row in place.values()])

    return solve


def _by_gmres(matrices: Sequence[Matrix], arrays: list[FloatArray]) -> FloatGuess:
    from scipy.sparse.linalg import LinearOperator, gmres

    n = len(arrays[0])
    sweep = None
    has_few_arcs = np.any(arrays, axis=0).sum() <= thresholds.FEW_ARCS_PER_STATE * n
    if has_few_arcs and n <= thresholds.MOST_STATES_TO_PAIR:
        order = postorder({i: sorted(js) for i, js in successors(matrices).items()}, range(n))
        ordered = [a[np.ix_(order, order)] for a in arrays]
        sweep = _by_substitution([np.tril(a) for a in ordered], order)
        if sweep and not np.triu(ordered, 1).any():  # the only cycles are loops
            return lambda constant, tolerance: sweep(constant)

    def operator(function: LinearMap) -> LinearOperator:
        return LinearOperator((n * n, n * n), lambda x: function(x.reshape(n, n)), dtype=float)

    equation = operator(lambda x: x - sum(a @ x @ a.T for a in arrays))
    rough = sweep or _over_slow_loops(arrays)
    preconditioner = operator(rough) if rough else None

    iterate = partial(gmres, equation, restart=100, M=preconditioner)
    if n <= _MOST_STATES_TO_ELIMINATE:
        _, has_stalled = iterate(np.eye(n).ravel(), rtol=_FINEST_RESIDUAL, maxiter=1)
        if has_stalled:
            eliminate = _by_elimination(arrays)
            return lambda constant, tolerance: eliminate(constant)

    def solve(constant: FloatArray, tolerance: float) -> FloatArray:
        x, _ = iterate(constant.ravel(), rtol=tolerance, maxiter=4)
        return np.reshape(x, (n, n))

    return solve


def _by_elimination(arrays: list[FloatArray]) -> LinearMap:
    """On the unordered pairs of states. Slow decay does not hold it up."""
    from scipy.linalg.lapack import dgetrf, dgetrs

    n = len(arrays[0])
    first, second = np.triu_indices(n)
    rows = np.stack(arrays, axis=1)  # by state, letter and next state
    system = np.eye(len(first))
    for i in range(n):
        images = rows[i].T @ rows[i:]  # of the pairs i, j, summed over the letters
        mirrored = images[:, second, first] * (first != second)
        system[first == i] -= images[:, first, second] + mirrored
    factors, pivots, _ = dgetrf(system, overwrite_a=True)

    def solve(constant: FloatArray) -> FloatArray:
        x = np.empty((n, n))
        x[first, second], _ = dgetrs(factors, pivots, constant[first, second])
        x[second, first] = x[first, second]
        return x

    return solve


def _over_slow_loops(arrays: list[FloatArray]) -> LinearMap | None:
    """The solution for the loops alone, if some are slow and none diverges."""
    loops = np.array([a.diagonal() for a in arrays])
    divisors = 1 - loops.T @ loops
    return (lambda constant: constant / divisors) if 0 < divisors.min() < _SLOW_LOOP else None


def _by_substitution(triangular: list[FloatArray], order: list[int]) -> LinearMap | None:
    """For matrices that are triangular in this order of states. None if it is singular."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    n = len(order)
    places = np.ix_(order, order)
    pairs = sum(sparse.kron(a, a, "csc") for a in map(sparse.csc_matrix, triangular))
    try:
        factors = splu(sparse.identity(n * n, format="csc") - pairs, "NATURAL", diag_pivot_thresh=0)
    except RuntimeError:
        return None

    def solve(constant: FloatArray) -> FloatArray:
        x = np.empty((n, n))
        x[places] = factors.solve(constant[places].ravel()).reshape(n, n)
        return x

    return solve
