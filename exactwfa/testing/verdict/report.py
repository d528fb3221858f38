"""The verdict on a whole batch of values, and its report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from exactwfa.arithmetic.weights import binary_value, rounded_text
from exactwfa.kernels.words import Word, shortlex, word_text
from exactwfa.testing.bounds.scaled import Doubles, Flags, Scaled, quietly
from exactwfa.testing.verdict.judge import Verdicts
from exactwfa.testing.words.results import is_finite

_SHOWN_LETTERS = 60


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. It is true if it passed, and `str` gives its report.

    The arrays have one entry, row or matrix for each word, as the reference has.

    Attributes
    ----------
    passed : bool
        No value is wrong, and the values that were checked are enough to say so.
    words : list of tuples
        The words that were judged.
    verdict : array of str
        "right", "wrong" or "unchecked".
    allowed : array of float
        The error that each value was allowed, rounded up.
    error : array of float
        The distance from the true value, to three digits or better.
    n_words, n_failed, n_uninformative : int
        The numbers of all words, of those with a wrong value, and of the others with an unchecked
        value.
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
    worst_position: tuple[int, ...] | None
    _errors: Callable[[], Doubles] = field(repr=False)
    _report: Callable[[], str] = field(repr=False)

    @property
    def n_words(self) -> int:
        return len(self.words) or self.verdict.size

    def _having(self, verdict: str) -> Flags:
        """For each word, or each value of a chain, whether some entry has this verdict."""
        return np.asarray((self.verdict == verdict).reshape(self.n_words or 1, -1).any(axis=1))

    @cached_property
    def n_failed(self) -> int:
        return int(self._having("wrong").sum())

    @cached_property
    def n_uninformative(self) -> int:
        return int((self._having("unchecked") & ~self._having("wrong")).sum())

    @property
    def shortest_failing_word(self) -> Word | None:
        return min(compress(self.words, self._having("wrong")), key=shortlex, default=None)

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
        counts = f"{self.n_failed} wrong and {self.n_uninformative} unchecked of {self.n_words}"
        return f"<Comparison: {'passed' if self.passed else 'not passed'}, {counts}>"


@quietly()
def conclude(verdicts: Verdicts, words: list[Word], doubt: str | None) -> Comparison:
    """`doubt` is the reason, if there is one, why values that are not wrong are no pass."""
    places, shape = verdicts.places, (len(words), *verdicts.reference.f.value_shape)
    wrong = verdicts.is_wrong.nonzero()[0].tolist()
    excess = log_excess(verdicts.error, verdicts.targets.allowed)
    worst = max(wrong, key=lambda i: (excess[i], -len(places[i][0])), default=None)

    def report() -> str:
        of_all, tolerance = f"of {len(words)} words", verdicts.tolerance
        if worst is None:
            lines = [f"Inconclusive: {doubt}"] if doubt else []
            lines.append(
                f"{len(words) - result.n_uninformative} {of_all} agree within {tolerance}."
            )
        else:
            shortest = min(wrong, key=lambda i: shortlex(places[i][0]))
            lines = [f"{result.n_failed} {of_all} are wrong by more than {tolerance}."]
            lines += _described("shortest", shortest, verdicts)
            lines += _described("worst", worst, verdicts) if worst != shortest else []
        if count := verdicts.is_tree.sum():
            lines.append(
                f"{count} values are beyond the bound for step-by-step code, but within that of a "
                "product tree. Such values are right only if half of their digits are."
            )
        if result.n_uninformative:
            lines.append(unchecked_note(verdicts, ~verdicts.is_right & ~verdicts.is_wrong))
        return "\n".join(lines)

    names = verdict_names(verdicts.is_right, verdicts.is_wrong).reshape(shape)
    allowed = rounded_up(verdicts.targets.allowed).reshape(shape)
    passed, place = not (wrong or doubt), None if worst is None else position(worst, shape)
    result = Comparison(passed, words, names, allowed, place, lambda: _errors(verdicts), report)
    return result


def log_excess(error: Scaled, allowed: Scaled) -> Doubles:
    """The logarithm of the error over the allowed error. The worst value has the largest."""
    return np.asarray(np.nan_to_num(error.log() - allowed.log(), nan=np.inf))


def figures(heading: str, **named: object) -> list[str]:
    """The lines of a report that show one value."""
    return [f"  {heading}", *(f"    {name:<10}{figure}" for name, figure in named.items())]


def verdict_names(is_right: Flags, is_wrong: Flags) -> NDArray[np.str_]:
    return np.where(is_wrong, "wrong", np.where(is_right, "right", "unchecked"))


def position(index: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(index, shape)))


def rounded_up(bounds: Scaled) -> Doubles:
    doubles = np.nan_to_num(bounds.doubles(), nan=np.inf, posinf=np.inf)
    return np.where(bounds <= Scaled.of(doubles), doubles, np.nextafter(doubles, np.inf))


def _errors(verdicts: Verdicts) -> Doubles:
    """Our own pass in doubles errs as much as float64 code does, so that needs precise values."""
    errors, radius = verdicts.error.doubles(), verdicts.targets.radius + verdicts.actual.radius
    is_vague = np.isfinite(verdicts.error.mantissa) & ~(radius * 2000.0 <= verdicts.error)
    vague = is_vague.nonzero()[0].tolist()
    gaps = [abs(binary_value(x) - y) for x, y in verdicts.precise(vague)]
    errors[vague] = Scaled.of_rationals(gaps).doubles()
    return errors


def unchecked_note(verdicts: Verdicts, is_unchecked: Flags) -> str:
    """How many words were not checked, why, how long a word can be checked, and what to do."""
    tolerance, lengths = verdicts.tolerance, np.array([len(w) for w, _ in verdicts.places])
    first = lengths[is_unchecked].min()
    count = verdicts.reference.any_output(is_unchecked).sum()
    shorter = lengths[lengths < first]
    reach = f"All words of up to {shorter.max()} letters were checked. " if len(shorter) else ""
    dtype, remedy = tolerance.dtype.name, "logarithms with log=True"
    if verdicts.targets.is_out_of_range[is_unchecked].all():
        cause = f"their values are outside the range of {dtype}"
    elif not np.isfinite(verdicts.actual.center.mantissa[is_unchecked]).any():
        cause = f"the results are not finite, but a partial product may overflow {dtype}"
    else:
        cause, remedy = "rounding could hide a fault", "your own rtol and atol"
    wider = "" if dtype == "float64" else ", a wider dtype"
    advice = f"{reach}Use shorter words{wider}, or {remedy}."
    return f"{count} words were not checked, the shortest of length {first}: {cause}. {advice}"


def _described(title: str, index: int, verdicts: Verdicts) -> list[str]:
    f, (word, entry) = verdicts.reference.f, verdicts.places[index]
    [(actual, expected)] = verdicts.precise([index])
    shown = {
        "actual": actual if isinstance(actual, float) else rounded_text(actual),
        "expected": "-inf" if expected is None else rounded_text(expected),
    }
    if expected is not None and is_finite(actual):
        error = abs(binary_value(actual) - expected)
        ulps = rounded_text(error / verdicts.tolerance.dtype.ulp(expected), 3)
        relative = rounded_text(error / abs(expected), 3) if expected else "inf"
        shown["error"] = f"{rounded_text(error, 3)} ({ulps} ulps, relative {relative})"
        shown["allowed"] = rounded_text(verdicts.allowed_error(index, expected), 3)
    cut = "..." if len(word) > _SHOWN_LETTERS else ""
    details = ", ".join([f"length {len(word)}", *verdicts.reference.entry_names(entry)])
    heading = f"{title}: {word_text(word[:_SHOWN_LETTERS], f.alphabet)}{cut} ({details})"
    return figures(heading, **shown)
