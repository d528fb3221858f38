"""The l2 norm of a function, over all words or up to a length.

Its square is the trace of I X I', for the initial rows I and the Gramian X of the final columns.

Where floating point fails to guess X, as it does for a narrow filter in companion form, the guess
is made in a better basis or with longer numbers. A chain of loops needs no guess, since its Gramian
follows state by state.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from flint import arb, arb_mat, fmpq

from exactwfa import progress
from exactwfa.arithmetic.enclosure import FIRST_BITS, Enclosure, ball_of
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import ZERO
from exactwfa.errors import DivergenceError, UndecidedError
from exactwfa.kernels.algebra.pairings import hadamard
from exactwfa.kernels.analysis.paired_norms import norm_on_pairs
from exactwfa.kernels.analysis.sums import inner_product
from exactwfa.kernels.reduction.equivalence import first_nonzero_word
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.limits import (
    MAX_DISTANCE_STATES,
    MAX_DOUBLED_LENGTH,
    MAX_NORM_BITS,
    MAX_SUMMED_LENGTH,
    MAX_SUMMING_WORK,
    require_at_most,
)
from exactwfa.linalg import balls, thresholds
from exactwfa.linalg.gramians.cayley import discretized
from exactwfa.linalg.matrix import Matrix

if TYPE_CHECKING:
    from exactwfa.linalg.gramians.gramian import Gramian
    from exactwfa.linalg.gramians.substitution import Substituted

_CANCELLED_BITS = 128  # the first guess at how many cancel, as between a model and its rounded copy
_STEP_WORK = 10_000  # what one length costs at the least, with the longer numbers that it needs
_TAIL_DECAYS = 4096, 64  # a tail shrinks by about e^2 to this power; the first allows all digits
_NEGLIGIBLE_TAIL = fmpq(1, 2**FIRST_BITS)
_BITS_PER_DOUBLING = 16  # a first guess at how much a squaring widens the balls


def norm(f: Representation) -> Enclosure:
    """It raises DivergenceError if the norm is infinite."""
    require_rational(f, "a norm")
    if not (f.is_large_and_sparse and f.is_deterministic):  # for which exact_norm trims the product
        f = trim(f)
    is_too_large = f.n_states > MAX_DISTANCE_STATES
    branches = is_too_large and f.n_arcs > thresholds.BRANCHING_ARCS_PER_STATE * f.n_states
    if branches:
        found = _on_few_pairs(f)
        if found is not None:
            return found
    if f.is_large_and_sparse and (is_too_large or f.is_deterministic or f.is_acyclic):
        return exact_norm(f)
    return enclosed_norm(f)


def exact_norm(f: Representation, max_length: int | None = None) -> Enclosure:
    """From the automaton on pairs of states, which suits small or nearly deterministic ones."""
    if max_length is None:
        return Enclosure.of(inner_product(f, f)).sqrt()
    squares = hadamard(f, f)
    vector = squares.initial
    step = squares.transition_sum()
    square = ZERO
    for _ in range(max_length + 1):
        square += sum(x for _, _, x in (vector @ squares.final).entries())
        vector = vector @ step
        if vector.is_zero():
            break
    return Enclosure.of(square).sqrt()


def enclosed_norm(f: Representation, max_length: int | None = None) -> Enclosure:
    """A minimal automaton can have very long weights, so f is minimized only where it must be."""
    if max_length is None:
        found = _on_few_pairs(f)
        if found is not None:
            return found
    is_finite = f.is_acyclic
    is_of_middle_size = thresholds.MINIMIZED_NORM < f.n_states <= MAX_DISTANCE_STATES
    if not is_of_middle_size or (is_finite and f.is_large_and_sparse):
        f = minimize(f)
    require_at_most(MAX_DISTANCE_STATES, f.n_states, "states to sum squared values over")
    if is_finite and max_length is not None:
        max_length = min(max_length, f.n_states)  # no word of its support is as long as its rank
    first = first_nonzero_word(f)
    if first is None or (max_length is not None and len(first) > max_length):
        return Enclosure.of(0)
    if f.n_states <= thresholds.EXACT_NORM and (max_length or 0) <= thresholds.EXACT_NORM_LENGTH:
        return exact_norm(f, max_length)  # so that a tie can be decided
    if is_finite and _has_few_pairs_of_arcs(f):
        return exact_norm(f, max_length)
    if max_length is not None:
        return _up_to(f, max_length)
    try:
        return _over_all_words(f)
    except (DivergenceError, UndecidedError) as error:
        # Only for a minimal automaton does the function diverge when its Gramian does.
        minimal = minimize(f)
        if minimal.n_states < f.n_states:
            return enclosed_norm(minimal)
        is_small = f.n_states <= thresholds.MINIMIZED_NORM or _has_few_pairs_of_arcs(f)
        if type(error) is UndecidedError and is_small:
            return exact_norm(f)
        raise


def continuous_norm(f: Representation) -> Enclosure:
    """The root of the integral of the squares of initial exp(A t) final, for the one matrix A."""
    from exactwfa.linalg.gramians.gramian import continuous_in_floats  # which imports NumPy

    (a,) = f.matrices
    if f.n_states > thresholds.EXACT_NORM and first_nonzero_word(f) is not None:
        with suppress(DivergenceError):  # a part that grows may cancel
            found = continuous_in_floats(a, f.final)
            if found:
                return _root_of_trace(f.initial, found)
    return enclosed_norm(f.with_parts([f.initial, *discretized(a, f.final)]))


def _on_few_pairs(f: Representation) -> Enclosure | None:
    if not f.is_large_and_sparse or f.is_acyclic:
        return None
    if first_nonzero_word(f) is None:
        return Enclosure.of(0)
    return norm_on_pairs(trim(f))


def _has_few_pairs_of_arcs(f: Representation) -> bool:
    return sum(matrix.nnz**2 for matrix in f.matrices) <= thresholds.FEW_PAIRS_OF_ARCS


def _over_all_words(f: Representation) -> Enclosure:
    from exactwfa.linalg.gramians.gramian import gramian  # which imports NumPy

    return _root_of_trace(f.initial, gramian(f.matrices, f.final))


def _root_of_trace(initial: Matrix, of_outputs: Gramian | Substituted) -> Enclosure:
    def square(x: arb_mat) -> arb:
        return balls.congruence(arb_mat(initial.dense), x).trace()

    def root() -> arb:
        bits = working_bits()

        def is_sharp(x: arb_mat) -> bool:
            return bool(square(x).rel_accuracy_bits() >= bits - 32)

        for cancelled in _CANCELLED_BITS, 8 * _CANCELLED_BITS, 64 * _CANCELLED_BITS:
            with working_precision(bits + cancelled):
                enclosure = of_outputs.enclosure(is_sharp)
                found = square(enclosure)
                if is_sharp(enclosure):
                    break
        return found.nonnegative_part().sqrt()

    return Enclosure(root)


def _up_to(f: Representation, max_length: int) -> Enclosure:
    """By the cheapest method. It raises LimitError, before it sums, if none is within reach."""
    is_short = max_length <= thresholds.SHORT_LENGTH or f.is_acyclic
    if is_short or _stepping_work(f, max_length) <= thresholds.QUICK_SUM:
        return _root(lambda: _square_up_to(f, max_length))
    found = _without_tail(f, max_length)
    if found is not None:
        return found
    minimal = minimize(f)
    if minimal.n_states < f.n_states:  # a part that grows may have cancelled
        return enclosed_norm(minimal, max_length)
    what = "to sum over, for values that decay slowly or not at all"
    if _doubling_work(f, max_length) <= min(_stepping_work(f, max_length), MAX_SUMMING_WORK):
        require_at_most(MAX_DOUBLED_LENGTH, max_length, f"lengths {what}")
        return _root_by_doubling(f, max_length)
    require_at_most(MAX_SUMMED_LENGTH, max_length, f"lengths {what}")
    require_at_most(MAX_SUMMING_WORK, _stepping_work(f, max_length), f"products {what}")
    return _root(lambda: _square_up_to(f, max_length))


def _root(square: Callable[[], arb]) -> Enclosure:
    return Enclosure(lambda: square().nonnegative_part().sqrt())


def _stepping_work(f: Representation, max_length: int) -> int:
    return max_length * (len(f.matrices) * f.n_states**3 + _STEP_WORK)


def _doubling_work(f: Representation, max_length: int) -> int:
    size = f.n_states if len(f.matrices) == 1 else f.n_states**2
    return 4 * max_length.bit_length() * size**3


def _without_tail(f: Representation, max_length: int) -> Enclosure | None:
    """From the norm over all words, if the longer words are proven to add next to nothing."""
    length = min(max_length, MAX_DOUBLED_LENGTH)  # a longer tail is no larger
    try:
        whole = _over_all_words(f)
    except (DivergenceError, UndecidedError):
        return None
    for decay in _TAIL_DECAYS:
        if decay > length:  # r would be above 2, which few functions bear
            continue
        tail = _tail_bound(f, length, 1 + fmpq(decay, length))
        with working_precision(FIRST_BITS):
            if tail < ball_of(whole) * _NEGLIGIBLE_TAIL:
                return whole + Enclosure(partial(arb, 0, tail))
    return None


def _tail_bound(f: Representation, length: int, r: fmpq) -> arb:
    """With g(w) = r^|w| f(w) and r > 1, the longer words have a norm of at most |g| / r^length."""
    grown = f.with_parts([f.initial, *(a.scaled(r) for a in f.matrices), f.final])
    try:
        weighted = _over_all_words(grown)
    except (DivergenceError, UndecidedError):
        return arb("inf")
    with working_precision(FIRST_BITS):
        return (ball_of(weighted) / arb(r) ** length).upper()


def _root_by_doubling(f: Representation, max_length: int) -> Enclosure:
    def square() -> arb:
        widening = _BITS_PER_DOUBLING * max_length.bit_length()
        with working_precision(working_bits() + _CANCELLED_BITS + widening):
            found = _square_by_doubling(f, max_length + 1)
        require_at_most(MAX_NORM_BITS, balls.magnitude(found.upper()), "bits in the sum of squares")
        return found

    root = _root(square)
    with working_precision(FIRST_BITS):
        ball_of(root)  # so that a sum too large to hold is refused now
    return root


def _square_by_doubling(f: Representation, lengths: int) -> arb:
    """On one letter it sums Gram matrices, and otherwise vectors on the pairs of states."""
    if len(f.matrices) == 1:
        initial, step, final = (arb_mat(part.dense) for part in f.parts)
        gram = _sum_of_powers(step, final * final.transpose(), lengths, balls.congruence)
        return balls.congruence(initial, gram).trace()
    squares = hadamard(f, f)
    step = arb_mat(squares.transition_sum().dense)
    final = arb_mat(squares.final.dense)
    summed = _sum_of_powers(step, final, lengths, operator.mul)
    return balls.ball_sum((arb_mat(squares.initial.dense) * summed).entries())


def _sum_of_powers(
    step: arb_mat, start: arb_mat, count: int, apply: Callable[[arb_mat, arb_mat], arb_mat]
) -> arb_mat:
    """The sum of apply(step^j, start) over j < count, by the binary digits of count >= 1."""
    total = start
    power = step
    for digit in f"{count:b}"[1:]:
        progress.report("summing over words of twice the length")
        total = total + apply(power, total)
        power = power * power
        if digit == "1":
            total = start + apply(step, total)
            power = power * step
    return total


def _square_up_to(f: Representation, max_length: int) -> arb:
    """Carry the vectors of the words of one length while they are few, then their Gram matrix."""
    from exactwfa.linalg.gramians.gramian import congruence_sum

    # Values may cancel, and each product widens the balls by up to the norm of a matrix.
    norms = sum(balls.norm_bound(arb_mat(matrix.dense)) ** 2 for matrix in f.matrices) + arb(2)
    widening = min(int(max_length * float(norms.log()) * 1.5), 8 * working_bits())
    with working_precision(working_bits() + _CANCELLED_BITS + widening):
        initial, *matrices, final = (arb_mat(part.dense) for part in f.parts)
        vectors = initial
        gram = None
        square = arb(0)
        for length in range(max_length + 1):
            progress.report(f"summing over the words of length {length}")
            if gram is None:
                square += sum(x * x for x in (vectors * final).entries())
            else:
                square += balls.congruence(final.transpose(), gram).trace()
            if length == max_length or not matrices:
                break
            if gram is not None:
                gram = congruence_sum([matrix.transpose() for matrix in matrices], gram)
                continue
            vectors = arb_mat([row for matrix in matrices for row in (vectors * matrix).tolist()])
            if vectors.nrows() > f.n_states:
                gram = vectors.transpose() * vectors
        return square
