"""Assertions in the manner of `numpy.testing`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

import numpy as np

from exactwfa.automata.arrays import as_automaton, as_pair
from exactwfa.automata.compare import counterexample
from exactwfa.errors import InputError
from exactwfa.kernels.words import Word, require_known, to_words
from exactwfa.testing.baseline import Baseline
from exactwfa.testing.bounds.scaled import quietly
from exactwfa.testing.chains.best_path import WithPaths
from exactwfa.testing.chains.chain import Chain
from exactwfa.testing.chains.detours import require_best_path
from exactwfa.testing.paths.model import AutomatonModel
from exactwfa.testing.paths.values import word_values
from exactwfa.testing.typical.precision import PrecisionLike, narrowest, to_precision
from exactwfa.testing.verdict.arrays import compare_arrays
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.expected import Expected, References, is_expected
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.report import rounded_up
from exactwfa.testing.words.comparing import ANY_LENGTH, WordOptions, compare_words, length_range
from exactwfa.testing.words.results import require_same_shape
from exactwfa.types import ArrayLike, FloatArray, ModelLike, ValueLike, WeightLike, WordLike

Results: TypeAlias = (
    Callable[..., object] | Mapping[str, object] | Mapping[Word, object] | ModelLike | ValueLike
)


def assert_close(
    actual: Results,
    reference: ModelLike | References,
    words: Iterable[WordLike] | None = None,
    *,
    dtype: PrecisionLike = "float64",
    method: str | None = None,
    bound: str = "typical",
    rtol: WeightLike | None = None,
    atol: WeightLike | None = None,
    log: bool = False,
    seed: int = 0,
    min_length: int = 0,
    max_length: int | None = None,
    batched: bool = False,
    allow_unchecked: bool = False,
) -> Comparison:
    """Assert that floating-point results err no more than rounding makes plain code err.

    Parameters
    ----------
    actual : callable, mapping, list or model
        A function of a word, a table from words to values, a list of values for `words`, or a
        model: a WFA or arrays (initial, transitions, final).
        A function gets each word in the form in which you gave it, and a default word as a tuple.
        A model is judged by its exact values.
        For a reference of a `Chain`, an array or a tensor of its shape, and for a tuple of
        references, a tuple of those.
    reference : WFA, arrays (initial, transitions, final), an attribute of a `Chain`, or `Baseline`
    words : list of words, optional
        Every one of them must be checked. The default is the words of the table, or else those of
        `probe_words` that can be checked.
    dtype : str, type or Precision
        The format in which the code computes: float64, float32, tf32, float16 or bfloat16. For
        complex code it is that of each part. In a 16-bit format every operation rounds, but a sum
        or a matrix product rounds only once, as in PyTorch and NumPy.
    method : str, optional
        How the code computes: "steps", "rescaled", "logsumexp", "logaddexp", "tree" or "chunks".
        Naming it makes the check sharper. By default, each value may err as any usual method does.
        A tree can lose all digits of an ill-conditioned model. Unless you name it, it excuses only
        the loss of half of them, or what step-by-step code could lose at worst.
    bound : "typical" or "proven"
        With "proven", a value may err by as much as the worst case of step-by-step code.
    rtol, atol : float, optional
        Allow `atol + rtol * abs(expected)` in place of either bound. Those are for code that
        multiplies the reference's own matrices, so a model in another basis needs these. Every
        value is then checked, except a float that underflows or overflows where the true one does.
    log : bool
        The results are natural logarithms.
    seed : int
        For the default words.
    min_length, max_length : int, optional
        Limits on the length of the default words.
    batched : bool
        Call `actual` once with the list of all words. It returns one value for each.
    allow_unchecked : bool
        Pass although some values could not be checked. Suspect and wrong values still fail.

    Returns
    -------
    Comparison

    Raises
    ------
    AssertionError
        If a value is wrong or suspect, or if too little could be checked.

    Warns
    -----
    UncheckedWarning
        If some default words were dropped because they could not be checked. There is no warning
        for words of over 256 letters whose values are outside the range of the format.

    Notes
    -----
    The limit for one value is 16 times its typical error. An array must also be right as a whole:
    the root mean square of its errors, each divided by the typical one, may be at most 3. That
    figure rises to 7 for a single value, or for values that all err alike. The same call always
    gives the same verdict on one machine. These rules cover the special cases:

    - A logarithm that is off by more than 0.35 is never right, since its value could be doubled.
      Within its limit it is unchecked.
    - A zero crossing of a signal is checked by the size of the values around it.
    - NaN and infinity are wrong, unless the value or a partial product may be outside the range of
      the format. Then they are unchecked.
    - Plain values may lose what underflow can cost, and logarithms may not.
    - A check that zero everywhere would pass is inconclusive, and so is one that zero would pass in
      one output.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import assert_close
    >>> assert_close(lambda word: float(word.count("a")), ew.count("a", "ab")).passed
    True
    """
    __tracebackhide__ = True
    options = WordOptions(words, log, seed, length_range(min_length, max_length), batched)
    tolerance = Tolerance.of(dtype, rtol, atol, method, bound)
    result = _compare(actual, reference, options, tolerance, allow_unchecked)
    if not result.passed:
        raise AssertionError(str(result))
    return result


def compare(
    actual: Results,
    reference: ModelLike | References,
    words: Iterable[WordLike] | None = None,
    *,
    dtype: PrecisionLike = "float64",
    method: str | None = None,
    bound: str = "typical",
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
        It holds the verdict of each value, its error, and its typical and allowed errors.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import compare
    >>> compare([1.0, 3.0], ew.count("a", "ab"), ["ab", "aa"]).verdict.tolist()
    ['right', 'wrong']
    """
    __tracebackhide__ = True
    options = WordOptions(words, log, seed, length_range(min_length, max_length), batched)
    tolerance = Tolerance.of(dtype, rtol, atol, method, bound)
    return _compare(actual, reference, options, tolerance, allow_unchecked)


def _compare(
    actual: object,
    reference: object,
    options: WordOptions,
    tolerance: Tolerance,
    allow_unchecked: bool,
) -> Comparison:
    __tracebackhide__ = True
    if isinstance(reference, Chain) or (is_expected(actual) and not is_expected(reference)):
        raise InputError("give your result first, and then a chain's attribute such as log_value")
    if not is_expected(reference):
        return compare_words(actual, reference, options, tolerance, allow_unchecked)
    if isinstance(reference, Baseline):
        reference = reference.references
    if options.log:
        raise InputError("a chain has references for logarithms: use log_value or log_states")
    if options.words is not None or options.batched or options.lengths != ANY_LENGTH:
        raise InputError("a chain has no words, so no option for words applies to it")
    return compare_arrays(actual, reference, tolerance, allow_unchecked)


def assert_best_path(
    path: ArrayLike, chain: WithPaths, *, dtype: PrecisionLike = "float64"
) -> Comparison:
    """Assert that a path is the best one up to rounding. Every path of a tie passes.

    Parameters
    ----------
    path : whole numbers
        One state for each position, or for CTC one class for each frame. The general chain also
        has a state before its first factor. For a batch, give an (L, B) array, whose padding is
        ignored, or a list of B paths without padding, as pytorch-crf's `decode` returns it.
        B lists of B labels are ambiguous, so transpose those into an array.
    chain : Chain
        An HMM, a CRF, CTC, or a general chain without negative weights.
    dtype : str, type or Precision
        The format in which the code adds up the scores.

    Returns
    -------
    Comparison
        For each sequence, `error` is the nats that one detour from the best path loses, and
        `allowed` is what rounding explains on that detour.

    Raises
    ------
    AssertionError
        If the path is worse than rounding explains, is impossible or has the wrong length, or if
        the format is too coarse to tell.

    Examples
    --------
    >>> from exactwfa.testing import Chain, assert_best_path
    >>> chain = Chain.crf([[1, 0], [2, 2]], [[0, 0], [0, 0]])
    >>> assert_best_path([0, 0], chain).passed, assert_best_path([0, 1], chain).passed
    (True, True)
    """
    __tracebackhide__ = True
    if not isinstance(chain, WithPaths):
        raise InputError("give your path first, and then an HMM, a CRF, CTC or a general chain")
    return require_best_path(path, chain, Tolerance.of(dtype, bound="proven"))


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
    dtype: PrecisionLike = "float64",
    log: bool = False,
) -> FloatArray:
    """The proven bounds on the error of code that evaluates words step by step.

    Parameters
    ----------
    reference : WFA, arrays (initial, transitions, final), or an attribute of a `Chain`
    words : list of words
        A chain has none, and the result has its shape.
    dtype : str, type or Precision
        The format in which the code computes. A `Precision` counts as its narrowest format.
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
        values = reference.reference
    elif isinstance(reference, Chain) or is_expected(reference):
        raise InputError("give one array of a chain, such as log_value or gradient[0]")
    else:
        f, listed = as_automaton(reference), to_words(words)
        require_known(listed, f.alphabet)
        values = word_values(AutomatonModel(f.representation), listed, log=log)
    with quietly():
        bounds = rounded_up(values.bound(narrowest(to_precision(dtype))).allowed)
    return np.asarray(bounds.max(axis=-1)) if values.is_complex else bounds
