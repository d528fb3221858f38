"""The l2 norm of a large automaton in which one word reaches few pairs of states.

So it is with the difference of two n-gram models. The entries of the Gramian on those pairs depend
only on each other, and so they solve a sparse system that is about as large as the automaton.
"""

from __future__ import annotations

from itertools import product

from flint import arb

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ONE, ZERO, Scalar
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_PRODUCT_ARCS
from exactwfa.linalg import thresholds
from exactwfa.linalg.balls import ball_sum
from exactwfa.linalg.graph import rows_by_source
from exactwfa.linalg.matrix import Entry, Matrix, Vector
from exactwfa.linalg.solving.enclosed_sums import EnclosedSum
from exactwfa.linalg.solving.geometric import bound_on_geometric_sum

_CANCELLED_BITS = 32, 256, 8192  # guesses at how many cancel, as between a model and its copy


def norm_on_pairs(f: Representation) -> Enclosure | None:
    """For a function that is not zero. None if the pairs are many, or convergence is not plain."""
    system = _on_pairs(f)
    if system is None:
        return None
    weights, ratio, right = system
    if bound_on_geometric_sum(ratio.map(abs), Matrix.column([ONE] * ratio.shape[0])) is None:
        return None
    gramian = EnclosedSum(ratio, right)
    exact = gramian.exact
    if exact is not None:
        return Enclosure.of(sum(x * exact[pair] for pair, x in weights.items())).sqrt()

    def root() -> arb:
        bits = working_bits()
        for cancelled in _CANCELLED_BITS:
            with working_precision(bits + cancelled):
                entries = gramian.balls()
                square = ball_sum(x * entries[pair] for pair, x in weights.items())
            if square.rel_accuracy_bits() >= bits - 32:
                break
        return square.nonnegative_part().sqrt()

    return Enclosure(root)


def _on_pairs(f: Representation) -> tuple[Vector, Matrix, Matrix] | None:
    """w, M and b on unordered pairs, such that the squared norm is w (I + M + M^2 + ...) b."""
    budget = min(thresholds.PAIRED_ARCS_PER_ARC * f.n_arcs, MAX_PRODUCT_ARCS)
    pairs: list[tuple[int, int]] = []
    numbers: dict[tuple[int, int], int] = {}
    arcs: list[Entry] = []

    def add_arcs(source: int, ours: Vector, theirs: Vector) -> bool:
        if len(arcs) + len(ours) * len(theirs) > budget:
            return False
        for (p, x), (q, y) in product(sorted(ours.items()), sorted(theirs.items())):
            pair = (p, q) if p <= q else (q, p)
            if pair not in numbers:
                numbers[pair] = len(pairs)
                pairs.append(pair)
            arcs.append((source, numbers[pair], x * y))
        return True

    if not all(add_arcs(0, row, row) for _, row in sorted(f.initial.rows.items())):
        return None
    weights = Matrix.from_entries((1, len(pairs)), arcs).row(0)
    arcs.clear()
    leaving = rows_by_source(f.matrices)
    for source, (i, j) in enumerate(pairs):  # the list grows
        ours = leaving.get(i, {})
        theirs = leaving.get(j, {})
        if not all(add_arcs(source, ours[a], theirs[a]) for a in ours if a in theirs):
            return None
    ends = [_dot(f.final.row(i), f.final.row(j)) for i, j in pairs]
    return weights, Matrix.from_entries((len(pairs), len(pairs)), arcs), Matrix.column(ends)


def _dot(left: Vector, right: Vector) -> Scalar:
    return sum((x * right[d] for d, x in left.items() if d in right), ZERO)
