"""The conformance suite for code that evaluates an automaton on a word."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator

from numpy.typing import DTypeLike

from exactwfa.errors import InputError, to_count
from exactwfa.formats.doubles import ARRAYS
from exactwfa.testing.paths.model import AutomatonModel
from exactwfa.testing.suites.evaluator_cases import EvaluatorCase, evaluator_cases, smaller_cases
from exactwfa.testing.suites.subject import TIMEOUT, Fault, Subject
from exactwfa.testing.verdict.actual import ActualNumbers
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.words.comparing import length_range
from exactwfa.testing.words.coverage import JudgedWords, UncheckedWarning
from exactwfa.testing.words.results import read_values


def check_evaluator(
    function: Callable[..., object],
    *,
    vector_valued: bool = False,
    dtype: DTypeLike = "float64",
    method: str | None = None,
    bound: str = "typical",
    log: bool = False,
    min_length: int = 0,
    max_length: int = 500,
    letters: int | None = None,
    batched: bool = False,
    cases: int = 640,
    seed: int = 0,
    timeout: float | None = TIMEOUT,
) -> None:
    """Test `function(initial, transitions, final, word)` on many automata and words.

    Parameters
    ----------
    function : callable
        It gets arrays of shapes (n,), (k, n, n) and (n,), and a tuple of ints.
    vector_valued : bool
        The final array has the shape (n, d), and the function returns d values.
    dtype : str or type
        The format of the arrays, in which the function computes.
    method, bound : str, optional
        As for `assert_close`.
    log : bool
        The weights are nonnegative, and the function returns the natural logarithm of the value.
    min_length, max_length : int
        Limits on the length of the words.
    letters : int, optional
        The number k of letters. By default it varies.
    batched : bool
        The function gets a list of words, and returns one value for each.
    cases : int
        A case is one automaton and about twenty words.
    seed : int
    timeout : float or None
        A call that takes more seconds is reported as a hang. For that the suite runs in a thread
        of its own; with None it runs in yours. A function that hangs is not interrupted.

    Raises
    ------
    AssertionError
        With a small case that fails, and code that reproduces it. Also if hardly anything can be
        checked in this format.

    Warns
    -----
    UncheckedWarning
        If the longest words could not be checked.

    Notes
    -----
    In every suite, the function also fails if it raises an exception or changes an argument. This
    suite is inconclusive if the format cannot check words of three letters.

    The cases include left-to-right HMMs. So with `log=True`, code that rescales one plain vector
    fails: it loses a state that falls out of range beside the others.

    Examples
    --------
    >>> from exactwfa.testing import check_evaluator
    >>> def evaluate(initial, transitions, final, word):
    ...     for a in word:
    ...         initial = initial @ transitions[a]
    ...     return initial @ final
    >>> check_evaluator(evaluate, cases=20)
    """
    __tracebackhide__ = True
    subject = Subject(function, timeout)
    tolerance = Tolerance.of(dtype, method=method, bound=bound)
    tolerance = tolerance._replace(may_flush=False, explains=False)
    lengths = length_range(min_length, to_count(max_length, "max_length"))
    letters = None if letters is None else to_count(letters, "the number of letters", 1)
    longest_tried = [0]  # of each case
    longest_checked = [-1]

    def fault_in(case: EvaluatorCase) -> Fault | None:
        arrays = dict(zip(ARRAYS, case[:3], strict=True))

        def arguments(word: object) -> dict[str, object]:
            return {**arrays, "words": case.words} if batched else {**arrays, "word": word}

        results = []
        for word in case.words[: 1 if batched else None]:
            result = subject.call(arguments(word))
            results.append(result)
            if isinstance(result, Fault):
                return result
        model = AutomatonModel(case.automaton().representation)
        try:
            values = read_values(results[0] if batched else results, model.f, case.words)
        except (AssertionError, InputError) as error:  # not numbers, or the wrong shape
            return Fault(str(error), arguments(case.words[0]))
        judged = JudgedWords(model, case.words, ActualNumbers(values), tolerance, log)
        if judged.verdicts.is_failed.any():
            outcome = judged.outcome(None)
            return Fault(str(outcome), arguments(outcome.shortest_failing_word or case.words[0]))
        longest_tried.append(max(map(len, case.words)))
        longest_checked.extend(
            len(judged.places[i][0]) for i in judged.is_telling().nonzero()[0].tolist()
        )
        return None

    def smaller(case: EvaluatorCase) -> Iterator[EvaluatorCase]:
        for candidate in smaller_cases(case):
            if len(candidate.words[0]) in lengths and letters in (None, len(candidate.transitions)):
                yield candidate

    options = {"vector_valued": vector_valued, "log": log}
    drawn = evaluator_cases(tolerance.dtype, cases, seed, lengths, letters=letters, **options)
    subject.check(drawn, fault_in, smaller)
    checked, tried = max(longest_checked), max(longest_tried)
    if checked < min(tried, 3):  # so the order of the letters has hardly been tested
        raise AssertionError(
            f"Inconclusive: {tolerance} could hide a fault in words of {min(tried, 3)} letters. "
            "Test the same code in a wider dtype."
        )
    if checked < tried:
        message = (
            f"words of up to {tried} letters were tried, but {tolerance.precision} can check "
            f"only those of up to {checked}"
        )
        warnings.warn(message, UncheckedWarning, stacklevel=2)
