"""Automata with rational weights that stand in for those with other weights."""

from __future__ import annotations

from functools import partial
from itertools import count

from exactwfa.arithmetic.rational_functions import at_some_point
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.field import AlgebraicNumbers
from exactwfa.linalg.restriction import over_rationals, rational_coordinates


def in_rational_coordinates(f: Representation) -> Representation:
    """Over a number field Q(t) of degree d, each state and each output becomes d of them.

    Output j d + k is the coefficient of t^k in output j. A rational automaton stays as it is.
    """
    field = f.field
    if not isinstance(field, AlgebraicNumbers):
        return f
    entries = field.degree**2 * f.n_states * (len(f.alphabet) * f.n_states + f.n_outputs)
    require_at_most(MAX_ENTRIES, entries, "entries to write these weights over the rationals")
    others = [over_rationals(part, field) for part in f.parts[1:]]
    spread = f.with_parts([rational_coordinates(f.initial, field), *others])
    return spread._replace(value_axes=max(f.value_axes, 1))


def specialized(f: Representation) -> Representation:
    """With any values for the parameters at which no weight divides by zero."""
    for attempt in count():
        value_of = partial(at_some_point, attempt=attempt)
        try:
            return f.with_parts([part.map(value_of) for part in f.parts])
        except ZeroDivisionError:
            continue
    raise AssertionError("the attempts do not end")
