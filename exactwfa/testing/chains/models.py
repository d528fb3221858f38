"""The general chain, and the one in which a fixed matrix alternates with scores of the states."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from exactwfa.errors import InputError, brief
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.testing.bounds.scaled import Doubles, Indices, Scaled
from exactwfa.testing.chains.arrays import require_shape, to_floats, to_weights
from exactwfa.testing.chains.expected import Expected
from exactwfa.testing.chains.recurrences import summed_outer
from exactwfa.testing.chains.trellis import Block, Formula, Sign, Trellis, to_factors

References: TypeAlias = Expected | tuple[Expected, ...]


def named(parts: Mapping[str, Any]) -> tuple[Expected, ...]:
    return namedtuple("Gradient", parts)(**parts)


def general(initial: object, factors: Any, final: object, log: bool) -> dict[str, References]:
    first = to_weights(to_floats(initial, "initial", None, log=log), log)
    if not isinstance(factors, Iterable):
        raise InputError(f"the factors are a sequence of matrices, not {brief(factors)}")
    blocks, widths = [Block.of(first[None])], [len(first.mantissa)]
    for t, matrix in enumerate(factors):
        block, width = _block(matrix, f"factors[{t}]", widths[-1], log)
        blocks.append(block)
        widths.append(width)
    last = to_weights(to_floats(final, "final", widths[-1], log=log), log)
    blocks.append(Block.of(last[:, None]))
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


def _block(matrix: Any, name: str, height: int, log: bool) -> tuple[Block, int]:
    """One matrix, and its width."""
    if not hasattr(matrix, "tocoo"):
        array = to_floats(matrix, name, height, None, log=log)
        return Block.of(to_weights(array, log)), array.shape[1]
    require_shape(matrix.shape, name, (height, None))
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    weights = to_floats(entries.data, f"{name}.data", len(entries.data), log=log)
    places = entries.row.astype(np.intp), entries.col.astype(np.intp)
    return Block(*places, to_weights(weights[None], log)), matrix.shape[1]


class Tagger:
    """first, diag(scores[0]), moves, diag(scores[1]), moves, ..., diag(scores[L-1]), last.

    So position 2t holds the vector before the scores of time t, and position 2t + 1 the one after.
    """

    def __init__(
        self, first: Scaled, moves: Scaled, scores: Scaled, last: Scaled | None = None
    ) -> None:
        self._moves, (self._length, n) = moves, scores.mantissa.shape
        last = Scaled.of(np.ones(n)) if last is None else last
        blocks = [Block.of(x) for x in (first[None], moves, last[:, None])]
        blocks.append(Block(np.arange(n), np.arange(n), scores))
        steps = np.ones(2 * self._length + 1, np.intp)
        steps[0], steps[1::2], steps[-1] = 0, 3 + np.arange(self._length), 2
        self._trellis = Trellis(to_factors(blocks, n, parts=1), steps[None], is_log=True)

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

    def by_moves(self, *, log: bool) -> Expected:
        def formula(forward: Scaled, backward: Scaled, _: Sign) -> Scaled:
            total = summed_outer(forward[0, 1:-2:2], backward[0, 2:-1:2])
            return total * self._moves if log else total

        name = "gradient.transitions" if log else "gradient.transition"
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
