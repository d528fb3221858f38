"""The general chain, and the one in which a fixed matrix alternates with scores of the states."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from exactwfa.errors import InputError, brief
from exactwfa.limits import MAX_CHAIN_STATES, MAX_ENTRIES, require_at_most
from exactwfa.testing.bounds.scaled import LEAST_LOG, Doubles, Indices, Scaled
from exactwfa.testing.chains.arrays import require_shape, to_floats, to_weights
from exactwfa.testing.chains.recurrences import summed_outer
from exactwfa.testing.chains.trellis import Block, Formula, Sign, Trellis, to_factors
from exactwfa.testing.verdict.expected import Expected, sharpened

References: TypeAlias = Expected | tuple[Expected, ...]
Shift: TypeAlias = Callable[[Doubles], Doubles]  # of log weights, with one factor in each row


def named(parts: Mapping[str, Any]) -> tuple[Expected, ...]:
    return namedtuple("Gradient", parts)(**parts)


def with_sharp_posteriors(build: Callable[[Shift], dict[str, References]]) -> dict[str, References]:
    """The references of a chain with log weights, which `build` passes through a `Shift`.

    Beside a score such as -1e30, doubles lose all the other scores. If a whole position is masked
    so, the posteriors are still those of the chain in which each factor's largest score is 0.
    """
    references = build(np.asarray)
    centered = cache(lambda: build(_centered))

    def sharp(part: References, equal: Callable[[], Any]) -> Any:
        if isinstance(part, Expected):
            return sharpened(part, equal)
        parts = [sharp(x, partial(lambda i: equal()[i], i)) for i, x in enumerate(part)]
        return part._make(parts) if hasattr(part, "_make") else tuple(parts)

    return references | {
        "marginals": sharp(references["marginals"], lambda: centered()["marginals"]),
        "gradient": sharp(references["gradient"], lambda: centered()["gradient"]),
    }


def _centered(logs: Doubles) -> Doubles:
    """Each row minus its largest entry."""
    largest = logs.max(axis=-1, keepdims=True, initial=-np.inf)
    return logs - np.where(largest > LEAST_LOG, largest, 0)


class _Entries(NamedTuple):
    rows: Indices
    columns: Indices
    values: Doubles
    width: int


def general(initial: object, factors: Any, final: object, log: bool) -> dict[str, References]:
    first = to_floats(initial, "initial", None, log=log)
    if not isinstance(factors, Iterable):
        raise InputError(f"the factors are a sequence of matrices, not {brief(factors)}")
    matrices, widths = [], [len(first)]
    for t, matrix in enumerate(factors):
        matrices.append(_entries(matrix, f"factors[{t}]", widths[-1], log))
        widths.append(matrices[-1].width)
    last = to_floats(final, "final", widths[-1], log=log)

    def build(shift: Shift) -> dict[str, References]:
        blocks = [
            Block(x.rows, x.columns, to_weights(shift(x.values[None]), log)) for x in matrices
        ]
        ends = to_weights(shift(first), log), to_weights(shift(last), log)
        return _general(ends[0], blocks, ends[1], widths, log)

    return with_sharp_posteriors(build) if log else build(np.asarray)


def _general(
    first: Scaled, middle: list[Block], last: Scaled, widths: list[int], log: bool
) -> dict[str, References]:
    blocks = [Block.of(first[None]), *middle, Block.of(last[:, None])]
    steps = np.arange(len(blocks))[None]
    trellis = Trellis(to_factors(blocks, max(widths), parts=2), steps, is_log=log)
    is_square = len(set(widths)) == 1

    def by_position(whole: Expected) -> References:
        return whole if is_square else tuple(whole[t, :n] for t, n in enumerate(widths[1:]))

    def of_factors(forward: Scaled, backward: Scaled, _: Sign) -> Scaled:
        require_at_most(MAX_ENTRIES, len(blocks) * max(widths) ** 2, "entries in a gradient")
        products = forward[0, :-2, :, None] * backward[0, 1:-1, None, :]
        if not log:
            return products
        weights = Scaled.zeros(*products.mantissa.shape)
        for t, block in enumerate(blocks[1:-1]):
            weights[t, block.rows, block.columns] = block.weights[0]
        return products * weights

    one = Scaled.of(1.0)
    formulas: dict[str, Formula] = {
        "initial": lambda v, b, _: b[0, 0, : widths[0]] * (first if log else one),
        "factors": of_factors,
        "final": lambda v, b, _: v[0, -2, : widths[-1]] * (last if log else one),
    }
    derived = trellis.posterior if log else trellis.polynomial
    gradient: dict[str, Any] = {k: derived(f"gradient.{k}", x, 1) for k, x in formulas.items()}
    if not is_square:
        shapes = enumerate(pairwise(widths))
        gradient["factors"] = tuple(gradient["factors"][t, :m, :n] for t, (m, n) in shapes)
    marginals = trellis.posterior("marginals", lambda v, b, _: (v * b)[0, 1:-1], 1)
    return {
        "value": trellis.value(),
        "log_value": trellis.log_value,
        "states": by_position(trellis.states(lambda array: array[0, 1:-1], allows_trees=True)),
        "log_states": by_position(trellis.log_states(lambda array: array[0, 1:-1])),
        "marginals": by_position(marginals),
        "gradient": named(gradient),
    }


def _entries(matrix: Any, name: str, height: int, log: bool) -> _Entries:
    if not hasattr(matrix, "tocoo"):
        array = to_floats(matrix, name, height, None, log=log)
        rows, columns = (array != (-np.inf if log else 0)).nonzero()
        return _Entries(rows, columns, array[rows, columns], array.shape[1])
    require_shape(matrix.shape, name, (height, None))
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    weights = to_floats(entries.data, f"{name}.data", len(entries.data), log=log)
    rows, columns = entries.row.astype(np.intp), entries.col.astype(np.intp)
    return _Entries(rows, columns, weights, matrix.shape[1])


class Tagger:
    """first, diag(scores[0]), moves, diag(scores[1]), moves, ..., diag(scores[L-1]), last.

    So position 2t holds the vector before the scores of time t, and position 2t + 1 the one after.
    """

    def __init__(
        self, first: Scaled, moves: Block, scores: Scaled, last: Scaled | None = None
    ) -> None:
        self._length, n = scores.mantissa.shape
        last = Scaled.of(np.ones(n)) if last is None else last
        blocks = [Block.of(first[None]), moves, Block.of(last[:, None])]
        blocks.append(Block(np.arange(n), np.arange(n), scores))
        steps = np.ones(2 * self._length + 1, np.intp)
        steps[0], steps[1::2], steps[-1] = 0, 3 + np.arange(self._length), 2
        self._trellis = Trellis(to_factors(blocks, n, parts=1), steps[None], is_log=True)

    @staticmethod
    def require_room(length: int, n_states: int) -> None:
        """Before a table of scores of this size is built."""
        require_at_most(MAX_CHAIN_STATES, (2 * length + 1) * n_states, "states along a chain")

    def references(self) -> dict[str, References]:
        def after_scores(array: Doubles) -> Doubles:
            return array[0, 1::2]

        return {
            "value": self._trellis.value(),
            "log_value": self._trellis.log_value,
            "states": self._trellis.states(after_scores),
            "log_states": self._trellis.log_states(after_scores),
            "marginals": self.marginals("marginals"),
        }

    def marginals(self, name: str) -> Expected:
        return self._trellis.posterior(name, lambda v, b, _: v[0, 1::2] * b[0, 1::2], 1)

    def by_class(self, name: str, classes: Indices, count: int) -> Expected:
        """The marginals of the classes, when state i has the class `classes[i]`."""

        def formula(forward: Scaled, backward: Scaled, _: Sign) -> Scaled:
            return _summed_by_label(forward[0, 1::2] * backward[0, 1::2], classes, count)

        return self._trellis.posterior(name, formula, len(classes))

    def by_start(self) -> Expected:
        return self._trellis.posterior("gradient.start", lambda v, b, _: b[0, 0], 1)

    def by_moves(self, weights: Scaled | None = None) -> Expected:
        """The gradient at the moves, or at their logarithms if their weights are given."""

        def formula(forward: Scaled, backward: Scaled, _: Sign) -> Scaled:
            total = summed_outer(forward[0, 1:-2:2], backward[0, 2:-1:2])
            return total if weights is None else total * weights

        name = "gradient.transition" if weights is None else "gradient.transitions"
        return self._trellis.posterior(name, formula, self._length)

    def by_emission(self, observations: Indices, count: int) -> Expected:
        def formula(forward: Scaled, backward: Scaled, _: Sign) -> Scaled:
            by_time = forward[0, :-1:2] * backward[0, 1::2]
            return _summed_by_label(by_time.rearranged(np.transpose), observations, count)

        return self._trellis.posterior("gradient.emission", formula, self._length)


def _summed_by_label(table: Scaled, labels: Indices, count: int) -> Scaled:
    """Column k of the result is the sum of the columns that have the label k."""
    sums = Scaled.zeros(len(table.mantissa), count)
    for label in np.unique(labels):
        sums[:, label] = table[:, labels == label].sum()
    return sums
