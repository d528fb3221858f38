"""Decide exactly whether the powers of a rational matrix tend to zero."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, arb_mat, fmpq_poly

from exactwfa import progress
from exactwfa.arithmetic.number_fields import distinct_roots
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weights import ONE, ZERO, Scalar, binary_value, to_float
from exactwfa.errors import InputError, LimitError
from exactwfa.limits import MAX_SIGNED_CYCLE, require_at_most
from exactwfa.linalg import thresholds
from exactwfa.linalg.graph import reachable, strong_components
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.solving.geometric import geometric_sum

_POWER_BITS = 128, 512, 2048
_SQUARINGS = 24


def has_radius_below_one(matrix: Matrix) -> bool:
    """Whether every eigenvalue lies strictly inside the unit circle."""
    return _leaks_everywhere(matrix) or all(map(_block_converges, _rational_blocks(matrix)))


def _block_converges(block: Matrix) -> bool:
    verdict = _quick_verdict(block)
    return _has_roots_inside(block) if verdict is None else verdict


def plainly_has_radius_below_one(matrix: Matrix) -> bool:
    """A quick sufficient test."""
    return _leaks_everywhere(matrix) or all(map(_quick_verdict, _rational_blocks(matrix)))


def symbolic_cycles(matrix: Matrix) -> list[Matrix]:
    """The blocks that the tests above pass over: a sum of their powers is formal."""
    return [block for block in _irreducible_blocks(matrix) if block.field.has_parameters]


def _leaks_everywhere(matrix: Matrix) -> bool:
    """A sufficient test that builds no blocks: the matrix is triangular with a small diagonal, or
    no row of |M| adds up to more than 1 and each leads to one that adds up to less."""
    if matrix.is_full or not matrix.field.is_rational:
        return False
    rows = matrix.rows
    is_triangular = all(i <= min(row) for i, row in rows.items())
    if is_triangular and all(abs(row[i]) < ONE for i, row in rows.items() if i in row):
        return True
    n = matrix.shape[0]
    leaking = []
    for i in range(n):
        size = sum(map(abs, matrix.row(i).values()), ZERO)
        if size < ONE:
            leaking.append(i)
        elif size != ONE:
            return False
    return len(leaking) == n or len(reachable(matrix.T.rows, leaking)) == n


def _rational_blocks(matrix: Matrix) -> list[Matrix]:
    """Those without parameters. In a field with no limits, any cycle is refused."""
    blocks = _irreducible_blocks(matrix)
    if blocks:
        matrix.field.require_real("a sum over loops")
    return [block for block in blocks if block.field.is_rational]


def _irreducible_blocks(matrix: Matrix) -> list[Matrix]:
    """Diagonal blocks that hold all the nonzero eigenvalues."""
    components = map(positions, sorted(map(sorted, strong_components(matrix))))
    return [matrix.select(nodes, nodes) for nodes in components]


def _quick_verdict(block: Matrix) -> bool | None:
    """The radius is at most that of the absolute values, which is easier to bound."""
    sizes = block.map(abs)
    verdict = _verdict_of_vector(sizes, [ONE] * block.shape[0])
    is_sparse = block.shape[0] > thresholds.SMALL_CYCLE and not block.is_full
    if verdict is None and is_sparse:
        verdict = _verdict_of_vector(sizes, _near_perron_vector(sizes))
        verdict = _is_m_matrix(sizes) if verdict is None else verdict
    if verdict or (verdict is not None and sizes == block):
        return verdict
    return None if is_sparse else _verdict_of_powers(block)


def _verdict_of_vector(nonnegative: Matrix, x: Sequence[Scalar]) -> bool | None:
    """For an irreducible M >= 0 and any x > 0, the radius lies between the least and the
    largest (Mx)_i / x_i, and strictly so if they differ (Collatz and Wielandt)."""
    rows = nonnegative.rows.items()
    ratios = [sum([m * x[j] for j, m in row.items()]) / x[i] for i, row in rows]
    if min(ratios) >= 1:
        return False
    return True if max(ratios) <= 1 else None


def _near_perron_vector(nonnegative: Matrix) -> list[Scalar]:
    """By the power method in floating point. Any positive vector is sound."""
    import numpy as np

    down, across, entries = zip(*nonnegative.entries(), strict=True)
    rows = np.array(down)
    columns = np.array(across)
    weights = np.array([to_float(min(m, ONE * 2**100)) for m in entries])
    x = np.ones(nonnegative.shape[0])
    for _ in range(1000):
        image = np.bincount(rows, weights * x[columns], len(x))
        if (image < x).all() or (image > x).all():
            break
        x = np.maximum((x + image) / (x + image).max(), 2.0**-500)
    return list(map(binary_value, x.tolist()))


def _is_m_matrix(nonnegative: Matrix) -> bool:
    """For M >= 0, the radius is below 1 exactly if (I - M) x = 1 has a positive solution."""
    n = nonnegative.shape[0]
    try:
        solution = geometric_sum(nonnegative, Matrix.column([ONE] * n))
    except LimitError:
        raise
    except InputError:  # singular: 1 is an eigenvalue
        return False
    return all(solution[i, 0] > 0 for i in range(n))


def _verdict_of_powers(block: Matrix) -> bool | None:
    """Square in ball arithmetic, until a power has a norm below 1 or a trace of n or more.

    In a skewed basis, such as that of a canonical form, large entries cancel and need more bits.
    """
    for bits in _POWER_BITS:
        with working_precision(bits):
            power = arb_mat(block.dense)
            for _ in range(_SQUARINGS):
                norm_squared = sum((x * x for x in power.entries()), arb(0))
                if norm_squared < 1:
                    return True
                if abs(power.trace()) >= block.shape[0]:
                    return False
                if norm_squared.rel_accuracy_bits() < 1:
                    break
                power *= power
            else:
                return None  # the radius is very near 1, and more bits would not help
    return None


def _has_roots_inside(block: Matrix) -> bool:
    n = block.shape[0]
    if all(x > 0 for _, _, x in block.entries()):
        return _is_m_matrix(block)
    require_at_most(MAX_SIGNED_CYCLE, n, "states in a signed cycle to decide convergence")
    progress.report(f"locating the eigenvalues of a {n} x {n} matrix")
    polynomial = block.dense.charpoly()
    if polynomial.gcd(fmpq_poly(polynomial.coeffs()[::-1])).degree() > 0:
        return False  # z and 1/z are both roots, as they are for any root on the circle
    precision = 64
    while True:  # no root is on the circle, so enough precision puts each on one side
        with working_precision(precision):
            sizes = list(map(abs, distinct_roots(polynomial)))
            if all(size < 1 for size in sizes):
                return True
            if any(size > 1 for size in sizes):
                return False
        precision *= 4
