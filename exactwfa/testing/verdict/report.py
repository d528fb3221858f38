"""The outcome of a whole check, and its report."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.arithmetic.weights import binary_value, rounded_text
from exactwfa.kernels.words import Word
from exactwfa.testing.bounds.scaled import Doubles, Flags, Scaled, quietly
from exactwfa.testing.verdict.actual import is_finite
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.judge import Verdicts

HOW_TO_ACCEPT = (
    " To accept that, pass allow_unchecked=True (--allow-unchecked on the command line)."
)
_LONGEST_SHOWN = 10**6  # bits of an exponent, above which a number is not written out
_SHARP_ERROR = 2000.0  # times our own radius: then an error has three right digits


class Place(NamedTuple):
    part: Verdicts
    entry: int


def doubt_on_unchecked(parts: Sequence[Verdicts], allow_unchecked: bool) -> str | None:
    """Why values that are not wrong are still no pass."""
    if not any(part.is_right.any() for part in parts):
        return "no value could be checked."
    if not (allow_unchecked or all(part.is_right.all() for part in parts)):
        return f"some values could not be checked.{HOW_TO_ACCEPT}"
    return None


@quietly()
def conclude(
    parts: Sequence[Verdicts], doubt: str | None, words: Sequence[Word] = ()
) -> Comparison:
    """`doubt` is the reason, if there is one, why values that are not wrong are no pass.

    With `words` there is one part, which has a row for each word.
    """
    report = _Report(parts, doubt, words)
    is_wrong = report.by_value(lambda part: part.is_wrong)
    is_right = ~report.by_value(lambda part: ~part.is_right)
    names = np.where(is_wrong, "wrong", np.where(is_right, "right", "unchecked"))
    allowed = report.by_value(lambda part: rounded_up(part.allowed))
    worst = None
    if is_wrong.any():
        worst = tuple(map(int, np.unravel_index(report.by_value(_excess).argmax(), names.shape)))
    passed = not (is_wrong.any() or doubt)
    return Comparison(passed, list(words), names, allowed, worst, report.errors, report.text)


def rounded_up(bounds: Scaled) -> Doubles:
    doubles = np.nan_to_num(bounds.doubles(), nan=np.inf, posinf=np.inf)
    return np.where(bounds <= Scaled.of(doubles), doubles, np.nextafter(doubles, np.inf))


def _excess(part: Verdicts) -> Doubles:
    """The logarithm of the error over the allowed error. The worst value has the largest."""
    excess = np.nan_to_num(part.error.log() - part.allowed.log(), nan=np.inf)
    return np.where(part.is_wrong, excess, -np.inf)


def _errors(part: Verdicts) -> Doubles:
    """Our own pass in doubles errs as much as float64 code does, so that needs precise values."""
    errors = part.error.doubles()
    if part.reference.has_precise_values:
        is_sharp = (part.radius + part.actual.radius) * _SHARP_ERROR <= part.error
        vague = (np.isfinite(part.error.mantissa) & ~is_sharp).nonzero()[0]
        gaps = [abs(binary_value(x) - y) for x, y in part.precise(vague)]
        errors[vague] = Scaled.of_rationals(gaps).doubles()
    return errors


class _Report:
    def __init__(self, parts: Sequence[Verdicts], doubt: str | None, words: Sequence[Word]) -> None:
        self._parts, self._doubt, self._words = parts, doubt, words
        self._tolerance = parts[0].tolerance
        self._unit = "words" if words else "values"

    def by_value(self, flat: Callable[[Verdicts], NDArray[Any]]) -> NDArray[Any]:
        """In the shape of a single reference. A complex value has the larger of its two figures."""
        arrays = []
        for part in self._parts:
            array = flat(part).reshape(part.shape)
            arrays.append(array.max(axis=-1) if part.reference.is_complex else array)
        return np.asarray(arrays[0]) if len(arrays) == 1 else np.concatenate(arrays, axis=None)

    def errors(self) -> Doubles:
        return self.by_value(_errors)

    def _count(self, flags: Callable[[Verdicts], Flags]) -> int:
        """Of the words or the values that have a flagged entry."""
        flagged = self.by_value(flags)
        return int(flagged.reshape(len(self._words) or flagged.size or 1, -1).any(axis=1).sum())

    def text(self) -> str:
        of_all = f"of {self._count(lambda part: part.is_right | True)} {self._unit}"
        n_wrong = self._count(lambda part: part.is_wrong)
        n_not_right = self._count(lambda part: ~part.is_right)
        if n_wrong:
            lines = [f"{n_wrong} {of_all} are wrong by more than {self._tolerance}."]
            lines += self._faults()
        else:
            lines = [f"Inconclusive: {self._doubt}"] if self._doubt else []
            n_right = self._count(lambda part: part.is_right | True) - n_not_right
            lines.append(f"{n_right} {of_all} agree within {self._tolerance}.")
        n_trees = self._count(lambda part: part.is_tree)
        if n_trees:
            lines.append(
                f"{n_trees} {self._unit} are beyond the bound for step-by-step code, but within "
                "that of a product tree. Such values are right only if half of their digits are."
            )
        n_held = self._count(
            lambda part: part.is_right & ~part.is_tree & ~(part.allowed <= part.limit)
        )
        if n_held:
            lines.append(
                f"{n_held} {self._unit} could be checked only to within 0.5 for a logarithm, or a "
                "sixteenth of a probability. A shorter sequence or float64 shows smaller faults."
            )
        if n_not_right > n_wrong:
            lines.append(self.unchecked_note())
        return "\n".join(lines)

    def _first(self, flags: Callable[[Verdicts], Flags]) -> Place:
        """Of words, the shortest."""
        part = next(part for part in self._parts if flags(part).any())
        entries = flags(part).nonzero()[0]
        if self._words:
            entries = entries[np.argsort(self._lengths()[entries], kind="stable")]
        return Place(part, int(entries[0]))

    def _lengths(self) -> NDArray[np.intp]:
        return np.repeat(list(map(len, self._words)), math.prod(self._parts[0].shape[1:]))

    def _faults(self) -> list[str]:
        first = self._first(lambda part: part.is_wrong)
        part = max(self._parts, key=lambda part: _excess(part).max(initial=-np.inf))
        worst = Place(part, int(_excess(part).argmax()))
        if self._words:
            titles = {worst: "worst", first: "shortest"}
        else:
            titles = {first: "first", worst: "worst"}
        lines = [
            x for place in dict.fromkeys([first, worst]) for x in _described(titles[place], place)
        ]
        given, named = first.part.actual.dtype, self._tolerance.dtype.name
        if given in FLOAT_FORMATS and given != named and not self._tolerance.explicit:
            lines.append(f"The result is in {given}. Is dtype= the format of your code?")
        return lines

    def unchecked_note(self) -> str:
        """How many were not checked, why, and what to do."""
        part, entry = self._first(lambda part: part.is_unchecked)
        dtype = self._tolerance.dtype.name
        remedy = "logarithms with log=True" if self._words else "log_value"
        if part.is_out_of_range[part.is_unchecked].all():
            cause = f"their values are outside the range of {dtype}"
        elif not np.isfinite(part.actual.center.mantissa[part.is_unchecked]).any():
            cause = f"the results are not finite, but a partial product may overflow {dtype}"
        else:
            cause, remedy = "rounding could hide a fault", "your own rtol and atol"
        wider = "" if dtype == "float64" else ", a wider dtype"
        lost = f"{self._count(lambda part: part.is_unchecked)} {self._unit} were not checked"
        if not self._words:
            first = part.reference.label(entry, part.shape)
            return f"{lost}, first {first}: {cause}. Use a shorter sequence{wider}, or {remedy}."
        lengths = self._lengths()
        shorter = lengths[lengths < lengths[entry]]
        reach = f"All words of up to {shorter.max()} letters were checked. " if len(shorter) else ""
        advice = f"{reach}Use shorter words{wider}, or {remedy}."
        return f"{lost}, the shortest of length {lengths[entry]}: {cause}. {advice}"


@quietly()
def unchecked_note(part: Verdicts, words: Sequence[Word]) -> str:
    return _Report([part], None, words).unchecked_note()


def _described(title: str, place: Place) -> list[str]:
    part, entry = place
    center = part.center[entry]
    if np.isfinite(center.mantissa) and (center.is_zero or abs(center.exponent) < _LONGEST_SHOWN):
        [(actual, expected)] = part.precise(np.array([entry]))
        figures = {
            "expected": rounded_text(expected, 17 if part.reference.has_precise_values else 15)
        }
        if is_finite(actual):
            error = abs(binary_value(actual) - expected)
            ulps = rounded_text(error / part.tolerance.dtype.ulp(expected), 3)
            relative = rounded_text(error / abs(expected), 3) if expected else "inf"
            figures["error"] = f"{rounded_text(error, 3)} ({ulps} ulps, relative {relative})"
            figures["allowed"] = rounded_text(part.allowed_error(entry, expected), 3)
    else:
        [actual] = part.actual.precise(np.array([entry]), False)
        figures = {"expected": str(center.doubles())}
    figures = {
        "actual": str(actual) if isinstance(actual, float) else rounded_text(actual)
    } | figures
    heading = f"  {title}: {part.reference.label(entry, part.shape)}"
    return [heading, *(f"    {name:<10}{figure}" for name, figure in figures.items())]
