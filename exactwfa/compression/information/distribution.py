"""Weighted languages as users give and get them: finite, exact distributions over words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.lists import is_listlike, items
from exactwfa.arithmetic.weights import (
    ONE,
    Convert,
    binary_value,
    converter,
    to_fraction,
    to_scalar,
)
from exactwfa.compression.information.table import Table, listed, summed
from exactwfa.errors import InputError, brief
from exactwfa.kernels.words import to_word, to_words
from exactwfa.types import ArrayLike, Floats, WeightLike, Word

Weights: TypeAlias = Mapping[Hashable, WeightLike] | ArrayLike


class Distribution(Mapping[Hashable, Fraction]):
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
        self._table = as_given(weights, converter(floats)).normalized()

    @staticmethod
    def from_floats(weights: Weights) -> Distribution:
        """Take floats at their binary values, as `Distribution(weights, floats="binary")` does.

        Examples
        --------
        >>> Distribution.from_floats({"a": 0.1, "b": 0.1})["a"]
        Fraction(1, 2)
        """
        return Distribution(weights, floats="binary")

    @cached_property
    def _probabilities(self) -> dict[Hashable, fmpq]:
        return dict(self._table.items())

    def __getitem__(self, word: Hashable) -> Fraction:
        return to_fraction(self._probabilities[word])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._table.words)

    def __len__(self) -> int:
        return len(self._table.words)

    def __repr__(self) -> str:
        return f"<Distribution: {len(self)} words>"

    def __reduce__(self) -> tuple[object, ...]:
        return Distribution, (dict(self),)

    def merged(
        self, categories: Mapping[Hashable, Hashable] | Callable[[Hashable], Hashable]
    ) -> Distribution:
        """Add up the words of each category.

        Parameters
        ----------
        categories : mapping or function
            The category of each word. A word that a mapping lacks is its own category.

        Returns
        -------
        Distribution

        Examples
        --------
        >>> dict(Distribution({"a": 1, "b": 1, "c": 2}).merged({"b": "a"}))
        {'a': Fraction(1, 2), 'c': Fraction(1, 2)}
        """
        if not (callable(categories) or isinstance(categories, Mapping)):
            raise InputError(f"the categories are a mapping or a function, not {brief(categories)}")
        rename = categories if callable(categories) else lambda word: categories.get(word, word)
        return from_table(summed((rename(word), x) for word, x in self._table.items()))


def from_table(table: Table[Hashable]) -> Distribution:
    p = object.__new__(Distribution)
    p._table = table
    return p


def to_table(weights: Weights) -> Table[Hashable]:
    """The distribution that a user's counts or probabilities stand for."""
    return weights._table if isinstance(weights, Distribution) else as_given(weights).normalized()


def as_distribution(weights: Weights) -> Distribution:
    return from_table(to_table(weights))


def over_words(weights: Weights) -> Table[Word]:
    """With tuples of symbols as keys, so that "ab" and ("a", "b") are one word."""
    p = to_table(weights)
    return summed(zip(to_words(p.words), p.probabilities(), strict=True))


def token_count(weights: Weights) -> int | None:
    """The size of the sample, or None if these are not whole counts."""
    if isinstance(weights, Distribution):
        return None
    table = to_table(weights)
    return int(table.total.p) if all(x.q == 1 for x in table.levels) else None


def is_positional(weights: object) -> bool:
    """Whether it is a list or an array. A pandas Series has labels, as a mapping does."""
    return not hasattr(weights, "items") and is_listlike(weights)


def as_given(weights: Any, convert: Convert | None = None) -> Table[Hashable]:
    """Not normalized. By default an array's floats have their binary values, as a model's do."""
    if isinstance(weights, Mapping):
        words = list(weights)
        values = list(weights.values())
        convert = convert or _mapped_weight
    elif is_positional(weights) or getattr(weights, "ndim", None) == 1:
        values = list(items(weights))
        convert = convert or binary_value
        words = list(range(len(values)) if is_positional(weights) else weights.keys())
        if len(set(words)) < len(words):
            raise InputError("the labels of the weights repeat a word")
    else:
        raise InputError(f"expected weights in a mapping, a list or an array, got {brief(weights)}")
    if tuple in set(map(type, words)):
        [(word, spellings)] = Counter(map(one_spelling, words)).most_common(1)
        if spellings > 1:
            raise InputError(f"the word {brief(word)} is given in two spellings")
    # Plain counts are grouped by NumPy, so that each distinct one is converted only once.
    if set(map(type, values)) == {int} and min(values) >= 0 and max(values) < 2**63:
        distinct, index = np.unique(np.array(values, np.int64), return_inverse=True)
        return Table(words, index, list(map(fmpq, distinct.tolist())), ONE)
    levels = []
    for word, value in zip(words, values, strict=True):
        try:
            x = convert(value)
            levels.append(x)
            if type(x) is not fmpq or x < 0:
                raise InputError("it must be a number from 0 up")
        except InputError as error:
            raise InputError(f"the weight of {brief(word)}: {error}") from None
    return listed(words, levels)


def one_spelling(key: Any) -> Any:
    """A key that is a word, as a tuple of symbols. Any other key stays as it is."""
    with suppress(InputError):
        return to_word(key)
    return key


def _mapped_weight(value: object) -> fmpq:
    try:
        return to_scalar(value)
    except InputError as error:
        binary_value(value)  # which raises too, unless the fault is an ambiguous float
        raise InputError(f"{error}; Distribution.from_floats takes a table of floats") from None
