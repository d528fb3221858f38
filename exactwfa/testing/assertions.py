"""Assertions in the manner of `numpy.testing`."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from exactwfa.automata.arrays import as_automaton, as_pair
from exactwfa.automata.compare import counterexample
from exactwfa.automata.construct import is_listlike, items
from exactwfa.automata.linear import with_symbols
from exactwfa.automata.representation import require_rational
from exactwfa.automata.wfa import WFA, record, wrap
from exactwfa.automata.words import Word, require_known, to_words, word_text
from exactwfa.errors import InputError, brief
from exactwfa.linalg.float_formats import float_format
from exactwfa.linalg.weights import binary_value, real_value
from exactwfa.testing.judgement import Comparison, Tolerance, judge
from exactwfa.testing.probes import probe_words
from exactwfa.testing.rounding import Array, Evaluation


def assert_close(
    actual: Any,
    reference: Any,
    words: Any = None,
    *,
    dtype: Any = "float64",
    rtol: Any = None,
    atol: Any = None,
    log: bool = False,
    seed: int = 0,
) -> Comparison:
    """Raise AssertionError unless `actual` is as near to `reference` as rounding allows.

    `actual` is a callable on words, a model (a WFA, or float arrays: initial, transitions, final),
    a table from words to values, or a list of values for `words`. With `log`, the values are
    natural logarithms. The words are by default those of the table, or else `probe_words`.

    The allowed error is a proven bound for evaluating the reference's own matrices in `dtype`.
    For a learned model, or one in another basis, give `rtol` or `atol`: it is then
    `atol + rtol * |expected|`. If no word was informative, the assertion fails as inconclusive.
    """
    __tracebackhide__ = True
    result = compare(
        actual, reference, words, dtype=dtype, rtol=rtol, atol=atol, log=log, seed=seed
    )
    if not result.passed:
        raise AssertionError(str(result))
    return result


def compare(
    actual: Any,
    reference: Any,
    words: Any = None,
    *,
    dtype: Any = "float64",
    rtol: Any = None,
    atol: Any = None,
    log: bool = False,
    seed: int = 0,
) -> Comparison:
    """As `assert_close`, but the result is returned whether it passed or not."""
    reference = as_automaton(reference)
    require_rational(record(reference), "a comparison with floating point")
    tolerance = Tolerance(float_format(dtype), _explicit(rtol, atol), log)
    if words is None and isinstance(actual, Mapping):
        words = list(actual)
    elif words is None and not (callable(actual) or _is_arrays(actual)):
        raise InputError("a list of values needs its words: pass words=...")
    given = probe_words(reference, seed) if words is None else words
    if isinstance(given, Iterable) and not isinstance(given, str):
        given = list(given)
    listed = to_words(given)
    require_known(listed, reference.alphabet)
    if isinstance(actual, WFA) or _is_arrays(actual):
        return judge(reference, listed, _model_values(actual, reference, listed, log), tolerance)
    return judge(reference, listed, _values(actual, reference, given, listed), tolerance)


def _explicit(rtol: Any, atol: Any) -> tuple[Any, Any] | None:
    if rtol is None and atol is None:
        return None
    pair = real_value(0 if rtol is None else rtol), real_value(0 if atol is None else atol)
    if min(pair) < 0:
        raise InputError("rtol and atol cannot be negative")
    return pair


def _is_arrays(actual: Any) -> bool:
    """Whether this is (initial, transitions, final), and not three values."""
    if not isinstance(actual, tuple | list) or len(actual) != 3 or not is_listlike(actual[0]):
        return False
    return isinstance(actual[1], Mapping) or (
        is_listlike(actual[1]) and all(map(is_listlike, actual[1]))
    )


def _values(actual: Any, reference: WFA, given: Any, words: Sequence[Word]) -> list[list[Any]]:
    values: Sequence[Any]
    if isinstance(actual, Mapping):
        keys = to_words(list(actual))
        table = dict(zip(keys, actual.values(), strict=True))
        if missing := [word for word in words if word not in table]:
            raise InputError(f"the table has no value for the word {word_text(missing[0])}")
        values = list(actual.values()) if keys == words else [table[w] for w in words]
    elif callable(actual):
        with np.errstate(all="ignore"):  # long words may leave the range, and that is judged
            values = [_copied(actual(word)) for word in given]
    elif len(values := items(actual)) != len(words):
        raise InputError(f"there are {len(values)} values for {len(words)} words")
    return [_row(value, word, reference) for value, word in zip(values, words, strict=True)]


def _copied(value: Any) -> Any:
    """A callable may return the same buffer each time."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if type(value) is list else value


def _model_values(model: Any, reference: WFA, words: Sequence[Word], log: bool) -> Any:
    """A model is judged by its weights, so its values are taken exactly."""
    if log:
        raise InputError("log=True is for values; the weights of a model are plain")
    if not isinstance(model, WFA):
        parts = [
            model[0],
            *(model[1].values() if isinstance(model[1], Mapping) else model[1]),
            model[2],
        ]
        if any(
            isinstance(part, np.ndarray) and part.dtype.kind == "f" and not np.isfinite(part).all()
            for part in parts
        ):
            return [[math.nan] * reference.n_outputs] * len(words)
    f = as_automaton(model, reference.alphabet)
    require_rational(record(f), "a comparison with floating point")
    if f.n_outputs != reference.n_outputs:
        raise AssertionError(f"The model has {f.n_outputs} outputs, not {reference.n_outputs}.")
    return wrap(with_symbols(record(f), reference.alphabet))._rows(words)


def _row(value: Any, word: Word, reference: WFA) -> list[Any]:
    __tracebackhide__ = True
    try:
        row = [_real(x) for x in items(value)] if is_listlike(value) else [_real(value)]
    except (TypeError, ValueError, OverflowError):
        row = []
    if len(row) != reference.n_outputs:
        expected = (
            f"{reference.n_outputs} real numbers" if reference.is_vector_valued else "a real number"
        )
        raise AssertionError(f"On {word_text(word)} the result is {brief(value)}, not {expected}.")
    return row


def _real(value: Any) -> Any:
    """A float, or an exact rational."""
    if isinstance(value, str | complex | np.complexfloating):
        raise TypeError
    return binary_value(value) if isinstance(value, numbers.Rational) else float(value)


def assert_equivalent(actual: Any, reference: Any) -> None:
    """Raise AssertionError unless two models are exactly the same function on every word."""
    __tracebackhide__ = True
    f, g = as_pair(actual, reference)
    if f.n_outputs != g.n_outputs:
        raise AssertionError(f"The numbers of outputs differ: {f.n_outputs} against {g.n_outputs}.")
    if found := counterexample(f, g):
        raise AssertionError(f"Not equivalent: {found}.")


def error_bounds(reference: Any, words: Any, *, dtype: Any = "float64") -> Array:
    """The errors that `assert_close` allows, rounded up to float64: one, or one row, a word."""
    f, listed = as_automaton(reference), to_words(words)
    require_rational(record(f), "a rounding bound")
    require_known(listed, f.alphabet)
    with np.errstate(all="ignore"):
        rounded = Evaluation(record(f), listed).allowed_doubles(float_format(dtype))
    return rounded if f.is_vector_valued else rounded[:, 0]
