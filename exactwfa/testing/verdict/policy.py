"""What counts as good enough. These are our choices, and none of them is proven."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.arithmetic.weights import real_value, rounded_text
from exactwfa.errors import InputError, require_choice
from exactwfa.testing.bounds.scaled import Doubles, Flags, Scaled
from exactwfa.testing.typical.errors import METHODS
from exactwfa.testing.typical.precision import Precision, PrecisionLike, narrowest, to_precision
from exactwfa.testing.verdict.reference import EXACT

BOUNDS = "typical", "proven"

# The ratio of a value is its error divided by its typical error.
MOST_FOR_A_VALUE = 16
MOST_FOR_AN_ARRAY = 3  # the root mean square of the ratios of many independent values
_MORE_FOR_FEW = 4  # is added to that for one value, and falls with the root of their number
CROSSING = 1 / 4  # of the values around it; a larger value is no zero crossing
_ROUNDINGS_OF_A_MASK = 32  # by which a logarithm such as -1e30 may be off
_MOST_OF_A_MASK = 1 / 1000  # of its size; so many roundings of a short format would be far more


class Tolerance(NamedTuple):
    """A multiple of the typical error, unless the proven bound or (rtol, atol) is asked for."""

    precision: Precision
    explicit: tuple[fmpq, fmpq] | None = None
    method: str | None = None
    is_proven: bool = False
    may_flush: bool = True  # whether code may replace subnormal numbers by zero
    explains: bool = True  # whether a report looks for a setting under which the code would pass

    @staticmethod
    def of(
        dtype: PrecisionLike,
        rtol: object = None,
        atol: object = None,
        method: str | None = None,
        bound: str = "typical",
    ) -> Tolerance:
        require_choice(bound, BOUNDS, "bound")
        tolerance = Tolerance(to_precision(dtype), None, method, bound == "proven")
        if method is not None:
            require_choice(method, METHODS, "method")
        if method is not None and tolerance.is_proven:
            raise InputError("the proven bound does not depend on the method, so give only one")
        if rtol is None and atol is None:
            return tolerance
        if method is not None or tolerance.is_proven:
            raise InputError("rtol and atol replace the method and the bound, so give only one")
        relative, absolute = (real_value(0 if x is None else x) for x in (rtol, atol))
        if min(relative, absolute) < 0:
            raise InputError("rtol and atol cannot be negative")
        return tolerance._replace(explicit=(relative, absolute))

    @property
    def dtype(self) -> FloatFormat:
        return narrowest(self.precision)

    @property
    def form(self) -> FloatFormat:
        """That of the proven bound. With rtol and atol, only our own error matters."""
        return EXACT if self.explicit else self.dtype

    def __str__(self) -> str:
        if self.explicit:
            return "rtol={}, atol={}".format(*(rounded_text(x, 3) for x in self.explicit))
        if self.is_proven:
            return f"the {self.precision} rounding bound"
        by_method = f" by the method {self.method}" if self.method else ""
        return f"the usual rounding of {self.precision}{by_method}"


def with_last_rounding(typical: Scaled, sizes: Scaled, form: FloatFormat) -> Scaled:
    """Any code may round its result once more, even where the trials were exact."""
    underflow = Scaled.of(1.0, form.least_exponent).where(~(sizes.is_zero & typical.is_zero))
    return typical.maximum(sizes * form.unit_roundoff + underflow)


def most_for_array(samples: Sequence[Doubles]) -> float:
    """For the root mean square of the ratios. That of few independent values varies more.

    Between two trials of n independent values, the squared cosine is 1 / n on average.
    """
    directions = [x / np.linalg.norm(x) for x in samples if x.any()]
    squares = [float(x @ y) ** 2 for x, y in combinations(directions, 2)]
    dependence = np.mean(squares) if squares else 1.0
    return MOST_FOR_AN_ARRAY + _MORE_FOR_FEW * math.sqrt(dependence)


def gross_faults(sizes: Scaled, is_logarithm: bool) -> Scaled:
    """The error of a result that is 0 or twice the value. A limit must be below it."""
    return sizes.maximum(Scaled.of(math.log(2))) if is_logarithm else sizes


def most_nats(logs: Scaled, form: FloatFormat) -> Scaled:
    """A logarithm that errs by more is not right, whatever is typical: its value could be doubled.

    One as huge as a mask cannot be held that closely in its format.
    """
    share = min(_ROUNDINGS_OF_A_MASK * form.unit_roundoff, _MOST_OF_A_MASK)
    return (logs * share).maximum(Scaled.of(math.log(2) / 2))


def is_checkable(limits: Scaled, faults: Scaled) -> Flags:
    return np.isfinite(limits.mantissa) & (limits.is_zero | ~(faults <= limits))


def most_for_rare_method(sizes: Scaled, proven: Scaled, form: FloatFormat) -> Scaled:
    """A method that the user did not name excuses only so much.

    That is the loss of half of the digits, or what step-by-step code could lose at worst.
    """
    half_of_the_digits = sizes * math.sqrt(form.unit_roundoff)
    return half_of_the_digits.maximum(proven.where(is_checkable(proven, sizes)))
