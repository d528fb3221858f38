"""The l2 distance between two functions, over all words at once, as a proven enclosure.

For the difference (a, A_x, F), let T(X) be the sum of A_x X A_x'. The squared distance is a X a',
where X = F F' + T(X). Floating point finds X, and ball arithmetic proves how near it is.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from flint import arb, arb_mat, fmpq

from exactwfa import progress
from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ZERO
from exactwfa.automata.arrays import as_pair
from exactwfa.errors import DivergenceError, UndecidedError, to_count
from exactwfa.kernels.algebra.linear import change_basis, subtract
from exactwfa.kernels.algebra.pairings import hadamard
from exactwfa.kernels.analysis.sums import inner_product
from exactwfa.kernels.reduction.equivalence import first_nonzero_word
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.limits import MAX_DISTANCE_STATES, require_at_most
from exactwfa.linalg.blocks import matrix_sum
from exactwfa.linalg.export import float_array
from exactwfa.linalg.graph import strong_components
from exactwfa.linalg.matrix import Matrix
from exactwfa.types import ModelLike

_MAX_EXACT_STATES, _PLAIN_STATES = 16, 3
_USUAL_EXPONENT = 64
_LARGEST_EXPONENT = 200  # the squares of larger weights could overflow in a norm


def l2_distance(f: ModelLike, g: ModelLike, *, max_length: int | None = None) -> Enclosure:
    """The root of the sum of |f(w) - g(w)|^2 over all words.

    Parameters
    ----------
    f, g : WFA, or float arrays (initial, transitions, final)
        They may be in any basis, and of different sizes.
    max_length : int, optional
        Sum only over the words up to this length.

    Returns
    -------
    Enclosure
        It is infinite where the sum is proved to diverge.

    Raises
    ------
    UndecidedError
        If the sum can be neither enclosed nor proved to diverge.

    Examples
    --------
    >>> from exactwfa import WFA
    >>> l2_distance(WFA.from_expression("<3>a"), WFA.from_expression("<4>b"))
    Enclosure(5)
    """
    left, right = as_pair(f, g)
    difference = subtract(left.representation, right.representation)
    require_rational(difference, "a distance")
    max_length = None if max_length is None else to_count(max_length, "a length")
    sizes = matrix_sum([m.map(abs) for m in difference.matrices], (difference.n_states,) * 2)
    is_finite = not strong_components(sizes)
    is_lexicon = is_finite and difference.is_large_and_sparse
    if (
        is_lexicon
        and left.representation.is_deterministic
        and right.representation.is_deterministic
    ):
        return _exactly(difference, max_length)
    difference = minimize(difference)
    if is_finite and (max_length is None or max_length > difference.n_states):
        max_length = difference.n_states  # no word of its support is as long as its rank
    require_at_most(
        MAX_DISTANCE_STATES, difference.n_states, "states in the difference of two functions"
    )
    first = first_nonzero_word(difference)
    if first is None or (max_length is not None and len(first) > max_length):
        return Enclosure.of(0)
    if difference.n_states <= _PLAIN_STATES and (max_length or 0) <= 100:
        return _exactly(difference, max_length)  # so that a tie can be decided
    if max_length is not None:
        return Enclosure(lambda: _square_up_to(difference, max_length).nonnegative_part().sqrt())
    return _over_all_words(difference)


def _square_up_to(d: Representation, max_length: int) -> Any:
    """Carry the vectors of the words of one length while they are few, then their Gram matrix."""
    # The two functions cancel, and each product widens the balls by up to the norm of a matrix.
    norms = sum(_frobenius(arb_mat(matrix.dense)) ** 2 for matrix in d.matrices) + arb(2)
    widening = min(int(max_length * float(norms.log()) * 1.5), 8 * working_bits())
    with working_precision(working_bits() + 128 + widening):
        initial, *matrices, final = (arb_mat(part.dense) for part in d.parts)
        vectors, gram, square = initial, None, arb(0)
        for length in range(max_length + 1):
            progress.report(f"summing over the words of length {length}")
            if gram is None:
                square += sum(x * x for x in (vectors * final).entries())
            else:
                square += (final.transpose() * gram * final).trace()
            if length == max_length or not matrices:
                break
            if gram is not None:
                gram = _spread([matrix.transpose() for matrix in matrices], gram)
                continue
            vectors = arb_mat([row for matrix in matrices for row in (vectors * matrix).tolist()])
            if vectors.nrows() > d.n_states:
                gram = vectors.transpose() * vectors
        return square


def _spread(matrices: list[Any], x: Any) -> Any:
    """T(x)."""
    return sum((a * x * a.transpose() for a in matrices), arb_mat(x.nrows(), x.nrows()))


def _over_all_words(d: Representation) -> Enclosure:
    """For a minimal d, the sum converges exactly if T has a spectral radius below 1."""
    if _has_large_trace(d):
        return Enclosure.of(math.inf)
    for scaled in _scalings(d):
        if (distance := _by_floating_point(scaled)) is not None:
            return distance
    if d.n_states > _MAX_EXACT_STATES:
        raise UndecidedError(
            "the sum over all words diverges, or is too ill conditioned to enclose: "
            "give max_length to sum up to a length"
        )
    return _exactly(d, None)


def _by_floating_point(d: Representation) -> Enclosure | None:
    """A symmetric Y with Y - T(Y) > I/2 decides.

    If Y >= 0, then I + T(I) + ... <= 2Y, which bounds the effect of a residual.
    If not, T has radius 1 or more, and since d is minimal the sum diverges.
    """
    import numpy as np

    equation = _Equation(d)
    with working_precision(192), np.errstate(all="ignore"):
        values, vectors = np.linalg.eigh(equation.solved(np.eye(d.n_states)))
        signs = arb_mat(np.diag(np.sign(values)).tolist())
        factor = arb_mat((vectors * np.sqrt(abs(values))).tolist())
        y = factor * signs * factor.transpose()
        if _frobenius(equation.residual(y, arb_mat(d.n_states, d.n_states, 1))) < 0.5:
            if values[0] >= 0:
                return Enclosure(lambda: equation.enclosed_square(y).nonnegative_part().sqrt())
            direction = arb_mat([vectors[:, 0].tolist()])
            if (direction * y * direction.transpose())[0, 0] < 0:
                return Enclosure.of(math.inf)
    return None


def _has_large_trace(d: Representation) -> bool:
    """The trace of T is the sum of the squared traces of the A_x, and T has n^2 eigenvalues."""
    states = range(d.n_states)
    return bool(sum(sum(a[i, i] for i in states) ** 2 for a in d.matrices) >= d.n_states**2)


def _exactly(d: Representation, max_length: int | None) -> Enclosure:
    if max_length is not None:
        squares = hadamard(d, d)
        vector, step, square = squares.initial, squares.any_symbol(), ZERO
        for _ in range(max_length + 1):
            square += sum((vector @ squares.final).row(0).values())
            if (vector := vector @ step).is_zero():
                break
        return Enclosure.of(square).sqrt()
    try:
        return Enclosure.of(inner_product(d, d)).sqrt()
    except DivergenceError:
        return Enclosure.of(math.inf)


def _scalings(d: Representation) -> Iterator[Representation]:
    """d with its states scaled by powers of two, so that floating point can cope with it."""
    exponents = [floor_log2(abs(x)) for matrix in d.matrices for _, _, x in matrix.entries()]
    if any(abs(exponent) > _USUAL_EXPONENT for exponent in exponents):
        leveled = _scaled(d, _heaviest_paths(d))
        if _log_sizes(leveled.matrices).max() < _LARGEST_EXPONENT:
            yield _balanced(leveled)
    if max(exponents, default=0) < _LARGEST_EXPONENT:
        yield _balanced(d)


def _balanced(d: Representation) -> Representation:
    import numpy as np
    from scipy.linalg import matrix_balance

    sizes = sum((abs(float_array(m)) for m in d.matrices), np.zeros((d.n_states, d.n_states)))
    with np.errstate(invalid="ignore"):  # SciPy casts the scales to integers that it never uses
        _, (scales, _) = matrix_balance(sizes, permute=False, separate=True)
    return _scaled(d, np.log2(scales)) if min(scales) * 64 < max(scales) else d


def _heaviest_paths(d: Representation) -> Any:
    """For each state, log2 of the heaviest path to an output, less the growth around cycles."""
    import numpy as np

    n, logs = d.n_states, _log_sizes(d.matrices)
    by_length = [np.zeros(n)]
    for _ in range(n):
        by_length.append((logs + by_length[-1]).max(axis=1))
    with np.errstate(invalid="ignore"):  # Karp's formula for the largest mean of a cycle
        means = np.fmin.reduce([(by_length[n] - by_length[k]) / (n - k) for k in range(n)])
    growth, heaviest = means.max(initial=0), _log_sizes([d.final]).max(axis=1)
    for _ in range(n):
        heaviest = np.maximum(heaviest, (logs - growth + heaviest).max(axis=1))
    return heaviest


def _log_sizes(matrices: list[Matrix]) -> Any:
    """Roughly log2 of the largest entry at each place."""
    import numpy as np

    logs = np.full(matrices[0].shape, -np.inf)
    for matrix in matrices:
        for i, j, x in matrix.entries():
            logs[i, j] = max(logs[i, j], floor_log2(abs(x)))
    return logs


def _scaled(d: Representation, exponents: Any) -> Representation:
    scales = [(i, i, fmpq(2) ** round(x)) for i, x in enumerate(exponents.tolist())]
    return change_basis(d, Matrix.from_entries((d.n_states, d.n_states), scales))


class _Equation:
    """X = C + T(X), solved in floating point and refined against residuals in balls."""

    def __init__(self, d: Representation) -> None:
        self._d, self._floats = d, [float_array(matrix) for matrix in d.matrices]

    def solved(self, constant: Any) -> Any:
        import numpy as np
        from scipy.sparse.linalg import LinearOperator, gmres

        n = len(constant)

        def apply(flat: Any) -> Any:
            x = flat.reshape(n, n)
            return (x - sum(a @ x @ a.T for a in self._floats)).ravel()

        operator = LinearOperator((n * n, n * n), apply, dtype=float)
        flat, _ = gmres(operator, constant.ravel(), rtol=1e-13, restart=100, maxiter=6)
        x = np.nan_to_num(flat.reshape(n, n), posinf=0, neginf=0)
        return (x + x.T) / 2

    def residual(self, x: Any, constant: Any) -> Any:
        return constant + _spread([arb_mat(matrix.dense) for matrix in self._d.matrices], x) - x

    def enclosed_square(self, y: Any) -> Any:
        import numpy as np

        goal, last = working_bits() - 24, None
        solution = arb_mat(self._d.n_states, self._d.n_states)
        with working_precision(working_bits() + 192):
            initial, final = arb_mat(self._d.initial.dense), arb_mat(self._d.final.dense)
            gain = 2 * (initial * y * initial.transpose())[0, 0]
            while True:
                residual = self.residual(solution, final * final.transpose())
                size = _frobenius(residual).upper()
                square = (initial * solution * initial.transpose())[0, 0]
                square += arb(0, (gain * size).upper())
                is_stuck = last is not None and not size * 16 < last
                if square.rel_accuracy_bits() > goal or is_stuck or size.is_zero():
                    return square
                progress.report(f"refining the distance: {max(0, square.rel_accuracy_bits())} bits")
                scaled = np.array([float(x) for x in (residual / size).entries()])
                step = self.solved(scaled.reshape(residual.nrows(), -1))
                solution, last = (solution + arb_mat(step.tolist()) * size).mid(), size


def _frobenius(matrix: Any) -> Any:
    return sum((x * x for x in matrix.entries()), arb(0)).nonnegative_part().sqrt()
