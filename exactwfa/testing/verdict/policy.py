"""What counts as good enough. These are our choices, and none of them is proven."""

from __future__ import annotations

import math
from typing import NamedTuple

from flint import fmpq

from exactwfa.arithmetic.float_formats import FloatFormat, float_format
from exactwfa.arithmetic.weights import real_value, rounded_text
from exactwfa.errors import InputError
from exactwfa.testing.bounds.scaled import Scaled
from exactwfa.testing.verdict.reference import EXACT, Kind

WIDEST = 1 / 4  # of the size of a value: an allowed error beyond it shows too little
_WIDEST_IN_NATS, _WIDEST_OF_LOG = 1 / 2, 1 / 50  # the same for a logarithm: the larger one counts
_ROUNDINGS_OF_A_MASK = 32  # by which a logarithm may be off if it is as huge as -1e30
_NEAR_PROBABILITY = 1 / 16  # of its size, where the proven bound is wider
_MOST_TREE_ERROR = 1 / 1000  # of the size of a value: beyond it, being a product tree is no excuse


class Tolerance(NamedTuple):
    """The rounding bound of `dtype`, unless (rtol, atol) are given."""

    dtype: FloatFormat
    explicit: tuple[fmpq, fmpq] | None = None
    may_flush: bool = True  # whether code may replace subnormal numbers by zero

    @staticmethod
    def of(dtype: object, rtol: object = None, atol: object = None) -> Tolerance:
        if rtol is None and atol is None:
            return Tolerance(float_format(dtype))
        relative, absolute = (real_value(0 if x is None else x) for x in (rtol, atol))
        if min(relative, absolute) < 0:
            raise InputError("rtol and atol cannot be negative")
        return Tolerance(float_format(dtype), (relative, absolute))

    @property
    def form(self) -> FloatFormat:
        """That of the bound. With rtol and atol, only our own error matters."""
        return EXACT if self.explicit else self.dtype

    def __str__(self) -> str:
        if self.explicit is None:
            return f"the {self.dtype.name} rounding bound"
        return "rtol={}, atol={}".format(*(rounded_text(x, 3) for x in self.explicit))


def limits(kind: Kind, allowed: Scaled, sizes: Scaled, form: FloatFormat) -> Scaled:
    """The largest error of a right value. It is negative where nothing can be checked."""
    uncheckable = Scaled.of(-1.0)
    if kind == "logarithm":
        half_a_nat = Scaled.of(_WIDEST_IN_NATS)
        near = (sizes * (_ROUNDINGS_OF_A_MASK * form.unit_roundoff)).maximum(half_a_nat)
        widest = (sizes * _WIDEST_OF_LOG).maximum(half_a_nat)
        return allowed.minimum(near).where(allowed <= widest, uncheckable)
    # The bounds of two long passes add up in a probability, though most of their errors cancel.
    if_wide = sizes * _NEAR_PROBABILITY if kind == "probability" else uncheckable
    return allowed.where(allowed <= sizes * WIDEST, if_wide)


def tree_allowance(first_order: Scaled, sizes: Scaled) -> Scaled:
    """Beyond this, the result of a product tree is wrong."""
    return first_order.minimum(sizes * _MOST_TREE_ERROR)


def tree_limit(first_order: Scaled, sizes: Scaled, form: FloatFormat) -> Scaled:
    """To be right, it must keep half of the digits."""
    return tree_allowance(first_order, sizes).minimum(sizes * math.sqrt(form.unit_roundoff))
