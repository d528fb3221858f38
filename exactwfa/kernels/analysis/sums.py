"""Sums over all words, taken by length.

With M the sum of the transition matrices, the words of length k add up to initial * M^k * final.
"""

from __future__ import annotations

from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import DivergenceError, InputError
from exactwfa.kernels.algebra.linear import require_same_inputs, require_same_outputs
from exactwfa.kernels.algebra.pairings import hadamard
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.linalg import thresholds
from exactwfa.linalg.export import flat_entries
from exactwfa.linalg.field import join
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.contraction import contracted_sum
from exactwfa.linalg.solving.geometric import geometric_sum, geometric_sum_between
from exactwfa.linalg.solving.spectral_radius import (
    has_radius_below_one,
    plainly_has_radius_below_one,
)


def convergent(f: Representation) -> tuple[Representation, Matrix]:
    """An automaton for f whose M has spectral radius below 1, and that M.

    If any automaton for f has such an M, the minimal one does: its eigenvalues are among theirs.
    """
    require_rational(f, "a sum over all words", ", or use generating_function")
    ratio = f.transition_sum()
    if plainly_has_radius_below_one(ratio):
        return f, ratio
    f = trim(f)
    if not f.is_nonnegative:  # otherwise no paths cancel, and the radius is already the least
        f = minimize(f)
    ratio = f.transition_sum()
    if has_radius_below_one(ratio):
        return f, ratio
    raise DivergenceError(
        "the sum over all words diverges: in the minimal automaton, "
        "the sum of the transition matrices has an eigenvalue of modulus 1 or more"
    )


def total(f: Representation) -> Matrix:
    f, ratio = convergent(f)
    return geometric_sum_between(f.initial, ratio, f.final)


def prefix_version(f: Representation) -> Representation:
    """u -> the sum of f(uv) over all v."""
    f, ratio = convergent(f)
    return f._replace(final=geometric_sum(ratio, f.final))


def suffix_version(f: Representation) -> Representation:
    """v -> the sum of f(uv) over all u."""
    f, ratio = convergent(f)
    return f._replace(initial=geometric_sum(ratio.T, f.initial.T).T)


def by_length(f: Representation) -> Representation:
    """The function of one letter whose value on 0^k is the sum of f over the words of length k."""
    return f._replace(transitions={0: f.transition_sum()})


def expected_length(f: Representation) -> list[Scalar]:
    """The sum of |w| f(w) over the sum of f(w), for each output."""
    # A word has |w| + 1 prefixes.
    f, ratio = convergent(f)
    ahead = geometric_sum(ratio, f.final)
    twice = _summed_again(f.initial, ratio, ahead)
    masses = flat_entries(f.initial @ ahead)
    with_prefixes = flat_entries(twice)
    if not all(masses):
        raise InputError("there is no expected length: the values add up to 0")
    return [count / mass - 1 for count, mass in zip(with_prefixes, masses, strict=True)]


def _summed_again(initial: Matrix, ratio: Matrix, ahead: Matrix) -> Matrix:
    if ahead.bits <= thresholds.SHORT_WEIGHT:
        if ratio.is_full:
            return initial @ geometric_sum(ratio, ahead)
        contracted = contracted_sum(initial, ratio, ahead)
        if contracted is not None:
            return contracted
    # The expected visits are short in an n-gram model, and a second sum would be long.
    return geometric_sum(ratio.T, initial.T).T @ ahead


def inner_product(f: Representation, g: Representation) -> Scalar:
    """The sum of f(w) . g(w) over all words."""
    require_same_inputs(f, g)
    require_same_outputs(f, g)
    # The product of two complex automata may be rational, but its sum is no inner product.
    join(f.field, g.field).require_real("an inner product")
    product = trim(hadamard(_smaller(f), _smaller(g)))
    field = product.field
    summed = product.final @ Matrix.column([field.one] * f.n_outputs, field)
    return sum(flat_entries(total(_smaller(product._replace(final=summed)))))


def _smaller(f: Representation) -> Representation:
    """Minimizing a large sparse automaton would cost more than it saves, and fill it in."""
    return f if f.is_large_and_sparse else minimize(f)
