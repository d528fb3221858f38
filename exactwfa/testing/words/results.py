"""What the code under test gave: from a callable, a table, a list or a model."""

from __future__ import annotations

import numbers
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from exactwfa.arithmetic.lists import is_listlike, items
from exactwfa.arithmetic.weights import binary_value
from exactwfa.automata.arrays import as_automaton
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, brief
from exactwfa.kernels.algebra.linear import with_symbols
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Word, to_words, word_text
from exactwfa.testing.bounds.scaled import quietly
from exactwfa.testing.verdict.actual import Number


def is_model(actual: object) -> bool:
    """Whether this is a WFA or (initial, transitions, final), and not three values."""
    if not isinstance(actual, tuple | list) or len(actual) != 3 or not is_listlike(actual[0]):
        return isinstance(actual, WFA)
    return isinstance(actual[1], Mapping) or _has_depth(actual[1], 3)


def _has_depth(value: object, depth: int) -> bool:
    """Whether lists are nested at least so deep, as far as their first items show."""
    if not depth or not is_listlike(value):
        return not depth
    return all(_has_depth(x, depth - 1) for x in items(value)[:1])


def to_model(model: Any, reference: WFA) -> Representation | None:
    """On the symbols of both. None if some weight is infinite or NaN."""
    if not isinstance(model, WFA):
        matrices = model[1].values() if isinstance(model[1], Mapping) else model[1]
        arrays = [x for x in (model[0], *matrices, model[2]) if isinstance(x, np.ndarray)]
        if any(x.dtype.kind == "f" and not np.isfinite(x).all() for x in arrays):
            return None
    g = as_automaton(model, reference.alphabet)
    require_same_shape(g, reference)
    return with_symbols(g.representation, reference.alphabet)


def require_same_shape(g: WFA, reference: WFA) -> None:
    __tracebackhide__ = True
    for name in ("inputs", "outputs"):
        if (found := getattr(g, f"n_{name}")) != (wanted := getattr(reference, f"n_{name}")):
            raise AssertionError(f"The model has {found} {name}, not {wanted}.")


def called(function: Callable[..., object], words: list[Any], batched: bool) -> object:
    with quietly():  # long words may leave the range, and that is judged
        return function(list(words)) if batched else [_copied(function(word)) for word in words]


def read_values(results: object, f: Representation, words: Sequence[Word]) -> list[Number]:
    """For each word and output, from a list or a table."""
    __tracebackhide__ = True
    if isinstance(results, Mapping):
        keys = to_words(list(results))
        table = dict(zip(keys, results.values(), strict=True))
        if missing := [word for word in words if word not in table]:
            raise InputError(f"the table has no value for the word {word_text(missing[0])}")
        if len(table) < len(keys) and keys != words:
            [(word, _)] = Counter(keys).most_common(1)
            raise InputError(f"the table gives the word {word_text(word)} in two spellings")
        results = list(results.values()) if keys == words else [table[w] for w in words]
    if len(values := items(results)) != len(words):
        raise InputError(f"there are {len(values)} values for {len(words)} words")
    return [x for value, word in zip(values, words, strict=True) for x in _row(value, word, f)]


def _copied(value: Any) -> Any:
    """A callable may return the same buffer each time."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if type(value) is list else value


def _row(value: Any, word: Word, f: Representation) -> list[Number]:
    __tracebackhide__ = True
    try:
        rows = items(value) if f.is_matrix_valued else [value]
        row = [_real(x) for part in rows for x in (items(part) if is_listlike(part) else [part])]
    except (TypeError, ValueError, OverflowError):
        rows, row = [], []
    if (len(rows), len(row)) != (f.n_inputs, f.value_size):
        size = " x ".join(map(str, f.value_shape))
        expected = f"{size} real numbers" if size else "a real number"
        raise AssertionError(f"On {word_text(word)} the result is {brief(value)}, not {expected}.")
    return row


def _real(value: Any) -> Number:
    if isinstance(value, str | complex | np.complexfloating):
        raise TypeError
    return binary_value(value) if isinstance(value, numbers.Rational) else float(value)
