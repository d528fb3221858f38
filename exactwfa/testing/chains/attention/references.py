"""The references of linear attention."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import Doubles, Flags, Scaled, quietly
from exactwfa.testing.bounds.stepwise import MARGIN
from exactwfa.testing.chains.attention.drift import Drift
from exactwfa.testing.chains.attention.inputs import STATES, Heads, Results
from exactwfa.testing.chains.attention.steps import Operations, Steps
from exactwfa.testing.chains.attention.sweeps import for_each_decay, gradients, outputs
from exactwfa.testing.chains.attention.trials import Sweep, evaluators, level, over_nearby_times
from exactwfa.testing.chains.family import Family, Gradient
from exactwfa.testing.verdict.estimated import Estimated
from exactwfa.testing.verdict.expected import Expected
from exactwfa.testing.verdict.reference import EXACT, Bound, Reference, remembered

_HEADROOM = 4  # for the sums of the few products whose sizes we watch


class LinearAttention(Family):
    def __init__(self, heads: Heads) -> None:
        self._heads = heads
        self._forward = _Pass(heads, outputs)

    @cached_property
    def output(self) -> Expected:
        return self._forward.expected(_Result("output", self._forward))

    @cached_property
    def final_state(self) -> Expected:
        return self._forward.expected(_Result("final_state", self._forward))

    @cached_property
    def gradient(self) -> Gradient:
        backward = _Pass(self._heads, gradients)
        parts = {}
        for name in self._heads.shapes:
            if name.startswith("gradient."):
                kind = _OfLogDecay if name == "gradient.log_decay" else _Result
                parts[name.removeprefix("gradient.")] = backward.expected(kind(name, backward))
        return Gradient(parts)


class _Pass:
    """The results that one sweep gives together, each as (heads, rows, columns)."""

    def __init__(self, heads: Heads, sweep: Sweep) -> None:
        self.heads = heads
        self._sweep = sweep
        self._evaluators = evaluators(heads, sweep)

    def expected(self, proven: Reference) -> Expected:
        return Expected(Estimated(proven, self._evaluators))

    @cached_property
    @quietly()
    def centers(self) -> Results:
        centers = self.heads.in_groups(partial(self._sweep, Steps(Operations())))
        if not all(np.isfinite(x).all() for x in centers.values()):
            raise InputError(
                "the recurrence overflows float64: log_decay should be the logarithm of a decay, "
                "and the delta rule needs keys with beta * |k|^2 between 0 and 2"
            )
        return centers

    @remembered
    @quietly()
    def distances(self, form: FloatFormat) -> tuple[Results, float]:
        """With the size of the largest number on the way."""
        drift = Drift(self.heads, form)
        distances = self.heads.in_groups(partial(self._sweep, drift))
        return distances, float(drift.peak)


class _Result(Reference):
    def __init__(self, name: str, source: _Pass) -> None:
        self.name = name
        self.has_steps = name not in STATES
        self._source = source

    def _as_given(self, array: Doubles) -> Scaled:
        return Scaled.of(self._source.heads.as_given(self.name, array))

    @remembered
    def center(self) -> Scaled:
        return self._as_given(self._source.centers[self.name])

    def _distance(self, form: FloatFormat) -> Doubles:
        distances, _ = self._source.distances(form)
        return distances[self.name]

    def bound(self, form: FloatFormat) -> Bound:
        """The true values are those of one code that the bound covers."""
        center = self.center()
        distance = self._distance(form) * MARGIN
        allowed = self._as_given(np.where(np.isnan(distance), np.inf, distance))
        return Bound(center, allowed, allowed)

    def _terms(self) -> Doubles:
        return abs(self._source.centers[self.name])

    def sizes(self, form: FloatFormat) -> Scaled:
        """Each entry is a sum with both signs, and has the size of those beside it in its head."""
        terms = self._terms()
        if self.name in STATES:
            down = level(terms, -2)
        else:
            down = over_nearby_times(terms.swapaxes(0, 1)).swapaxes(0, 1)
        return self._as_given(np.maximum(terms, np.maximum(down, level(terms, -1))))

    def may_overflow(self, form: FloatFormat) -> Flags:
        _, peak = self._source.distances(form)
        is_safe = _HEADROOM * peak < 2.0**form.max_exponent
        return np.full(self._source.heads.shapes[self.name], not is_safe)


class _OfLogDecay(_Result):
    """Code in chunks finds it as a sum of q * dq - k * dk over later steps, which may cancel."""

    def _through_keys(self, results: Results) -> Doubles:
        tokens = self._source.heads.tokens
        terms = abs(tokens.q * results["gradient.q"]) + abs(tokens.k * results["gradient.k"])
        return for_each_decay(terms, tokens.log_decay)

    def _terms(self) -> Doubles:
        return np.maximum(super()._terms(), self._through_keys(self._source.centers))

    def _distance(self, form: FloatFormat) -> Doubles:
        by_steps = super()._distance(form)
        if form == EXACT:
            return by_steps
        distances, _ = self._source.distances(form)
        by_sums: Doubles = self._through_keys(distances)[:, ::-1].cumsum(axis=1)[:, ::-1]
        return by_steps + by_sums
