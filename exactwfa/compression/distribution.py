"""Weighted languages: finite, exact distributions over words."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq
from numpy.typing import ArrayLike

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.halving import by_halves
from exactwfa.arithmetic.precision import working_bits, working_precision
from exactwfa.arithmetic.weights import (
    ONE,
    ZERO,
    Convert,
    Floats,
    Weight,
    binary_value,
    converter,
    to_scalar,
    to_weight,
)
from exactwfa.errors import InputError, brief
from exactwfa.kernels.construct import is_listlike, items
from exactwfa.kernels.words import to_words

Weights: TypeAlias = Mapping[Any, Weight] | ArrayLike


class Distribution(Mapping[Any, Fraction]):
    """An immutable mapping from words to positive Fractions that add up to 1.

    Parameters
    ----------
    weights : mapping, pandas Series or array_like
        Counts or probabilities, which are normalized. Words of weight 0 are left out. The words of
        a list or an array are its positions 0, 1, ...
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.

    Raises
    ------
    InputError
        If a weight is negative, or none is positive.

    Examples
    --------
    >>> dict(Distribution([0.1, 0, 0.3], floats="decimal"))
    {0: Fraction(1, 4), 2: Fraction(3, 4)}
    """

    def __init__(self, weights: Weights, *, floats: Floats = None) -> None:
        self._fill(*read_levels(weights, converter(floats)))

    @staticmethod
    def from_floats(weights: Weights) -> Distribution:
        """The same as `Distribution(weights, floats="binary")`."""
        return Distribution(weights, floats="binary")

    def _fill(self, words: list[Any], index: Any, levels: list[fmpq]) -> None:
        """Words that share a weight share one level, so most work is done once for each level."""
        if not all(levels):
            is_positive = np.array(list(map(bool, levels)))
            kept = is_positive[index].nonzero()[0]
            words, index = (
                [words[i] for i in kept.tolist()],
                (is_positive.cumsum() - 1)[index[kept]],
            )
            levels = list(filter(None, levels))
        if not words:
            raise InputError("a distribution needs a word of positive weight")
        self._words, self._index, self._levels = words, index, levels
        self._counts: list[int] = np.bincount(index, minlength=len(levels)).tolist()
        self._total = exact_sum([x * count for x, count in zip(levels, self._counts, strict=True)])

    @cached_property
    def _place(self) -> dict[Any, int]:
        return dict(zip(self._words, self._index.tolist(), strict=True))

    @cached_property
    def _probabilities(self) -> list[fmpq]:
        return [x / self._total for x in self._levels]

    def __getitem__(self, word: Any) -> Fraction:
        return to_weight(self._levels[self._place[word]] / self._total)  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __repr__(self) -> str:
        return f"<Distribution: {len(self)} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_levels, (self._words, self._index, self._levels)

    def _exact_items(self) -> Iterator[tuple[Any, fmpq]]:
        return zip(
            self._words, map(self._probabilities.__getitem__, self._index.tolist()), strict=True
        )

    @cached_property
    def _entropy_in_nats(self) -> Enclosure:
        masses = [x * count for x, count in zip(self._levels, self._counts, strict=True)]
        return mean_surprise(masses, self._total, self._levels, self._total)

    def merged(self, categories: Mapping[Any, Any] | Callable[[Any], Hashable]) -> Distribution:
        """Add up the words of each category. A word that a mapping lacks is its own category."""
        if not (callable(categories) or isinstance(categories, Mapping)):
            raise InputError(f"the categories are a mapping or a function, not {brief(categories)}")
        rename = categories if callable(categories) else lambda word: categories.get(word, word)
        return summed((rename(word), x) for word, x in self._exact_items())


def as_distribution(weights: Any) -> Distribution:
    return weights if isinstance(weights, Distribution) else from_levels(*read_levels(weights))


def from_levels(words: list[Any], index: Any, levels: list[fmpq]) -> Distribution:
    p = object.__new__(Distribution)
    p._fill(words, index, levels)
    return p


def summed(pairs: Iterable[tuple[Hashable, fmpq]]) -> Distribution:
    sums = add_up(pairs)
    return from_levels(list(sums), np.arange(len(sums)), list(sums.values()))


def add_up(pairs: Iterable[tuple[Hashable, fmpq]]) -> dict[Any, fmpq]:
    sums: dict[Any, fmpq] = {}
    for key, x in pairs:
        sums[key] = sums.get(key, ZERO) + x
    return sums


def over_words(weights: Any) -> Distribution:
    """With tuples of symbols as keys, so that "ab" and ("a", "b") are one word."""
    p = as_distribution(weights)
    words = to_words(p._words)
    return (
        p
        if words == p._words
        else summed(zip(words, (x for _, x in p._exact_items()), strict=True))
    )


def is_positional(weights: Weights) -> bool:
    """Whether it is a list or an array. A pandas Series has labels, as a mapping does."""
    return not hasattr(weights, "items")


def read_levels(weights: Any, convert: Convert | None = None) -> tuple[list[Any], Any, list[fmpq]]:
    """By default an array's floats have their binary values, as the arrays of a model do."""
    if is_positional(weights) and is_listlike(weights):
        values = list(items(weights))
        words, convert = list(range(len(values))), convert or binary_value
    elif isinstance(weights, Mapping):
        words, values = list(weights), list(weights.values())
    elif getattr(weights, "ndim", None) == 1:
        words, values, convert = list(weights.keys()), list(items(weights)), convert or binary_value
        if len(set(words)) < len(words):
            raise InputError("the labels of the weights repeat a word")
    else:
        raise InputError(f"expected weights in a mapping, a list or an array, got {brief(weights)}")
    convert = convert or _mapped_weight
    _require_one_spelling(words)
    if set(map(type, values)) == {int} and min(values) >= 0 and max(values) < 2**63:
        distinct, index = np.unique(np.array(values, np.int64), return_inverse=True)
        return words, index, list(map(fmpq, distinct.tolist()))
    levels = []
    for word, value in zip(words, values, strict=True):
        try:
            levels.append(x := convert(value))
            if type(x) is not fmpq or x < 0:
                raise InputError("it must be a number from 0 up")
        except InputError as error:
            raise InputError(f"the weight of {brief(word)}: {error}") from None
    return words, np.arange(len(words)), levels


def _mapped_weight(value: Any) -> fmpq:
    try:
        return to_scalar(value)
    except InputError as error:
        binary_value(value)  # which raises too, unless the fault is an ambiguous float
        raise InputError(f"{error}; Distribution.from_floats takes a table of floats") from None


def _require_one_spelling(keys: list[Any]) -> None:
    if tuple not in set(map(type, keys)):
        return
    try:
        words = to_words(keys)
    except InputError:  # the keys need not be words
        return
    if len(set(words)) < len(words):
        [(word, _)] = Counter(words).most_common(1)
        raise InputError(f"the word {brief(word)} is given in two spellings")


def exact_sum(terms: Sequence[fmpq]) -> fmpq:
    return by_halves(operator.add, terms, 32) if terms else ZERO


def mean_surprise(
    masses: Sequence[fmpq], mass: fmpq, levels: Sequence[fmpq], total: fmpq = ONE
) -> Enclosure:
    """The sum of (masses / mass) * -ln(levels / total)."""

    def compute() -> Any:
        with working_precision(
            working_bits() + 64
        ):  # a divergence is a small difference of two of these
            logs = sum((arb(x).log() * m for m, x in zip(masses, levels, strict=True)), arb(0))
            return (arb(total).log() * exact_sum(masses) - logs) / mass

    return Enclosure(compute)
