"""How many values a guess must predict before it counts as more than luck."""

from __future__ import annotations

from itertools import count

from exactwfa.linalg.field import Field

_ODDS_AGAINST_LUCK = 10**6


def values_to_predict(least: int, field: Field) -> int:
    """Modulo p, a random value is right one time in p, so a small field needs more than `least`."""
    p = field.modulus
    if p is None:
        return least
    return next(n for n in count(least) if p**n >= _ODDS_AGAINST_LUCK)
