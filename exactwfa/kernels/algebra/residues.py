"""The reduction of an automaton modulo a prime."""

from __future__ import annotations

from exactwfa.errors import InputError
from exactwfa.kernels.representation import Representation
from exactwfa.linalg.field import Field, join
from exactwfa.linalg.matrix import Matrix, common_field


def reduced(f: Representation, field: Field) -> Representation:
    """On the same states, with each weight taken into the field, and so each value too."""
    if f.field.modulus:
        join(f.field, field)
        return f
    advice = ": if all values are rational, first take canonical(), or minimize with --canonical"
    given = common_field([*f.parts, *f.conditions])
    given.require_rational("reduction modulo a prime", advice=advice)
    places = ["initial", *(f"transitions[{symbol!r}]" for symbol in f.alphabet), "final"]
    parts = zip(f.parts, places, strict=True)
    return f.with_parts(_reduced(part, field, place) for part, place in parts)


def _reduced(matrix: Matrix, field: Field, place: str) -> Matrix:
    try:
        return matrix.in_field(field)
    except InputError:
        i, j = min((i, j) for i, j, x in matrix.entries() if not field.from_integer(x.q))
        raise InputError(
            f"the weight {matrix[i, j]}, in row {i} and column {j} of {place}, has no value in "
            f"{field.name}; if all values are integers, first minimize with integers=True, "
            "or with --integers"
        ) from None
