"""Decide exactly whether the powers of a rational matrix tend to zero."""

from __future__ import annotations

from flint import arb_mat, ctx, fmpq_poly

from exactwfa import progress
from exactwfa.errors import InputError, LimitError
from exactwfa.limits import require_at_most
from exactwfa.linalg.graph import strong_components
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.linalg.solve import geometric_sum
from exactwfa.linalg.weights import ONE

_MAX_CHARPOLY = 2_000


def has_radius_below_one(matrix: Matrix) -> bool:
    """Whether every eigenvalue lies strictly inside the unit circle."""
    return all(
        _is_contracting(block) or _has_roots_inside(block) for block in _cyclic_blocks(matrix)
    )


def plainly_has_radius_below_one(matrix: Matrix) -> bool:
    """A quick sufficient test."""
    return all(map(_is_contracting, _cyclic_blocks(matrix)))


def _cyclic_blocks(matrix: Matrix) -> list[Matrix]:
    """Irreducible diagonal blocks that hold all the nonzero eigenvalues."""
    blocks = (matrix.select(nodes, nodes) for nodes in map(positions, strong_components(matrix)))
    return [block for block in blocks if not block.is_symbolic]  # a symbolic sum is formal


def _is_contracting(block: Matrix) -> bool:
    """Sufficient, and for a sparse nonnegative block necessary too."""
    sizes = block.map(abs)
    sums = [sum(row.values()) for row in sizes.rows.values()]
    if max(sums) <= 1 and min(sums) < 1:  # substochastic, irreducible, and it leaks
        return True
    if block.is_full or block.shape[0] <= 64:
        return _has_small_power(block)
    return _is_m_matrix(sizes)


def _is_m_matrix(nonnegative: Matrix) -> bool:
    """For M >= 0, the radius is below 1 exactly if (I - M) x = 1 has a positive solution."""
    n = nonnegative.shape[0]
    try:
        solution = geometric_sum(nonnegative, Matrix.from_lists([[ONE]] * n, 1))
    except LimitError:
        raise
    except InputError:  # singular: 1 is an eigenvalue
        return False
    return all(solution[i, 0] > 0 for i in range(n))


def _has_small_power(block: Matrix) -> bool:
    """Look for a power of norm below 1, by squaring in ball arithmetic."""
    with ctx.workprec(128):
        power = arb_mat(block.dense)
        for _ in range(24):
            norm_squared = sum(x * x for x in power.entries())
            if norm_squared < 1:
                return True
            if not norm_squared < 10**60:
                break
            power *= power
    return False


def _has_roots_inside(block: Matrix) -> bool:
    n = block.shape[0]
    if all(x > 0 for _, _, x in block.entries()):
        return _is_m_matrix(block)
    require_at_most(_MAX_CHARPOLY, n, "states in a cycle with signed weights to decide convergence")
    progress.report(f"locating the eigenvalues of a {n} x {n} matrix")
    polynomial = block.dense.charpoly()
    if polynomial.gcd(fmpq_poly(polynomial.coeffs()[::-1])).degree() > 0:
        return False  # z and 1/z are both roots, as they are for any root on the circle
    precision = 64
    while True:  # no root is on the circle, so enough precision puts each on one side
        with ctx.workprec(precision):
            sizes = [abs(root) for root, _ in polynomial.complex_roots()]
            if all(size < 1 for size in sizes):
                return True
            if any(size > 1 for size in sizes):
                return False
        precision *= 4
