"""A proven reference, joined with the plain evaluators that estimate its typical errors."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from exactwfa.testing.typical.arithmetic import MOST_TRIALS
from exactwfa.testing.typical.errors import Evaluator, Pooling, Typical, typical_errors
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.reference import Reference, remembered
from exactwfa.testing.verdict.views import Entrywise


@dataclass(eq=False)
class Evaluators:
    """The ways to compute some results that come out of one pass, such as a gradient's parts."""

    by_method: Mapping[str, Evaluator]
    like_ours: str  # the method that errs as the centres of the references do
    rare: tuple[str, ...] = ()  # methods that are tried only if the others explain too little
    pooling: Mapping[str, Pooling] = field(default_factory=dict)  # by the name of the result
    trials: int = MOST_TRIALS

    @remembered
    def typical(self, precision: Precision, method: str) -> dict[str, Typical]:
        return typical_errors(self.by_method[method], precision, self.pooling, self.trials)


class Estimated(Entrywise):
    """The evaluators return its values under the name of the proven reference."""

    def __init__(self, proven: Reference, evaluators: Evaluators) -> None:
        super().__init__(proven)
        self._evaluators = evaluators
        self.methods = tuple(x for x in evaluators.by_method if x not in evaluators.rare)
        self.rare_methods = evaluators.rare

    def _of_trials(self, precision: Precision, method: str) -> Typical:
        return self._evaluators.typical(precision, method)[self.name]

    def typical(self, precision: Precision, method: str) -> Typical:
        typical = self._of_trials(precision, method)
        if precision.accumulate != "float64":
            return typical
        # The centres are computed in float64 too, so the distance from them holds both errors.
        ours = self._of_trials(precision, self._evaluators.like_ours)
        return typical.larger(ours._replace(errors=ours.errors * math.sqrt(2)))
