"""The formats in which code computes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import DTypeLike

from exactwfa.arithmetic.float_formats import FLOAT_FORMATS, FloatFormat, float_format

# The ratio of their unit roundoffs.
SINGLE_TO_DOUBLE = FLOAT_FORMATS["float64"].unit_roundoff / FLOAT_FORMATS["float32"].unit_roundoff


@dataclass(frozen=True, init=False)
class Precision:
    """The formats of a kernel that mixes them. Give it as `dtype`.

    Parameters
    ----------
    operands : str or type
        The format of the inputs, and of both sides of each matrix product.
    accumulate : str or type
        The format of all other arithmetic.
    output : str or type, optional
        The format to which the result is rounded. The default is `accumulate`.

    Examples
    --------
    >>> import numpy as np
    >>> from exactwfa.testing import Chain, Precision, assert_close
    >>> kernel = Precision(operands="float16", accumulate="float32", output="float16")
    >>> states = Chain.scan(0.1, [1, 1]).states
    >>> assert_close(np.float16([1, 1.1]), states, dtype=kernel).passed
    True
    """

    operands: str
    accumulate: str
    output: str

    def __init__(
        self,
        operands: DTypeLike,
        accumulate: DTypeLike = "float32",
        output: DTypeLike | None = None,
    ) -> None:
        output = accumulate if output is None else output
        for role, dtype in ("operands", operands), ("accumulate", accumulate), ("output", output):
            object.__setattr__(self, role, float_format(dtype).name)

    def __str__(self) -> str:
        is_mixed = len({self.operands, self.accumulate, self.output}) > 1
        return repr(self) if is_mixed else self.accumulate


PrecisionLike: TypeAlias = DTypeLike | Precision


def to_precision(dtype: PrecisionLike) -> Precision:
    return dtype if isinstance(dtype, Precision) else Precision(dtype, dtype, dtype)


def narrowest(precision: Precision) -> FloatFormat:
    """A format with no more digits and no more range than any of the three, for proven bounds."""
    names = precision.operands, precision.accumulate, precision.output
    forms = [FLOAT_FORMATS[name] for name in names]
    shortest = min(forms, key=lambda form: form.digits)
    return shortest._replace(max_exponent=min(form.max_exponent for form in forms))
