"""Assertions in the manner of `numpy.testing`."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from numpy.typing import DTypeLike

from exactwfa.arithmetic.float_formats import float_format
from exactwfa.automata.arrays import as_automaton, as_pair
from exactwfa.automata.compare import counterexample
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, to_count
from exactwfa.kernels.algebra.linear import with_symbols
from exactwfa.kernels.words import Word, require_known, to_words
from exactwfa.testing.bounds.scaled import quietly
from exactwfa.testing.chains.chain import Chain
from exactwfa.testing.chains.judging import allowed_errors, compare_expected, is_expected
from exactwfa.testing.chains.models import References
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.judge import Verdicts
from exactwfa.testing.verdict.report import Comparison, conclude, rounded_up
from exactwfa.testing.words.coverage import (
    UncheckedWarning,
    doubt_on_chosen,
    doubt_on_given,
    dropped_note,
)
from exactwfa.testing.words.model import Reference
from exactwfa.testing.words.probes import probes
from exactwfa.testing.words.results import (
    Actual,
    Number,
    called,
    is_model,
    read_values,
    require_same_shape,
    to_model,
)
from exactwfa.testing.words.targets import Tolerance, targets
from exactwfa.types import FloatArray, ModelLike, ValueLike, WeightLike, WordLike

Results: TypeAlias = (
    Callable[..., object] | Mapping[str, object] | Mapping[Word, object] | ModelLike | ValueLike
)


def assert_close(
    actual: Results,
    reference: ModelLike | References,
    words: Iterable[WordLike] | None = None,
    *,
    dtype: DTypeLike = "float64",
    rtol: WeightLike | None = None,
    atol: WeightLike | None = None,
    log: bool = False,
    seed: int = 0,
    min_length: int = 0,
    max_length: int | None = None,
    batched: bool = False,
    allow_unchecked: bool = False,
) -> Comparison:
    """Assert that floating-point results are as near to the true values as rounding allows.

    Parameters
    ----------
    actual : callable, mapping, list or model
        A function of a word, a table from words to values, a list of values for `words`, or a
        model: a WFA or arrays (initial, transitions, final).
        For a reference of a `Chain`, an array or a tensor of its shape.
    reference : WFA, arrays (initial, transitions, final), or an attribute of a `Chain`
    words : list of words, optional
        Every one of them must be checked. The default is the words of the table, or else those of
        `probe_words` that can be checked.
    dtype : str or type
        The format in which the code computes: float64, float32, tf32, float16 or bfloat16.
    rtol, atol : float, optional
        Allow `atol + rtol * abs(expected)` in place of the proven bound. That bound is for code
        that multiplies the reference's own matrices, so a model in another basis needs these.
    log : bool
        The results are natural logarithms.
    seed : int
        For the default words.
    min_length, max_length : int, optional
        Limits on the length of the default words.
    batched : bool
        Call `actual` once with the list of all words. It returns one value for each.
    allow_unchecked : bool
        Pass although some values could not be checked.

    Returns
    -------
    Comparison

    Raises
    ------
    AssertionError
        If a value is wrong, or if too little could be checked.

    Warns
    -----
    UncheckedWarning
        If some default words were dropped because they could not be checked.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import assert_close
    >>> assert_close(lambda word: float(word.count("a")), ew.count("a", "ab")).passed
    True
    """
    __tracebackhide__ = True
    tolerance, lengths = Tolerance.of(dtype, rtol, atol, log), length_range(min_length, max_length)
    result = _compare(actual, reference, words, tolerance, seed, lengths, batched, allow_unchecked)
    if not result.passed:
        raise AssertionError(str(result))
    return result


def compare(
    actual: Results,
    reference: ModelLike | References,
    words: Iterable[WordLike] | None = None,
    *,
    dtype: DTypeLike = "float64",
    rtol: WeightLike | None = None,
    atol: WeightLike | None = None,
    log: bool = False,
    seed: int = 0,
    min_length: int = 0,
    max_length: int | None = None,
    batched: bool = False,
    allow_unchecked: bool = False,
) -> Comparison:
    """Judge results as `assert_close` does, with the same arguments, but do not raise.

    Returns
    -------
    Comparison
        It holds the verdict, the error and the allowed error of each value.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import compare
    >>> compare([1.0, 3.0], ew.count("a", "ab"), ["ab", "aa"]).verdict.tolist()
    ['right', 'wrong']
    """
    __tracebackhide__ = True
    tolerance, lengths = Tolerance.of(dtype, rtol, atol, log), length_range(min_length, max_length)
    return _compare(actual, reference, words, tolerance, seed, lengths, batched, allow_unchecked)


def _compare(
    actual: Any,
    model: Any,
    words: Any,
    tolerance: Tolerance,
    seed: int,
    lengths: range,
    batched: bool,
    allow_unchecked: bool,
) -> Comparison:
    __tracebackhide__ = True
    if isinstance(model, Chain) or (is_expected(actual) and not is_expected(model)):
        raise InputError("give your result first, and then a chain's attribute such as log_value")
    if is_expected(model):
        if words is not None or batched or lengths != length_range(0, None):
            raise InputError("a chain has no words, so no option for words applies to it")
        return compare_expected(actual, model, tolerance, allow_unchecked)
    f, other = as_automaton(model), None
    if holds_model := is_model(actual):
        if tolerance.is_log:
            raise InputError("log=True is for values; the weights of a model are plain")
        if (other := to_model(actual, f)) is not None and other.alphabet != f.alphabet:
            f = WFA.from_representation(with_symbols(f.representation, other.alphabet))
    elif words is None and isinstance(actual, Mapping):
        words = list(actual)
    elif words is None and not callable(actual):
        raise InputError("a list of values needs its words: pass words=...")
    reference = Reference(f.representation)
    if words is None:
        chosen = probes(f, seed, other, lengths[-1] if lengths.stop < sys.maxsize else 0)
        given = listed = _usable(chosen.words, reference, lengths, tolerance)
    elif lengths != length_range(0, None):
        raise InputError("min_length and max_length are for the default words, not for given ones")
    else:
        given = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else words
        require_known(listed := to_words(given), f.alphabet)
    places = reference.places(listed)
    if other is None and holds_model:
        values: Sequence[Number] = [math.nan] * len(places)
    elif other is None:
        results = called(actual, given, batched) if callable(actual) else actual
        values = read_values(results, reference.f, listed)

    with quietly():
        found = Actual.of_numbers(values) if other is None else Actual.of_model(other, places)
        verdicts = Verdicts(reference, places, found, tolerance)
        if words is None:
            doubt = doubt_on_chosen(verdicts, chosen.core, allow_unchecked)
        else:
            doubt = doubt_on_given(verdicts, allow_unchecked)
        result = conclude(verdicts, listed, doubt)
    if result.passed and words is None and not allow_unchecked and (note := dropped_note(verdicts)):
        warnings.warn(note, UncheckedWarning, stacklevel=3)
    return result


def _usable(
    words: Sequence[Word], reference: Reference, lengths: range, tolerance: Tolerance
) -> list[Word]:
    """Those of an allowed length and, for logarithms, with no negative value."""
    kept = [word for word in words if len(word) in lengths]
    if not tolerance.is_log or reference.f.is_nonnegative:
        return kept
    with quietly():
        places = reference.places(kept)
        values, _ = reference.sharp(places, reference.balls(places))
    is_negative = reference.any_output(values.mantissa < 0)
    return [word for word, negative in zip(kept, is_negative, strict=True) if not negative]


def length_range(least: int, most: int | None) -> range:
    least = to_count(least, "min_length")
    return range(least, sys.maxsize if most is None else to_count(most, "max_length", least) + 1)


def assert_equivalent(actual: ModelLike, reference: ModelLike) -> None:
    """Assert that two models are exactly the same function on every word.

    Parameters
    ----------
    actual, reference : WFA, or arrays (initial, transitions, final)

    Raises
    ------
    AssertionError
        With a shortest word on which they differ.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import assert_equivalent
    >>> assert_equivalent(ew.WFA.from_expression("a* + a*"), ew.constant(2, "a"))
    """
    __tracebackhide__ = True
    f, g = as_pair(actual, reference)
    require_same_shape(f, g)
    if found := counterexample(f, g):
        raise AssertionError(f"Not equivalent: {found}.")


def error_bounds(
    reference: ModelLike | Expected,
    words: Iterable[WordLike] = (),
    *,
    dtype: DTypeLike = "float64",
    log: bool = False,
) -> FloatArray:
    """The proven bounds on the error of code that evaluates words step by step.

    Parameters
    ----------
    reference : WFA, arrays (initial, transitions, final), or an attribute of a `Chain`
    words : list of words
        A chain has none, and the result has its shape.
    dtype : str or type
        The format in which the code computes.
    log : bool
        Bound the error of the natural logarithms of the values.

    Returns
    -------
    array of float
        Rounded up. It has one entry, row or matrix for each word, as the reference has.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import error_bounds
    >>> error_bounds(ew.count("a", "a"), ["a" * 256], dtype="float32").round(3)
    array([0.016])
    """
    if isinstance(reference, Expected):
        return allowed_errors(reference, float_format(dtype))
    if isinstance(reference, Chain) or is_expected(reference):
        raise InputError("give one array of a chain, such as log_value or gradient[0]")
    f, listed = as_automaton(reference), to_words(words)
    require_known(listed, f.alphabet)
    exact = Reference(f.representation)
    with quietly():
        goal = targets(exact, exact.places(listed), Tolerance.of(dtype, None, None, log))
        bounds = rounded_up(goal.allowed)
    return bounds.reshape(len(listed), *exact.f.value_shape)
