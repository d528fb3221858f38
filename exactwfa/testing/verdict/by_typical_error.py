"""Judging by the errors that plain code makes on the same input."""

from __future__ import annotations

from functools import cached_property, reduce

import numpy as np

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat
from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import (
    Doubles,
    Flags,
    Indices,
    Scaled,
    quietly,
)
from exactwfa.testing.typical.errors import Typical
from exactwfa.testing.verdict import policy
from exactwfa.testing.verdict.by_fixed_limits import ByProvenBound
from exactwfa.testing.verdict.verdicts import Verdicts

_CLEAR_RATIO = 1000  # beyond it, the error of our own centre cannot be the cause


class ByTypicalError(Verdicts):
    """The limit is a multiple of the typical error. The proven bound says which values are wrong.

    Most checks pass, so whatever takes long is asked only about the values that would fail.
    """

    def _decide(self) -> None:
        typical = self._of_usual_methods().mapped(np.ravel)
        self._samples = typical.samples
        errors = self._finite(typical.errors)
        self.typical = policy.with_last_rounding(errors, self.magnitude, self._output)
        self.rare_method: str | None = None
        self._is_excused = self._cannot_be_judged()
        self._apply_limits()
        for step in self._sharpen_errors, self._allow_underflow, self._allow_rare_methods:
            if self.is_failed.any():
                step()
        self.is_checkable = self._shows_gross_faults() & ~self._is_excused
        if self.reference.is_logarithm:
            self._require_a_digit()
        self._hold_unchecked_to_proof()

    def _require_a_digit(self) -> None:
        """Rounding may explain an error in a logarithm that leaves no digit of its value."""
        most = policy.most_nats(self.magnitude, self.tolerance.dtype)
        is_far_off = self.is_right & ~(self.error <= most)
        self.is_checkable &= ~is_far_off
        self.is_inaccurate = is_far_off & (self.typical <= most)

    @property
    def _output(self) -> FloatFormat:
        """The subnormal value of a word is checked, unless its result shows that it was flushed."""
        form = FLOAT_FORMATS[self.tolerance.precision.output]
        may_flush = self.tolerance.may_flush and not self.reference.has_precise_values
        return form.flushing() if may_flush else form

    def _of_usual_methods(self) -> Typical:
        precision = self.tolerance.precision
        named = self.tolerance.method
        known = self.reference.methods + self.reference.rare_methods
        if named and named not in known:
            cause = f"the method {named} does not compute {self.reference.name or 'these values'}"
            raise InputError(f"{cause}; choose one of {', '.join(known)}")
        methods = [named] if named else self.reference.methods
        return reduce(Typical.larger, (self.reference.typical(precision, x) for x in methods))

    def _apply_limits(self) -> None:
        """Each value has a limit. It is lower if the array fails only as a whole."""
        ratios = np.where(self.error.is_zero, 0, (self.error / self.typical).doubles())
        is_estimated = np.isfinite(self.typical.mantissa) & ~self._is_excused
        self.ratios: Doubles = np.where(
            is_estimated, np.nan_to_num(ratios, nan=np.inf, posinf=np.inf), 0
        )
        # A value that can only be exact, or is lost in its own noise, would dilute the others.
        faults = policy.gross_faults(self.magnitude, self.reference.is_logarithm)
        self.is_counted = is_estimated & ~self.typical.is_zero & (self.typical <= faults)
        self.most_for_array = policy.most_for_array([x[self.is_counted] for x in self._samples])
        counted = self.ratios[self.is_counted]
        # One gross error must not bring down the values that are right.
        ordinary = counted[counted <= policy.MOST_FOR_A_VALUE]
        self.overall_ratio = float(np.sqrt(np.mean(ordinary**2))) if len(ordinary) else 0.0
        most = min(policy.MOST_FOR_A_VALUE, self.most_for_array * np.sqrt(max(len(counted), 1)))
        multiples = np.where(self.is_counted, most, policy.MOST_FOR_A_VALUE)
        is_not_finite = ~np.isfinite(self.error.mantissa) & ~self._is_excused
        self._is_beyond_own_limit = (self.ratios > multiples) | is_not_finite
        # Some correct values exceed the lower limit, so it cannot show where a fault is.
        if self.fails_as_a_whole and not self._is_beyond_own_limit.any():
            multiples = np.where(self.is_counted, self.most_for_array, multiples)
        self.limit = self.typical * multiples
        self.is_failed = (self.ratios > multiples) | is_not_finite

    @property
    def fails_as_a_whole(self) -> bool:
        """Gross errors do not count for this."""
        return self.overall_ratio > self.most_for_array

    @property
    def is_failed_alone(self) -> Flags:
        return self._is_beyond_own_limit | self.is_wrong

    def _doubtful(self) -> Indices:
        """The finite results that fail, or that may bring down the array."""
        is_large = self.ratios > policy.MOST_FOR_AN_ARRAY
        return (is_large & np.isfinite(self.error.mantissa)).nonzero()[0]

    def _sharpen_errors(self) -> None:
        """Our centres err as much as float64 code does."""
        if self.reference.has_precise_values and self.tolerance.precision.accumulate == "float64":
            doubtful = self._doubtful()
            vague = doubtful[self.ratios[doubtful] < _CLEAR_RATIO]
            self.error[vague] = self.precise_errors(vague)
            self._apply_limits()

    def _allow_underflow(self) -> None:
        """The trials keep their subnormal numbers, and may rescale where the code does not."""
        doubtful = self._doubtful()
        doubtful = doubtful[self.actual.is_float[doubtful]]
        if self.reference.is_logarithm or not len(doubtful):
            return
        form = self.tolerance.dtype
        form = form.flushing() if self.tolerance.may_flush else form
        lost = self.reference.take(doubtful).underflow(form)
        # It is a worst case, so it needs none of the margin that a typical error gets.
        lost = lost * (1 / policy.MOST_FOR_AN_ARRAY)
        self.typical[doubtful] = self.typical[doubtful].maximum(lost)
        self._apply_limits()

    def _allow_rare_methods(self) -> None:
        """One method must explain every value. Most faults show in the worst, which comes first."""
        doubtful = self._doubtful()
        if self.tolerance.method or not len(doubtful) or not self.actual.is_float[doubtful].all():
            return
        worst = doubtful[[self.ratios[doubtful].argmax()]]
        usual = self.typical
        for method in self.reference.rare_methods:
            if not self.error[worst] <= self._of_rare(method, worst) * policy.MOST_FOR_A_VALUE:
                continue
            self.typical = usual.copy()
            self.typical[doubtful] = self._of_rare(method, doubtful)
            self._apply_limits()
            if not self.is_failed.any():
                self.rare_method = method
                return
            self.typical = usual
            self._apply_limits()

    def _of_rare(self, method: str, indices: Indices) -> Scaled:
        part = self.reference.take(indices)
        form = self.tolerance.dtype
        errors = part.typical(self.tolerance.precision, method).errors
        errors = errors.where(np.isfinite(errors.mantissa))
        if (errors <= self.typical[indices]).all():  # it explains nothing, so spare the bound
            return self.typical[indices]
        most = policy.most_for_rare_method(part.sizes(form), part.bound(form).allowed, form)
        capped = errors.minimum(most * (1 / policy.MOST_FOR_AN_ARRAY))
        return self.typical[indices].maximum(capped.where(self.error[indices] <= most))

    def _hold_unchecked_to_proof(self) -> None:
        """Where the typical error is too large to check a value, the proof may still exclude it."""
        least = policy.with_last_rounding(Scaled.of(0.0), self.magnitude, self._output)
        is_off = ~(self.error <= least * policy.MOST_FOR_A_VALUE)
        unchecked = (self.is_unchecked & is_off & ~self._is_excused).nonzero()[0]
        if len(unchecked) and self.tolerance.method is None and self.reference.is_proven:
            proven = self._by_proof(unchecked)
            excluded = unchecked[proven.is_failed]
            self.is_failed[excluded] = True
            self._is_beyond_own_limit[excluded] = True
            self.limit[excluded] = proven.limit[proven.is_failed]

    def _by_proof(self, indices: Indices) -> Verdicts:
        tolerance = self.tolerance._replace(is_proven=True, method=None)
        return ByProvenBound(self.reference.take(indices), self.actual.take(indices), tolerance)

    @cached_property
    @quietly()
    def is_wrong(self) -> Flags:
        least, greatest = self.reference.possible
        results = self.actual.center.doubles()
        # Rounding can carry a result past the end of its range, but only as far as its limit.
        beyond_range = Scaled.of(np.maximum(least - results, results - greatest))
        is_impossible = ~(beyond_range <= self.limit) & np.isfinite(results)
        is_impossible |= ~np.isfinite(self.error.mantissa)
        flags: Flags = self.is_failed & is_impossible & self.reference.is_proven
        others = (self.is_failed & ~flags).nonzero()[0]
        if len(others) and self.reference.is_proven:
            flags[others] = self._by_proof(others).is_failed
        return flags
