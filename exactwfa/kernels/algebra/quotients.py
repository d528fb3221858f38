"""Left and right quotients, by a word or by a whole function."""

from __future__ import annotations

from exactwfa.kernels.algebra.linear import components, inputs, stack, stack_inputs, with_symbols
from exactwfa.kernels.algebra.pairings import hadamard
from exactwfa.kernels.analysis.sums import total
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation, require_scalar
from exactwfa.kernels.words import Word, require_known
from exactwfa.linalg.blocks import vstack
from exactwfa.linalg.closure.chooser import row_space
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.geometric import geometric_sum_between


def left_quotient(f: Representation, by: Word | Representation) -> Representation:
    """w -> f(uw) for a word u, or the sum of g(u) f(uw) over all u for a function g."""
    if isinstance(by, Representation):
        require_scalar(by, "the divisor of a quotient")
        if f.is_matrix_valued:
            return stack_inputs([left_quotient(g, by) for g in inputs(f)])
        # Minimal, or a sum could diverge in states that f does not need.
        f = minimize(with_symbols(f, by.alphabet))
        features = f._replace(final=Matrix.identity(f.n_states, f.field), value_axes=1)
        f = f.with_conditions(by.conditions)
        return f._replace(initial=_summed(hadamard(by, features))) if f.n_states else f
    require_known([by], f.transitions)
    initial = f.initial
    for symbol in by:
        initial @= f.transitions[symbol]
    return f._replace(initial=initial)


def _summed(terms: Representation) -> Matrix:
    """The sum over all words, which needs no limit if only finitely many terms are nonzero."""
    field = terms.field
    if field.is_rational:
        return total(terms)
    terms = trim(terms)
    if not terms.is_acyclic:
        terms = minimize(terms)
        if not _has_finite_support(terms):
            field.require_rational("a quotient that is a sum of infinitely many terms")
    return geometric_sum_between(terms.initial, terms.transition_sum(), terms.final)


def _has_finite_support(minimal: Representation) -> bool:
    """The spaces that longer and longer words lead to shrink, and then stay as they are."""
    n = minimal.n_states
    basis = Matrix.identity(n, minimal.field)
    while basis.shape[0] and minimal.matrices:
        smaller = row_space(vstack([basis @ matrix for matrix in minimal.matrices], n)).basis
        if smaller.shape == basis.shape:
            return False
        basis = smaller
    return True


def right_quotient(f: Representation, by: Word | Representation) -> Representation:
    """w -> f(wv) for a word v, or the sum of f(wv) g(v) over all v for a function g."""
    if not isinstance(by, Representation):
        return left_quotient(f.transposed(), by[::-1]).transposed()
    require_scalar(by, "the divisor of a quotient")  # its transpose would hide its outputs
    if f.is_matrix_valued:
        return stack_inputs([right_quotient(g, by) for g in inputs(f)])
    if f.n_outputs > 1:
        return stack([right_quotient(g, by) for g in components(f)])
    return left_quotient(f.transposed(), by.transposed()).transposed()
