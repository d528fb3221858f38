"""What `compare` returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from exactwfa.kernels.words import Word, shortlex
from exactwfa.testing.bounds.scaled import Doubles, Flags, quietly

_FAILED = "wrong", "suspect"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. It is true if it passed, and `str` gives its report.

    The arrays have one entry, row or matrix for each word, as the reference has.

    Attributes
    ----------
    passed : bool
        No value is wrong or suspect, and the values that were checked are enough to say so.
    words : list of tuples
        The words that were judged.
    verdict : array of str
        "right", "suspect", "wrong" or "unchecked".
    allowed : array of float
        The error that each value was allowed, rounded up.
    typical : array of float
        An estimate of the error that plain code makes in each value. It is NaN if the check used
        `rtol`, `atol` or the proven bound.
    error : array of float
        The distance from the true value, to three digits or better.
    n_words, n_failed, n_uninformative : int
        The numbers of all words, of those with a wrong or suspect value, and of the others with an
        unchecked value.
    shortest_failing_word, worst_failing_word : tuple or None
        The worst has the largest ratio of error to allowed error.
    worst_position : tuple of int, or None
        The index of that value in the arrays.

    Notes
    -----
    For a reference of a `Chain` there are no words. The arrays then have its shape, the counts are
    of values, and `error` is the distance from the middle of its enclosure.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import compare
    >>> result = compare({"a": 0.5, "aa": 0.3}, ew.WFA.from_expression("(<1/2>a)*"))
    >>> result.passed, result.verdict.tolist(), result.error.round(3).tolist()
    (False, ['right', 'wrong'], [0.0, 0.05])
    """

    passed: bool
    words: list[Word]
    verdict: NDArray[np.str_]
    allowed: Doubles
    typical: Doubles
    worst_position: tuple[int, ...] | None
    _errors: Callable[[], Doubles] = field(repr=False)
    _report: Callable[[], str] = field(repr=False)

    @property
    def n_words(self) -> int:
        return len(self.words) or self.verdict.size

    def _having(self, *verdicts: str) -> Flags:
        """For each word, or each value of a chain, whether some entry has such a verdict."""
        flags = np.isin(self.verdict, verdicts)
        return np.asarray(flags.reshape(self.n_words or 1, -1).any(axis=1))

    @cached_property
    def n_failed(self) -> int:
        return int(self._having(*_FAILED).sum())

    @cached_property
    def n_uninformative(self) -> int:
        return int((self._having("unchecked") & ~self._having(*_FAILED)).sum())

    @property
    def shortest_failing_word(self) -> Word | None:
        return min(compress(self.words, self._having(*_FAILED)), key=shortlex, default=None)

    @property
    def worst_failing_word(self) -> Word | None:
        return self.words[self.worst_position[0]] if self.words and self.worst_position else None

    @cached_property
    def error(self) -> Doubles:
        with quietly():
            return self._errors().reshape(self.allowed.shape)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        with quietly():
            return self._report()

    def __repr__(self) -> str:
        counts = f"{self.n_failed} failed and {self.n_uninformative} unchecked of {self.n_words}"
        return f"<Comparison: {'passed' if self.passed else 'not passed'}, {counts}>"

    def __getstate__(self) -> object:
        """A copy holds the errors and the report, and not the models that they come from."""
        return vars(self) | {
            "_errors": partial(np.copy, self.error),
            "_report": partial(str, str(self)),
        }
