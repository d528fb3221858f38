"""Fit a family of models to a table, as a machine that emits strings on its states."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.weights import ONE, ZERO, binary_value, to_float
from exactwfa.compression.information.table import Table, add_up
from exactwfa.compression.packing.states import END, HUB, START, State
from exactwfa.errors import InputError
from exactwfa.kernels.words import word_text
from exactwfa.types import FloatArray, Word

Path = list[State]

_MOST_EM_STEPS = 500
_EM_TOLERANCE = 1e-12  # EM stops once no outlier moves by more than this share of its mass

# Where the hub splits a word.
_PREFIX = slice(-1)
_SUFFIX = slice(-1, None)

# Places in the list of the paths of a word.
_USUAL_PATH = 0
_SKIPPING_PATH = 1


class Machine(NamedTuple):
    """Each state's choice of the next. The start is a state, and the end is not."""

    weights: Mapping[State, Mapping[State, fmpq]]
    paths: Callable[[Word], list[Path]]  # the paths that may spell a word

    def probability(self, word: Word) -> fmpq:
        return sum(map(self._weight_of, self.paths(word)), ZERO)

    def _weight_of(self, path: Path) -> fmpq:
        weight = ONE
        for state, target in pairwise(path):
            x = self.weights.get(state, {}).get(target)
            if x is None:
                return ZERO
            weight *= x
        return weight


def fit(kind: str, p: Table[Word], outliers: Sequence[Word]) -> Machine:
    """By relative frequencies, which maximize the likelihood once the paths are known."""
    spell: Callable[[Word], list[Path]] = _list_paths if kind == "list" else _chain_paths
    if kind == "hub":
        spell = partial(_hub_paths, outliers, () in p.words)
    skipping = _mass_past_the_hub(dict(p.items()), outliers) if outliers else {}
    flows = [(spell(word)[_USUAL_PATH], x - skipping.get(word, ZERO)) for word, x in p.items()]
    flows += [(spell(word)[_SKIPPING_PATH], x) for word, x in skipping.items()]
    counts = add_up((arc, x) for path, x in flows if x for arc in pairwise(path))
    visits = add_up((state, x) for (state, _), x in counts.items())
    weights: dict[State, dict[State, fmpq]] = {state: {} for state in visits}
    for (state, target), x in counts.items():
        weights[state][target] = x / visits[state]
    return Machine(weights, spell)


def _list_paths(word: Word) -> list[Path]:
    """One state for each word."""
    return [[START, State("word", word), END]]


def _chain_paths(word: Word) -> list[Path]:
    """One state for each symbol: a Markov chain."""
    return [[START, *(State("symbol", (a,)) for a in word), END]]


def _hub_paths(outliers: Sequence[Word], has_empty_word: bool, word: Word) -> list[Path]:
    """A prefix, and independently the last symbol. An outlier has an arc that skips the hub."""
    prefix, suffix = State("prefix", word[_PREFIX]), State("suffix", word[_SUFFIX])
    paths = [[START, prefix, HUB, suffix, END]]
    if word in outliers:
        paths.append([START, prefix, suffix, END] if word[_PREFIX] else [START, suffix, END])
    if word and has_empty_word:  # then the hub has an empty suffix for any prefix
        paths.append([START, State("prefix", word), HUB, State("suffix"), END])
    return paths


def _mass_past_the_hub(p: Mapping[Word, fmpq], outliers: Sequence[Word]) -> dict[Word, fmpq]:
    """The hub takes of each outlier what independence predicts for it, and the arc takes the rest.

    This is expectation maximization in floating point. The result is quantized and judged exactly.
    """
    unknown = [word for word in outliers if word not in p]
    if unknown:
        raise InputError(f"the outlier {word_text(unknown[0])} is not a word of the data")
    others = [(word, x) for word, x in p.items() if word not in outliers]

    def marginal(part: slice) -> Callable[[FloatArray], FloatArray]:
        """From what each outlier sends through the hub, to the mass of its prefix or suffix."""
        sums = add_up((word[part], x) for word, x in others)
        fixed = np.array([to_float(sums.get(word[part], ZERO)) for word in outliers])
        is_shared = np.array([[u[part] == v[part] for v in outliers] for u in outliers])
        return lambda through: fixed + is_shared @ through

    of_prefix, of_suffix = marginal(_PREFIX), marginal(_SUFFIX)
    rest = to_float(sum((x for _, x in others), ZERO))
    through = whole = np.array([to_float(p[word]) for word in outliers])
    for _ in range(_MOST_EM_STEPS):
        # Independence gives a word the product of its two marginals, over the mass in the hub.
        predicted = of_prefix(through) * of_suffix(through) / (rest + through.sum() or 1)
        last = through
        through = np.minimum(whole, predicted)
        if (last - through <= _EM_TOLERANCE * whole).all():
            break
    shares = map(binary_value, (1 - through / whole).tolist())
    return {word: p[word] * share for word, share in zip(outliers, shares, strict=True)}
