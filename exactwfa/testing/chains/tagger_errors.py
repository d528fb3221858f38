"""From trials of the forward and backward passes to the typical errors of a tagger's results."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np

from exactwfa.testing.bounds.scaled import Doubles, Scaled, finite_logs
from exactwfa.testing.chains.forward_backward import Logs, Passes
from exactwfa.testing.typical.arithmetic import Arithmetic
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import Typical, along_time
from exactwfa.testing.typical.precision import SINGLE_TO_DOUBLE, Precision, narrowest, to_precision
from exactwfa.testing.verdict.estimated import Estimated, Evaluators
from exactwfa.testing.verdict.policy import MOST_FOR_A_VALUE
from exactwfa.testing.verdict.reference import Reference, remembered

_METHODS = "rescaled", "logsumexp", "logaddexp", "steps"
_RESULT = "result"
_GROWTH = "growth"
_SCORE_MOVE = 1 / 31  # in nats, or relative for a score near 0, which a sure event has
_NEAR = 20  # nats: entries so near to the largest of their row err alike, and masks are further
_MOST_NATS = 700  # whose exponential is a double
_ROUNDINGS_OF_EXP = 2
_SMALL_NATS = 1 / 4  # up to which an error grows in proportion to the unit roundoff


class HasLogs(Protocol):
    def logs(self, arithmetic: Arithmetic, method: str) -> Logs: ...


# A method of the chain. It gives the logarithms of one result.
Formula: TypeAlias = Callable[[Any, Passes], Array]


def moved_scores(arithmetic: Arithmetic, scores: Doubles) -> Array:
    move = _SCORE_MOVE * np.minimum(abs(scores), 1)
    return arithmetic.inputs(scores, scores + move * arithmetic.noise(scores))


class _Trials:
    def __init__(self, chain: HasLogs, formula: Formula) -> None:
        self._chain = chain
        self._formula = formula

    def run(self, method: str, arithmetic: Arithmetic) -> dict[str, Array]:
        return self._twin(arithmetic) if arithmetic.is_twin else self._results(method, arithmetic)

    @remembered
    def _twin(self, arithmetic: Arithmetic) -> dict[str, Array]:
        """All methods compute the same, so the most accurate one is the twin of each."""
        return self._results("steps", arithmetic)

    def _results(self, method: str, arithmetic: Arithmetic) -> dict[str, Array]:
        passes = Passes(self._chain.logs(arithmetic, method), method)
        return {_RESULT: self._formula(self._chain, passes), _GROWTH: passes.growth()}


class _InNats(Evaluators):
    """Emulating float64 is slow. While errors are small, they are those of float32, scaled."""

    def typical(self, precision: Precision, method: str) -> dict[str, Typical]:
        if precision.operands == precision.accumulate == "float64":
            in_single = super().typical(to_precision("float32"), method)
            if all((x.errors <= Scaled.of(_SMALL_NATS)).all() for x in in_single.values()):
                return {
                    name: typical._replace(errors=typical.errors * SINGLE_TO_DOUBLE)
                    for name, typical in in_single.items()
                }
        return super().typical(precision, method)


def evaluators(chain: HasLogs, formula: Formula, *, has_rows: bool = True) -> Evaluators:
    """A result without rows has one value for each sequence, and those are never pooled."""
    trials = _Trials(chain, formula)
    by_method = {method: partial(trials.run, method) for method in _METHODS}
    pooling = {_RESULT: _along_rows} if has_rows else {}
    return _InNats(by_method, "rescaled", rare=("steps",), pooling=pooling)


def _along_rows(errors: Doubles, sizes: Doubles) -> Doubles:
    """No entry is trusted to err less than the large entries of its row and of the nearby rows."""
    is_large = (sizes <= sizes.min(axis=-1, keepdims=True) + _NEAR) & np.isfinite(errors + sizes)
    squares = np.where(is_large, errors, 0) ** 2
    counts = np.maximum(is_large.sum(axis=-1, keepdims=True), 1)
    of_rows = np.sqrt(squares.sum(axis=-1, keepdims=True) / counts)
    pooled: Doubles = np.maximum(of_rows, along_time(of_rows, sizes))
    return pooled


class EstimatedLogs(Estimated):
    """The evaluators give the values themselves."""

    def _of_trials(self, precision: Precision, method: str) -> Typical:
        return self._evaluators.typical(precision, method)[_RESULT]


class EstimatedWeights(EstimatedLogs):
    """The evaluators give the logarithms of the values."""

    def _nats(self, precision: Precision, method: str) -> Doubles:
        return super()._of_trials(precision, method).errors.doubles()

    def _of_trials(self, precision: Precision, method: str) -> Typical:
        form = narrowest(precision)
        center = self.center()
        nats = self._nats(precision, method)
        has_underflowed = np.isinf(nats) & (center <= Scaled.of(1.0, form.least_normal_exponent))
        # So many times this error is the effect of as many times the error of the logarithm.
        relative = np.expm1(np.minimum(nats * MOST_FOR_A_VALUE, _MOST_NATS)) / MOST_FOR_A_VALUE
        relative = np.hypot(relative, _ROUNDINGS_OF_EXP * _roundoff_of_sums(precision))
        errors = center * np.where(has_underflowed, 1, relative)
        if self.possible[1] < math.inf:
            errors = errors.minimum(Scaled.of(self.possible[1]))
        return super()._of_trials(precision, method)._replace(errors=errors)


def _roundoff_of_sums(precision: Precision) -> float:
    return narrowest(Precision(precision.accumulate, precision.accumulate)).unit_roundoff


class EstimatedPosterior(EstimatedWeights):
    """With `is_by_time` it has a row for each time, and otherwise it depends on all times."""

    def __init__(
        self, proven: Reference, trials: Evaluators, log_value: Reference, *, is_by_time: bool
    ) -> None:
        super().__init__(proven, trials)
        self._log_value = log_value
        self._is_by_time = is_by_time

    def _nats(self, precision: Precision, method: str) -> Doubles:
        nats = super()._nats(precision, method)
        if method in ("rescaled", "steps"):
            return nats
        # The errors of the two passes may cancel, but differentiation has those of one alone.
        growth = self._evaluators.typical(precision, method)[_GROWTH].errors.doubles()
        of_values = abs(self._log_value.center()).doubles()
        of_values = np.where(np.isfinite(of_values), of_values, 0)[..., None]
        if not self._is_by_time:
            means = growth.sum(axis=0) / np.maximum(np.count_nonzero(growth, axis=0), 1)
            growth = means.max()
            of_values = of_values.max()
        nats = np.maximum(nats, growth)
        # Code may form a sum as large as either logarithm in a way of its own. Beside a huge mask,
        # a trial also loses all the digits, and so cannot show how many more it would lose.
        center = self.center()
        of_entries = abs(finite_logs(center))
        sizes = of_entries + of_values / 2
        larger: Doubles = np.maximum(nats, sizes * _roundoff_of_sums(precision))
        return larger
