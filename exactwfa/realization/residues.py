"""Exact values modulo a large prime, where a search is cheap. What it finds is checked exactly."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import count

from flint import fmpq, fmpz, nmod

from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import Scalar


class BadPrime(Exception):
    """The prime divides a denominator or a determinant."""


def primes() -> Iterator[int]:
    return (p for p in count(2**61 - 1, -2) if fmpz(p).is_prime())


def residue(x: Scalar, prime: int) -> nmod:
    """A parameter takes a value that depends on its name and on the prime."""
    if isinstance(x, RationalFunction):
        point = {name: random.Random(f"{name} {prime}").randrange(prime) for name in x.symbols}
        x = x.substitute({name: fmpq(value) for name, value in point.items()})
    if not x.q % prime:
        raise BadPrime
    return nmod(x.p, prime) / nmod(x.q, prime)
