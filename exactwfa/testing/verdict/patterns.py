"""Where the errors of a failed check lie, and what they have in common."""

from __future__ import annotations

import numpy as np

from exactwfa.testing.bounds.scaled import Flags, Indices
from exactwfa.testing.verdict.verdicts import Verdicts

_FEW_VALUES = 4  # fewer different ones may share a factor by chance
_LEFT_BY_A_FACTOR = 1 / 4  # of a usual error, at most


def extent(part: Verdicts) -> str:
    """A clause that says where the values that fail alone are."""
    if len(part.shape) <= part.reference.is_complex:
        return ""
    rows = _rows(part)[part.is_failed_alone]
    if not part.reference.has_steps and rows[-1] - rows[0] + 1 == part.shape[0]:
        return ""
    is_one = rows[0] == rows[-1]
    span = f"{rows[0]}" if is_one else f"{rows[0]} to {rows[-1]}"
    if part.reference.has_steps:
        return f", at step {span}" if is_one else f", in steps {span}"
    return f", at {span} on the first axis"


def among_failures(part: Verdicts) -> Flags:
    """The entries from the first step that fails to the last one."""
    rows = _rows(part)
    failing = rows[part.is_failed]
    return np.asarray((failing[0] <= rows) & (rows <= failing[-1]))


def _rows(part: Verdicts) -> Indices:
    """For each entry, its index on the first axis."""
    size = len(part.is_failed)
    return np.arange(size) // (size // part.shape[0] if part.shape else 1)


def common_factor(part: Verdicts) -> float | None:
    """The one number by which all failing values are off, if there is one."""
    failed = part.is_failed
    actual = part.actual.center[failed]
    true = part.center[failed]
    if len(np.unique(true.log())) < _FEW_VALUES:
        return None
    factor = float(np.median((actual / true).doubles()))
    if not np.isfinite(factor) or factor in (0, 1):
        return None
    left = abs(actual * (1 / factor) - true)
    if not (left <= part.limit[failed]).all():
        return None
    shares = (left * abs(factor) / part.error[failed]).doubles()
    return factor if np.median(shares) <= _LEFT_BY_A_FACTOR else None
