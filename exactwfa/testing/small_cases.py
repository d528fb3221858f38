"""All automata, distributions and words of a given size, each once."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, count, product
from typing import NamedTuple

from exactwfa.automata.wfa import WFA
from exactwfa.kernels.words import Symbol, Word

# A finite field has few functions and many automata for each, so the listing ends with the first
# size at which so many of them were passed over.
_MOST_PASSED_OVER = 1_000


class _Shape(NamedTuple):
    """The places of the nonzero weights of an automaton."""

    n_states: int
    initial: range
    arcs: tuple[tuple[int, Symbol, int], ...]
    final: tuple[tuple[int, int], ...]  # a state and an output


def automata_by_size(
    alphabet: Sequence[Symbol], max_states: int, n_outputs: int | None, modulus: int | None = None
) -> Iterator[Iterator[WFA]]:
    """For the sizes 0, 1, ...: a minimal automaton for each function that no smaller one computes.

    The size of an automaton is the sum of the sizes of its weights. With a modulus, the sizes end.
    """
    seen: set[WFA] = set()
    passed_over: Counter[int] = Counter()

    def is_new(f: WFA) -> bool:
        if f.rank() < f.n_states or f in seen:
            return False
        seen.add(f)
        return True

    def of_size(size: int) -> Iterator[WFA]:
        # A nonzero function needs an initial and a final weight.
        for places in range(2, size + 1):
            weight_lists = list(_weight_lists(places, size, modulus))
            if not weight_lists:
                continue
            for shape in _shapes(places, alphabet, max_states, n_outputs or 1):
                for weights in weight_lists:
                    f = _filled(shape, weights, alphabet, n_outputs, modulus)
                    if is_new(f):
                        yield f
                    else:
                        passed_over[size] += 1

    yield iter([WFA.zero(alphabet, n_outputs, modulus=modulus)])
    if modulus is None:
        yield from map(of_size, count(1))
        return
    most_places = max_states * (1 + len(alphabet) * max_states + (n_outputs or 1))
    for size in range(1, most_places * (modulus // 2 + modulus % 2) + 1):
        yield of_size(size)
        if passed_over[size] > _MOST_PASSED_OVER:
            return


def distributions_by_size(outcomes: Sequence[Word]) -> Iterator[Iterator[dict[Word, Fraction]]]:
    """The size of a distribution is the least common denominator of its probabilities."""

    def of_size(size: int) -> Iterator[dict[Word, Fraction]]:
        for counts in _compositions(size, len(outcomes)):
            if math.gcd(*counts) == 1:
                yield {w: Fraction(x, size) for w, x in zip(outcomes, counts, strict=True) if x}

    return map(of_size, count())


def words_by_size(alphabet: Sequence[Symbol]) -> Iterator[Iterator[Word]]:
    """The size of a word is its length."""
    return (product(alphabet, repeat=length) for length in count())


def _compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    """The ways to write the total as a sum of so many whole numbers from 0."""
    if parts == 1:
        yield (total,)
        return
    for first in range(total, -1, -1):
        yield from ((first, *rest) for rest in _compositions(total - first, parts - 1))


@cache
def _weights(size: int, modulus: int | None) -> list[Fraction]:
    """The size of p/q is |p| + q - 1, and one more if it is negative. A residue has the least size
    of an integer that stands for it."""
    if modulus is not None:
        integers = [x for x in (1 - size, size) if x and -modulus < 2 * x - 1 <= modulus]
        return list(map(Fraction, integers))

    def positive(size: int) -> list[Fraction]:
        pairs = ((size + 1 - q, q) for q in range(1, size + 1))
        return [Fraction(p, q) for p, q in pairs if math.gcd(p, q) == 1]

    return [*(-x for x in positive(size - 1)), *positive(size)]


def _weight_lists(length: int, size: int, modulus: int | None) -> Iterator[tuple[Fraction, ...]]:
    for extras in _compositions(size - length, length):
        yield from product(*(_weights(1 + extra, modulus) for extra in extras))


def _shapes(
    places: int, alphabet: Sequence[Symbol], max_states: int, n_outputs: int
) -> Iterator[_Shape]:
    """Every trim shape with so many nonzero weights, in at least one numbering of its states."""
    for n in range(1, min(places, max_states + 1)):
        states = range(n)
        ends = list(product(states, range(n_outputs)))
        for n_initial, n_final in product(range(1, n + 1), range(1, places - n + 1)):
            # Each state takes one place: its initial weight, or the arc that first reaches it.
            for arcs in _accessible_arcs(n, n_initial, places - n - n_final, alphabet):
                for final in combinations(ends, n_final):
                    if _all_lead_to({i for i, _ in final}, arcs, n):
                        yield _Shape(n, range(n_initial), arcs, final)


def _accessible_arcs(
    n: int, n_initial: int, n_extra: int, alphabet: Sequence[Symbol]
) -> Iterator[tuple[tuple[int, Symbol, int], ...]]:
    """One arc into each later state, in the order of a breadth-first search, and so many more."""
    all_arcs = list(product(range(n), alphabet, range(n)))
    choices = ([arc for arc in all_arcs if arc[0] < j == arc[2]] for j in range(n_initial, n))
    for tree in product(*choices):
        # Any other order is the same tree with its states numbered differently.
        if list(tree) == sorted(tree, key=all_arcs.index):
            others = [arc for arc in all_arcs if arc not in tree]
            yield from (tree + extra for extra in combinations(others, n_extra))


def _all_lead_to(states: set[int], arcs: Sequence[tuple[int, Symbol, int]], n: int) -> bool:
    while True:
        sources = {i for i, _, j in arcs if j in states}
        if sources <= states:
            return len(states) == n
        states = states | sources


def _filled(
    shape: _Shape,
    weights: Sequence[Fraction],
    alphabet: Sequence[Symbol],
    n_outputs: int | None,
    modulus: int | None,
) -> WFA:
    unused = iter(weights)
    final = [[Fraction(0)] * (n_outputs or 1) for _ in range(shape.n_states)]
    for i, output in shape.final:
        final[i][output] = next(unused)
    arcs = [(*arc, next(unused)) for arc in shape.arcs]
    initial = dict(zip(shape.initial, unused, strict=True))
    ends = {i: row if n_outputs else row[0] for i, row in enumerate(final)}
    return WFA.from_arcs(initial, arcs, ends, alphabet, modulus=modulus)
