"""The model families of the slides, as machines that emit strings on their states."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.weights import ONE, ZERO, binary_value, to_float
from exactwfa.compression.distribution import Distribution, add_up, summed
from exactwfa.errors import InputError
from exactwfa.kernels.words import Word, word_text


class State(NamedTuple):
    role: str
    emission: Word = ()


START, HUB, END = State("start"), State("hub"), State("end")


class Machine(NamedTuple):
    """Each state's choice of the next; `paths` lists the paths that may spell a word."""

    rows: Mapping[State, Distribution]
    only: Mapping[State, State]  # the states that have one arc
    paths: Callable[[Word], Sequence[Sequence[State]]]

    def states(self) -> list[State]:
        """The start is counted, and the end is not."""
        return [*self.rows, *self.only]

    def arcs(self) -> Iterator[tuple[State, State, fmpq]]:
        for state, row in self.rows.items():
            yield from ((state, target, x) for target, x in row._exact_items())
        yield from ((state, target, ONE) for state, target in self.only.items())

    def probabilities(self, words: Sequence[Word]) -> list[fmpq]:
        weights = {(state, target): x for state, target, x in self.arcs()}
        return [
            sum(
                (
                    math.prod(weights.get(arc, ZERO) for arc in pairwise(path))
                    for path in self.paths(word)
                ),
                ZERO,
            )
            for word in words
        ]


def _machine(counts: Mapping[tuple[State, State], fmpq], paths: Callable[[Word], Any]) -> Machine:
    """Relative frequencies, which maximize the likelihood once the paths are known."""
    leaving: dict[State, list[tuple[Hashable, fmpq]]] = {}
    for (state, target), x in counts.items():
        if x:
            leaving.setdefault(state, []).append((target, x))
    rows = {state: summed(arcs) for state, arcs in leaving.items() if len(arcs) > 1}
    only: Any = {state: arcs[0][0] for state, arcs in leaving.items() if len(arcs) == 1}
    return Machine(rows, only, paths)


def _from_single_paths(p: Distribution, paths: Callable[[Word], list[list[State]]]) -> Machine:
    counts = add_up((arc, x) for word, x in p._exact_items() for arc in pairwise(paths(word)[0]))
    return _machine(counts, paths)


def fit_list(p: Distribution) -> Machine:
    """One state a word."""
    return _from_single_paths(p, _list_paths)


def _list_paths(word: Word) -> list[list[State]]:
    return [[START, State("word", word), END]]


def fit_chain(p: Distribution) -> Machine:
    """One state a symbol: a Markov chain."""
    return _from_single_paths(p, _chain_paths)


def _chain_paths(word: Word) -> list[list[State]]:
    return [[START, *(State("symbol", (a,)) for a in word), END]]


def fit_hub(p: Distribution, outliers: Sequence[Word]) -> Machine:
    """A prefix, and independently the last symbol. An outlier has an arc that skips the hub."""
    probability = dict(p._exact_items())
    for word in outliers:
        if word not in probability:
            raise InputError(f"the outlier {word_text(word)} is not a word of the data")

    paths = partial(_hub_paths, outliers)
    skipping = _mass_past_the_hub(probability, outliers)
    flows = [(paths(word)[0], x - skipping.get(word, ZERO)) for word, x in probability.items()]
    flows += [(paths(word)[1], x) for word, x in skipping.items()]
    return _machine(add_up((arc, x) for path, x in flows for arc in pairwise(path)), paths)


def _hub_paths(outliers: Sequence[Word], word: Word) -> list[list[State]]:
    prefix, suffix = State("prefix", word[:-1]), State("suffix", word[-1:])
    direct = [START, prefix, suffix, END] if word[:-1] else [START, suffix, END]
    paths = [[START, prefix, HUB, suffix, END], direct][: 1 + (word in outliers)]
    # If the data has the empty word, the hub has an empty suffix, which may follow any prefix.
    return paths + [[START, State("prefix", word), HUB, State("suffix"), END]] * bool(word)


def _mass_past_the_hub(
    probability: Mapping[Word, fmpq], outliers: Sequence[Word]
) -> dict[Word, fmpq]:
    """By expectation maximization in floating point: the hub takes of each outlier what
    independence predicts for it. The weights are then quantized, and judged exactly."""
    if not outliers:
        return {}
    rows = add_up((word[:-1], x) for word, x in probability.items() if word not in outliers)
    columns = add_up((word[-1:], x) for word, x in probability.items() if word not in outliers)
    rest = to_float(sum(rows.values(), ZERO))
    whole = np.array([to_float(probability[word]) for word in outliers])
    sides = [
        (
            np.array([to_float(sums.get(part, ZERO)) for part in parts]),
            np.array([[a == b for b in parts] for a in parts]),
        )
        for sums, parts in (
            (rows, [w[:-1] for w in outliers]),
            (columns, [w[-1:] for w in outliers]),
        )
    ]
    through = whole
    for _ in range(5000):
        row, column = (others + shared @ through for others, shared in sides)
        last, through = through, np.minimum(whole, row * column / (rest + through.sum() or 1))
        if (last - through <= 1e-15 * whole).all():
            break
    shares = (binary_value(float(share)) for share in 1 - through / whole)
    return {word: probability[word] * share for word, share in zip(outliers, shares, strict=True)}
