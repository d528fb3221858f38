"""Gramians, the sums of A_w F F' A_w' over all words w, in proven balls.

Let T(X) be the sum of A X A' over the matrices A. The Gramian solves X = F F' + T(X), and it exists
for every F exactly if T has a spectral radius below 1.

A symmetric Y with Y - T(Y) >= I/2 decides that. If Y is positive semidefinite, then
I + T(I) + T(T(I)) + ... <= 2Y, so a guess at X whose residual has the norm r is within 2rY of X.
If it is not, the radius is at least 1. Floating point finds X and Y, and balls check them.
Where most cycles are loops, `substitution.py` needs no guess.

In continuous time there is one A, and the Gramian solves A X + X A' + F F' = 0. That is the same
equation for T(X) = X + A X + X A', and the same Y decides whether A is stable and bounds the error.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from flint import arb, arb_mat, fmpq

from exactwfa import progress
from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.enclosure import MAX_PRECISION
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.errors import DivergenceError, InputError, UndecidedError
from exactwfa.linalg import balls
from exactwfa.linalg.blocks import matrix_sum
from exactwfa.linalg.gramians import guesses as gramian_guesses
from exactwfa.linalg.gramians.cayley import discretized
from exactwfa.linalg.gramians.guesses import Solver
from exactwfa.linalg.gramians.substitution import Ordered, Substituted
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import inverse
from exactwfa.linalg.solving.spectral_radius import has_radius_below_one
from exactwfa.types import FloatArray

_GOOD_RESIDUAL = 2.0**-8  # of Y. The proof needs 1/2; a solver that does no better is too slow.
_WELL_SCALED = 1e5  # the largest ratio between diagonal entries of Y that is left as it is
_HOPELESS = 2.0**60  # an entry of Y whose rounding error alone is too large a residual
_RESCALINGS = 3
_MOST_STATES_FOR_PRECISE_ELIMINATION = 16  # whose 136 pairs take about a second
_LOST_BITS = 32  # that the factor Y in the bound may cost; the rest is made up for
_INNER_BITS = 160  # that a guess gains with short numbers, where far more are needed
_SMALL_STATE_BITS = 40
_MOST_PRODUCTS_FOR_A_BASIS = 10**9  # of single numbers: several seconds
_QUICK_SUBSTITUTION = 200_000  # products in Python, which take a tenth of a second
_CUBES_PER_PRODUCT = 10  # refining a guess takes about as long as n^3 / 10 of them for each letter
_UNEVEN_SUBSTITUTION = 2_000_000  # that beats refining a guess on states of very uneven size
_LONGEST_SUBSTITUTION = 20_000_000  # that is worth it where floating point has failed


@dataclass(frozen=True)
class _Frame:
    """The matrices B^-1 A B and the factor B^-1 F, in a basis B that suits floating point."""

    matrices: Sequence[Matrix]
    factor: Matrix
    basis: Matrix
    continuous: bool = False

    @property
    def size(self) -> int:
        return self.basis.shape[0]

    def changed(self, basis: Matrix) -> _Frame:
        back = inverse(basis)
        matrices = [back @ a @ basis for a in self.matrices]
        return _Frame(matrices, back @ self.factor, self.basis @ basis, self.continuous)

    def scaled(self, exponents: FloatArray) -> _Frame:
        scales = [(i, i, fmpq(2) ** int(exponent)) for i, exponent in enumerate(exponents)]
        return self.changed(Matrix.from_entries(self.basis.shape, scales))

    def balls(self) -> list[arb_mat]:
        return [arb_mat(a.dense) for a in self.matrices]

    def operator(self) -> Solver:
        """T on symmetric matrices. It may be applied at a lower precision than the present one."""
        exact = self.balls()

        def image(x: arb_mat) -> arb_mat:
            matrices = [a * 1 for a in exact]  # which rounds them
            if not self.continuous:
                return congruence_sum(matrices, x)
            product = matrices[0] * x
            return x + product + product.transpose()

        return image


@dataclass(frozen=True)
class Gramian:
    """A Gramian that is proven to exist, and can be enclosed to any precision."""

    _frame: _Frame
    _guess: Solver
    _y: arb_mat
    _guard_bits: int = 32

    def enclosure(self, is_enough: Callable[[arb_mat], bool] | None = None) -> arb_mat:
        """Balls, refined up to the working precision or until it is enough."""
        frame = self._frame
        goal = working_bits() + max(0, balls.magnitude(self._y.trace()) - _LOST_BITS)
        with working_precision(goal + self._spare_bits):
            start = arb_mat(frame.factor.dense)
            is_plain = frame.basis == Matrix.identity(frame.size)
            basis = None if is_plain else arb_mat(frame.basis.dense)
            # |E| <= Y in the order of symmetric matrices gives |E[i, j]| <= sqrt(Y[i, i] Y[j, j]).
            roots = arb_mat([[y.sqrt()] for y in balls.diagonal(self._y)])
            unit_error = roots * roots.transpose() * arb(0, 2)

            def enclosed(x: arb_mat, size: arb) -> arb_mat:
                widened = x + unit_error * size
                return widened if basis is None else balls.congruence(basis, widened)

            guess = self._sharper_guess if goal > 3 * _INNER_BITS else self._guess
            for x, size in _refinements(frame.operator(), start * start.transpose(), guess, goal):
                if is_enough and is_enough(enclosed(x, size)):
                    break
            return enclosed(x, size)

    @property
    def _spare_bits(self) -> int:
        return self._guard_bits + balls.magnitude(self._y.trace())

    def _sharper_guess(self, constant: arb_mat) -> arb_mat:
        """Refined with short numbers, so that few steps need the long ones."""
        with working_precision(_INNER_BITS + self._spare_bits):
            steps = _refinements(self._frame.operator(), constant, self._guess, _INNER_BITS)
            x, _ = deque(steps, maxlen=1).pop()
            return x.mid()


def _refinements(
    operator: Solver, constant: arb_mat, guess: Solver, bits: int
) -> Iterator[tuple[arb_mat, arb]]:
    """Ever better solutions of X = C + T(X), each with a bound on the norm of its residual.

    They end when the residual has shrunk by so many bits, or has stopped shrinking.
    """
    x = arb_mat(constant.nrows(), constant.nrows())
    residual = constant
    size = balls.norm_bound(residual)
    negligible = size * arb(2) ** -bits
    first_magnitude = balls.magnitude(size)
    while True:
        scale = arb(2) ** balls.magnitude(size)
        previous = size
        step = guess(residual / scale) * scale
        x = x + step
        # A smaller step needs fewer bits for the same absolute error.
        gained = min(first_magnitude - balls.magnitude(size), bits)
        with working_precision(working_bits() - gained):
            image = operator(step)
        residual = residual + image - step
        size = balls.norm_bound(residual)
        progress.report(f"refining a Gramian: residual {size.str(2, radius=False)}")
        yield x, size
        if not negligible < size < previous / 2:
            return


def congruence_sum(matrices: Sequence[arb_mat], x: arb_mat) -> arb_mat:
    """T(x), the sum of A x A' over the matrices A."""
    return sum((balls.congruence(a, x) for a in matrices), arb_mat(x.nrows(), x.nrows()))


def gramian(
    matrices: Sequence[Matrix], factor: Matrix, continuous: bool = False
) -> Gramian | Substituted:
    """Prove that T has a radius below 1, for rational n x n matrices with n >= 1.

    It raises DivergenceError if the radius is proven to be 1 or more, and else UndecidedError.
    """
    if continuous:
        return continuous_in_floats(matrices[0], factor) or _in_discrete_time(matrices[0], factor)
    n = factor.shape[0]
    matrices = [a for a in matrices if not a.is_zero()] or [Matrix.zeros(n, n)]
    _check_trace(matrices, n)
    ordered = Ordered.of(matrices, factor)
    if not ordered.has_stable_loops:
        raise _diverges()
    work = ordered.work if 2 * ordered.core_size <= n else math.inf
    if work <= _QUICK_SUBSTITUTION + len(matrices) * n**3 // _CUBES_PER_PRODUCT:
        return _by_substitution(ordered)
    plain = _Frame(matrices, factor, Matrix.identity(n))
    frame = _with_small_states_scaled(plain)
    if frame is not plain and work <= _UNEVEN_SUBSTITUTION:
        return _by_substitution(ordered)
    found = _in_floats(frame)
    if not found and frame is not plain:  # slow cycles can make up for light paths
        found = _in_floats(plain)
    if found:
        return found
    if ordered.outside and ordered.work <= _LONGEST_SUBSTITUTION:
        return _by_substitution(ordered)
    _check_mixture(matrices, n)
    if len(matrices) == 1:
        found = _by_precise_doubling(frame)
    else:
        found = _in_better_basis(frame) or _by_precise_elimination(frame)
    if found:
        return found
    raise UndecidedError("the sum over all words diverges, or is too ill conditioned to enclose")


def continuous_in_floats(a: Matrix, factor: Matrix) -> Gramian | None:
    """It raises DivergenceError if A is plainly unstable.

    It gives None where floats fail, and for a chain, whose exact transform is cheap.
    """
    n = factor.shape[0]
    ordered = Ordered.of([a], factor)
    if a.is_zero() or (not ordered.core_size and ordered.work <= _QUICK_SUBSTITUTION):
        return None
    # In a unit of time in which no weight is above 1, Y is as large as it is in discrete time.
    root = fmpq(2) ** -(floor_log2(max(abs(x) for _, _, x in a.entries())) // 2 + 1)
    slow = _Frame([a.scaled(root * root)], factor.scaled(root), Matrix.identity(n), continuous=True)
    return _in_floats(slow)


def _in_discrete_time(a: Matrix, factor: Matrix) -> Gramian | Substituted:
    step, discrete_factor = discretized(a, factor)
    return gramian([step], discrete_factor)


def _by_substitution(ordered: Ordered) -> Substituted:
    if not ordered.core_size:
        return Substituted(ordered, lambda: arb_mat(0, 0))
    return Substituted(ordered, gramian(*ordered.core).enclosure)


def _diverges() -> DivergenceError:
    return DivergenceError("the sum of the squared values diverges: the l2 norm is infinite")


def _check_trace(matrices: Sequence[Matrix], n: int) -> None:
    """The trace of T is the sum of the squared traces of the A, and T has n^2 eigenvalues."""
    if sum(sum(a[i, i] for i in range(n)) ** 2 for a in matrices) >= n * n:
        raise _diverges()


def _check_mixture(matrices: Sequence[Matrix], n: int) -> None:
    """The mean M of k matrices has k M X M' <= T(X), so T has at least k times its squared radius.

    For one matrix this decides the question. For several it finds a huge weight on a cycle.
    """
    root = fmpq(math.isqrt(len(matrices) << 40), 1 << 20)  # of k, rounded down
    if not has_radius_below_one(matrix_sum(matrices, (n, n)).scaled(root / len(matrices))):
        raise _diverges()


def _with_small_states_scaled(frame: _Frame) -> _Frame:
    """Scale each state by its heaviest path to F, or its entries would drown in the error bound."""
    n = frame.size
    if len(frame.factor.rows) in (0, n):
        return frame
    from scipy.sparse.csgraph import dijkstra

    costs = np.full((n + 1, n + 1), np.inf)  # in bits, backwards from a node n that stands for F
    arcs = [entry for a in frame.matrices for entry in a.entries()]
    for i, j, x in arcs + [(i, n, x) for i, _, x in frame.factor.entries()]:
        costs[j, i] = min(costs[j, i], max(x.q.bit_length() - x.p.bit_length(), 0.01))
    depths = np.nan_to_num(dijkstra(costs, indices=n)[:n], posinf=0)
    return frame.scaled(-depths) if np.ptp(depths) > _SMALL_STATE_BITS else frame


def _is_good(frame: _Frame, y: arb_mat) -> bool:
    residual = balls.identity(frame.size) + frame.operator()(y) - y
    return bool(balls.norm_bound(residual) < _GOOD_RESIDUAL)


def _in_floats(frame: _Frame) -> Gramian | None:
    """Scale the states by powers of two until Y is moderate, and try the proof."""
    for remaining in reversed(range(_RESCALINGS + 1)):
        try:
            solve = gramian_guesses.in_floats(frame.matrices, frame.continuous)
        except InputError:  # a weight is too large for a float
            return None
        y = solve(np.eye(frame.size), _GOOD_RESIDUAL / math.sqrt(4 * frame.size))
        sizes = y.diagonal().clip(min=1)
        if not remaining or sizes.max() < _WELL_SCALED * sizes.min():
            break
        frame = frame.scaled(np.log2(sizes) / 2)
    return _proven(frame, gramian_guesses.on_balls(solve, sizes.max()), y)


def _proven(frame: _Frame, guess: Solver, rough: FloatArray) -> Gramian | None:
    """Y is rebuilt as V S V' with signs S, so that its definiteness is plain to see."""
    if abs(rough).max() > _HOPELESS:
        return None
    values, vectors = np.linalg.eigh(rough)
    with working_precision(64):
        factor = vectors * np.sqrt(abs(values))
        y = arb_mat((factor * np.sign(values)).tolist()) * arb_mat(factor.T.tolist())
        if not _is_good(frame, y):
            return None
        if values[0] >= 0:
            return Gramian(frame, guess, y)
        if balls.congruence(arb_mat([vectors[:, 0].tolist()]), y)[0, 0] < 0:
            raise _diverges()
    return None


def _by_precise_doubling(frame: _Frame) -> Gramian | None:
    """For one matrix with a radius known to be below 1, any Y with a small residual is positive."""
    for bits in 256, 1024, MAX_PRECISION:
        with working_precision(bits):
            guess = gramian_guesses.by_precise_doubling(frame.balls()[0], bits)
            y = guess(balls.identity(frame.size))
            if _is_good(frame, y):
                return Gramian(frame, guess, y, bits // 2)
    return None


def _by_precise_elimination(frame: _Frame) -> Gramian | None:
    """For a few states that decay too slowly for floats in any basis."""
    if frame.size > _MOST_STATES_FOR_PRECISE_ELIMINATION:
        return None
    for bits in 256, 1024:
        try:
            guess = gramian_guesses.by_precise_elimination(frame.matrices, bits)
        except ZeroDivisionError:
            continue
        with working_precision(bits):
            y = guess(balls.identity(frame.size))
            if _is_good(frame, y):
                return Gramian(frame, guess, y, bits // 2) if _is_positive(y) else None
    return None


def _is_positive(y: arb_mat) -> bool:
    """Whether a symmetric matrix is proven to be congruent to one near the identity."""
    factor = balls.approximate_cholesky(y)
    if factor is None:
        return False
    identity = balls.identity(y.nrows())
    back = factor.solve(identity, nonstop=True)
    return bool(balls.norm_bound(balls.congruence(back, y) - identity) < 1)


def _in_better_basis(frame: _Frame) -> Gramian | None:
    """With B B' = I + T(I) + ... over the paths through all states, the basis B evens them out."""
    n = frame.size
    k = len(frame.matrices)
    for bits in 256, 1024, MAX_PRECISION:
        if k * n**4 * (bits // 256) ** 2 > _MOST_PRODUCTS_FOR_A_BASIS:
            break
        with working_precision(bits):
            matrices = frame.balls()
            partial_sum = balls.identity(n)
            for length in range(n):
                progress.report(f"looking for a better basis: words of length {length}")
                partial_sum = (balls.identity(n) + congruence_sum(matrices, partial_sum)).mid()
            factor = balls.approximate_cholesky(partial_sum)
        if factor is not None:
            basis = Matrix.from_lists([list(map(dyadic, row)) for row in factor.tolist()], n)
            found = _in_floats(frame.changed(basis))
            if found:
                return replace(found, _guard_bits=bits // 2)
            if max(map(balls.magnitude, balls.diagonal(partial_sum))) < bits // 2:
                break  # the precision was not what it lacked
    return None
