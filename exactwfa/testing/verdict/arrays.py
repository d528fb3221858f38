"""Judging arrays against the references of a chain."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from exactwfa.arithmetic.lists import is_listlike
from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import quietly
from exactwfa.testing.verdict.actual import Actual, as_array
from exactwfa.testing.verdict.comparison import Comparison
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.judge import judge
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.reference import Reference
from exactwfa.testing.verdict.report import conclude, doubt_on_unchecked
from exactwfa.testing.verdict.verdicts import Verdicts


def compare_arrays(
    results: object, references: object, tolerance: Tolerance, allow_unchecked: bool
) -> Comparison:
    """Several references, such as the parts of a gradient, take as many arrays."""
    __tracebackhide__ = True
    with quietly():
        pairs = _paired(results, references)
        parts = [judge(x, _actual(result, x), tolerance) for result, x in pairs]
        return conclude(parts, doubt_on_unchecked(parts, allow_unchecked) or _doubt_on_zero(parts))


def _paired(results: Any, references: Any) -> Iterator[tuple[object, Reference]]:
    if isinstance(references, Expected):
        yield results, references.reference
        return
    listed = list(results) if is_listlike(results) else []
    if len(listed) != len(references):
        names = ", ".join(getattr(references, "_fields", ["one for each position"]))
        cause = f"the reference has {len(references)} parts"
        raise InputError(f"{cause}, so give as many arrays: {names}")
    for result, part in zip(listed, references, strict=True):
        yield from _paired(result, part)


def _actual(result: object, reference: Reference) -> Actual:
    """Axes of size 1 are ignored, such as that of a batch with one sequence."""
    __tracebackhide__ = True
    shape = np.shape(reference.center().mantissa)
    shape = shape[:-1] if reference.is_complex else shape
    array = as_array(result, "the result")
    if array.squeeze().shape != tuple(size for size in shape if size != 1):
        raise AssertionError(f"{reference.name} has the shape {shape}, not {array.shape}.")
    if array.dtype.kind == "c" and not reference.is_complex:
        raise AssertionError(f"{reference.name} is real, but the result is complex.")
    parts = array.astype(complex if reference.is_complex else float).ravel().view(float)
    return Actual(parts, str(getattr(result, "dtype", "")).removeprefix("torch."))


def _doubt_on_zero(parts: list[Verdicts]) -> str | None:
    for part in parts:
        if part.is_blind(np.arange(len(part.is_right))):
            advice = "Use an input for which it is larger, or a wider dtype."
            return f"zero everywhere in {part.reference.name} would pass too. {advice}"
    return None
