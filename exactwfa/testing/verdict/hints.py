"""Other settings under which code that fails would pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS
from exactwfa.testing.bounds.scaled import Doubles, Flags, Indices
from exactwfa.testing.typical.emulation import rounded
from exactwfa.testing.typical.precision import Precision, narrowest, to_precision
from exactwfa.testing.verdict.actual import Actual
from exactwfa.testing.verdict.by_typical_error import ByTypicalError
from exactwfa.testing.verdict.judge import judge
from exactwfa.testing.verdict.patterns import among_failures, common_factor
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.verdicts import Verdicts

_OUTPUTS = "float32", "float16", "bfloat16"
_MOST_WORDS = 32  # that are judged again; those of a chain come from one pass anyway
_FAR_TOO_COARSE = 1000  # times the errors that were seen: such a precision is not worth a trial
_MOST_VALUES = 0.9  # the quantile of the ratios that stands for the errors of code
_LEAST_RATIO = 1 / 30  # a setting under which the errors are below this does not explain them

# A value is untouched by a setting if it is as accurate as ever, where that would err far more.
_AS_EVER = 2  # times the typical error
_FAR_MORE = 30
_MOST_UNTOUCHED = 0.6  # of all values; rounding only the carried state spares the first chunk
_MOST_AMONG_FAILURES = 1 / 8  # between the first and the last failure, as rounding does not pause
_MOST_BESIDE_A_RIGHT_PART = 0.03  # rounding that spares a part is not carried, so it cannot fade


def hints(parts: Sequence[Verdicts]) -> list[str]:
    """Sentences for the report of a failure."""
    failed = [part for part in parts if part.is_failed.any()]
    tolerance = failed[0].tolerance
    if all(map(_passes_conjugated, failed)):
        return [
            "The complex conjugate of the result would pass. Gradients follow PyTorch's "
            "convention here, and JAX gives their conjugates."
        ]
    worst = failed[0]
    if not isinstance(worst, ByTypicalError):
        return _about_type(worst.actual.dtype, tolerance)
    if not tolerance.explains or not np.isfinite(worst.ratios[worst.is_failed]).all():
        return []
    if any(common_factor(part) is not None for part in failed):
        return []
    return [_explanation([part for part in parts if isinstance(part, ByTypicalError)])]


def _explanation(parts: Sequence[ByTypicalError]) -> str:
    """A setting explains errors if they are of its size, and are where it would put them."""
    failed = [part for part in parts if part.is_failed.any()]
    sentence = "No other method or precision that was tried explains these errors."
    for argument, other in _alternatives(failed[0]):
        if not all(_would_pass(part, other) for part in failed):
            continue
        if len(failed) < len(parts) and _rounds_only_results(other, failed[0].tolerance):
            names = " and ".join(part.reference.name for part in failed)
            return _suggestion(f'Calling rounded_to("{other.precision.output}") on {names}')
        if not _leaves_much_untouched(parts, other):
            return _suggestion(argument)
        sentence = (
            "No other method or precision that was tried explains these errors: too many values "
            "are accurate. Look for a fault, or a stray rounding, that only the failing ones meet."
        )
    return sentence


def _suggestion(change: str) -> str:
    return (
        f"{change} would explain these errors, but so would a small fault, which it would hide. "
        "Use it only if you know that the code is meant to compute like that."
    )


def _rounds_only_results(other: Tolerance, given: Tolerance) -> bool:
    ours = given.precision
    is_same_inside = other.precision == Precision(
        ours.operands, ours.accumulate, other.precision.output
    )
    return is_same_inside and other.precision != ours


def _leaves_much_untouched(parts: Sequence[ByTypicalError], tolerance: Tolerance) -> bool:
    """A last state follows from the steps, so those decide if they are given."""
    with_steps = [part for part in parts if part.reference.has_steps]
    has_right_part = not all(part.is_failed.any() for part in parts)
    most_among = _MOST_BESIDE_A_RIGHT_PART if has_right_part else _MOST_AMONG_FAILURES
    overall = []
    for part in parts:
        chosen, is_untouched = _untouched(part, tolerance)
        if part in with_steps or not with_steps:
            overall.append(is_untouched)
        if part.is_failed.any() and not part.reference.has_precise_values:
            among = is_untouched[among_failures(part)[chosen]]
            if among.sum() > most_among * len(among):
                return True
    flags = np.concatenate(overall)
    return bool(flags.sum() > _MOST_UNTOUCHED * len(flags))


def _untouched(part: ByTypicalError, tolerance: Tolerance) -> tuple[Indices, Flags]:
    """Some entries, and which of them are untouched. An exact result may be so in any format."""
    chosen = (part.is_counted & ~part.error.is_zero).nonzero()[0]
    if part.reference.has_precise_values:
        chosen = _spread(chosen)
    is_accurate = part.ratios[chosen] <= _AS_EVER
    if not is_accurate.any() or not _has_method(part, tolerance):
        return chosen, np.zeros(len(chosen), bool)
    again = judge(part.reference.take(chosen), part.actual.take(chosen), tolerance)
    return chosen, is_accurate & (part.typical[chosen] * _FAR_MORE <= again.typical)


def _has_method(part: Verdicts, tolerance: Tolerance) -> bool:
    return tolerance.method in (None, *part.reference.methods, *part.reference.rare_methods)


def _about_type(given: str, tolerance: Tolerance) -> list[str]:
    if given not in FLOAT_FORMATS or given == tolerance.precision.output or tolerance.explicit:
        return []
    return [f"The result is in {given}. Is dtype= the format of your code?"]


def _passes_conjugated(part: Verdicts) -> bool:
    if not part.reference.is_complex:
        return False
    conjugates = part.actual.center.doubles()
    conjugates[1::2] *= -1
    return not judge(part.reference, Actual(conjugates), part.tolerance).is_failed.any()


def _alternatives(part: ByTypicalError) -> Iterator[tuple[str, Tolerance]]:
    """The argument that the user would give, and its tolerance. The smallest change is first."""
    tolerance = part.tolerance
    methods = part.reference.rare_methods
    if tolerance.method:
        methods = part.reference.methods + methods
    for method in methods:
        if method != tolerance.method:
            yield f'method="{method}"', tolerance._replace(method=method)
    for precision in _coarser(tolerance.precision, part.actual.center.doubles()):
        growth = narrowest(precision).unit_roundoff / tolerance.dtype.unit_roundoff
        if growth <= _FAR_TOO_COARSE * part.ratios.max():
            shown = repr(precision) if "(" in str(precision) else f'"{precision}"'
            yield f"dtype={shown}", tolerance._replace(precision=precision)


def _coarser(precision: Precision, results: Doubles) -> list[Precision]:
    """Only those that can give such results: a float32 number is rarely one of float16."""
    finite = results[np.isfinite(results)]
    candidates = []
    for name in _OUTPUTS:
        if (rounded(finite, FLOAT_FORMATS[name]) == finite).all():
            candidates.append(Precision(precision.operands, precision.accumulate, name))
            candidates += [Precision(name, "float32", name), to_precision(name)]
    # Operands in float16 err as those in tf32 do.
    candidates += [Precision("tf32", "float32"), Precision("bfloat16", "float32")]
    return [x for x in dict.fromkeys(candidates) if _is_coarser(x, precision)]


def _is_coarser(first: Precision, second: Precision) -> bool:
    gaps = [
        FLOAT_FORMATS[getattr(second, role)].digits - FLOAT_FORMATS[getattr(first, role)].digits
        for role in ("operands", "accumulate", "output")
    ]
    return min(gaps) >= 0 and max(gaps) > 0


def _would_pass(part: Verdicts, tolerance: Tolerance) -> bool:
    """A setting in which the failed values cannot be checked explains nothing."""
    if not _has_method(part, tolerance):
        return False
    if part.reference.has_precise_values:
        chosen = _spread(part.is_failed.nonzero()[0])
        again = judge(part.reference.take(chosen), part.actual.take(chosen), tolerance)
        is_checked = again.is_right.any()
    else:
        again = judge(part.reference, part.actual, tolerance)
        is_checked = again.is_right[part.is_failed].all()
    assert isinstance(again, ByTypicalError)
    if not is_checked or again.is_failed.any() or not again.is_counted.any():
        return False
    # A coarser setting would hide a fault in a few values too, but it would show in many.
    return bool(np.quantile(again.ratios[again.is_counted], _MOST_VALUES) >= _LEAST_RATIO)


def _spread(indices: Indices) -> Indices:
    return indices[:: len(indices) // _MOST_WORDS + 1]
