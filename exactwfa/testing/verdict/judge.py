"""Call each value right, suspect, wrong or unchecked."""

from __future__ import annotations

from exactwfa.testing.bounds.scaled import (
    quietly,
)
from exactwfa.testing.verdict.actual import Actual
from exactwfa.testing.verdict.by_fixed_limits import ByProvenBound, ByTolerance
from exactwfa.testing.verdict.by_typical_error import ByTypicalError
from exactwfa.testing.verdict.policy import Tolerance
from exactwfa.testing.verdict.reference import Reference
from exactwfa.testing.verdict.verdicts import Verdicts


@quietly()
def judge(reference: Reference, actual: Actual, tolerance: Tolerance) -> Verdicts:
    if tolerance.explicit:
        return ByTolerance(reference, actual, tolerance)
    if tolerance.is_proven:
        return ByProvenBound(reference, actual, tolerance)
    return ByTypicalError(reference, actual, tolerance)
