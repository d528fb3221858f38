"""A log-softmax before a chain. The section "Chains" of docs/rounding.md proves the bounds."""

from __future__ import annotations

import math

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.testing.bounds.logarithms import FUNCTION_ROUNDINGS
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Doubles, Scaled, finite_logs, quietly
from exactwfa.testing.bounds.stepwise import MARGIN
from exactwfa.testing.chains.forward_backward import largest
from exactwfa.testing.typical.emulation import Array
from exactwfa.testing.typical.errors import Typical
from exactwfa.testing.typical.precision import Precision
from exactwfa.testing.verdict.estimated import Evaluators
from exactwfa.testing.verdict.reference import Bound, Reference
from exactwfa.testing.verdict.views import Entrywise

_SPARE_DIGITS = 2  # a format so much shorter also covers the rounding of each log probability
_MOST_SHIFT = 4  # nats by which all normalizers may err together, for those digits to be enough


class Softmax:
    """Along the last axis. A normalizer errs by at most its `roundings` times the unit roundoff."""

    @quietly()
    def __init__(self, logits: Doubles) -> None:
        self.logits = logits
        self.log_probs = tried_log_softmax(logits, "logsumexp")
        normalizers = largest(logits) - largest(self.log_probs)
        classes = logits.shape[-1]
        of_sum = classes + FUNCTION_ROUNDINGS + math.log(classes)
        self.roundings = 2 * (of_sum + FUNCTION_ROUNDINGS * math.log(classes) + abs(normalizers))


def tried_log_softmax(logits: Array, method: str) -> Array:
    """Each method goes with one usual way to compute it."""
    top = largest(logits)
    terms = np.exp(logits - top)
    if method == "logaddexp":
        log_sums = np.log(np.add.accumulate(terms, axis=-1)[..., -1:])
    else:
        log_sums = np.log(terms.sum(axis=-1, keepdims=True))
    logs: Array = logits - (top + log_sums) if method == "rescaled" else (logits - top) - log_sums
    return logs


class AfterSoftmax(Entrywise):
    """The logarithm of each entry moves with normalizers that have so many `roundings` together.

    `most_roundings` are those of all normalizers of a sequence.
    """

    def __init__(self, whole: Reference, roundings: Doubles | float, most_roundings: float) -> None:
        super().__init__(whole)
        self._roundings = roundings
        self._most_roundings = most_roundings

    def bound(self, form: FloatFormat) -> Bound:
        u = form.unit_roundoff + UNIT_ROUNDOFF  # our own log-softmax errs too
        digits = min(form.digits, FLOAT_FORMATS["float64"].digits) - _SPARE_DIGITS
        center, _, allowed = self._whole.bound(form._replace(digits=digits))
        nats = np.asarray(self._roundings * u * MARGIN)
        if self.is_logarithm:
            allowed = allowed + Scaled.of(nats).where(np.isfinite(center.mantissa))
        else:
            allowed = allowed * np.exp(nats) + center * np.expm1(nats)
        is_proven = (self._most_roundings * u <= _MOST_SHIFT) & ~np.isnan(allowed.mantissa)
        allowed = allowed.where(is_proven, Scaled.of(np.inf))
        return Bound(center, allowed, allowed)


class AtLogits(Entrywise):
    """The gradient at the logits is the marginals minus the softmax.

    The `trials` give the log-softmax under the name of the marginals.
    """

    def __init__(
        self, marginals: Reference, softmax: Scaled, roundings: Doubles, trials: Evaluators
    ) -> None:
        super().__init__(marginals)
        self._softmax = softmax
        self._roundings = roundings
        self._trials = trials
        self.possible = -1.0, 1.0

    @property
    def _log_sizes(self) -> Doubles:
        return abs(finite_logs(self._softmax))

    def center(self) -> Scaled:
        return self._whole.center() - self._softmax

    def sizes(self, form: FloatFormat) -> Scaled:
        return self._whole.sizes(form).maximum(self._softmax)

    def typical(self, precision: Precision, method: str) -> Typical:
        typical = self._whole.typical(precision, method)
        nats = self._trials.typical(precision, method)[self.name].errors.doubles()
        roundoff = FLOAT_FORMATS[precision.accumulate].unit_roundoff
        nats = np.maximum(nats, (self._log_sizes + 1) * roundoff)  # with that of the exponential
        errors = self._softmax * np.minimum(nats, 1)
        return typical._replace(errors=typical.errors.maximum(errors))

    def bound(self, form: FloatFormat) -> Bound:
        marginals, _, allowed = self._whole.bound(form)
        u = form.unit_roundoff + UNIT_ROUNDOFF
        # Code multiplies the softmax by the sum of the marginals of its frame, which rounds too.
        nats = u * (2 * self._roundings + 8 * self._log_sizes + 4 * FUNCTION_ROUNDINGS)
        of_frames = allowed.sum()[..., None] + Scaled.of(1.0)
        of_softmax = (self._softmax * of_frames * np.expm1(nats)).where(~self._softmax.is_zero)
        size = marginals + allowed + self._softmax + of_softmax
        underflow = Scaled.of(1.0, form.least_normal_exponent)
        allowed = (allowed + of_softmax + size * u + underflow) * MARGIN
        return Bound(marginals - self._softmax, allowed, allowed)
