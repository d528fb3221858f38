"""Proven singular values, each to a relative accuracy, from two positive definite matrices.

If H = F B has full inner rank, its squared singular values are the eigenvalues of P Q, where
P = F'F and Q = B B'. These grow with P and with Q in the order of symmetric matrices. So if P lies
between (1 - e) R R' and (1 + e) R R', then R R' may stand in for it at a relative error of e,
however small an eigenvalue is. The same holds for Q, and for a matrix that is near its diagonal.

A point is a ball of radius zero.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, Protocol, TypeAlias

from flint import arb, arb_mat

from exactwfa import progress
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.errors import UndecidedError
from exactwfa.limits import MAX_SINGULAR_VALUES, require_at_most
from exactwfa.linalg import balls
from exactwfa.linalg.closure.chooser import row_space
from exactwfa.linalg.matrix import Matrix

Definite: TypeAlias = Callable[[], arb_mat]  # encloses a matrix at the working precision

_SPARED_BITS = 30  # an Enclosure asks for about this many more bits than it needs
_FIRST_EXTRA_BITS, _MOST_EXTRA_BITS = 48, 1 << 15  # for the condition number


class Enclosing(Protocol):
    def __call__(self, is_enough: Callable[[arb_mat], bool] | None = None) -> arb_mat:
        """Balls around a Gramian, refined up to the working precision or until it is enough."""


class Spectrum(NamedTuple):
    values: list[arb]  # descending
    basis: arb_mat  # points X with X X' near Q, and X' P X near the diagonal of the squared values
    bits: int  # the precision that the basis needs


class _Root(NamedTuple):
    """Points L and a bound e, with the matrix between (1 - e) L L' and (1 + e) L L'."""

    factor: arb_mat
    inverse: arb_mat  # points near that of L
    error: arb
    condition_bits: int


class SingularValues:
    """The roots of the eigenvalues of P Q, for positive definite n x n matrices."""

    def __init__(self, p: Definite, q: Definite, n: int) -> None:
        require_at_most(MAX_SINGULAR_VALUES, n, "singular values to enclose")
        self.at = cache(partial(_spectrum, p, q))
        self.enclosures = [Enclosure(partial(self._ball, i)) for i in range(n)]

    def _ball(self, i: int) -> arb:
        return self.at(working_bits()).values[i]


def nonzero_singular_values(matrix: Matrix) -> list[Enclosure]:
    """Of a rational matrix, in descending order."""
    space = row_space(matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T)

    def gram(rows: Matrix) -> arb_mat:
        return arb_mat(rows.dense) * arb_mat(rows.T.dense)

    p = partial(gram, space.restricted()[0].T)
    q = partial(gram, space.basis)
    return SingularValues(p, q, space.dimension).enclosures


def _spectrum(p: Definite, q: Definite, bits: int) -> Spectrum:
    """With P near K K', Q near R R' and R' K K' R near L L', the values are those of L.

    The columns of L hold all the difference in size, so from there on short numbers do.
    """
    goal = bits - _SPARED_BITS
    left = _root(p, goal)
    right = _root(q, goal)

    def squared_product() -> arb_mat:
        product = left.factor.transpose() * right.factor
        return product.transpose() * product

    both = _root(squared_product, goal, 3 * _FIRST_EXTRA_BITS)
    enough = bits + left.condition_bits + right.condition_bits + 64
    extra = _FIRST_EXTRA_BITS
    while True:
        with working_precision(min(bits + extra, enough)):
            found = _diagonalized(both, goal)
            if found:
                vectors, squares, error = found
                for root in left, right, both:
                    error *= arb(1, root.error)
                values = [(square * error).sqrt() for square in squares]
                stretched = (vectors * balls.diagonal_matrix([x.sqrt() for x in squares])).mid()
                break
        if bits + extra >= enough:
            raise UndecidedError("the singular values could not be separated")
        extra *= 3
    with working_precision(enough):
        left_vectors = (both.inverse.transpose() * stretched).mid()
        return Spectrum(values, (right.factor * left_vectors).mid(), enough)


def _root(definite: Definite, goal: int, extra: int = _FIRST_EXTRA_BITS) -> _Root:
    while extra <= _MOST_EXTRA_BITS:
        with working_precision(goal + extra):
            matrix = definite()
        with working_precision(goal + extra + 64):
            identity = balls.identity(matrix.nrows())
            error = arb("inf")
            factor = balls.approximate_cholesky(matrix)
            if factor is not None:
                back = factor.solve(identity, nonstop=True)
                error = balls.norm_bound(balls.congruence(back, matrix) - identity)
                if error < arb(2) ** -goal:
                    condition = balls.norm_bound(factor) * balls.norm_bound(back)
                    return _Root(factor, back.mid(), error, 2 * balls.magnitude(condition))
            # Once the error is below 1, it tells how many bits are missing.
            extra += balls.magnitude(error) + goal + 16 if error < 1 else extra + goal
    raise UndecidedError("the singular values are too far apart to enclose")


def _diagonalized(root: _Root, goal: int) -> tuple[arb_mat, list[arb], arb] | None:
    """Eigenvectors, descending eigenvalues, and a ball around 1 that bounds their relative error.

    They belong to S = L'L. The eigenvalues of V' S V are those of S, up to factors within
    |V'V - I| of 1 (Ostrowski). It gives None if the working precision is too low.
    """
    from exactwfa.linalg.gramians.graded import right_singular_vectors  # which imports NumPy

    n = root.factor.nrows()
    matrix = root.factor.transpose() * root.factor
    vectors = right_singular_vectors(root.factor, root.inverse)
    for round_ in range(n + 4 * working_bits().bit_length() + goal // 16):
        progress.report(f"separating singular values: round {round_ + 1}")
        s = balls.congruence(vectors.transpose(), matrix)
        gram = vectors.transpose() * vectors
        squares = [x.mid() for x in balls.diagonal(s)]
        scaled = balls.scaled_on_both_sides([x.rsqrt() for x in squares], s)
        if not balls.norm_bound(scaled - scaled.mid()) < arb(2) ** -(goal + 4):
            return None
        errors = [balls.norm_bound(x - balls.identity(n)) for x in (scaled, gram)]
        if all(error < arb(2) ** -goal for error in errors):
            order = sorted(range(n), key=squares.__getitem__, reverse=True)
            vectors = arb_mat([[row[j] for j in order] for row in vectors.tolist()])
            return vectors, [squares[j] for j in order], arb(1, errors[0]) / arb(1, errors[1])
        vectors = (vectors * _improvement(s.mid().tolist(), gram.mid().tolist(), goal)).mid()
    return None


def _improvement(s: list[list[arb]], gram: list[list[arb]], goal: int) -> arb_mat:
    """One step towards a diagonal V' S V with V'V = I, after Ogita and Aishima.

    Newton's method parts the values that are far apart, and floating point each cluster of others.
    """
    import numpy as np
    from scipy.sparse.csgraph import connected_components

    n = len(s)
    negligible = arb(2) ** -(goal + 16)
    values = [(s[i][i] / gram[i][i]).mid() for i in range(n)]
    step = [[-x / 2 for x in row] for row in gram]
    is_close = np.zeros((n, n), bool)
    newton = {}
    for i in range(n):
        step[i][i] += 1.5
        for j in range(i):
            coupling = s[i][j] - (values[i] + values[j]) / 2 * gram[i][j]
            gap = values[j] - values[i]
            if abs(coupling) <= negligible * min(abs(values[i]), abs(values[j])):
                continue  # between equal values, turning would never end
            if abs(coupling) * 64 < abs(gap):
                newton[i, j] = coupling / gap
            else:
                is_close[i, j] = True
    count, cluster = connected_components(is_close, directed=False)
    for (i, j), angle in newton.items():
        if cluster[i] != cluster[j]:
            step[i][j] += angle
            step[j][i] -= angle
    if count == n:
        return arb_mat(step).mid()
    rotation = np.eye(n)
    for members in (np.flatnonzero(cluster == c) for c in range(count)):
        if len(members) > 1:
            shift = min(values[i] for i in members)
            block = arb_mat([[s[i][j] - shift * gram[i][j] for j in members] for i in members])
            scaled = balls.to_floats(block / balls.norm_bound(block))
            rotation[np.ix_(members, members)] = np.linalg.eigh(scaled)[1][:, ::-1]
    return arb_mat(step).mid() * arb_mat(rotation.tolist())
