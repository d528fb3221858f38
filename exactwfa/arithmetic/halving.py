"""Sums and products of many terms that grow: from left to right, they would take quadratic time."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeVar

Term = TypeVar("Term")


def by_halves(operation: Callable[[Term, Term], Term], terms: Sequence[Term], run: int = 2) -> Term:
    """For an associative operation and at least one term. Cheap terms can go in longer runs."""
    while len(terms) > run:
        terms = [reduce(operation, terms[i : i + run]) for i in range(0, len(terms), run)]
    return reduce(operation, terms)
