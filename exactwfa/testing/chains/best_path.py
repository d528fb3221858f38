"""The best path through a trellis. The section "Best paths" of docs/rounding.md has the proofs.

A path is an array with an entry of the factors for each position, or with the state after it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.testing.bounds.logarithms import FUNCTION_ROUNDINGS
from exactwfa.testing.bounds.products import Products
from exactwfa.testing.bounds.scaled import (
    UNIT_ROUNDOFF,
    Doubles,
    Indices,
    Scaled,
    error_of_log,
    quietly,
)
from exactwfa.testing.bounds.stepwise import MARGIN
from exactwfa.testing.chains.family import Family
from exactwfa.testing.chains.tagger_errors import moved_scores
from exactwfa.testing.chains.trellis import Trellis
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array, rounded
from exactwfa.testing.verdict.estimated import Estimated, Evaluators
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.reference import Bound, Reference, remembered

NOWHERE = -1  # in place of a state or an entry that does not exist


class MaxPlus:
    """The scores of a trellis are the logarithms of its weights."""

    def __init__(self, trellis: Trellis) -> None:
        trellis.require_nonnegative()
        self.products = trellis.products
        logs = self.products.factors.weights.log()
        # The way through the weights blurs a score. Trials must see that a short one is exact.
        blur = 2 * error_of_log(logs)
        with quietly():
            short = np.where(abs(logs) <= blur, 0, rounded(logs, FLOAT_FORMATS["float32"]))
        self.scores: Doubles = np.where(abs(short - logs) <= blur, short, logs)
        self.blur: Doubles = 2 * blur

    def totals(self, scores: Array) -> Array:
        """The best sum for each sequence. The scores may have an axis of trials before theirs."""
        products = self.products
        firsts = [rows[..., 0].copy() for rows in _levels(products, scores)]
        return np.concatenate(firsts, axis=-1)[..., products.ends]

    @cached_property
    def best_entries(self) -> list[Indices]:
        """One best path for each sequence. It is of no use if the sequence has no path."""
        products = self.products
        winners = np.zeros((len(products.parent), products.factors.size), np.intp)
        for _ in _levels(products, self.scores, winners):
            pass
        paths = np.split(np.zeros_like(products.steps), products.starts[1:])
        for path, nodes in zip(paths, np.split(products.node_at, products.starts[1:]), strict=True):
            state = 0
            for t in reversed(range(len(path))):
                path[t] = winners[nodes[t], state]
                state = products.factors.rows[path[t]]
        return paths

    def entries_along(self, states: Indices, sequence: int) -> Indices:
        """NOWHERE stands for a step of weight zero."""
        products = self.products
        numbers = products.steps[products.starts[sequence] :][: len(states)]
        before = np.append(0, states[:-1])
        wanted = self._key(numbers, before, states)
        order, keys = self._sorted_keys
        places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
        exists = (keys[places] == wanted) & (states != NOWHERE) & (before != NOWHERE)
        return np.where(exists, order[places], NOWHERE)

    @cached_property
    def _sorted_keys(self) -> tuple[Indices, Indices]:
        factors = self.products.factors
        keys = self._key(factors.numbers, factors.rows, factors.columns)
        order = np.argsort(keys)
        return order, keys[order]

    def _key(self, numbers: Indices, rows: Indices, columns: Indices) -> Indices:
        size = self.products.factors.size
        return (numbers * size + rows) * size + columns


def _levels(products: Products, scores: Array, winners: Indices | None = None) -> Iterator[Array]:
    """Viterbi's vectors at each depth, from the root. It notes the best arcs in `winners`."""
    factors = products.factors

    def unreached(nodes: int) -> Array:
        return np.full_like(scores, -np.inf, shape=(*scores.shape[:-1], nodes, factors.size))

    rows, first_node = unreached(1), 0
    rows[..., 0, 0] = 0
    yield rows
    for level in products.levels:
        parents = products.parent[level] - first_node
        images = unreached(len(parents))
        for owners, entries, starts in factors.arcs(products.factor[level]):
            terms = rows[..., parents[owners], factors.rows[entries]] + scores[..., entries]
            nodes, states = owners[starts], factors.columns[entries[starts]]
            images[..., nodes, states] = np.maximum.reduceat(terms, starts, axis=-1)
            if winners is not None:
                is_best = terms == images[owners, factors.columns[entries]]
                winners[level][nodes, states] = np.maximum.reduceat(entries * is_best, starts)
        rows, first_node = images, level.start
        yield rows


class BestLogValue(Reference):
    name = "best_log_value"
    is_logarithm = True
    has_masks = True

    def __init__(self, max_plus: MaxPlus, shape: tuple[int, ...]) -> None:
        self.max_plus, self._shape = max_plus, shape

    @cached_property
    def totals(self) -> Doubles:
        return self.max_plus.totals(self.max_plus.scores)

    def center(self) -> Scaled:
        return Scaled.of(self.totals.reshape(self._shape))

    @remembered
    def bound(self, form: FloatFormat) -> Bound:
        """The best sum when every score is raised by all that rounding can add to it."""
        max_plus, products = self.max_plus, self.max_plus.products
        u = form.unit_roundoff + 2 * UNIT_ROUNDOFF  # for our own two walks
        roundings = products.factors.parts * int(products.lengths.max()) + FUNCTION_ROUNDINGS
        per_nat = np.expm1(roundings * u)
        errors = per_nat * (abs(max_plus.scores) + max_plus.blur) + max_plus.blur
        errors += 2 * products.factors.parts * u  # of plain weights, and of their products
        gains = max_plus.totals(max_plus.scores + errors * MARGIN) - self.totals
        gains = np.where(self.totals == -np.inf, 0, np.nan_to_num(gains, nan=np.inf, posinf=np.inf))
        allowed = Scaled.of(gains.reshape(self._shape) * MARGIN)
        return Bound(self.center(), allowed, allowed)

    def tried(self, arithmetic: Arithmetic) -> dict[str, Array]:
        totals = self.max_plus.totals(moved_scores(arithmetic, self.max_plus.scores))
        return {self.name: totals.reshape(len(totals), *self._shape)}


class WithPaths(Family):
    """A chain whose paths the user can write down, as one label for each time."""

    trellis: Trellis
    positions_per_label = 1  # of the trellis, whose last position has no label
    batch_shape: tuple[int, ...] = ()

    @cached_property
    def proven_best(self) -> BestLogValue:
        return BestLogValue(MaxPlus(self.trellis), self.batch_shape)

    @property
    @remembered
    def best_log_value(self) -> Expected:
        """The natural logarithm of the weight of the best path, which is Viterbi's score.

        Examples
        --------
        >>> from exactwfa.testing import Chain
        >>> float(Chain.crf([[1, 0], [0, 2]], [[0, -0.5], [0, 0]]).best_log_value)
        2.5
        """
        proven = self.proven_best
        return Expected(Estimated(proven, Evaluators({"steps": proven.tried}, "steps")))

    def states_of_labels(self, labels: Doubles, sequence: int) -> Indices:
        """NOWHERE for a label that has no state."""
        exists = (labels >= 0) & (labels < self.trellis.products.factors.size)
        return np.where(exists, labels, NOWHERE).astype(np.intp)

    def label_of_state(self, state: int, sequence: int) -> int:
        return state


def states_of_frames(frames: Doubles, classes: Indices) -> Indices:
    """For CTC, in which state i has the class `classes[i]`, and the even states are blanks."""
    is_blank = frames == classes[0]
    is_new = ~is_blank & (frames != np.append(classes[0], frames[:-1]))
    states = 2 * is_new.cumsum() - ~is_blank
    fits = (states < len(classes)) & (classes.take(states, mode="clip") == frames)
    return np.where(fits, states, NOWHERE)
