"""The outcome of a whole check, and its report."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactwfa.arithmetic.weights import binary_value, rounded_text
from exactwfa.kernels.words import Word
from exactwfa.testing.bounds.scaled import Doubles, Flags, Scaled, quietly
from exactwfa.testing.verdict.actual import is_finite
from exactwfa.testing.verdict.by_typical_error import ByTypicalError
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.hints import hints
from exactwfa.testing.verdict.patterns import common_factor, extent
from exactwfa.testing.verdict.reference import EXACT
from exactwfa.testing.verdict.verdicts import Verdicts

HOW_TO_ACCEPT = (
    " To accept that, pass allow_unchecked=True (--allow-unchecked on the command line)."
)
_LONGEST_SHOWN = 10**6  # bits of an exponent, above which a number is not written out
_MOST_OF_A_PART = 1 / 2  # if this share of its values fails, the rest says nothing new
_FACTOR_DIGITS = 3  # that are shown of a factor's distance from 1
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
    is_failed = report.by_value(lambda part: part.is_failed)
    is_wrong = report.by_value(lambda part: part.is_wrong)
    is_right = ~report.by_value(lambda part: ~part.is_right)
    names = np.select([is_wrong, is_failed, is_right], ["wrong", "suspect", "right"], "unchecked")
    allowed = report.by_value(lambda part: rounded_up(part.limit))
    typical = report.by_value(lambda part: part.typical.doubles())
    worst = None
    if is_failed.any():
        worst = tuple(map(int, np.unravel_index(report.by_value(_excess).argmax(), names.shape)))
    passed = not (is_failed.any() or doubt)
    figures = names, allowed, typical
    return Comparison(passed, list(words), *figures, worst, report.errors, report.text)


def rounded_up(bounds: Scaled) -> Doubles:
    doubles = np.nan_to_num(bounds.doubles(), nan=np.inf, posinf=np.inf)
    return np.where(bounds <= Scaled.of(doubles), doubles, np.nextafter(doubles, np.inf))


def _excess(part: Verdicts) -> Doubles:
    """The logarithm of the error over the allowed error. The worst value has the largest."""
    excess = np.nan_to_num(part.error.log() - part.limit.log(), nan=np.inf)
    return np.where(part.is_failed, excess, -np.inf)


def _errors(part: Verdicts) -> Doubles:
    """Our own pass in doubles errs as much as float64 code does, so that needs precise values."""
    errors = part.error.doubles()
    if part.reference.has_precise_values:
        radius = part.reference.bound(EXACT).radius.rearranged(np.ravel)
        is_sharp = (radius + part.actual.radius) * _SHARP_ERROR <= part.error
        vague = (np.isfinite(part.error.mantissa) & ~is_sharp).nonzero()[0]
        errors[vague] = part.precise_errors(vague).doubles()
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
        n_all = self._count(lambda part: part.is_right | True)
        of_all = f"of {n_all} {self._unit}"
        n_failed = self._count(lambda part: part.is_failed)
        n_not_right = self._count(lambda part: ~part.is_right)
        if n_failed:
            lines = [*self._accusation(of_all), *self._by_part(), *self._faults()]
            lines += hints(self._parts)
        else:
            lines = [f"Inconclusive: {self._doubt}"] if self._doubt else []
            lines.append(f"{n_all - n_not_right} {of_all} agree within {self._tolerance}.")
            lines += self._sharpness()
        if n_not_right > n_failed:
            lines.append(self.unchecked_note())
        if not self._parts[0].reference.is_proven:
            lines.append("The reference is a floating-point result, so nothing here is proven.")
        return "\n".join(lines)

    def _accusation(self, of_all: str) -> list[str]:
        n_failed = self._count(lambda part: part.is_failed_alone)
        if not isinstance(self._parts[0], ByTypicalError):
            return [f"{n_failed} {of_all} are wrong by more than {self._tolerance}."]
        n_wrong = self._count(lambda part: part.is_wrong)
        if not n_failed:
            verdict = f"The {self._unit} are suspect as a whole"
        elif n_wrong == n_failed:
            verdict = f"{n_wrong} {of_all} are wrong"
        elif n_wrong:
            verdict = f"{n_wrong} {of_all} are wrong, and {n_failed - n_wrong} more are suspect"
        else:
            verdict = f"{n_failed} {of_all} are suspect"
        lines = [f"{verdict}: their errors are beyond {self._tolerance}."]
        has_suspects = n_wrong < n_failed or not n_failed
        if has_suspects and self._parts[0].reference.is_proven:
            lines.append(
                "A suspect error is within the proven worst case, but correct code is estimated "
                "to err far less."
            )
        return lines

    def _by_part(self) -> list[str]:
        if len(self._parts) == 1:
            return _patterns(self._parts[0])
        return [
            " ".join([f"  {part.reference.name}:", *_tally(part), *_patterns(part)])
            for part in self._parts
        ]

    def _sharpness(self) -> list[str]:
        """The smallest faults that would have shown."""
        estimated = [part for part in self._parts if isinstance(part, ByTypicalError)]
        in_all, in_one = np.max([(0, 0), *map(_smallest_faults, estimated)], axis=0)
        if not in_one:
            return []
        fault = "An error" if estimated[0].reference.is_logarithm else "A relative error"
        if sum(part.ratios.size for part in estimated) == 1:
            lines = [f"{fault} of about {_figure(in_one)} would have shown."]
        else:
            lines = [
                f"{fault} of about {_figure(in_all)} in all values would have shown, or of "
                f"{_figure(in_one)} in a usual one. These limits are estimates."
            ]
        for method in {part.rare_method for part in estimated} - {None}:
            lines.append(f'The errors are those of method="{method}".')
        return lines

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
        failed_alone = [part for part in self._parts if part.is_failed_alone.any()]
        part = max(failed_alone or self._parts, key=lambda x: _excess(x).max(initial=-np.inf))
        worst = Place(part, int(_excess(part).argmax()))
        if not failed_alone:  # then no value shows where the fault begins
            return _described("worst", worst)
        first = self._first(lambda part: part.is_failed_alone)
        if first == worst:
            return _described("shortest" if self._words else "worst", first)
        title = "shortest" if self._words else "first"
        return _described(title, first) + _described("worst", worst)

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
            cause = "rounding could hide even a gross fault"
            remedy = "your own rtol and atol"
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


def _figure(number: float) -> str:
    """To two digits."""
    return f"{float(f'{number:.2g}'):g}"


def _tally(part: Verdicts) -> list[str]:
    """How many values of one of several parts fail, and where."""

    def count(flags: Flags) -> int:
        return int(flags.reshape(-1, 2 if part.reference.is_complex else 1).any(axis=1).sum())

    n_all = count(part.is_right | True)
    if part.is_failed_alone.any():
        return [f"{count(part.is_failed_alone)} of {n_all} fail{extent(part)}."]
    if part.is_failed.any():
        return []
    if part.is_unchecked.any():
        return [f"0 of {n_all} fail, but {count(part.is_unchecked)} were not checked."]
    return [f"0 of {n_all} fail."]


def _patterns(part: Verdicts) -> list[str]:
    """What the errors of a part have in common."""
    sentences = []
    is_failed_alone = part.is_failed_alone
    if isinstance(part, ByTypicalError) and part.fails_as_a_whole:
        sizes = (
            f"{_figure(part.overall_ratio)} times the typical ones, where "
            f"{_figure(part.most_for_array)} is allowed."
        )
        if not is_failed_alone.any():
            sentences.append(f"No single error is large, but together they are {sizes}")
        elif is_failed_alone.mean() < _MOST_OF_A_PART:
            sentences.append(f"Together, the smaller errors are {sizes}")
    factor = common_factor(part)
    if factor is not None:
        digits = _FACTOR_DIGITS + max(0, -math.floor(math.log10(abs(factor - 1))))
        sentences.append(f"The failing results are all {factor:.{digits}g} times the true values.")
    return sentences


def _smallest_faults(part: ByTypicalError) -> tuple[float, float]:
    """That would show in all values at once, and in a median value alone.

    They are in nats for logarithms, and otherwise relative.
    """
    is_used = part.is_counted & part.is_right
    if not is_used.any():
        return 0.0, 0.0
    sizes = Scaled.of(1.0) if part.reference.is_logarithm else part.magnitude[is_used]
    ratios = (sizes / part.typical[is_used]).doubles()  # that a fault of 1 would give
    in_all = part.most_for_array / np.sqrt(np.mean(ratios**2))
    return in_all, np.median((part.limit[is_used] / sizes).doubles())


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
            if isinstance(part, ByTypicalError) and 0 < part.ratios[entry] < np.inf:
                typical = rounded_text(part.typical[entry].rational(), 3)
                figures["typical"] = (
                    f"{typical} (the error is {_figure(part.ratios[entry])} times that)"
                )
            if np.isfinite(part.limit.mantissa[entry]):
                figures["allowed"] = rounded_text(part.exact_limit(entry, expected), 3)
    else:
        [actual] = part.actual.precise(np.array([entry]), False)
        figures = {"expected": str(center.doubles())}
    figures = {
        "actual": str(actual) if isinstance(actual, float) else rounded_text(actual)
    } | figures
    heading = f"  {title}: {part.reference.label(entry, part.shape)}"
    return [heading, *(f"    {name:<10}{figure}" for name, figure in figures.items())]
