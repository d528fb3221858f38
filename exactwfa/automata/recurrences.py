"""Linear recurrences with constant coefficients, as functions of one letter."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from numbers import Integral
from typing import TYPE_CHECKING, cast

from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import Convert, Scalar, converter, to_weight
from exactwfa.automata.builders import field_for
from exactwfa.automata.closed_forms import closed_form_automaton, constant_form, read_closed_form
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, brief, inside
from exactwfa.kernels.algebra.linear import add
from exactwfa.kernels.algebra.residues import reduced
from exactwfa.kernels.analysis.parameters import parameters
from exactwfa.kernels.construct import from_entries, to_row
from exactwfa.kernels.reduction.minimize import minimize
from exactwfa.kernels.reduction.word_basis import canonical
from exactwfa.kernels.representation import Representation, require_scalar
from exactwfa.kernels.words import to_symbol
from exactwfa.limits import MAX_NORM_BITS, require_at_most
from exactwfa.linalg.field import Field
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.solving.solve import determinant, inverse
from exactwfa.types import ArrayLike, Floats, Symbol, WeightLike

if TYPE_CHECKING:
    from sympy import Expr

INDEX = "n"  # the name of the sympy symbol that numbers the terms


def from_recurrence(
    coefficients: ArrayLike,
    first_terms: ArrayLike,
    symbol: Symbol = "a",
    *,
    start: int = 0,
    forcing: WeightLike | WFA | None = None,
    floats: Floats = None,
    modulus: int | None = None,
) -> WFA:
    """The function whose value on j copies of a symbol is term start + j of a linear recurrence.

    Parameters
    ----------
    coefficients : array_like, k
        u(n) = coefficients[0] u(n - 1) + coefficients[1] u(n - 2) + ... + forcing, from
        n = start + k on. They may hold parameters, but not the index n.
    first_terms : array_like, k
        u(start), ..., u(start + k - 1).
    symbol : str or int
    start : int
        The index of the first term, which is the value on the empty word. It may be negative.
    forcing : weight, sympy expression or WFA, optional
        An expression is a sum of terms c * n**d * r**n, in a symbol named n. The numbers c and r
        may be algebraic, so that 2**(n/2) and cos(pi*n/3) are such sums. An automaton has one
        letter, and its value on n letters goes into u(n). Either way n is the true index, whatever
        `start` is. With no coefficients, u(n) is the forcing term itself.
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.
    modulus : int, optional
        A prime p, to take the terms modulo p. A forcing expression is worked out first, so
        n * (n + 1) / 2 has values modulo 2. A forcing automaton brings its own modulus.

    Returns
    -------
    WFA

    Raises
    ------
    InputError
        If a weight or the forcing term is not valid, or the sizes do not fit.

    Examples
    --------
    >>> from_recurrence([1, 1], [0, 1])("a" * 10)
    Fraction(55, 1)
    >>> from sympy.abc import n
    >>> from_recurrence([1], [0], forcing=n) == from_recurrence([], [], forcing=n * (n + 1) / 2)
    True
    >>> from_recurrence([1], [1], start=1, forcing=n).evaluate(["", "a", "aa"])
    [Fraction(1, 1), Fraction(3, 1), Fraction(6, 1)]
    """
    field = field_for(forcing, modulus)
    convert = field.converter(floats)
    symbol = to_symbol(symbol)
    if isinstance(start, bool) or not isinstance(start, Integral):
        raise InputError(f"start is an integer, not {brief(start)}")
    with inside("coefficients"):
        weights = to_row(coefficients, None, convert)
        _require_constant(weights)
    with inside("first_terms"):
        terms = to_row(first_terms, len(weights), convert)
    f = companion(weights, terms, symbol, field)
    if forcing is None:
        return WFA.from_representation(f)
    with inside("forcing"):
        g = _sequence(forcing, symbol, converter(floats), parameters(f))
        first = int(start) + len(weights)
        if first < 0 and isinstance(forcing, WFA):
            raise InputError(f"it is needed from n = {first} on, but an automaton starts at n = 0")
        if field.modulus and first >= 0:
            with suppress(InputError):  # so that far terms stay short
                g = reduced(g, field)
        ahead = _from_term(g, first)
        if field.modulus:
            ahead = _modulo(ahead, field)
    return WFA.from_representation(_forced(f, ahead, symbol))


def _require_constant(coefficients: list[Scalar]) -> None:
    if any(isinstance(x, RationalFunction) and INDEX in x.parameters() for x in coefficients):
        raise InputError(
            "n is the index of the terms, and an automaton needs coefficients that do not depend "
            "on it; if n is a constant, give it another name"
        )


def companion(
    weights: list[Scalar], terms: list[Scalar], symbol: Symbol, field: Field
) -> Representation:
    """State i holds the term that is i places ahead, and the last state applies the recurrence."""
    n = len(weights)
    arcs = [(i, i + 1, field.one) for i in range(n - 1)]
    arcs += [(n - 1, n - 1 - k, x) for k, x in enumerate(weights)]
    ends = [(i, 0, x) for i, x in enumerate(terms)]
    return from_entries(n, [(0, field.one)] if n else [], {symbol: arcs}, ends, field=field)


def _from_term(g: Representation, index: int) -> Representation:
    """j -> g(index + j), by squaring. A closed form extends to negative indices."""
    power = g.matrices[0]
    if index < 0:
        if not determinant(power):
            raise InputError(f"0**n has no value at n = {index}")
        power = inverse(power)
    initial = g.initial
    steps = abs(index)
    while steps > max(g.n_states, 1):  # fewer steps cost less than one squaring
        if steps % 2:
            initial = initial @ power
        bits = max((power.field.size(x) for _, _, x in power.entries()), default=0)
        require_at_most(MAX_NORM_BITS, 2 * bits, "bits in a term this far from n = 0")
        power = power @ power
        steps //= 2
    for _ in range(steps):
        initial = initial @ power
    return g._replace(initial=initial)


def _modulo(g: Representation, field: Field) -> Representation:
    """If all the terms have residues, then so have the coefficients of their shortest recurrence,
    by Gauss's lemma. Those and the first terms are the weights of the canonical form."""
    with suppress(InputError):
        return reduced(g, field)
    recurrence = canonical(minimize(g))
    with suppress(InputError):
        return reduced(recurrence, field)
    raise InputError(f"some of its terms have no value in {field.name}")


def _forced(f: Representation, g: Representation, symbol: Symbol) -> Representation:
    """The last of the k states of f also leads into g, which starts at the first forced term."""
    k = f.n_states
    if not k:
        return g
    both = add([f, g._replace(initial=Matrix.zeros(1, g.n_states, g.field))])
    step = both.transitions[symbol]
    entries = [(k - 1, k + j, x) for _, j, x in g.initial.entries()]
    leads = Matrix.from_entries(step.shape, entries, g.field)
    return both._replace(transitions={symbol: step + leads})


def _sequence(
    given: WeightLike | WFA, symbol: Symbol, convert: Convert, known: Iterable[str]
) -> Representation:
    if isinstance(given, WFA):
        g = given.representation
        require_scalar(g, "a forcing term")
        if len(g.alphabet) != 1:
            raise InputError(f"expected an automaton on one letter, not on {brief(g.alphabet)}")
        return g._replace(transitions={symbol: g.matrices[0]}, value_axes=0)
    variables = {str(x): x for x in getattr(given, "free_symbols", ())}
    if INDEX in variables and INDEX in known:
        raise InputError("n is the index here, so the first terms cannot hold it")
    if INDEX in variables:
        exact = with_exact_numbers(cast("Expr", given), convert)
        return closed_form_automaton(read_closed_form(exact, variables[INDEX], convert), symbol)
    unknown = sorted(set(variables).difference(known))
    if unknown:
        raise InputError(f"the index must be a sympy symbol named n, not {unknown[0]}")
    return closed_form_automaton(constant_form(convert(given)), symbol)


def with_exact_numbers(expression: Expr, convert: Convert) -> Expr:
    """Before sympy can calculate with its floats, and so round them."""
    import sympy

    floats = expression.atoms(sympy.Float)
    exact: Expr = expression.xreplace({x: sympy.Rational(to_weight(convert(x))) for x in floats})
    return exact
