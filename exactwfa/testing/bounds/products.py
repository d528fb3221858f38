"""The kernel of the oracle: many products of matrices, with the vector at every position.

A path is a sequence of numbers of matrices, and its value is the top left entry of their product.
So the first matrix of a path holds the initial vector, and the last one the final vector.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import cached_property, reduce

import numpy as np

from exactwfa.testing.bounds.factors import Factors
from exactwfa.testing.bounds.scaled import Flags, Indices, Scaled

_MOST_ENTRIES = 1_000_000  # of the vectors held at once
_BLOCK_ENTRIES = 100_000  # stay in the processor's cache
_MOST_BANDS = 3  # of each side, beyond which an exponent for each term is cheaper


class Products:
    """Paths, with the tree of their distinct prefixes so that shared work is done once.

    `steps` lists the paths one after another, and a position is an index into it. Node 0 of the
    tree is the empty prefix. Any other node extends its `parent` by its `factor`.
    """

    def __init__(self, factors: Factors, steps: Indices, lengths: Indices) -> None:
        self.factors, self.steps, self.lengths = factors, steps, lengths
        self.starts = np.cumsum(lengths) - lengths
        self.node_at = np.zeros_like(steps)  # the prefix that ends with each position
        self.levels: list[slice] = []  # the nodes of each depth from 1 up
        places = self.starts[np.argsort(-lengths, kind="stable")]
        still_going = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        nodes, keys, total = np.zeros_like(places), [np.zeros(1, np.intp)], 1
        for depth, count in enumerate(still_going.tolist()):
            here = places[:count] + depth
            distinct = key = nodes[:count] * factors.count + steps[here]
            if count > 1:
                distinct = np.unique(key)
            self.node_at[here] = nodes = total + distinct.searchsorted(key)
            self.levels.append(slice(total, total + len(distinct)))
            total += len(distinct)
            keys.append(distinct)
        self.parent, self.factor = np.divmod(np.concatenate(keys), factors.count)
        self.ends = self.node_at[self.starts + lengths - 1]

    def walk(self, first: float, step: Callable[[Scaled, slice], Scaled]) -> Scaled:
        """A row for each node: (first, 0, ...) at the root, then `step(parents' rows, level)`."""
        rows = Scaled.zeros(len(self.parent), self.factors.size)
        rows[0, 0] = Scaled.of(first)
        for level in self.levels:
            rows[level] = step(rows[self.parent[level]], level)
        return rows

    @cached_property
    def vectors(self) -> Scaled:
        """The forward vector at each node."""
        return self.walk(1, lambda rows, level: self.factors.times(rows, self.factor[level]))

    @property
    def values(self) -> Scaled:
        return self.vectors[self.ends, 0]

    @cached_property
    def mirrored(self) -> Products:
        """The same products from right to left: their forward vectors are our backward ones."""
        return Products(self.factors.transposed, self.steps[self.mirror], self.lengths)

    @cached_property
    def mirror(self) -> Indices:
        """For each position, the one as far from the other end of its path."""
        last = np.repeat(2 * self.starts + self.lengths - 1, self.lengths)
        return last - np.arange(len(self.steps))

    @cached_property
    def suffix_after(self) -> Indices:
        """For each position, the node of `mirrored` that stands for the rest of its path."""
        return self.mirrored.parent[self.mirrored.node_at[self.mirror]]

    def path_sums(self, of_node: Scaled) -> Scaled:
        """For each path, the sum of a number over its nonempty prefixes."""
        return of_node[self.node_at].run_sums(self.starts)

    def effects(self, errors: Scaled, chosen: Flags) -> Scaled:
        """For each chosen path, the sum over its positions of errors . |backward vector|."""
        positions = np.repeat(chosen, self.lengths)
        prefixes, suffixes = self.node_at[positions], self.suffix_after[positions]
        step = _BLOCK_ENTRIES // self.factors.size + 1
        blocks = [
            (prefixes[i : i + step], suffixes[i : i + step]) for i in range(0, len(prefixes), step)
        ]
        backward = abs(self.mirrored.vectors)
        lefts, rights = errors.bands(_MOST_BANDS), backward.bands(_MOST_BANDS)

        def by_bands() -> Iterator[Scaled]:
            for left, left_exponent in lefts:
                for right, right_exponent in rights:
                    dots = [np.einsum("ij,ij->i", left[p], right[s]) for p, s in blocks]
                    exponents = left_exponent[prefixes, 0] + right_exponent[suffixes, 0]
                    yield Scaled.of(np.concatenate(dots), exponents)

        if lefts and rights:
            terms = reduce(operator.add, by_bands())
        else:
            terms = Scaled.joined([(errors[p] * backward[s]).sum() for p, s in blocks])
        lengths = self.lengths[chosen]
        return terms.run_sums(np.cumsum(lengths) - lengths)

    def any_node(self, is_flagged: Flags) -> Flags:
        """Which paths meet a flagged node."""
        return np.logical_or.reduceat(is_flagged[self.node_at], self.starts)

    def nodes_of(self, chosen: Flags) -> Flags:
        """Which nodes lie on a chosen path."""
        is_used = np.zeros(len(self.parent), bool)
        is_used[self.node_at[np.repeat(chosen, self.lengths)]] = True
        return is_used


def in_batches(factors: Factors, steps: Indices, lengths: Indices) -> Iterator[Products]:
    """The paths in order, in batches that fit in memory."""
    products = Products(factors, steps, lengths)
    width = len(products.parent)
    if not factors.is_nonnegative:
        width = max(width, len(products.mirrored.parent))
    if factors.needs_partial_products:  # a level's Gramians take n^2 for each node
        widest = max(level.stop - level.start for level in products.levels)
        width = max(width, widest * factors.size // 10)
    pieces = min(len(lengths), -(-width * factors.size // _MOST_ENTRIES))
    if pieces <= 1:
        yield products
        return
    for paths in np.array_split(np.arange(len(lengths)), pieces):
        first = products.starts[paths[0]]
        yield from in_batches(factors, steps[first:][: lengths[paths].sum()], lengths[paths])
