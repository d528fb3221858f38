"""Symbolic weights: substitution, the condition for the generic rank, generating functions."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from flint import fmpq_mpoly_ctx, fmpz_mat, fmpz_mpoly

from exactwfa.arithmetic.rational_functions import RationalFunction, substituted
from exactwfa.arithmetic.weights import ZERO, Scalar, to_scalar, to_weight
from exactwfa.errors import DivergenceError, InputError, brief
from exactwfa.kernels.algebra.linear import components, inputs
from exactwfa.kernels.analysis.sums import by_length
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.reduction.word_basis import canonical, steps_to_states
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.closure.subspace import step_vectors
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import determinant
from exactwfa.linalg.solving.spectral_radius import has_radius_below_one, symbolic_cycles

if TYPE_CHECKING:
    from sympy import Expr


def symbolic_weights(f: Representation) -> list[RationalFunction]:
    parts = (part for part in (*f.parts, *f.conditions) if part.is_symbolic)
    return [x for part in parts for _, _, x in part.entries() if type(x) is RationalFunction]


def parameters(f: Representation) -> dict[str, RationalFunction]:
    found = {name: s for x in symbolic_weights(f) for name, s in x.parameters().items()}
    return {name: RationalFunction.variable(name, found[name]) for name in sorted(found)}


def substitute(f: Representation, values: Mapping[Any, object]) -> Representation:
    point = {str(name): to_scalar(value) for name, value in values.items()}
    known = parameters(f)
    unknown = sorted(set(point).difference(known))
    if unknown:
        raise InputError(f"there is no parameter {brief(unknown[0])}: there are {list(known)}")

    value_of = functools.partial(substituted, point=point)
    still_open = []
    for loop in f.conditions:
        special = loop.map(value_of)
        if not has_radius_below_one(special):
            raise DivergenceError(f"at these values, {_broken_condition(loop)}")
        still_open += symbolic_cycles(special)
    f = f._replace(conditions=()).with_conditions(still_open)
    return f.mapped(lambda part: part.map(value_of) if part.is_symbolic else part)


def _broken_condition(loop: Matrix) -> str:
    if loop.shape == (1, 1):
        return f"a star or an empty loop diverges: {loop[0, 0]} must lie strictly between -1 and 1"
    return "loops of empty transitions diverge: their matrix has an eigenvalue of modulus 1 or more"


def rank_condition(f: Representation, minimal: Representation) -> list[RationalFunction]:
    """Irreducible polynomials such that, where none vanishes, f is defined and keeps its rank.

    They divide a denominator of f or a largest nonsingular Hankel minor. The minor is a
    polynomial in the weights of f, and the rank never rises under a substitution.
    """
    minor: Scalar = f.field.one
    for side in (minimal, minimal.transposed()):
        minor *= determinant(step_vectors(side.initial, side.matrices, steps_to_states(side)))
    polynomials = [(x.denominator, x.symbols) for x in symbolic_weights(f)]
    if isinstance(minor, RationalFunction):
        polynomials.append((minor.numerator, minor.symbols))
    factors = (
        RationalFunction(factor, factor.context().constant(1), symbols)
        for polynomial, symbols in polynomials
        for factor in _irreducible_factors(polynomial)
    )
    return list(dict.fromkeys(factors))


def _irreducible_factors(polynomial: fmpz_mpoly) -> list[fmpz_mpoly]:
    """Over Q: python-flint 0.9 overflows when it sorts the factors of an integer polynomial."""
    ring = polynomial.context()
    rational = fmpq_mpoly_ctx.get(ring.names()).from_dict(polynomial.to_dict())
    factors = (factor.to_dict() for factor, _ in rational.factor()[1])
    return [ring.from_dict({powers: x.p for powers, x in terms.items()}) for terms in factors]


def generating_functions(f: Representation, variable: object) -> list[Scalar]:
    """For each input and output, the sum of f(w) z^|w| as a rational function.

    The weights are rational or symbolic.
    """
    z = _variable(f, variable)
    return [_polynomial(above, z) / _polynomial(below, z) for above, below in _quotients(f)]


def generating_expressions(f: Representation, variable: object) -> list[Expr]:
    """The same in sympy, and over any field."""
    import sympy

    field = f.field
    if field.is_rational or field.has_parameters:
        return [sympy.S.One * to_weight(x) for x in generating_functions(f, variable)]
    z = to_weight(_variable(f, variable))

    def polynomial(coefficients: list[Scalar]) -> Expr:
        terms = (field.to_weight(x) * z**k for k, x in enumerate(coefficients))
        total: Expr = sympy.Add(*terms)
        return total

    return [polynomial(above) / polynomial(below) for above, below in _quotients(f)]


def _variable(f: Representation, variable: object) -> Scalar:
    z: Scalar
    if isinstance(variable, str):
        z = RationalFunction.variable(variable)
    elif getattr(variable, "is_Symbol", False):
        z = to_scalar(variable)
    else:
        raise InputError(f"the variable is a name or a sympy Symbol, not {brief(variable)}")
    if str(z) in parameters(f):
        raise InputError(f"{z} is a parameter of the automaton: choose another variable")
    return z


def _quotients(f: Representation) -> list[tuple[list[Scalar], list[Scalar]]]:
    return [_quotient(g) for row in inputs(by_length(f)) for g in components(row)]


def _quotient(f: Representation) -> tuple[list[Scalar], list[Scalar]]:
    """The coefficients above and below the line.

    Times the polynomial of its recurrence, the series of n states ends before z^n.
    """
    zero = f.field.zero
    below = {0: f.field.one}
    if not f.is_acyclic:
        f = minimize(f)
        below = _recurrence(f)
    terms: list[Scalar] = []
    vector = f.initial
    while len(terms) < f.n_states and not vector.is_zero():
        terms.append((vector @ f.final)[0, 0])
        vector @= f.matrices[0]
    n = len(terms)
    above = [sum((x * terms[k - i] for i, x in below.items() if i <= k), zero) for k in range(n)]
    return above, [below.get(i, zero) for i in range(n + 1)]


def _recurrence(minimal: Representation) -> dict[int, Scalar]:
    """The coefficients of det(I - zM), by degree."""
    n = minimal.n_states
    [matrix] = minimal.matrices
    if matrix.is_full and matrix.field.is_rational and type(matrix.cleared[0]) is fmpz_mat:
        return dict(enumerate(matrix.dense.charpoly().coeffs()[::-1]))
    below = {0: minimal.field.one}
    if not minimal.field.has_parameters:  # on one letter, the canonical form is a companion matrix
        return below | {n - j: -x for j, x in canonical(minimal).matrices[0].row(n - 1).items()}
    partial = Matrix.zeros(n, n)  # Faddeev and LeVerrier's method never divides by a polynomial
    for k in range(1, n + 1):
        partial = matrix @ (partial + Matrix.identity(n).scaled(below[k - 1]))
        below[k] = -sum((partial[i, i] for i in range(n)), ZERO) / k
    return below


def _polynomial(coefficients: list[Scalar], z: Scalar) -> Scalar:
    value = ZERO
    for coefficient in reversed(coefficients):
        value = z * value + coefficient
    return value
