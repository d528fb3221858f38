"""The shortest linear recurrence of a list of terms."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from operator import mul

from flint import fmpz_mod_poly, fmpz_mod_poly_ctx

from exactwfa.arithmetic.weights import Scalar, weight_text
from exactwfa.automata.recurrences import companion
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, inside
from exactwfa.kernels.construct import to_row
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.export import flat_entries
from exactwfa.linalg.field import Field
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.prime_field import field_of
from exactwfa.linalg.solving.solve import solve
from exactwfa.realization.evidence import values_to_predict
from exactwfa.realization.residues import BadPrime, Residues
from exactwfa.types import ArrayLike, Floats, Row

_LEAST_CONFIRMED = 3
_PRIMES_TO_TRY = 3


@dataclass(frozen=True)
class Recurrence:
    """A linear recurrence that holds for all the given terms. No shorter one does.

    Attributes
    ----------
    automaton : WFA
        Its value on n copies of "a" is term n.
    coefficients, first_terms : tuple of weights
        As `from_recurrence` takes them.
    n_confirmed : int
        A recurrence of order k is fitted to 2k terms. This counts the others, which are the
        evidence.

    Examples
    --------
    >>> print(guess_recurrence([1, 2, 4, 8, 16]))
    u(n) = (2) u(n-1) for n >= 1, confirmed by 3 terms beyond the fit
    """

    automaton: WFA
    coefficients: Row
    first_terms: Row
    n_confirmed: int

    def __str__(self) -> str:
        terms = [f"({weight_text(c)}) u(n-{i})" for i, c in enumerate(self.coefficients, 1) if c]
        return (
            f"u(n) = {' + '.join(terms) or 0} for n >= {len(self.coefficients)}, "
            f"confirmed by {self.n_confirmed:,} terms beyond the fit"
        )


def guess_recurrence(
    terms: ArrayLike, *, floats: Floats = None, modulus: int | None = None
) -> Recurrence:
    """Find the shortest linear recurrence with constant coefficients that a list of terms obeys.

    Parameters
    ----------
    terms : array_like
        u(0), u(1), ..., exactly. Rounded terms obey no short recurrence.
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.
    modulus : int, optional
        A prime p, to take the terms modulo p. With 2, this finds the shortest shift register.

    Returns
    -------
    Recurrence

    Raises
    ------
    InputError
        If no recurrence is confirmed by at least three terms beyond its fit. Modulo p it takes
        so many that luck would match them at most once in a million times: 20 terms modulo 2.

    Examples
    --------
    >>> found = guess_recurrence([0, 1, 1, 2, 3, 5, 8, 13])
    >>> found.coefficients, found.n_confirmed
    ((Fraction(1, 1), Fraction(1, 1)), 4)
    """
    field = field_of(modulus)
    with inside("terms"):
        values = to_row(terms, None, field.converter(floats))
        field = field.narrowed_to(values)
    needed = values_to_predict(_LEAST_CONFIRMED, field)
    search = _in_prime_field if field.modulus else _by_way_of_primes
    found = search(values, field, (len(values) - needed) // 2)
    if found is None:
        raise InputError(
            f"there is no evidence for a recurrence in {len(values):,} terms: one of order k fits "
            f"almost any 2k terms, and none was confirmed by {needed} more; "
            "if the sequence has one, give more terms"
        )
    first = values[: len(found)]
    return Recurrence(
        WFA.from_representation(companion(found, first, "a", field)),
        tuple(map(field.to_weight, found)),
        tuple(map(field.to_weight, first)),
        len(values) - 2 * len(found),
    )


def _in_prime_field(values: list[Scalar], field: Field, max_order: int) -> list[Scalar] | None:
    """The coefficients are those of the minimal polynomial, and no system need be solved."""
    polynomial = _minimal_polynomial(values, Residues(field))
    order = polynomial.degree()
    if order > max_order:
        return None
    errors = polynomial.reverse() * polynomial.context()(list(map(int, values)))
    if any(errors[n] for n in range(order, len(values))):
        return None
    return [-field.from_integer(int(polynomial[k])) for k in reversed(range(order))]


def _by_way_of_primes(values: list[Scalar], field: Field, max_order: int) -> list[Scalar] | None:
    """A prime suggests the order."""
    residues = Residues(field)
    for _ in range(_PRIMES_TO_TRY):
        with suppress(BadPrime):
            order = _minimal_polynomial(values, residues).degree()
            found = _fitted(values, order) if order <= max_order else None
            if found is not None:
                return found
        residues.change_prime()
    return None


def _minimal_polynomial(values: list[Scalar], residues: Residues) -> fmpz_mod_poly:
    """By Berlekamp and Massey's algorithm."""
    ring = fmpz_mod_poly_ctx(residues.prime)
    integers = [int(residues(x)) for x in values]
    return ring.minpoly(integers) if any(integers) else ring.one()


def _fitted(values: list[Scalar], order: int) -> list[Scalar] | None:
    """Coefficients that hold for all the terms. A nonsingular minor rules out any lower order."""
    require_at_most(MAX_ENTRIES, order * order, "entries in a Hankel block")
    minor = Matrix.from_lists([values[i : i + order] for i in range(order)], order)
    try:
        weights = flat_entries(solve(minor, Matrix.column(values[order : 2 * order])))
    except InputError:  # the minor is singular
        return None
    later = range(2 * order, len(values))
    if all(sum(map(mul, weights, values[n - order : n])) == values[n] for n in later):
        return weights[::-1]
    return None
